#include "state/word_load.h"

#include <cstring>

#include "state/access.h"
#include "state/faults.h"

namespace ptxkit::emulator {
namespace {

// A warp's words often lie side by side in groups of eight, even where its threads span several rows of a tile.
constexpr unsigned kGroupLanes = 8;
using LaneGroup [[gnu::vector_size(kGroupLanes * sizeof(u32)), gnu::aligned(1), gnu::may_alias]] = u32;

// Where a warp's addresses lie.
struct Reach {
  u32 lowest = UINT32_MAX;
  u32 highest = 0;
  u32 low_differences = 0;
  u32 high_differences = 0;
};

[[gnu::always_inline]] inline u32 word_at(const u8* bytes) {
  u32 word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

[[gnu::always_inline]] inline const LaneGroup& group_at(const void* bytes) {
  return *static_cast<const LaneGroup*>(bytes);
}

[[gnu::always_inline]] inline bool is_zero(const LaneGroup& group) {
  using Pairs [[gnu::vector_size(sizeof(LaneGroup))]] = u64;
  const auto pairs = reinterpret_cast<Pairs>(group);
  return (pairs[0] | pairs[1] | pairs[2] | pairs[3]) == 0;
}

[[gnu::always_inline]] inline bool find_groups(const Row& low, const Row* high, Reach& reach) {
  constexpr LaneGroup kSteps{0, 4, 8, 12, 16, 20, 24, 28};
  LaneGroup gaps{};
  for (unsigned first = 0; first < kLanes; first += kGroupLanes) {
    gaps |= group_at(&low[first]) - low[first] - kSteps;
    if (high != nullptr) gaps |= group_at(&(*high)[first]) ^ (*high)[0];
    reach.lowest = std::min({reach.lowest, low[first], low[first + kGroupLanes - 1]});
    reach.highest = std::max({reach.highest, low[first], low[first + kGroupLanes - 1]});
    reach.low_differences |= low[first] ^ low[0];
  }
  return is_zero(gaps);
}

[[gnu::always_inline]] inline Reach reach_of(const Row& low, const Row& high) {
  u32 lowest = UINT32_MAX;
  u32 highest = 0;
  u32 low_differences = 0;
  u32 high_differences = 0;
#pragma omp simd reduction(min : lowest) reduction(max : highest) reduction(| : low_differences, high_differences)
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    lowest = std::min(lowest, low[lane]);
    highest = std::max(highest, low[lane]);
    low_differences |= low[lane] ^ low[0];
    high_differences |= high[lane] ^ high[0];
  }
  return {lowest, highest, low_differences, high_differences};
}

[[gnu::always_inline]] inline bool is_written(const u8* known, const Row& distances, u32 size, u32 span,
                                              bool is_grouped) {
  LaneGroup unwritten{};
  if (is_grouped) {
    for (unsigned first = 0; first < kLanes; first += kGroupLanes) unwritten |= ~group_at(known + distances[first]);
    return is_zero(unwritten);
  }
  // Looking at all that lies between the lanes is quicker, if that is not much more.
  if (span >= sizeof(LaneGroup) && span <= 4 * kLanes * size) {
    for (u32 at = 0; at < span; at += sizeof(LaneGroup))
      unwritten |= ~group_at(known + std::min<u32>(at, span - sizeof(LaneGroup)));
    if (is_zero(unwritten)) return true;
  }
  u32 all = ~0U;
  for (const u8* word = known; word < known + size; word += 4) {
#pragma GCC unroll 16
    for (unsigned lane = 0; lane < kLanes; lane += 2) {
      u64 pair = 0;
      std::memcpy(&pair, &distances[lane], sizeof pair);
      all &= word_at(word + static_cast<u32>(pair)) & word_at(word + (pair >> 32));
    }
  }
  return all == ~0U;
}

}  // namespace

PTXKIT_VECTORIZED bool try_word_load(Warp& warp, const Step& step, Space space, u32 size) {
  const Slot& base = step.in(0);
  const Row* rows = warp.rows(base);
  const Row& high = rows[base.is_wide ? 1 : 0];
  Reach reach;
  const bool is_grouped = size == 4 && find_groups(rows[0], base.is_wide ? &high : nullptr, reach);
  if (!is_grouped) reach = reach_of(rows[0], high);
  const u32 lowest = reach.lowest;
  u64 address =
      base.is_wide ? (u64{high[0]} << 32 | lowest) + step.immediate : lowest + static_cast<u32>(step.immediate);
  if ((base.is_wide && reach.high_differences != 0) || ((address | reach.low_differences) & (size - 1)) != 0)
    return false;
  const Region region =
      space == Space::Shared ? warp.block.shared.at(address) : region_at(warp, 0, space, address, size);
  const u64 span = u64{reach.highest - lowest} + size;
  // So wide a span may be a group's wrapping around.
  if (space == Space::Local || span > INT32_MAX || !region.holds(address, span)) return false;

  const Row distances = row_of([&](unsigned lane) { return rows[0][lane] - lowest; });
  if (region.known != nullptr &&
      !is_written(region.known + (address - region.begin), distances, size, span, is_grouped))
    return false;
  if (warp.observer != nullptr && (space == Space::Shared || space == Space::Global)) {
    const Mask shared = space == Space::Shared ? kAllLanes : 0;
    Row offsets;
    Addresses addresses;
    if (shared != 0) {
      for (unsigned lane = 0; lane < kLanes; ++lane) offsets[lane] = address + distances[lane];
    } else {
      for (unsigned lane = 0; lane < kLanes; ++lane) addresses[lane] = address + distances[lane];
    }
    warp.observer->access(warp, Access{AccessKind::Read, size, shared, ~shared, offsets, addresses,
                                       address >> kRankShift != 0 ? shared : 0});
  }
  const u8* data = region.data + (address - region.begin);
  for (const Slot& output : step.outputs()) {
    for (unsigned row = 0; row < output.rows(); ++row, data += 4) {
      Row& target = warp.target(output)[row];
      if (is_grouped) {
        for (unsigned first = 0; first < kLanes; first += kGroupLanes)
          *reinterpret_cast<LaneGroup*>(&target[first]) = group_at(data + distances[first]);
      } else {
#pragma omp simd
        for (unsigned lane = 0; lane < kLanes; ++lane) target[lane] = word_at(data + distances[lane]);
      }
      if (warp.is_tainted) warp.mark(output.row + row, {}, kAllLanes, warp.step_index);
    }
  }
  return true;
}

}  // namespace ptxkit::emulator
