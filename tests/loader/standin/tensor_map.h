// The arguments of cuTensorMapEncodeTiled, and what the Driver API reference asks of them.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <vector>

namespace standin {

struct TensorMap {
  int type;
  void* address;
  std::vector<std::uint64_t> dims;
  std::vector<std::uint64_t> strides;
  std::vector<std::uint32_t> box;
  std::vector<std::uint32_t> element_strides;
  int interleave;
  int swizzle;
  int promotion;
  int fill;

  [[nodiscard]] std::string refusal() const {
    constexpr std::array kElementBytes{1U, 2U, 4U, 4U, 8U, 8U, 2U, 4U, 8U, 2U, 4U, 4U, 4U};
    constexpr int kFirstFloat = 6;
    const auto are_within = [](const auto& all, std::uint64_t most) {
      return std::ranges::min(all) >= 1 && std::ranges::max(all) <= most;
    };
    if (type < 0 || type >= std::ssize(kElementBytes) || interleave > 2 || swizzle > 3 || promotion > 3 || fill > 1)
      return "with an unknown enumerator";
    const unsigned alignment = interleave == 2 ? 32 : 16;
    const unsigned inner_bytes = box[0] * kElementBytes[type];
    if (std::bit_cast<std::uintptr_t>(address) % alignment != 0) return "with an address that is not aligned";
    if (!are_within(dims, 1ULL << 32) || !are_within(box, 256) || !are_within(element_strides, 8))
      return "with a bad size";
    if (std::ranges::any_of(strides, [&](std::uint64_t each) { return each % alignment != 0 || each >> 40 != 0; }))
      return "with a bad stride";
    if (interleave == 0 && (inner_bytes % 16 != 0 || (swizzle != 0 && inner_bytes > 16U << swizzle)))
      return "with a bad inner box";
    if ((interleave != 0 && dims.size() < 3) || (interleave == 2 && swizzle != 1)) return "with a bad interleave";
    return fill == 1 && type < kFirstFloat ? "with NaN for integers" : "";
  }
};

}  // namespace standin
