#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cstdint>
#include <functional>
#include <numeric>

#include "ptxkit/isa/module.h"

namespace ptxkit::lint {

inline constexpr std::uint32_t kWarpSize = 32;
inline constexpr std::uint32_t kMostThreads = 1024;

/// Some threads of a block.
class ThreadSet {
 public:
  ThreadSet() = default;
  /// These lanes of every warp.
  explicit ThreadSet(std::uint32_t lanes) { warps_.fill(lanes); }

  bool operator==(const ThreadSet& other) const { return combined(other, std::bit_xor{}).none(); }
  bool operator[](std::uint32_t thread) const {
    assert(thread < kMostThreads);
    return (warps_[thread / kWarpSize] >> thread % kWarpSize & 1) != 0;
  }
  void set(std::uint32_t thread, bool is_in) { warps_[thread / kWarpSize] |= (is_in ? 1U : 0U) << thread % kWarpSize; }

  ThreadSet operator&(const ThreadSet& other) const { return combined(other, std::bit_and{}); }
  ThreadSet operator|(const ThreadSet& other) const { return combined(other, std::bit_or{}); }
  ThreadSet operator~() const { return combined(ThreadSet(UINT32_MAX), std::bit_xor{}); }
  /// All threads of the warps that have one here.
  [[nodiscard]] ThreadSet whole_warps() const {
    return combined(*this, [](std::uint32_t lanes, std::uint32_t) { return lanes == 0 ? 0 : UINT32_MAX; });
  }

  [[nodiscard]] std::uint32_t lanes_of(std::uint32_t warp) const { return warps_[warp]; }
  void set_warp(std::uint32_t warp, std::uint32_t lanes) { warps_[warp] = lanes; }

  [[nodiscard]] bool none() const { return std::reduce(warps_.begin(), warps_.end(), 0U, std::bit_or{}) == 0; }
  [[nodiscard]] std::uint32_t count() const {
    std::uint32_t sum = 0;
    for (const std::uint32_t lanes : warps_) sum += std::popcount(lanes);
    return sum;
  }
  /// The lowest thread, or kNone.
  [[nodiscard]] std::uint32_t first() const {
    std::uint32_t warp = 0;
    while (warp < warps_.size() && warps_[warp] == 0) ++warp;
    return warp == warps_.size() ? kNone : warp * kWarpSize + std::countr_zero(warps_[warp]);
  }

  /// One past the highest thread.
  [[nodiscard]] std::uint32_t end() const {
    std::uint32_t warps = warps_.size();
    while (warps > 0 && warps_[warps - 1] == 0) --warps;
    return warps == 0 ? 0 : warps * kWarpSize - std::countl_zero(warps_[warps - 1]);
  }

  template <typename Visit>
  void for_each_below(std::uint32_t end, const Visit& visit) const {
    for (std::uint32_t base = 0; base < end; base += kWarpSize) {
      std::uint32_t lanes = warps_[base / kWarpSize] & (end - base < kWarpSize ? (1U << (end - base)) - 1 : UINT32_MAX);
      for (; lanes != 0; lanes &= lanes - 1) visit(base + std::countr_zero(lanes));
    }
  }

 private:
  template <typename Operation>
  [[nodiscard]] ThreadSet combined(const ThreadSet& other, const Operation& operation) const {
    ThreadSet result;
    std::ranges::transform(warps_, other.warps_, result.warps_.begin(), operation);
    return result;
  }

  std::array<std::uint32_t, kMostThreads / kWarpSize> warps_{};
};

}  // namespace ptxkit::lint
