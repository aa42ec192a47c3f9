// The common conversions of halves without branches, so that they vectorise. formats.h has all the others.
#pragma once

#include "code/lanes.h"

namespace ptxkit::emulator {

inline float f16_to_float(u32 half) {
  const u32 magnitude = (half & 0x7FFF) << 13;
  const float subnormal = static_cast<float>(static_cast<s32>(half & 0x3FF)) * 0x1p-24F;
  const u32 normal = magnitude + (magnitude >= 0x7C00 << 13 ? 224U << 23 : 112U << 23);
  return std::bit_cast<float>((half & 0x8000) << 16 |
                              (magnitude < 0x400 << 13 ? std::bit_cast<u32>(subnormal) : normal));
}

/// To nearest.
inline u32 float_to_f16(u32 bits) {
  const u32 magnitude = bits & 0x7FFF'FFFF;
  // Beside 0.5, a float has just the precision of a subnormal half.
  const u32 subnormal = std::bit_cast<u32>(std::bit_cast<float>(magnitude) + 0.5F) - std::bit_cast<u32>(0.5F);
  const u32 normal = std::min<u32>((magnitude - (112U << 23) + 0xFFF + (magnitude >> 13 & 1)) >> 13, 0x7C00);
  return magnitude > 0x7F80'0000 ? 0x7FFF : (bits >> 16 & 0x8000) | (magnitude < 113U << 23 ? subnormal : normal);
}

inline u32 float_to_bf16(u32 bits) {
  return (bits & 0x7FFF'FFFF) > 0x7F80'0000 ? 0x7FFF : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
}

}  // namespace ptxkit::emulator
