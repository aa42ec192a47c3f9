// Keeps lists of the shared-memory accesses that are not yet ordered, complete or fenced, and holds each new one to
// them.
#include <algorithm>

#include "analysis/hazards.h"
#include "analysis/pending.h"

namespace ptxkit::lint {
namespace {

using isa::Completion;
using isa::Effect;
using Distance = Overlaps::Distance;

// The work is quadratic in the different footprints that are pending together. This allows for thousands whose
// ranges overlap, and tens of thousands whose ranges do not.
constexpr std::int64_t kFreeWork = 1 << 24;
constexpr std::int64_t kWorkPerAccess = 1 << 15;
constexpr std::int64_t kMostWork = 1 << 29;
constexpr std::size_t kWorkPerPair = 16;
constexpr std::size_t kWorkPerFact = 4;

// A bulk copy or a wgmma.
bool uses_async_proxy(const isa::Effects& effects) {
  return effects.proxy == isa::Proxy::Async && effects.completion != Completion::TensorMemoryCommit &&
         (effects.kind == Effect::Copy || effects.kind == Effect::MatrixMultiply);
}

class MemoryHazards {
 public:
  MemoryHazards(const isa::Module& module, Walk& walk)
      : module_(module),
        walk_(walk),
        conditions_(walk.conditions),
        budget_(std::min(kFreeWork + kWorkPerAccess * std::ssize(walk.accesses), kMostWork)),
        overlaps_(module, walk, budget_) {
    for (const isa::Instruction& instruction : walk.body) {
      if (instruction.only_computes()) continue;
      const isa::Effects& effects = instruction.effects();
      has_atomic_flags_ |=
          instruction.signature->has(isa::Role::Destination) && effects.is_plain_access() && is_atomic(instruction);
      has_asynchronous_reads_ |= uses_async_proxy(effects);
      ever_waits_ |= effects.is_opaque() || (effects.completion == Completion::CopyGroup &&
                                             (effects.kind == Effect::Wait || effects.kind == Effect::MbarrierArrive));
    }
  }

  std::vector<Hazard> run() {
    auto access = walk_.accesses.begin();
    auto collective = walk_.collectives.begin();
    for (step_ = StepId(0); step_ < walk_.steps.size(); ++step_) {
      const Step& step = walk_.steps[step_];
      condition_ = step.condition;
      if (step.kind == Step::Kind::BackEdge) {
        for (PendingList* list : {&copies_, &bulk_loads_, &bulk_stores_, &wgmmas_}) list->drop_at_back_edge(step);
      }
      if (!step.is_instruction() || walk_.body[step.instruction()].only_computes()) continue;
      while (access != walk_.accesses.end() && access->step < step_) ++access;
      for (; access != walk_.accesses.end() && access->step == step_; ++access) {
        if (access->address.space == Space::Shared && access->address.variable != kNone && access->bytes > 0)
          visit(*access);
      }
      if (collective != walk_.collectives.end() && collective->step == step_) visit_collective(*collective++);
      synchronize(walk_.body[step.instruction()]);
      if (budget_.is_spent()) {
        walk_.cutoffs.record(Cutoff::SharedAccesses, step.instruction());
        break;
      }
    }
    return std::move(hazards_);
  }

 private:
  // Whether the threads that the walk has for a step may all be there together.
  [[nodiscard]] bool has_all_threads(ConditionId condition) const {
    return conditions_[condition].worst <= Uniformity::Bound;
  }

  // Only where each thread's offset is known can two threads be shown to meet.
  [[nodiscard]] bool may_race(const Pending& pending) const {
    return pending.access->address.dependence == ThreadDependence::Tabulated && has_all_threads(pending.condition);
  }

  std::optional<ThreadPair> race_between(const Pending& pending, const MemoryAccess& later) {
    const MemoryAccess& earlier = *pending.access;
    if (earlier.mode == isa::Access::Write && later.mode == isa::Access::Write &&
        (earlier.stored.symbol != later.stored.symbol || later.stored.dependence == ThreadDependence::Unknown))
      return std::nullopt;
    const bool is_lockstep = pending.is_ordered_in_warp || module_.platform.target.sm < kIndependentLanesFrom;
    const auto threads = overlaps_.find(earlier, later, is_lockstep ? Distance::OtherWarp : Distance::SameWarp);
    return threads && has_all_threads(pending.condition) && can_follow(pending) ? threads : std::nullopt;
  }

  // What holds for one access of a footprint here holds for all.
  std::optional<Distance> racing_distance(const MemoryAccess& earlier, const MemoryAccess& later) {
    if (earlier.address.symbol != later.address.symbol) return std::nullopt;
    if (is_atomic(walk_.instruction_at(step_)) && is_atomic(walk_.instruction_at(earlier.step))) return std::nullopt;
    // An index that moves on from trip to trip may not have so far to go.
    const bool has_drifted = later.address.symbol != 0 && later.address.offset != earlier.address.offset &&
                             walk_.steps[step_].kind != Step::Kind::Certain;
    return has_drifted ? std::nullopt : overlaps_.farthest_sharing(earlier, later);
  }

