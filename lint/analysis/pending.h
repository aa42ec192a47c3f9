// Asynchronous operations in the groups that `commit_group` makes.
#pragma once

#include "analysis/walk/walk.h"

namespace ptxkit::lint {

struct Pending {
  StepId step;
  ConditionId condition;      ///< Narrowed to the paths that go round the waits so far.
  std::uint32_t tag = 0;      ///< The caller's.
  std::uint32_t commits = 0;  ///< Since it started.
  StepId last_commit{0};
  StepId last_wait{};       ///< That left it pending.
  StepId first_bypassed{};  ///< A wait that ends it on some paths.
};

/// Oldest first.
class PendingList {
 public:
  PendingList(Walk& walk, WorkBudget& budget) : walk_(walk), budget_(budget) {}

  [[nodiscard]] const std::vector<Pending>& items() const { return items_; }
  void add(const Pending& pending) { items_.push_back(pending); }
  void commit(StepId step);

  // Each of the rest returns what it ends.
  std::vector<Pending> end_all() { return std::exchange(items_, {}); }
  /// A `wait_group` that leaves `left_pending` groups; -1 also waits for what is in no group.
  std::vector<Pending> wait(StepId step, std::int64_t left_pending);
  /// Drops what the trips that are left out might have ended: what this loop waits for or ages, and what only some
  /// trips start, since those are seldom the last.
  std::vector<Pending> drop_at_back_edge(const Step& step);

 private:
  template <typename Ends>
  std::vector<Pending> end_if(const Ends& ends);

  Walk& walk_;
  WorkBudget& budget_;
  std::vector<Pending> items_;
};

}  // namespace ptxkit::lint
