// Whether two accesses of a walk reach the same bytes.
#pragma once

#include "analysis/walk/walk.h"

namespace ptxkit::lint {

struct ThreadPair {
  std::uint32_t first;
  std::uint32_t second;
};

using FootprintId = Id<struct FootprintTag>;

/// Which threads use which bytes, and how. Unrolled code has many accesses with the same one.
struct Footprint {
  FootprintId id;
  VariableId variable;
  std::int32_t begin = INT32_MIN;  ///< Bounds of the offsets, leaving out their unknown part.
  std::int32_t end = INT32_MAX;

  [[nodiscard]] bool intersects(const Footprint& other) const { return begin < other.end && other.begin < end; }
};

class Overlaps {
 public:
  /// How far apart two threads are.
  enum class Distance : std::uint8_t { SameThread, SameWarp, OtherWarp };

  Overlaps(const isa::Module& module, const Walk& walk, WorkBudget& budget)
      : module_(module), walk_(walk), budget_(budget) {}

  Footprint footprint_of(const MemoryAccess& access);

  /// That of the farthest threads which are known to meet at a byte, if any. It depends on the footprints alone.
  std::optional<Distance> farthest_sharing(const MemoryAccess& first, const MemoryAccess& second);

  /// Two threads that meet at a byte and are at least so far apart, if that is known. Between two threads, a write
  /// counts only if it changes the bytes for the other: that one must not write the same itself.
  std::optional<ThreadPair> find(const MemoryAccess& first, const MemoryAccess& second, Distance least);

 private:
  // The entries of a table for a set of threads, in ascending order.
  struct Layout {
    struct Run {
      std::int32_t offset;  // From `base`.
      std::uint16_t lowest, highest;
      Range threads;
    };

    std::int64_t base = 0;
    std::vector<Run> runs;  // One for each offset.
    std::vector<std::uint16_t> threads;
  };

  struct Known {
    Footprint footprint;
    std::uint64_t layout_key = 0;
  };

  const Known& known(const MemoryAccess& access);
  const Layout& layout_of(const MemoryAccess& access);
  std::uint64_t key_of_pair(const MemoryAccess& first, const MemoryAccess& second);
  template <typename Visit>
  void for_each_overlap(const MemoryAccess& first, const MemoryAccess& second, const Visit& visit);
  [[nodiscard]] bool covers_variable(const MemoryAccess& access) const;
  [[nodiscard]] bool is_conflict(const MemoryAccess& first, const MemoryAccess& second, ThreadPair pair,
                                 Distance least) const;

  const isa::Module& module_;
  const Walk& walk_;
  WorkBudget& budget_;
  std::optional<std::uint32_t> threads_;  // Those that are thought to exist.
  std::vector<Known> known_;              // By access.
  std::pair<ThreadSetId, std::uint64_t> last_thread_set_hash_;
  std::unordered_map<std::uint64_t, FootprintId> footprints_;
  std::unordered_map<std::uint64_t, Layout> layouts_;
  std::unordered_map<std::uint64_t, std::optional<Distance>> sharings_;
  std::unordered_map<std::uint64_t, std::optional<ThreadPair>> conflicts_;
};

/// Whether it may meet another such access without a race.
bool is_atomic(const isa::Instruction& instruction);

/// The first thread of the step whose access leaves its variable, if the offset is known.
std::optional<std::uint32_t> first_thread_out_of_bounds(const isa::Module& module, const Walk& walk,
                                                        const MemoryAccess& access);

}  // namespace ptxkit::lint
