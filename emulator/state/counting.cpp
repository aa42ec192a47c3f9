#include "state/counting.h"

#include <span>

namespace ptxkit {

Traffic& Traffic::operator+=(const Traffic& other) {
  bytes += other.bytes;
  sectors += other.sectors;
  wide_bytes += other.wide_bytes;
  return *this;
}

Counts& Counts::operator+=(const Counts& other) {
  warp_instructions += other.warp_instructions;
  global_loads += other.global_loads;
  global_stores += other.global_stores;
  shared_wavefronts += other.shared_wavefronts;
  ideal_wavefronts += other.ideal_wavefronts;
  multiply_adds += other.multiply_adds;
  return *this;
}

namespace emulator {
namespace {

constexpr u32 kSectorBytes = 32;
constexpr u32 kWideBytes = 16;
constexpr u32 kBanks = 32;
constexpr u32 kBankBytes = 4;
constexpr u32 kWavefrontBytes = kBanks * kBankBytes;

// The different values of offset / unit among some lanes.
std::span<u32> distinct(const Row& offsets, Mask lanes, u32 unit, Row& storage) {
  auto* end = storage.data();
  for (const unsigned lane : Each{lanes}) *end++ = offsets[lane] / unit;
  std::sort(storage.data(), end);
  return {storage.data(), std::unique(storage.data(), end)};
}

// Wide requests take half as many phases when neighbouring lanes ask for the same bytes.
bool pairs_up(const Row& offsets, Mask lanes, unsigned distance) {
  for (const unsigned lane : Each{lanes}) {
    if (has_lane(lanes, lane ^ distance) && offsets[lane] != offsets[lane ^ distance]) return false;
  }
  return true;
}

}  // namespace

Traffic count_global(const PerLane<u64>& addresses, const Row& sizes, Mask lanes) {
  PerLane<std::pair<u64, u32>> storage;
  auto* end = storage.data();
  for (const unsigned lane : Each{lanes}) *end++ = {addresses[lane], sizes[lane]};
  std::sort(storage.data(), end);
  // An access is aligned to its size, so it lies in one sector.
  Traffic traffic;
  for (const auto* each = storage.data(); each != end; ++each) {
    const bool is_last = each + 1 == end;
    if (is_last || each[1].first != each->first)
      traffic += {each->second, 0, each->second >= kWideBytes ? each->second : 0};
    if (is_last || each[1].first / kSectorBytes != each->first / kSectorBytes) ++traffic.sectors;
  }
  return traffic;
}

Traffic count_global(u64 address, u64 bytes) {
  return {bytes, round_up(address + bytes, kSectorBytes) / kSectorBytes - address / kSectorBytes, bytes};
}

Counts count_shared(u64 bytes) {
  const u64 wavefronts = round_up(bytes, kWavefrontBytes) / kWavefrontBytes;
  return {.shared_wavefronts = wavefronts, .ideal_wavefronts = wavefronts};
}

Counts count_shared(const Row& offsets, Mask lanes, u32 size, unsigned lanes_in_phase) {
  const u32 unit = std::max(size, kBankBytes);
  if (lanes_in_phase == 0) {
    const bool is_merged = size > kBankBytes && (pairs_up(offsets, lanes, 1) || pairs_up(offsets, lanes, 2));
    lanes_in_phase = kWavefrontBytes / unit * (is_merged ? 2 : 1);
  }
  Row storage;
  Counts counts{.ideal_wavefronts =
                    round_up(distinct(offsets, lanes, size, storage).size() * size, kWavefrontBytes) / kWavefrontBytes};
  for (unsigned first = 0; first < kLanes; first += lanes_in_phase) {
    std::array<u32, kBanks> depth{};
    for (const u32 piece : distinct(offsets, lanes & low_bits(lanes_in_phase) << first, unit, storage)) {
      ++depth[piece % (kWavefrontBytes / unit)];
    }
    counts.shared_wavefronts += std::ranges::max(depth);
  }
  return counts;
}

}  // namespace emulator
}  // namespace ptxkit
