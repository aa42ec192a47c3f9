// How the bundled kernels take their data.
#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <optional>

#include "ptxkit/loader/buffer.h"

namespace ptxkit::kernels {

/// The upper half of a float.
struct Bf16 {
  std::uint16_t bits = 0;

  /// Rounds to the nearest, and ties to even.
  static constexpr Bf16 from(float value) {
    const auto word = std::bit_cast<std::uint32_t>(value);
    const bool is_nan = (word & 0x7FFFFFFF) > 0x7F800000;
    return {static_cast<std::uint16_t>((is_nan ? word | 0x400000 : word + 0x7FFF + (word >> 16 & 1)) >> 16)};
  }
  explicit constexpr operator float() const { return std::bit_cast<float>(std::uint32_t{bits} << 16); }
};

/// Up to four sizes, the outermost first.
struct Shape {
  static constexpr std::size_t kMaxRank = 4;

  template <std::integral... Sizes>
  requires(sizeof...(Sizes) <= kMaxRank) constexpr Shape(Sizes... each)
      : sizes{static_cast<std::int64_t>(each)...}, rank(sizeof...(Sizes)) {}

  std::array<std::int64_t, kMaxRank> sizes;
  std::size_t rank;
};

/// A row-major array on a device, which it does not own. The default stands for an optional one that is left out.
/// It is dense, but an input whose first axis is T may have a stride, as a slice of a wider projection has.
template <typename T>
struct Tensor {
  using Storage = Buffer<std::remove_const_t<T>>;

  Tensor() = default;
  Tensor(DevicePtr<T> first, Shape extents, std::optional<std::int64_t> token_stride = {})
      : data(first), shape(extents), stride(token_stride) {}
  Tensor(std::conditional_t<std::is_const_v<T>, const Storage, Storage>& buffer, Shape extents)
      : data(buffer.data()), shape(extents), capacity(buffer.size()) {}
  /// The memory would be freed before the kernel ran.
  Tensor(Storage&& buffer, Shape extents) = delete;
  template <typename Other>
  requires std::same_as<const Other, T> Tensor(const Tensor<Other>& other)
      : data(other.data), shape(other.shape), capacity(other.capacity), stride(other.stride) {}

  [[nodiscard]] bool is_given() const { return shape.rank > 0 || data.address() != 0; }

  DevicePtr<T> data;
  Shape shape;
  std::size_t capacity = SIZE_MAX;     ///< The elements that there is room for, if that is known.
  std::optional<std::int64_t> stride;  ///< The elements from the start of one token to that of the next.
};

}  // namespace ptxkit::kernels