  bool can_follow(const Pending& pending) {
    const std::size_t depths = conditions_[pending.condition].depth + conditions_[condition_].depth;
    budget_.spend(kWorkPerFact * std::min(depths, 2 * kMostFacts));
    return conditions_.relate(pending.condition, condition_).can_both_hold();
  }

  void report(Hazard::Kind kind, const Pending& pending, const MemoryAccess& later, ThreadPair threads) {
    hazards_.push_back({kind, pending.step, step_, later.operand, pending.condition, pending.access, &later, threads,
                        pending.last_wait});
  }

  // The oldest pending access that conflicts with the step's.
  struct Conflict {
    PendingId earlier;
    ThreadPair threads{};
  };

  template <typename Test>
  void search_bucket(const PendingList& list, PendingId id, Conflict& oldest, const Test& test) {
    for (; id < oldest.earlier && !budget_.is_spent(); id = list.next_in_bucket(id)) {
      budget_.spend(kWorkPerPair);
      if (const std::optional<ThreadPair> threads = test(list.items()[id])) oldest = {id, *threads};
    }
  }

  void check_races(PendingList& list, const MemoryAccess& later) {
    if (list.items().empty()) return;
    const Footprint footprint = overlaps_.footprint_of(later);
    Conflict oldest;
    for (PendingList::Bucket& bucket : list.buckets(overlaps_)) {
      if (!bucket.footprint.intersects(footprint) || bucket.footprint.variable != footprint.variable) continue;
      if (bucket.first > oldest.earlier || budget_.is_spent()) break;
      budget_.spend(kWorkPerPair);
      const std::optional<Distance> distance = racing_distance(*list.items()[bucket.first].access, later);
      if (distance <= Distance::SameThread) continue;
      search_bucket(list, distance == Distance::SameWarp ? list.first_unordered(bucket) : bucket.first, oldest,
                    [&](const Pending& pending) { return race_between(pending, later); });
    }
    if (oldest.earlier != kNone) report(Hazard::Kind::Race, list.items()[oldest.earlier], later, oldest.threads);
  }

  // Against what is asynchronous, even the same thread conflicts.
  void check_asynchronous(PendingList& list, const MemoryAccess& later, Hazard::Kind kind) {
    if (list.items().empty()) return;
    const Footprint footprint = overlaps_.footprint_of(later);
    // With no wait anywhere, no read of the array can be meant for anything else.
    const bool is_never_awaited = &list == &copies_ && !ever_waits_ && later.mode == isa::Access::Read;
    const auto is_sure = [&](ConditionId condition, const MemoryAccess& access) {
      return has_all_threads(condition) || access.address.is_uniform();
    };
    Conflict oldest;
    for (const PendingList::Bucket& bucket : list.buckets(overlaps_)) {
      if (bucket.footprint.variable != footprint.variable) continue;
      if (!bucket.footprint.intersects(footprint) && !is_never_awaited) continue;
      if (bucket.first > oldest.earlier || budget_.is_spent()) break;
      budget_.spend(kWorkPerPair);
      const MemoryAccess& earlier = *list.items()[bucket.first].access;
      if (!writes(earlier.mode) && !writes(later.mode)) continue;
      std::optional<ThreadPair> threads = overlaps_.find(earlier, later, Distance::SameThread);
      if (!threads && is_never_awaited && earlier.address.symbol != later.address.symbol)
        threads = {walk_.threads_at(earlier.step).first(), walk_.threads_at(step_).first()};
      if (!threads) continue;
      search_bucket(list, bucket.first, oldest, [&](const Pending& pending) {
        const bool are_there =
            threads->first == threads->second || (is_sure(pending.condition, earlier) && is_sure(condition_, later));
        return are_there && can_follow(pending) ? threads : std::nullopt;
      });
    }
    if (oldest.earlier != kNone) report(kind, list.items()[oldest.earlier], later, oldest.threads);
  }

  void visit(const MemoryAccess& access) {
    const isa::Instruction& instruction = walk_.instruction_at(step_);
    const isa::Effects& effects = instruction.effects();
    const bool is_copy = effects.completion == Completion::CopyGroup;
    // What goes on at an mbarrier, and in other blocks, is not followed.
    if (instruction.role_of(*access.operand) == isa::Role::Mbarrier) return;
    if (effects.is_asynchronous() ? !is_copy && !uses_async_proxy(effects) : effects.proxy != isa::Proxy::Generic)
      return;
    const Pending now{step_, condition_, &access};

    for (PendingList* list : {&copies_, &bulk_loads_, &bulk_stores_})
      check_asynchronous(*list, access, Hazard::Kind::PendingCopy);
    check_asynchronous(wgmmas_, access, Hazard::Kind::PendingWgmma);
    if (uses_async_proxy(effects)) {
      if (access.mode == isa::Access::Read) check_asynchronous(unfenced_, access, Hazard::Kind::UnfencedMemory);
      if (effects.completion != Completion::Mbarrier || writes(access.mode))
        pending_until(effects.completion)->add(now);
      return;
    }
    if (is_copy) copies_.add(now);
    if (!is_copy && writes(access.mode) && has_asynchronous_reads_) unfenced_.add(now);
    if (!may_race(now)) return;

    check_races(writes_, access);
    if (!writes(access.mode)) return reads_.add(now);
    check_races(reads_, access);
    if (is_copy) return;
    if (!is_atomic(instruction)) {
      if (const auto threads = race_between(now, access)) report(Hazard::Kind::Race, now, access, *threads);
    }
    writes_.add(now);
  }

