// An array that came by DLPack. It keeps its owner alive, and copies nothing.
#pragma once

#include <nanobind/ndarray.h>

#include "bindings.h"
#include "ptxkit/parser/types.h"

namespace ptxkit::python {

class Array {
 public:
  /// Of a capsule, or of anything that makes one. With `is_bf16`, its 16-bit integers stand for bf16.
  explicit Array(nb::handle exporter, bool is_bf16 = false);

  [[nodiscard]] std::uint64_t address() const { return reinterpret_cast<std::uintptr_t>(array_.data()); }
  [[nodiscard]] std::span<const std::int64_t> shape() const { return {array_.shape_ptr(), array_.ndim()}; }
  /// In elements.
  [[nodiscard]] std::span<const std::int64_t> strides() const { return {array_.stride_ptr(), array_.ndim()}; }
  [[nodiscard]] std::size_t element_bytes() const { return array_.itemsize(); }
  [[nodiscard]] bool is_empty() const { return array_.size() == 0; }
  /// Whether it is row-major with no gap, from this axis on.
  [[nodiscard]] bool is_dense(std::size_t first_axis = 0) const;
  /// From its first element to the end of its last. No stride may be negative.
  [[nodiscard]] std::span<std::byte> extent() const;

  /// As NumPy and PyTorch call its elements.
  [[nodiscard]] std::string type_name() const;
  /// None for a type that no operation takes.
  [[nodiscard]] Type type() const;

  /// The ordinal of its GPU, or nothing for the host.
  [[nodiscard]] std::optional<int> gpu() const;

 private:
  nb::ndarray<nb::ro> array_;
  nb::dlpack::dtype dtype_;
};

std::string dtype_name(Type type);
/// "the CPU" or "cuda:0".
std::string place_name(std::optional<int> gpu);

}  // namespace ptxkit::python
