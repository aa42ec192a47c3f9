// Pairs of steps that use the same data with nothing between them to order it.
#pragma once

#include "analysis/overlap.h"

namespace ptxkit::lint {

struct Hazard {
  enum class Kind : std::uint8_t {
    Race,             ///< Two threads, with no barrier.
    PendingCopy,      ///< The earlier step is an asynchronous copy that was not waited for.
    PendingWgmma,     ///< The earlier step is a wgmma that was not waited for.
    UnfencedMemory,   ///< The later step reads through the asynchronous proxy what the earlier stored.
    UnfencedRegister  ///< The later step is a wgmma, with no wgmma.fence since the earlier wrote its register.
  };

  Kind kind;
  StepId earlier_step;
  StepId later_step;
  const isa::Operand* operand;  ///< Of the later step.
  /// The earlier step's, narrowed to the path that goes round what would have ordered them.
  ConditionId path;
  const MemoryAccess* earlier = nullptr;  ///< These three are for memory.
  const MemoryAccess* later = nullptr;
  ThreadPair threads{};
  StepId last_wait;  ///< The step of a wait that left the earlier one pending.
};

/// Something that was started, in the groups that `commit_group` makes.
struct Pending {
  StepId step;
  ConditionId condition;
  const MemoryAccess* access = nullptr;
  std::uint32_t commits = 0;  ///< Since it started.
  StepId last_commit{0};
  StepId last_wait;
  bool is_ordered_in_warp = false;
};

/// Ends those that `is_ended`, on the paths that run under `condition`. Returns the ones that are over on all paths.
template <typename IsEnded>
std::vector<Pending> end_pending(std::vector<Pending>& list, Conditions& conditions, ConditionId condition,
                                 const IsEnded& is_ended) {
  std::vector<Pending> ended;
  std::pair<ConditionId, ConditionId> last{kNever, kNever};
  std::erase_if(list, [&](Pending& each) {
    if (!is_ended(each)) return false;
    if (last.first != each.condition) last = {each.condition, conditions.path_bypassing(each.condition, condition)};
    // If only some threads go round it, they may be just those that have no need of it.
    const bool is_over =
        last.second == kNever || conditions[last.second].varying_facts > conditions[each.condition].varying_facts;
    if (is_over) ended.push_back(each);
    each.condition = last.second;
    return is_over;
  });
  return ended;
}

inline void commit(std::vector<Pending>& list, StepId step) {
  for (Pending& each : list) {
    ++each.commits;
    each.last_commit = step;
  }
}

/// A `wait_group` that leaves `left_pending` groups; -1 also waits for what is in no group.
inline std::vector<Pending> wait_for(std::vector<Pending>& list, Walk& walk, StepId step, std::int64_t left_pending) {
  return end_pending(list, walk.conditions, walk.steps[step].condition, [&](Pending& each) {
    if (each.commits <= left_pending) each.last_wait = step;
    return each.commits > left_pending;
  });
}

/// At a BackEdge step, drops what the trips that are left out might have ended: what this loop waits for or ages, and
/// what only some trips start, since those are seldom the last.
inline void drop_at_back_edge(std::vector<Pending>& list, const Conditions& conditions, const Step& step) {
  std::erase_if(list, [&](const Pending& each) {
    const StepId loop = step.loop_start();
    if (each.last_wait != kNone && each.last_wait >= loop) return true;
    return each.step < loop ? each.last_commit >= loop
                            : conditions.relate(each.condition, step.condition).only_first != kNever;
  });
}

std::vector<Hazard> find_memory_hazards(const isa::Module& module, Walk& walk);
std::vector<Hazard> find_register_hazards(const isa::Module& module, const isa::Function& function, Walk& walk);

}  // namespace ptxkit::lint
