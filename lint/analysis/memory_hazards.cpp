// Keeps lists of the shared-memory accesses that are not yet ordered, complete or fenced, and holds each new one to
// them.
#include <algorithm>

#include "analysis/hazards.h"

namespace ptxkit::lint {
namespace {

using isa::Mod;
using isa::Op;

// Of each list. It keeps the work for a step constant.
constexpr std::size_t kMostPending = 128;

bool is_atomic(const isa::Instruction& instruction) {
  return instruction.op == Op::Atom || instruction.op == Op::Red || instruction.signature->has(Mod::Volatile) ||
         instruction.signature->has(Mod::Ordered);
}

bool is_bulk_copy(Op op) { return op == Op::CpBulk || op == Op::CpBulkTensor; }

bool fences_shared_copies(const isa::Signature& fence) {
  return fence.space() != Space::Global &&
         std::ranges::any_of(fence.words, [](std::string_view word) { return word.starts_with("async"); });
}

class MemoryHazards {
 public:
  MemoryHazards(const isa::Module& module, Walk& walk)
      : module_(module), walk_(walk), conditions_(walk.conditions), overlaps_(module, walk) {
    for (const isa::Instruction& instruction : walk.body) {
      const Op op = instruction.op;
      has_atomic_flags_ |= op == Op::Atom || (op == Op::Ld && is_atomic(instruction));
      has_asynchronous_reads_ |= is_bulk_copy(op) || op == Op::WgmmaMma;
      ever_waits_ |= op == Op::CpAsyncWait || op == Op::CpAsyncWaitAll || op == Op::CpAsyncArrive || op == Op::Call;
    }
  }

  std::vector<Hazard> run() {
    auto access = walk_.accesses.begin();
    auto collective = walk_.collectives.begin();
    for (step_ = StepId(0); step_ < walk_.steps.size(); ++step_) {
      const Step& step = walk_.steps[step_];
      condition_ = step.condition;
      if (step.kind == Step::Kind::BackEdge) {
        for (List* list : {&copies_, &bulk_loads_, &bulk_stores_, &wgmmas_})
          drop_at_back_edge(*list, conditions_, step);
      }
      if (!step.is_instruction() || is_arithmetic(walk_.body[step.instruction()].op)) continue;
      while (access != walk_.accesses.end() && access->step < step_) ++access;
      for (; access != walk_.accesses.end() && access->step == step_; ++access) {
        if (access->address.space == Space::Shared && access->address.variable != kNone && access->bytes > 0)
          visit(*access);
      }
      if (collective != walk_.collectives.end() && collective->step == step_) visit_collective(*collective++);
      synchronize(walk_.body[step.instruction()]);
    }
    return std::move(hazards_);
  }

 private:
  using List = std::vector<Pending>;

  static void add(List& list, const Pending& pending) {
    if (list.size() == kMostPending) list.erase(list.begin() + kMostPending / 2, list.begin() + 3 * kMostPending / 4);
    list.push_back(pending);
  }

  void end_all(List& list) {
    if (!list.empty()) end_pending(list, conditions_, condition_, [](const Pending&) { return true; });
  }

  // Whether the threads that the walk has for a step may all be there together.
  [[nodiscard]] bool has_all_threads(ConditionId condition) const {
    return conditions_[condition].worst <= Uniformity::Bound;
  }

  void check(const List& list, const MemoryAccess& later, Hazard::Kind kind) {
    const bool is_race = kind == Hazard::Kind::Race;
    if (is_race && !has_all_threads(condition_)) return;
    for (const Pending& pending : list) {
      const MemoryAccess& earlier = *pending.access;
      if (earlier.address.variable != later.address.variable || (!writes(earlier.mode) && !writes(later.mode)))
        continue;
      if (is_race && is_atomic(walk_.instruction_at(earlier.step)) && is_atomic(walk_.instruction_at(step_))) continue;
      if (is_race && earlier.mode == isa::Access::Write && later.mode == isa::Access::Write &&
          (earlier.stored.symbol != later.stored.symbol || later.stored.dependence == ThreadDependence::Unknown))
        continue;
      // An index that moves on from trip to trip may not have so far to go.
      const bool has_drifted = later.address.symbol != 0 && later.address.offset != earlier.address.offset &&
                               walk_.steps[step_].kind != Step::Kind::Certain;
      if (is_race && has_drifted) continue;
      const bool is_lockstep = pending.is_ordered_in_warp || module_.platform.target.sm < kIndependentLanesFrom;
      std::optional<ThreadPair> threads = overlaps_.find(earlier, later,
                                                         !is_race      ? Overlaps::ThreadPairing::Any
                                                         : is_lockstep ? Overlaps::ThreadPairing::OfTwoWarps
                                                                       : Overlaps::ThreadPairing::OfTwoThreads);
      // With no wait anywhere, no read of the array can be meant for anything else.
      if (!threads && &list == &copies_ && !ever_waits_ && later.mode == isa::Access::Read &&
          earlier.address.symbol != later.address.symbol)
        threads = {walk_.threads_at(earlier.step).first(), walk_.threads_at(step_).first()};
      if (!threads || !conditions_.relate(pending.condition, condition_).can_both_hold()) continue;
      const auto is_sure = [&](ConditionId condition, const MemoryAccess& access) {
        return has_all_threads(condition) || (!is_race && access.address.is_uniform());
      };
      if ((is_race || threads->first != threads->second) &&
          !(is_sure(pending.condition, earlier) && is_sure(condition_, later)))
        continue;
      const bool is_wgmma = kind == Hazard::Kind::PendingCopy && &list == &wgmmas_;
      hazards_.push_back({is_wgmma ? Hazard::Kind::PendingWgmma : kind, earlier.step, step_, later.operand,
                          pending.condition, &earlier, &later, *threads, pending.last_wait});
      return;
    }
  }

