#pragma once

#include "ptxkit/isa/module.h"

namespace ptxkit::isa {

/// The text of one module that holds all of these, which must be valid. Of the definitions of a shared name one is
/// kept, and a private name that clashes gets a suffix. Source lines stay, and other debug information is dropped.
/// Throws an Error for a name with two definitions that are not `.weak` or `.common`.
std::string link(std::span<const Module* const> modules);

}  // namespace ptxkit::isa
