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
      has_flags_ |= op == Op::Atom || (op == Op::Ld && is_atomic(instruction));
      has_asynchronous_reads_ |= is_bulk_copy(op) || op == Op::WgmmaMma;
      ever_waits_ |= op == Op::CpAsyncWait || op == Op::CpAsyncWaitAll || op == Op::CpAsyncArrive || op == Op::Call;
    }
  }

  std::vector<Hazard> run() {
    auto touch = walk_.touches.begin();
    auto meeting = walk_.meetings.begin();
    for (step_ = 0; step_ < walk_.steps.size(); ++step_) {
      const Step& step = walk_.steps[step_];
      condition_ = step.condition;
      if (step.kind == Step::Kind::GoesRound) {
        for (List* list : {&copies_, &bulk_loads_, &bulk_stores_, &products_})
          doubt_across_trips(*list, conditions_, step);
      }
      if (!step.is_instruction() || is_arithmetic(walk_.body[step.instruction].op)) continue;
      while (touch != walk_.touches.end() && touch->step < step_) ++touch;
      for (; touch != walk_.touches.end() && touch->step == step_; ++touch) {
        if (touch->address.space == Space::Shared && touch->address.variable != kNone && touch->bytes > 0)
          visit(*touch);
      }
      if (meeting != walk_.meetings.end() && meeting->step == step_) meet(*meeting++);
      synchronize(walk_.body[step.instruction]);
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
  [[nodiscard]] bool has_all_threads(Condition condition) const {
    return conditions_[condition].worst <= Variation::Bound;
  }

  void check(const List& list, const Touch& later, Hazard::Kind kind) {
    const bool is_race = kind == Hazard::Kind::Race;
    if (is_race && !has_all_threads(condition_)) return;
    for (const Pending& pending : list) {
      const Touch& earlier = *pending.touch;
      if (earlier.address.variable != later.address.variable || (!writes(earlier.access) && !writes(later.access)))
        continue;
      if (is_race && is_atomic(walk_.instruction_at(earlier.step)) && is_atomic(walk_.instruction_at(step_))) continue;
      if (is_race && earlier.access == isa::Access::Write && later.access == isa::Access::Write &&
          (earlier.stored.symbol != later.stored.symbol || later.stored.spread == Spread::Unknown))
        continue;
      // An index that moves on from trip to trip may not have so far to go.
      const bool has_drifted = later.address.symbol != 0 && later.address.offset != earlier.address.offset &&
                               walk_.steps[step_].kind != Step::Kind::Certain;
      if (is_race && has_drifted) continue;
      const bool is_in_step = pending.is_ordered_in_warp || module_.platform.target.sm < kIndependentLanesFrom;
      std::optional<ThreadPair> threads = overlaps_.find(earlier, later,
                                                         !is_race     ? Overlaps::Pairs::Any
                                                         : is_in_step ? Overlaps::Pairs::OfTwoWarps
                                                                      : Overlaps::Pairs::OfTwoThreads);
      // With no wait anywhere, no read of the array can be meant for anything else.
      if (!threads && &list == &copies_ && !ever_waits_ && later.access == isa::Access::Read &&
          earlier.address.symbol != later.address.symbol)
        threads = {walk_.threads_at(earlier.step).first(), walk_.threads_at(step_).first()};
      if (!threads || !conditions_.relate(pending.condition, condition_).can_both_hold()) continue;
      const auto is_sure = [&](Condition condition, const Touch& touch) {
        return has_all_threads(condition) || (!is_race && touch.address.is_uniform());
      };
      if ((is_race || threads->first != threads->second) &&
          !(is_sure(pending.condition, earlier) && is_sure(condition_, later)))
        continue;
      const bool is_product = kind == Hazard::Kind::PendingCopy && &list == &products_;
      hazards_.push_back({is_product ? Hazard::Kind::PendingProduct : kind, earlier.step, step_, later.operand,
                          pending.condition, &earlier, &later, *threads, pending.last_wait});
      return;
    }
  }

  void visit(const Touch& touch) {
    const isa::Instruction& instruction = walk_.instruction_at(step_);
    const Op op = instruction.op;
    const Pending now{step_, condition_, &touch};

    for (const List* list : {&copies_, &bulk_loads_, &bulk_stores_, &products_})
      check(*list, touch, Hazard::Kind::PendingCopy);
    if (is_bulk_copy(op) || op == Op::WgmmaMma) {
      if (touch.access == isa::Access::Read) check(unfenced_, touch, Hazard::Kind::UnfencedMemory);
      const bool has_mbarrier = instruction.signature->space() == Space::Shared;
      if (op == Op::WgmmaMma || !has_mbarrier || writes(touch.access))
        add(op == Op::WgmmaMma ? products_ : has_mbarrier ? bulk_loads_ : bulk_stores_, now);
      return;
    }
    check(writes_, touch, Hazard::Kind::Race);
    if (!writes(touch.access)) return add(reads_, now);
    check(reads_, touch, Hazard::Kind::Race);
    if (op == Op::CpAsync) return add(copies_, now);
    check({now}, touch, Hazard::Kind::Race);
    add(writes_, now);
    if (has_asynchronous_reads_) add(unfenced_, now);
  }

  // Lanes that have just met are trusted to stay in step, though only bar.warp.sync promises it.
  void meet(const Meeting& meeting) {
    const Op op = walk_.instruction_at(step_).op;
    const bool is_whole_block = meeting.barrier && !meeting.members && op != Op::BarArrive;
    if (is_whole_block) {
      end_all(reads_);
      end_all(writes_);
      if (walk_.steps[step_].kind == Step::Kind::Certain) overlaps_.refresh();
    } else if (meeting.barrier || walk_.threads.knowledge == Threads::Knowledge::Sampled) {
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
      case Op::WgmmaCommit: return commit(products_, step_);
      case Op::CpAsyncWait:
      case Op::CpAsyncWaitAll:
        // Other threads still need a barrier to see it.
        for (const Pending& done : wait(copies_, instruction)) add(writes_, {done.step, done.condition, done.touch});
        return;
      case Op::CpBulkWait: wait(bulk_stores_, instruction); return;
      case Op::WgmmaWait: wait(products_, instruction); return;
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
        for (List* list : {&copies_, &bulk_loads_, &bulk_stores_, &products_, &unfenced_}) list->clear();
        return forget_accesses();
      default:
        if ((instruction.op == Op::Fence && has_flags_) ||
            (instruction.op != Op::Fence && instruction.signature->has(Mod::Ordered)))
          forget_accesses();
    }
  }

  static constexpr int kIndependentLanesFrom = 70;

  const isa::Module& module_;
  Walk& walk_;
  Conditions& conditions_;
  Overlaps overlaps_;
  bool has_flags_ = false;  // Threads may be ordered through them.
  bool has_asynchronous_reads_ = false;
  bool ever_waits_ = false;
  List reads_, writes_;                                // Since the last barrier.
  List copies_, bulk_loads_, bulk_stores_, products_;  // Not yet waited for.
  List unfenced_;
  std::vector<Hazard> hazards_;
  std::uint32_t step_ = 0;
  Condition condition_ = kAlways;
};

}  // namespace

std::vector<Hazard> find_memory_hazards(const isa::Module& module, Walk& walk) {
  const auto is_shared = [](const Touch& touch) { return touch.address.space == Space::Shared; };
  return std::ranges::any_of(walk.touches, is_shared) ? MemoryHazards(module, walk).run() : std::vector<Hazard>();
}

}  // namespace ptxkit::lint
