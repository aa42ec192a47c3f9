// Each operation in plain C++ and double precision, straight from its definition.
#pragma once

#include <cmath>

#include "operations/operands.h"

namespace ptxkit::test {

using Index = std::size_t;

struct Values {
  harness::Shape shape;
  std::vector<double> data;
  std::vector<std::int64_t> integers;  ///< Of an integer tensor, exactly.

  Values() = default;
  /// Leaves out the first `skipped_rows` along the first axis.
  explicit Values(const harness::Array& array, Index skipped_rows = 0);

  double& operator[](Index at) { return data.at(at); }
  double operator[](Index at) const { return data.at(at); }
  [[nodiscard]] Index width() const { return shape.back(); }
};

/// The inputs, and outputs of the right shapes, all zeros. An operation fills them in.
struct Problem {
  harness::ByName<Values> tensors;
  harness::ByName<double> scalars;

  Values& operator[](const std::string& name) { return tensors.at(name); }
  [[nodiscard]] bool has(const std::string& name) const { return tensors.contains(name); }
  [[nodiscard]] double scalar(const std::string& name) const { return scalars.at(name); }
};

inline double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }

inline double inverse_rms(std::span<const double> row, double eps) {
  double sum = 0;
  for (const double value : row) sum += value * value;
  return 1 / std::sqrt(sum / row.size() + eps);
}

namespace reference {
void bcnorm_fused(Problem& given);
void prefill(Problem& given);
void decode(Problem& given);
void sinkhorn_fused(Problem& given);
void mhc_pre(Problem& given);
void mhc_post(Problem& given);
void engram_hash(Problem& given);
void engram_lookup(Problem& given);
void oja_update(Problem& given);
void oja_gated(Problem& given);
}  // namespace reference

}  // namespace ptxkit::test
