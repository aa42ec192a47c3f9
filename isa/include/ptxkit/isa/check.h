#pragma once

#include "ptxkit/diagnostics/reporter.h"
#include "ptxkit/isa/module.h"

namespace ptxkit::isa {

/// Reports all that ptxas would reject in the tree, which must outlive the module. `gpus` are further targets that the
/// module must compile for.
Module check(const syntax::Tree& tree, Reporter& reporter, std::span<const Target> gpus = {});

}  // namespace ptxkit::isa
