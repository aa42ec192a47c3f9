#include "analysis/divergence.h"

#include <algorithm>

namespace ptxkit::lint {
namespace {

using isa::Op;

constexpr std::size_t kMostOpen = 8;
constexpr std::size_t kMostFactsSearched = 24;

class DivergenceAnalysis {
 public:
  explicit DivergenceAnalysis(const Walk& walk) : walk_(walk), conditions_(walk.conditions) {}

  std::vector<Divergence> run() {
    auto meeting = walk_.meetings.begin();
    for (std::uint32_t step = 0; step < walk_.steps.size(); ++step) {
      const Meeting* here = meeting != walk_.meetings.end() && meeting->step == step ? &*meeting++ : nullptr;
      if (!open_.empty() && walk_.steps[step].is_instruction()) go_on(step, here);
      if (here != nullptr) arrive(*here);
    }
    return std::move(found_);
  }

 private:
  // A meeting that perhaps not all came to.
  struct Open {
    const Meeting* meeting;
    ThreadSet missing_lanes;    // Known not to have come, though their warp did.
    Condition judged = kNever;  // It is harmless for work under this.
  };

  enum class Split : std::uint8_t { None, ByWarp, ByLane };

  void arrive(const Meeting& meeting) {
    const Condition condition = walk_.steps[meeting.step].condition;
    const bool is_constant = !meeting.members || meeting.members->is_constant();
    if (meeting.barrier && meeting.members && is_constant) check_count(meeting);
    const bool is_partial = conditions_[condition].threads != 0 || conditions_[condition].varying_facts > 0;
    const bool names_all =
        meeting.barrier || !meeting.members || static_cast<std::uint32_t>(meeting.members->offset) == UINT32_MAX;
    if (!is_constant || (!is_partial && names_all)) return;

    const ThreadSet& came = conditions_.threads_of(condition);
    const ThreadSet members = names_all ? walk_.threads.all : ThreadSet(meeting.members->offset) & walk_.threads.all;
    const bool knows_lanes = walk_.threads.knowledge != Threads::Knowledge::Sampled && walk_.threads.count > 1;
    if (!names_all && !knows_lanes) return;
    if (const std::uint32_t stranger = names_all ? kNone : (came & ~members).first();
        stranger != kNone && conditions_[condition].last_fact == kNever &&
        (stranger < kWarpSize || walk_.threads.knowledge != Threads::Knowledge::Guessed))
      found_.push_back({Divergence::Kind::NotAMember, meeting.step, kNone, stranger});
    if (walk_.instruction_at(meeting.step).op == Op::WgmmaMma && knows_lanes &&
        conditions_[condition].last_fact == kNever)
      check_warpgroups(meeting.step, came);
    const bool repeats = !open_.empty() &&
                         conditions_[walk_.steps[open_.back().meeting->step].condition].last_split ==
                             conditions_[condition].last_split &&
                         open_.back().meeting->barrier == meeting.barrier &&
                         open_.back().meeting->members == meeting.members;
    if (repeats) return;
    if (open_.size() == kMostOpen) open_.erase(open_.begin());
    open_.push_back({&meeting, members & came.whole_warps() & ~came});
  }

  void check_warpgroups(std::uint32_t step, const ThreadSet& came) {
    constexpr std::uint32_t kWarpgroup = 4 * kWarpSize;
    for (std::uint32_t first = 0; first + kWarpgroup <= walk_.threads.count; first += kWarpgroup) {
      std::uint32_t coming = 0;
      for (std::uint32_t thread = first; thread < first + kWarpgroup; ++thread) coming += came[thread] ? 1 : 0;
      // Split warps are judged as for any other instruction.
      if (coming % kWarpgroup != 0 && came == came.whole_warps())
        return found_.push_back({Divergence::Kind::TooFew, step, kNone, coming});
    }
  }

  // A barrier with a count, and a number that no other instruction uses.
  void check_count(const Meeting& meeting) {
    if (walk_.threads.knowledge != Threads::Knowledge::Required || !meeting.barrier->is_constant()) return;
    if (!counted_alone_) {
      counted_alone_.emplace().fill(kNone);
      for (const Meeting& each : walk_.meetings) {
        if (!each.barrier) continue;
        for (std::size_t number = 0; number < counted_alone_->size(); ++number) {
          if (each.barrier->is_constant() && each.barrier->offset != static_cast<std::int64_t>(number)) continue;
          std::uint32_t& user = (*counted_alone_)[number];
          user = user == kNone || user == walk_.steps[each.step].instruction ? walk_.steps[each.step].instruction
                                                                             : kNone - 1;
        }
      }
      if (std::ranges::count(walk_.body, Op::Call, &isa::Instruction::op) > 0) counted_alone_->fill(kNone);
    }
    const bool is_alone =
        (*counted_alone_)[meeting.barrier->offset % counted_alone_->size()] == walk_.steps[meeting.step].instruction;
    const auto coming = static_cast<std::uint32_t>(
        (is_alone ? walk_.threads_at(meeting.step) : walk_.threads.all).whole_warps().count());
    if (coming < meeting.members->offset && walk_.steps[meeting.step].kind == Step::Kind::Certain)
      found_.push_back({Divergence::Kind::TooFew, meeting.step, kNone, coming});
  }

