// Whether two accesses of a walk reach the same bytes.
#pragma once

#include <deque>

#include "analysis/order/agents.h"

namespace ptxkit::lint {

struct ThreadPair {
  std::uint32_t first;
  std::uint32_t second;
};

/// Which threads use which bytes, and how. Unrolled code has many accesses with the same one.
struct Footprint {
  std::uint64_t identity = 0;
  std::uint64_t array = 0;         ///< A shared variable, or a base address in global memory.
  std::int64_t begin = INT64_MIN;  ///< Bounds of the offsets, leaving out their unknown part.
  std::int64_t end = INT64_MAX;

  [[nodiscard]] bool intersects(const Footprint& other) const {
    return array == other.array && begin < other.end && other.begin < end;
  }
};

/// The warps in which two accesses may meet at a byte.
struct Sharing {
  /// For each warp of the second access, those of the first.
  std::array<std::uint32_t, kMostThreads / kWarpSize> warps{};
  bool crosses_warps = false;
  bool crosses_lanes = false;
};

class Overlaps {
 public:
  Overlaps(const Walk& walk, WorkBudget& budget) : walk_(walk), budget_(budget) {}

  Footprint footprint_of(const MemoryAccess& access);

  /// Null unless they are known to meet. It depends on the footprints alone.
  const Sharing* sharing(const MemoryAccess& first, const MemoryAccess& second);
  /// Threads that meet though their offsets are not known: one access covers the variable, or both use one unknown.
  [[nodiscard]] std::optional<ThreadPair> presumed_pair(const MemoryAccess& first, const MemoryAccess& second) const;

  /// A thread of each agent, which meet at a byte and which `accept` takes.
  template <typename Accept>
  std::optional<ThreadPair> find(const MemoryAccess& first, const Agent& of_first, const MemoryAccess& second,
                                 const Agent& of_second, const Accept& accept) {
    const std::uint32_t firsts = lanes_in(first, of_first);
    for (std::uint32_t seconds = lanes_in(second, of_second); seconds != 0; seconds &= seconds - 1) {
      ThreadPair pair{0, of_second.warp * kWarpSize + std::countr_zero(seconds)};
      const std::uint64_t last =
          static_cast<std::uint64_t>(walk_.offset_for(second.address, pair.second)) + second.bytes - 1;
      budget_.spend(kWarpSize);
      for (std::uint32_t lanes = firsts; lanes != 0; lanes &= lanes - 1) {
        pair.first = of_first.warp * kWarpSize + std::countr_zero(lanes);
        if (last - walk_.offset_for(first.address, pair.first) < std::uint64_t{first.bytes} + second.bytes - 1 &&
            accept(pair))
          return pair;
      }
    }
    return std::nullopt;
  }

  /// Without a declared size, the block is taken to be as large as its arrays allow, or else one warp.
  std::uint32_t likely_threads();

 private:
  // The entries of a table for a set of threads, in ascending order.
  struct Layout {
    struct Run {
      std::int32_t offset;  // From `base`.
      std::uint32_t warps;
      std::uint32_t only_thread;  // Or kNone.
    };

    std::int64_t base = 0;
    std::vector<Run> runs;  // One for each offset.
  };

  [[nodiscard]] std::uint64_t layout_key_of(const MemoryAccess& access) const;
  const Layout& layout_of(const MemoryAccess& access);
  std::uint32_t lanes_in(const MemoryAccess& access, const Agent& agent);
  [[nodiscard]] bool covers_variable(const MemoryAccess& access) const;

  const Walk& walk_;
  WorkBudget& budget_;
  std::optional<std::uint32_t> likely_threads_;
  std::unordered_map<std::uint64_t, Layout> layouts_;
  std::unordered_map<std::uint64_t, const Sharing*> known_;
  std::deque<Sharing> sharings_;
};

/// Whether it may meet another such access without a race.
bool is_atomic(const isa::Instruction& instruction);
inline bool is_read_only(const isa::Instruction& instruction) { return instruction.signature->has(isa::Mod::ReadOnly); }

/// The first thread of the step whose access leaves its variable, if the offset is known.
std::optional<std::uint32_t> first_thread_out_of_bounds(const Walk& walk, const MemoryAccess& access);

}  // namespace ptxkit::lint