  void visit(const MemoryAccess& access) {
    const isa::Instruction& instruction = walk_.instruction_at(step_);
    const Op op = instruction.op;
    const Pending now{step_, condition_, &access};

    for (const List* list : {&copies_, &bulk_loads_, &bulk_stores_, &wgmmas_})
      check(*list, access, Hazard::Kind::PendingCopy);
    if (is_bulk_copy(op) || op == Op::WgmmaMma) {
      if (access.mode == isa::Access::Read) check(unfenced_, access, Hazard::Kind::UnfencedMemory);
      const bool has_mbarrier = instruction.signature->space() == Space::Shared;
      if (op == Op::WgmmaMma || !has_mbarrier || writes(access.mode))
        add(op == Op::WgmmaMma ? wgmmas_ : has_mbarrier ? bulk_loads_ : bulk_stores_, now);
      return;
    }
    check(writes_, access, Hazard::Kind::Race);
    if (!writes(access.mode)) return add(reads_, now);
    check(reads_, access, Hazard::Kind::Race);
    if (op == Op::CpAsync) return add(copies_, now);
    check({now}, access, Hazard::Kind::Race);
    add(writes_, now);
    if (has_asynchronous_reads_) add(unfenced_, now);
  }

  // Lanes that have just met are trusted to stay in step, though only bar.warp.sync promises it.
  void visit_collective(const Collective& collective) {
    const Op op = walk_.instruction_at(step_).op;
    const bool is_whole_block = collective.barrier && !collective.members && op != Op::BarArrive;
    if (is_whole_block) {
      end_all(reads_);
      end_all(writes_);
      if (walk_.steps[step_].kind == Step::Kind::Certain) overlaps_.refresh();
    } else if (collective.barrier || walk_.threads.shape_source == Threads::ShapeSource::Sampled) {
      forget_accesses();
    } else {
      for (List* list : {&reads_, &writes_}) {
        for (auto each = list->rbegin(); each != list->rend() && !each->is_ordered_in_warp; ++each)
          each->is_ordered_in_warp = true;
      }
    }
  }

  void forget_accesses() {
    reads_.clear();
    writes_.clear();
  }

  List wait(List& list, const isa::Instruction& instruction) {
    return wait_for(list, walk_, step_,
                    instruction.op == Op::CpAsyncWaitAll ? -1 : module_.operands_of(instruction).front().value);
  }

  void synchronize(const isa::Instruction& instruction) {
    switch (instruction.op) {
      case Op::CpAsyncCommit: return commit(copies_, step_);
      case Op::CpBulkCommit: return commit(bulk_stores_, step_);
      case Op::WgmmaCommit: return commit(wgmmas_, step_);
      case Op::CpAsyncWait:
      case Op::CpAsyncWaitAll:
        // Other threads still need a barrier to see it.
        for (const Pending& done : wait(copies_, instruction)) add(writes_, {done.step, done.condition, done.access});
        return;
      case Op::CpBulkWait: wait(bulk_stores_, instruction); return;
      case Op::WgmmaWait: wait(wgmmas_, instruction); return;
      case Op::CpAsyncArrive: return copies_.clear();
      case Op::FenceProxy:
        if (fences_shared_copies(*instruction.signature)) end_all(unfenced_);
        return;
      case Op::MbarrierWait:
      case Op::MbarrierWaitParity:
      case Op::ClusterWait:
        // Other warps, which are walked before or after, may have done their waits before they arrived.
        bulk_loads_.clear();
        return forget_accesses();
      case Op::Call:
        for (List* list : {&copies_, &bulk_loads_, &bulk_stores_, &wgmmas_, &unfenced_}) list->clear();
        return forget_accesses();
      default:
        if ((instruction.op == Op::Fence && has_atomic_flags_) ||
            (instruction.op != Op::Fence && instruction.signature->has(Mod::Ordered)))
          forget_accesses();
    }
  }

  static constexpr int kIndependentLanesFrom = 70;

  const isa::Module& module_;
  Walk& walk_;
  Conditions& conditions_;
  Overlaps overlaps_;
  bool has_atomic_flags_ = false;  // Threads may be ordered through them.
  bool has_asynchronous_reads_ = false;
  bool ever_waits_ = false;
  List reads_, writes_;                              // Since the last barrier.
  List copies_, bulk_loads_, bulk_stores_, wgmmas_;  // Not yet waited for.
  List unfenced_;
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
