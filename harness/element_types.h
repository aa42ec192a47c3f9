#pragma once

#include "ptxkit/harness/value.h"
#include "ptxkit/lint/lint.h"

namespace ptxkit::harness {

/// A warning for each array that the kernel's own body treats as one of another type. Nothing in a `.param` list says
/// what a pointer points to, and the result of such a mistake is only wrong numbers.
std::vector<Diagnostic> check_element_types(const lint::CheckedFile& file, const isa::Function& kernel,
                                            std::span<const Value> arguments);

}  // namespace ptxkit::harness
