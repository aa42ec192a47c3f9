// Draws the inputs of an operation, for benchmarks and tests.
#pragma once

#include "operations/operands.h"

namespace ptxkit::harness {

/// Inputs like those of a model, at the sizes of a text for Schema::sample_sizes. Each tensor is drawn when it is asked
/// for, and is the same each time.
Source sample(const kernels::Schema& schema, std::string_view text);

}  // namespace ptxkit::harness
