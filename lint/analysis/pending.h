// Operations that are not yet complete, ordered or fenced.
#pragma once

#include "analysis/overlap.h"

namespace ptxkit::lint {

struct Pending {
  StepId step;
  ConditionId condition;
  const MemoryAccess* access = nullptr;
  std::uint32_t commits = 0;  ///< Since it started.
  StepId last_commit{0};
  StepId last_wait;
  bool is_ordered_in_warp = false;
};

using PendingId = Id<struct PendingTag>;

/// Oldest first, in the groups that `commit_group` makes.
class PendingList {
 public:
  /// The accesses of one footprint, so that one test can rule them all out.
  struct Bucket {
    Footprint footprint;
    PendingId first;
    PendingId last;
    PendingId first_unordered;  ///< Of those that are not ordered in their warps, or an older one.
  };

  PendingList(Walk& walk, WorkBudget& budget) : walk_(walk), budget_(budget) {}

  [[nodiscard]] const IdVector<PendingId, Pending>& items() const { return items_; }
  void add(const Pending& pending) { items_.push_back(pending); }
  void clear();

  void commit(StepId step);
  /// A `wait_group` that leaves `left_pending` groups; -1 also waits for what is in no group. Returns what it ends.
  std::vector<Pending> wait(StepId step, std::int64_t left_pending);
  /// Ends everything, on the paths that run under `condition`.
  void end_all(ConditionId condition);
  /// Drops what the trips that are left out might have ended: what this loop waits for or ages, and what only some
  /// trips start, since those are seldom the last.
  void drop_at_back_edge(const Step& step);
  void order_in_warps();

  /// For a list of memory accesses. They are sorted into buckets only now, since most are never asked about.
  std::span<Bucket> buckets(Overlaps& overlaps);
  [[nodiscard]] PendingId next_in_bucket(PendingId id) const { return next_in_bucket_[id]; }
  PendingId first_unordered(Bucket& bucket) const;

 private:
  template <typename IsRemoved>
  void remove_if(const IsRemoved& is_removed);
  bool ends_on_all_paths(Pending& pending, ConditionId condition);

  Walk& walk_;
  WorkBudget& budget_;
  IdVector<PendingId, Pending> items_;
  std::vector<Bucket> buckets_;
  IdVector<PendingId, PendingId> next_in_bucket_;   // As long as the part of `items_` that is in buckets.
  IdVector<FootprintId, std::uint32_t> bucket_of_;  // Stale unless that bucket has the footprint.
  struct {
    ConditionId pending, ending, bypassing;
  } last_ended_;  // Neighbours mostly have the same condition.
};

}  // namespace ptxkit::lint