  // How the facts that only `condition` has are sure to split its threads, for some input.
  [[nodiscard]] Split split_by_facts(Condition condition, Condition later) const {
    Split split = Split::None;
    Condition fact = conditions_[condition].last_fact;
    for (std::size_t seen = 0; fact != kNever && seen < kMostFactsSearched && !conditions_.is_ancestor(fact, later);
         ++seen) {
      const Conditions::Node& node = conditions_[fact];
      fact = conditions_[node.parent].last_fact;
      if (node.fact.variation == Variation::None || node.fact.variation == Variation::Unknown ||
          conditions_.has_fact(later, node.fact))
        continue;
      const ThreadSet& among = conditions_.threads_of(condition);
      if (walk_.threads.differ(node.fact.table, among, true) && !node.fact.keeps_warps_whole) return Split::ByLane;
      if (walk_.threads.knowledge != Threads::Knowledge::Sampled && walk_.threads.differ(node.fact.table, among, false))
        split = Split::ByWarp;
    }
    return split;
  }

  // Returns whether the open meeting is settled, for better or worse.
  bool judge(const Open& open, std::uint32_t step, const Meeting* here) {
    const Meeting& meeting = *open.meeting;
    const isa::Instruction& instruction = walk_.instruction_at(meeting.step);
    const Condition before = walk_.steps[meeting.step].condition;
    const Condition now = walk_.steps[step].condition;
    if (conditions_.is_ancestor(conditions_[before].last_split, now)) return false;
    const ThreadSet& came = conditions_.threads_of(before);
    const ThreadSet& going_on = conditions_.threads_of(now);
    if (here == nullptr && (open.missing_lanes & going_on).none()) return false;
    const Split by_facts = split_by_facts(before, now);
    if (by_facts == Split::None && came == going_on) return false;
    const Conditions::Relation relation = conditions_.relate(before, now);
    // Blocks that take the other side of a uniform branch never come here.
    if (relation.contradict && by_facts == Split::None) return false;
    // A fact that the walk cannot follow may be just what keeps the threads together.
    if (std::max(relation.first_worst, relation.second_worst) == Variation::Unknown) return false;

    const bool has_all_lanes =
        !meeting.members || meeting.barrier || static_cast<std::uint32_t>(meeting.members->offset) == UINT32_MAX;
    const bool is_other_side = relation.contradict || (came & going_on).none();
    const bool is_aligned = instruction.signature->has(isa::Mod::Aligned);
    const bool is_same_kind = here != nullptr && here->barrier == meeting.barrier &&
                              (meeting.barrier || walk_.instruction_at(step).op == instruction.op);
    const std::uint32_t lane = (open.missing_lanes & going_on).first();
    const bool splits_lanes = lane != kNone || (by_facts == Split::ByLane && has_all_lanes);
    // Two sides may each have their own copy, unless a warp is split and the instruction is `.aligned`.
    if (is_other_side && is_same_kind && !(is_aligned && splits_lanes)) return has_sides_ = true;
    // Sizes are often multiples of the block, so a split that depends on them counts only if the rest wait somewhere
    // too.
    if (splits_lanes && ((is_aligned && lane != kNone) || (here != nullptr && (is_aligned || !has_sides_)))) {
      found_.push_back({Divergence::Kind::Bypassed, meeting.step, step, lane});
      return true;
    }
    if (!meeting.barrier || meeting.members || !is_same_kind || has_sides_) return false;
    const std::uint32_t thread = (going_on & ~came).first();
    const bool exists = walk_.threads.knowledge != Threads::Knowledge::Guessed || thread <= kMostThreads / 8;
    if ((thread == kNone || !exists) && by_facts == Split::None) return false;
    found_.push_back({Divergence::Kind::Bypassed, meeting.step, step, thread});
    return true;
  }

  void go_on(std::uint32_t step, const Meeting* here) {
    const Op op = walk_.instruction_at(step).op;
    if (op == Op::Call) return open_.clear();
    if (here == nullptr && op != Op::St && op != Op::Atom && op != Op::Red) return;
    const Condition now = walk_.steps[step].condition;
    std::erase_if(open_, [&](Open& open) {
      if (here == nullptr && std::exchange(open.judged, now) == now) return false;
      return judge(open, step, here);
    });
  }

  const Walk& walk_;
  const Conditions& conditions_;
  std::vector<Open> open_;
  bool has_sides_ = false;  // Warps have code of their own, whose meetings cannot be paired up.
  std::optional<std::array<std::uint32_t, 16>> counted_alone_;
  std::vector<Divergence> found_;
};

}  // namespace

std::vector<Divergence> find_divergence(const Walk& walk) {
  return walk.meetings.empty() ? std::vector<Divergence>() : DivergenceAnalysis(walk).run();
}

}  // namespace ptxkit::lint
