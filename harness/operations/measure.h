// Checks one variant of an operation, and times it beside a copy of as many bytes.
#pragma once

#include <nlohmann/json.hpp>

#include "ptxkit/harness/operations.h"
#include "ptxkit/kernels/schema.h"
#include "ptxkit/preprocessor/expand.h"

namespace ptxkit::harness {

struct BenchCase {
  const kernels::Schema& operation;
  std::string sizes;
  preprocessor::Settings settings;
};

/// The figures by their names in the JSON, or null if the case has settings and none of its files takes any.
/// Throws an Error if the result is not that of the embedded kernels for Ampere.
nlohmann::json measure(const BenchCase& measured, const BenchRequest& request, const Device& device);

}  // namespace ptxkit::harness
