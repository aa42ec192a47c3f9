// The threads of one block, and numbers that are known for each of them.
#pragma once

#include <unordered_map>

#include "analysis/cutoffs.h"
#include "analysis/walk/scenario.h"
#include "analysis/walk/thread_set.h"

namespace ptxkit::lint {

/// A table has a number for each thread. This one is all zeros, and no other is constant.
inline constexpr TableId kZeroTable{0};

constexpr std::uint64_t mix(std::uint64_t seed, std::uint64_t value) {
  const std::uint64_t product = (seed * 0x9E3779B97F4A7C15 + value + 1) * 0xD6E8FEB86659FD93;
  return (product ^ product >> 32) * 0xD6E8FEB86659FD93;
}

class Threads {
 public:
  enum class ShapeSource : std::uint8_t {
    Reqntid,  ///< By `.reqntid`, or by the scenario.
    Maxntid,  ///< By `.maxntid`.
    Guessed,  ///< A row of as many as could matter; only the first is sure to exist.
    Sampled,  ///< The shape is unknown, so two rows of two, with each row in a warp of its own.
  };

  struct Table {
    std::int64_t least = 0;
    std::int64_t most = 0;
    std::uint8_t trailing_zeros = 64;  ///< The low bits that are 0 in every entry.
    std::uint32_t first = 0;           ///< In the array of all entries.
  };

  /// A number for each thread: thread 0's, and a table of the differences from it.
  struct PerThread {
    std::int64_t offset = 0;
    TableId table = kZeroTable;
  };

  Threads(const isa::Module& module, const isa::Function& function, const Scenario& scenario);

  [[nodiscard]] const Table& operator[](TableId id) const { return tables_[id]; }
  [[nodiscard]] const std::int64_t* entries(TableId id) const { return entries_.data() + tables_[id].first; }

  /// Calls `number(thread)` for each, unless that was done for this `key` before. Gives nothing once memory is used up.
  template <typename Number>
  std::optional<PerThread> tabulate(std::uint64_t key, const Number& number) {
    if (const auto found = made_.find(key); found != made_.end()) return found->second;
    has_run_out = entries_left_ < count;
    if (has_run_out) return std::nullopt;
    entries_left_ -= count;
    for (std::uint32_t thread = 0; thread < count; ++thread) scratch_[thread] = number(thread);
    return made_[key] = add_table_from_scratch();
  }

  /// The threads whose number is not 0.
  [[nodiscard]] ThreadSet where(PerThread numbers) const;
  /// Whether two threads of the set differ in a table: any two, or two of one warp.
  [[nodiscard]] bool differ(TableId id, const ThreadSet& among, bool within_warp) const;

  [[nodiscard]] std::uint32_t index_along(unsigned axis, std::uint32_t thread) const;
  /// "thread 5", or "thread (1, 2, 0)".
  [[nodiscard]] std::string describe(std::uint32_t thread) const;
  /// What a finding assumes if it needs this thread: "blocks of at least 33 threads". Empty if the thread is sure to
  /// exist.
  [[nodiscard]] std::string assumption_for(std::uint32_t thread) const;

  ShapeSource shape_source = ShapeSource::Guessed;
  isa::Extent shape{1, 1, 1};
  std::uint32_t count = 1;
  ThreadSet all;
  bool has_run_out = false;  ///< `tabulate` has given nothing.

 private:
  PerThread add_table_from_scratch();

  IdVector<TableId, Table> tables_{Table{}};
  std::vector<std::int64_t> entries_;
  std::vector<std::int64_t> scratch_;
  std::unordered_map<std::uint64_t, PerThread> made_;
  std::size_t entries_left_;
};

}  // namespace ptxkit::lint
