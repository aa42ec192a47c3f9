#include "state/word_load.h"

#include <cstring>

#include "state/access.h"
#include "state/faults.h"

namespace ptxkit::emulator {
namespace {

[[gnu::always_inline]] inline u32 word_at(const u8* bytes) {
  u32 word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

}  // namespace

PTXKIT_VECTORIZED bool try_word_load(Warp& warp, const Step& step, Space space, u32 size) {
  const Slot& base = step.in(0);
  const Row* rows = warp.rows(base);
  const Row& high = rows[base.is_wide ? 1 : 0];
  u32 lowest = UINT32_MAX;
  u32 highest = 0;
  u32 low_differences = 0;
  u32 high_differences = 0;
#pragma omp simd reduction(min : lowest) reduction(max : highest) reduction(| : low_differences, high_differences)
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    lowest = std::min(lowest, rows[0][lane]);
    highest = std::max(highest, rows[0][lane]);
    low_differences |= rows[0][lane] ^ rows[0][0];
    high_differences |= high[lane] ^ high[0];
  }
  u64 address =
      base.is_wide ? (u64{high[0]} << 32 | lowest) + step.immediate : lowest + static_cast<u32>(step.immediate);
  if ((base.is_wide && high_differences != 0) || ((address | low_differences) & (size - 1)) != 0) return false;
  const Region region =
      space == Space::Shared ? warp.block.shared.at(address) : region_at(warp, 0, space, address, size);
  if (space == Space::Local || !region.holds(address, u64{highest - lowest} + size)) return false;

  const Row distances = row_of([&](unsigned lane) { return rows[0][lane] - lowest; });
  if (region.known != nullptr) {
    const u8* known = region.known + (address - region.begin);
    u32 all = ~0U;
    for (u32 at = 0; at < size; at += 4) {
      for (const u32 distance : distances) all &= word_at(known + distance + at);
    }
    if (all != ~0U) return false;
  }
  if (warp.observer != nullptr && (space == Space::Shared || space == Space::Global)) {
    const Mask shared = space == Space::Shared ? kAllLanes : 0;
    Row offsets;
    Addresses addresses;
    if (shared != 0) offsets = row_of([&](unsigned lane) { return address + distances[lane]; });
    for (unsigned lane = 0; shared == 0 && lane < kLanes; ++lane) addresses[lane] = address + distances[lane];
    warp.observer->access(warp, Access{AccessKind::Read, size, shared, ~shared, offsets, addresses,
                                       address >> kRankShift != 0 ? shared : 0});
  }
  const u8* data = region.data + (address - region.begin);
  for (const Slot& output : step.outputs()) {
    for (unsigned row = 0; row < output.rows(); ++row, data += 4) {
      Row& target = warp.target(output)[row];
#pragma omp simd
      for (unsigned lane = 0; lane < kLanes; ++lane) target[lane] = word_at(data + distances[lane]);
      if (warp.is_tainted) warp.mark(output.row + row, {}, kAllLanes, warp.step_index);
    }
  }
  return true;
}

}  // namespace ptxkit::emulator