  // Lanes that have just met are trusted to stay in step, though only bar.warp.sync promises it.
  void visit_collective(const Collective& collective) {
    const bool is_whole_block =
        collective.barrier && !collective.members && walk_.instruction_at(step_).effect != Effect::BarrierArrive;
    if (is_whole_block) {
      reads_.end_all(condition_);
      writes_.end_all(condition_);
    } else if (collective.barrier || walk_.threads.shape_source == Threads::ShapeSource::Sampled) {
      forget_accesses();
    } else {
      reads_.order_in_warps();
      writes_.order_in_warps();
    }
  }

  void forget_accesses() {
    reads_.clear();
    writes_.clear();
  }

  // Null for what is not followed.
  PendingList* pending_until(Completion completion) {
    switch (completion) {
      case Completion::CopyGroup: return &copies_;
      case Completion::BulkGroup: return &bulk_stores_;
      case Completion::Mbarrier: return &bulk_loads_;
      case Completion::WgmmaGroup: return &wgmmas_;
      default: return nullptr;
    }
  }

  void wait(PendingList& list, const isa::Instruction& instruction) {
    const std::span<const isa::Operand> left = module_.operands_of(instruction, isa::Role::PendingGroups);
    for (const Pending& done : list.wait(step_, left.empty() ? -1 : left.front().value)) {
      // Other threads still need a barrier to see what cp.async wrote.
      if (&list == &copies_ && may_race(done)) writes_.add({done.step, done.condition, done.access});
    }
  }

  void synchronize(const isa::Instruction& instruction) {
    const isa::Effects& effects = instruction.effects();
    PendingList* const group = pending_until(effects.completion);
    switch (effects.kind) {
      case Effect::Commit:
        if (group != nullptr) group->commit(step_);
        return;
      case Effect::Wait:
        if (group != nullptr) wait(*group, instruction);
        return;
      case Effect::Fence:
        if (effects.proxy == isa::Proxy::Async && instruction.signature->space() != Space::Global)
          unfenced_.end_all(condition_);
        if (effects.proxy == isa::Proxy::Generic && effects.is_strong() && has_atomic_flags_) forget_accesses();
        return;
      case Effect::MbarrierArrive: return group != nullptr ? group->clear() : forget_accesses();
      case Effect::BarrierWait:
        if (effects.participants == isa::Participants::Grid) return;
        [[fallthrough]];
      case Effect::MbarrierWait:
        // Other warps, which are walked before or after, may have done their waits before they arrived.
        bulk_loads_.clear();
        return forget_accesses();
      case Effect::Call:
      case Effect::Anything:
        for (PendingList* list : {&copies_, &bulk_loads_, &bulk_stores_, &wgmmas_, &unfenced_}) list->clear();
        return forget_accesses();
      case Effect::Load:
      case Effect::Store:
        if (effects.is_strong()) forget_accesses();
        return;
      case Effect::Atomic:
        if (effects.acquires() || effects.releases()) forget_accesses();
        return;
      default: return;
    }
  }

  static constexpr int kIndependentLanesFrom = 70;

  const isa::Module& module_;
  Walk& walk_;
  Conditions& conditions_;
  WorkBudget budget_;
  Overlaps overlaps_;
  bool has_atomic_flags_ = false;  // Threads may be ordered through them.
  bool has_asynchronous_reads_ = false;
  bool ever_waits_ = false;
  // Since the last barrier.
  PendingList reads_{walk_, budget_};
  PendingList writes_{walk_, budget_};
  // Not yet waited for.
  PendingList copies_{walk_, budget_};
  PendingList bulk_loads_{walk_, budget_};
  PendingList bulk_stores_{walk_, budget_};
  PendingList wgmmas_{walk_, budget_};
  // Stores since the last proxy fence.
  PendingList unfenced_{walk_, budget_};
  std::vector<Hazard> hazards_;
  StepId step_;
  ConditionId condition_ = kAlways;
};

}  // namespace

std::vector<Hazard> find_memory_hazards(const isa::Module& module, Walk& walk) {
  const auto is_shared = [](const MemoryAccess& access) { return access.address.space == Space::Shared; };
  return std::ranges::any_of(walk.accesses, is_shared) ? MemoryHazards(module, walk).run() : std::vector<Hazard>();
}

}  // namespace ptxkit::lint
