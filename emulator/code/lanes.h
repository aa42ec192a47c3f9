// A warp's 32 lanes, side by side, so that a loop over them becomes a few vector instructions.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

// The binary runs on any x86-64, and picks the wider code when it starts. Under ThreadSanitizer that choice would be
// instrumented, and crash before the sanitizer is ready.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#if __GNUC__ >= 12
#define PTXKIT_VECTORIZED [[gnu::target_clones("arch=x86-64-v3", "default")]]
#else  // It cannot choose by level, so fused multiply-adds stay calls.
#define PTXKIT_VECTORIZED [[gnu::target_clones("avx2", "default")]]
#endif
#else
#define PTXKIT_VECTORIZED
#endif

namespace ptxkit::emulator {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using s8 = std::int8_t;
using s16 = std::int16_t;
using s32 = std::int32_t;
using s64 = std::int64_t;

inline constexpr unsigned kLanes = 32;

/// One bit a lane.
using Mask = u32;
inline constexpr Mask kAllLanes = ~Mask{0};

template <typename T>
using PerLane = std::array<T, kLanes>;

/// 32 bits of one register. Wider registers are several rows, low bits first.
/// The bits above a narrower value mean nothing, and a predicate is bit 0.
struct alignas(64) Row : PerLane<u32> {};

constexpr Mask lane_bit(unsigned lane) { return Mask{1} << lane; }
constexpr bool has_lane(Mask lanes, unsigned lane) { return (lanes >> lane & 1) != 0; }
constexpr unsigned first_lane(Mask lanes) { return std::countr_zero(lanes); }
constexpr u64 low_bits(unsigned count) { return count >= 64 ? ~u64{0} : (u64{1} << count) - 1; }
constexpr u64 round_up(u64 value, u64 multiple) { return (value + multiple - 1) / multiple * multiple; }

/// `for (const unsigned lane : Each{lanes})`
struct Each {
  Mask rest;

  [[nodiscard]] Each begin() const { return *this; }
  [[nodiscard]] static Each end() { return {0}; }
  unsigned operator*() const { return first_lane(rest); }
  void operator++() { rest &= rest - 1; }
  bool operator==(const Each&) const = default;
};

template <typename Function>
constexpr Row row_of(const Function& of_lane) {
  Row row{};
  for (unsigned lane = 0; lane < kLanes; ++lane) row[lane] = static_cast<u32>(of_lane(lane));
  return row;
}

constexpr Row broadcast(u32 value) {
  return row_of([value](unsigned) { return value; });
}

/// The lanes that have any of these bits set.
Mask lanes_with(const Row& row, u32 bits = 1);

Mask lanes_equal(const Row& row, u32 value);

/// Calls `visit(value, group)` for each group of the lanes that have one value in the row.
template <typename Visit>
void for_each_value(const Row& given, Mask lanes, const Visit& visit) {
  const Row row = given;  // A visit may overwrite registers, or move them all by opening a frame.
  while (lanes != 0) {
    const u32 value = row[first_lane(lanes)];
    const Mask group = lanes & lanes_equal(row, value);
    visit(value, group);
    lanes &= ~group;
  }
}

/// Copies some lanes.
void blend(Row& to, const Row& from, Mask lanes);

}  // namespace ptxkit::emulator
