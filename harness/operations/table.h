// The one list of operations.
#pragma once

#include "operations/bindings.h"
#include "operations/sampler.h"

namespace ptxkit::harness {

struct Operation {
  std::string_view name;
  BoundCall (*bind)(Operands& tensors);
  void (*sample)(Sampler& draw);
  std::vector<std::string_view> benchmarks;  ///< Their Sizes.
  /// The least time that an H100 needs for the arithmetic, where that rivals the time for the bytes.
  double (*arithmetic_seconds)(const Sizes& size) = nullptr;

  [[nodiscard]] Source inputs(std::string_view sizes) const;
};

const std::vector<Operation>& all_operations();
/// Throws an Error that suggests a name.
const Operation& operation_named(std::string_view name);

}  // namespace ptxkit::harness
