// The filter for confidence. Two accesses that are not ordered make a warning only if two threads can be named which,
// for values that the file allows, both make them, and for which the order matters.
#pragma once

#include "analysis/order/overlap.h"

namespace ptxkit::lint {

class Witness {
 public:
  Witness(const Walk& walk, WorkBudget& budget) : walk_(walk), budget_(budget) {}

  /// Whether all the threads that the walk has under a condition may be there together.
  [[nodiscard]] bool has_all_threads(ConditionId condition) const {
    return walk_.conditions[condition].worst <= Uniformity::Bound;
  }
  /// Whether one run may take both paths.
  bool can_both_hold(ConditionId first, ConditionId second);
  /// An index that moves on from trip to trip may not have so far to go.
  [[nodiscard]] bool has_drifted(const MemoryAccess& first, const MemoryAccess& second) const {
    return second.address.symbol != 0 && second.address.offset != first.address.offset &&
           walk_.steps[second.step].kind != Step::Kind::Certain;
  }

  /// Code that does the same in every thread is often launched with just one.
  [[nodiscard]] bool may_be_for_one_thread(const MemoryAccess& access) const {
    return walk_.threads.shape_source != Threads::ShapeSource::Reqntid && access.address.is_uniform() &&
           walk_.threads_at(access.step) == walk_.threads.all;
  }

  /// Between two threads, a write counts only if it changes the bytes for the other.
  [[nodiscard]] bool may_change_bytes(const MemoryAccess& first, const MemoryAccess& second) const;
  [[nodiscard]] bool changes_bytes(const MemoryAccess& first, const MemoryAccess& second, ThreadPair pair) const;

  /// Whether the thread passes the tests such as `tid < n` on the way to an access, for an `n` within what the file's
  /// checks allow or, lacking those, within what its arrays are laid out for.
  bool admits(const MemoryAccess& access, std::uint32_t thread);

 private:
  // `demand` <= an unknown, which is the same for all threads.
  struct Bound {
    Value demand;
    std::uint64_t unknown;
  };

  [[nodiscard]] bool stores_what_it_loaded(const MemoryAccess& store, std::uint32_t thread) const;
  std::optional<Bound> bound_of(const Conditions::Fact& fact);
  std::optional<std::int64_t> ceiling_of(std::uint64_t unknown, ConditionId condition);
  const ThreadSet& admitted_under(ConditionId condition);
  std::int64_t evident_limit(const Conditions::Fact& fact, const Value& demand);

  const Walk& walk_;
  WorkBudget& budget_;
  std::unordered_map<std::uint64_t, const Threshold*> thresholds_;
  std::unordered_map<std::uint64_t, std::int64_t> evident_limits_;
  std::map<ConditionId, ThreadSet> admitted_;
};

}  // namespace ptxkit::lint
