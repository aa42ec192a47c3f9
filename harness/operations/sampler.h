// Draws the inputs of an operation, for benchmarks and tests.
#pragma once

#include <random>

#include "operations/operands.h"

namespace ptxkit::harness {

/// Named sizes and switches: "T=16384 N=128 bare=1". One that is not named is 0.
class Sizes {
 public:
  explicit Sizes(std::string_view text);
  std::uint64_t operator[](std::string_view name) const;

 private:
  ByName<std::uint64_t> values_;
};

class Sampler {
 public:
  /// The switch `bare` leaves optional tensors out; `ragged` makes sequences of any length, 0 among them.
  explicit Sampler(std::string_view text) : sizes(text), engine_(sizes["seed"]) {}

  void normal(const std::string& name, Type type, Shape shape, double mean = 0, double deviation = 1);
  void uniform(const std::string& name, Type type, Shape shape, double least, double most);
  /// Both ends are included.
  void integers(const std::string& name, Type type, Shape shape, std::int64_t least, std::int64_t most);
  void list(const std::string& name, Shape shape, std::span<const std::int32_t> values);
  /// `cu_seqlens`, for S sequences of T tokens in all.
  void sequences();
  void scalar(const std::string& name, double value) { scalars_[name] = value; }

  [[nodiscard]] bool has_optional_tensors() const { return sizes["bare"] == 0; }
  /// Hands over all that was drawn.
  Source take();

  const Sizes sizes;

 private:
  template <typename Draw>
  void fill(const std::string& name, Type type, Shape shape, Draw draw);

  std::mt19937_64 engine_;
  ByName<Array> tensors_;
  ByName<double> scalars_;
};

}  // namespace ptxkit::harness
