// The least time that an operation can take on an H100 SXM, whatever its kernels.
#pragma once

#include "operations/operands.h"

namespace ptxkit::harness {

inline constexpr double kH100BytesPerSecond = 3.35e12;

/// Each input once and each output once. Of a table, only the rows that are looked up count.
inline std::size_t least_bytes(const Operands& tensors) {
  std::size_t bytes = 0;
  for (const auto& [name, operand] : tensors.all()) {
    const kernels::TensorSchema& tensor = operand.schema;
    bytes += tensor.gathered_into.empty() ? operand.bytes * (tensor.direction == kernels::Direction::Update ? 2 : 1)
                                          : tensors.all().at(std::string(tensor.gathered_into)).bytes;
  }
  return bytes;
}

inline double floor_seconds(const kernels::Schema& operation, std::string_view sizes, const Operands& tensors) {
  const double arithmetic =
      operation.arithmetic_seconds == nullptr ? 0 : operation.arithmetic_seconds(operation.sample_sizes(sizes));
  return std::max(least_bytes(tensors) / kH100BytesPerSecond, arithmetic);
}

}  // namespace ptxkit::harness
