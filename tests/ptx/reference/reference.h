// Each operation in plain C++ and double precision, straight from its definition. It takes nothing from the schema.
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

constexpr double kExact = 0;
constexpr double kRounded = 4e-3;  // One rounding to bf16.
constexpr double kChained = 1e-2;  // Several.

struct Reference {
  std::string_view operation;
  void (*compute)(Problem& given);
  harness::ByName<double> tolerances;  ///< Of each output's relative L2 error.
  /// The sizes to try. The first is at a benchmark's widths.
  std::vector<std::string_view> trials;
  /// Too slow for the emulator at every commit: more than 65,535 blocks, long sequences, or many launches.
  std::vector<std::string_view> large_trials;
  /// A tensor passes 4 GiB. Only the last tokens are compared, so they must not depend on the others.
  std::vector<std::string_view> huge_trials;
};

inline std::vector<Reference>& all_references() {
  static std::vector<Reference> all;
  return all;
}

/// For the initialiser of a constant, beside the reference's code.
inline bool add(Reference reference) {
  all_references().push_back(std::move(reference));
  return true;
}

}  // namespace ptxkit::test
