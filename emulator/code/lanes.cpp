#include "code/lanes.h"

namespace ptxkit::emulator {

constexpr Row kLaneBits = row_of(lane_bit);

PTXKIT_VECTORIZED Mask lanes_with(const Row& row, u32 bits) {
  Mask lanes = 0;
#pragma omp simd reduction(| : lanes)
  for (unsigned lane = 0; lane < kLanes; ++lane) lanes |= kLaneBits[lane] & -static_cast<u32>((row[lane] & bits) != 0);
  return lanes;
}

PTXKIT_VECTORIZED Mask lanes_equal(const Row& row, u32 value) {
  Mask lanes = 0;
#pragma omp simd reduction(| : lanes)
  for (unsigned lane = 0; lane < kLanes; ++lane) lanes |= kLaneBits[lane] & -static_cast<u32>(row[lane] == value);
  return lanes;
}

PTXKIT_VECTORIZED void blend(Row& to, const Row& from, Mask lanes) {
#pragma omp simd
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    to[lane] ^= (to[lane] ^ from[lane]) & -static_cast<u32>((lanes & kLaneBits[lane]) != 0);
  }
}

}  // namespace ptxkit::emulator
