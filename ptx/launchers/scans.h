// What the launchers of the scans for Hopper share.
#pragma once

#include <algorithm>
#include <bit>

#include "launchers/loaded_kernels.h"

namespace ptxkit::kernels {

/// A cluster for each of `scans`, with as many parts as fill the GPU and as leave each `least_tokens`.
inline LaunchConfig split_scans(const detail::LoadedKernels& kernels, std::int64_t scans, const Sizes& size,
                                std::int64_t least_tokens, const Stream& stream) {
  const std::int64_t most = std::min(kernels.multiprocessors() / scans, size["T"] / size["S"] / least_tokens);
  const auto parts =
      static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(std::clamp<std::int64_t>(most, 1, kMostClusterBlocks)));
  return {.grid = scans * parts, .cluster = parts, .stream = stream};
}

using MapArgument = std::array<std::byte, sizeof(TensorMap)>;

/// Of a tensor [tokens, ...], as heads of `width` values. A box has 128 bytes of each of `box_tokens`. A tensor that is
/// not given has a map of zeros.
template <typename T>
MapArgument map_of(const Device& device, const Tensor<T>& tensor, std::uint64_t width, std::uint64_t box_tokens) {
  using Settings = TensorMapSettings;
  constexpr bool kIsFloat = std::is_same_v<std::remove_const_t<T>, float>;
  constexpr std::uint64_t kRowBytes = 128;
  if (!tensor.is_given()) return {};
  const auto tokens = static_cast<std::uint64_t>(tensor.shape.sizes[0]);
  return std::bit_cast<MapArgument>(
      device.tensor_map(tensor.data, {.dtype = kIsFloat ? Settings::DataType::F32 : Settings::DataType::BF16,
                                      .dims = {width, token_elements(tensor.shape) / width, tokens},
                                      .strides = {width * sizeof(T), static_cast<std::uint64_t>(stride_bytes(tensor))},
                                      .box = {kRowBytes / sizeof(T), 1, box_tokens},
                                      .swizzle = kIsFloat ? Settings::Swizzle::None : Settings::Swizzle::Bytes128}));
}

}  // namespace ptxkit::kernels
