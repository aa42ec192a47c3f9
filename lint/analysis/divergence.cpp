#include "analysis/divergence.h"

#include <algorithm>

namespace ptxkit::lint {
namespace {

// Past the first number of partial arrivals, each new one replaces one that can show nothing more. Past the second,
// any.
constexpr std::size_t kFewArrivals = 8;
constexpr std::size_t kMostArrivals = 64;

class DivergenceAnalysis {
 public:
  explicit DivergenceAnalysis(const Walk& walk) : walk_(walk), conditions_(walk.conditions) {}

  std::vector<Divergence> run() {
    auto collective = walk_.collectives.begin();
    for (StepId step{0}; step < walk_.steps.size(); ++step) {
      const Collective* here =
          collective != walk_.collectives.end() && collective->step == step ? &*collective++ : nullptr;
      if (here != nullptr && here->is_under_callees_branch) {
        // The callee's own branches are judged in the callee.
        open_.clear();
        continue;
      }
      if (!open_.empty() && walk_.steps[step].is_instruction()) check_pending(step, here);
      if (here != nullptr) arrive(*here);
    }
    return std::move(found_);
  }

 private:
  // A collective that perhaps not all came to.
  struct PartialArrival {
    const Collective* collective;
    ThreadSet missing_lanes;              // Known not to have come, though their warp did.
    ConditionId harmless_under = kNever;  // It is harmless for work under this.
    bool is_passed = false;               // The paths have joined again, and come to another of its kind.
    bool is_examined = false;             // By `make_room`, which found that it may be bypassed.
  };

  enum class Split : std::uint8_t { None, ByWarp, ByLane };

  void arrive(const Collective& collective) {
    const ConditionId condition = walk_.steps[collective.step].condition;
    const bool is_constant = !collective.members || collective.members->is_constant();
    if (collective.barrier && collective.members && is_constant) check_count(collective);
    if (collective.barrier && !collective.members && walk_.steps[collective.step].kind != Step::Kind::AnyTrip)
      check_trips(collective.step);
    const bool is_partial = conditions_[condition].threads != kAllThreads || conditions_[condition].varying_facts > 0;
    const bool names_all = collective.barrier || !collective.members ||
                           static_cast<std::uint32_t>(collective.members->offset) == UINT32_MAX;
    if (!is_constant || (!is_partial && names_all)) return;

    const ThreadSet& arrived = conditions_.threads_of(condition);
    const ThreadSet members = names_all ? walk_.threads.all : ThreadSet(collective.members->offset) & walk_.threads.all;
    const bool knows_lanes = walk_.threads.shape_source != Threads::ShapeSource::Sampled && walk_.threads.count > 1;
    if (!names_all && !knows_lanes) return;
    // The mask may name all the threads of a small block.
    const auto mask = static_cast<std::uint32_t>(names_all ? 0 : collective.members->offset);
    if (mask > 1 && std::has_single_bit(mask + 1) && walk_.threads.shape_source == Threads::ShapeSource::Guessed &&
        !is_partial)
      return;
    if (const std::uint32_t non_member = names_all ? kNone : (arrived & ~members).first();
        non_member != kNone && conditions_[condition].last_fact == kNever &&
        (non_member < kWarpSize || walk_.threads.shape_source != Threads::ShapeSource::Guessed))
      found_.push_back({Divergence::Kind::NotInMask, collective.step, {}, non_member});
    if (walk_.instruction_at(collective.step).effects().participants == isa::Participants::Warpgroup && knows_lanes &&
        conditions_[condition].last_fact == kNever)
      check_warpgroups(collective.step, arrived);
    const bool repeats = !open_.empty() &&
                         conditions_[walk_.steps[open_.back().collective->step].condition].last_split ==
                             conditions_[condition].last_split &&
                         open_.back().collective->barrier == collective.barrier &&
                         open_.back().collective->members == collective.members;
    if (repeats) return;
    if (open_.size() >= kFewArrivals) make_room();
    open_.push_back({&collective, members & arrived.whole_warps() & ~arrived});
  }

  [[nodiscard]] bool may_be_bypassed(const PartialArrival& open) const {
    const Collective& collective = *open.collective;
    return (collective.barrier && !collective.members) || !open.missing_lanes.none() ||
           split_by_facts(walk_.steps[collective.step].condition, kAlways) == Split::ByLane;
  }

  void make_room() {
    for (auto open = open_.begin(); open != open_.end(); ++open) {
      if (open->is_passed || (!std::exchange(open->is_examined, true) && !may_be_bypassed(*open))) {
        open_.erase(open);
        return;
      }
    }
    if (open_.size() < kMostArrivals) return;
    walk_.cutoffs.record(Cutoff::PartialArrivals, walk_.steps[open_.front().collective->step].instruction());
    open_.erase(open_.begin());
  }

  // A barrier in a loop that each thread leaves when its own data says so.
  void check_trips(StepId step) {
    const ConditionId condition = walk_.steps[step].condition;
    const StepId first = first_trips_.try_emplace(&walk_.instruction_at(step), step).first->second;
    const ConditionId before = walk_.steps[first].condition;
    if (walk_.steps[step].kind == Step::Kind::LaterTrip && !walk_.steps[step].is_in_callee() &&
        conditions_.is_ancestor(before, condition) &&
        conditions_.relate(condition, before).first_worst == Uniformity::Divergent &&
        split_by_facts(condition, before) == Split::ByLane)
      found_.push_back({Divergence::Kind::UnequalTrips, step, first});
  }

  void check_warpgroups(StepId step, const ThreadSet& arrived) {
    constexpr std::uint32_t kWarpgroup = 4 * kWarpSize;
    for (std::uint32_t first = 0; first + kWarpgroup <= walk_.threads.count; first += kWarpgroup) {
      std::uint32_t arriving = 0;
      for (std::uint32_t thread = first; thread < first + kWarpgroup; ++thread) arriving += arrived[thread] ? 1 : 0;
      // Split warps are judged as for any other instruction.
      if (arriving % kWarpgroup != 0 && arrived == arrived.whole_warps())
        return found_.push_back({Divergence::Kind::TooFew, step, {}, kNone, arriving});
    }
  }

  // A barrier with a count, and a number that no other instruction uses.
  void check_count(const Collective& collective) {
    constexpr InstructionId kSeveral{kNone - 1};
    if (walk_.threads.shape_source != Threads::ShapeSource::Reqntid || !collective.barrier->is_constant()) return;
    if (!sole_users_) {
      sole_users_.emplace();
      for (const Collective& each : walk_.collectives) {
        if (!each.barrier) continue;
        for (std::size_t number = 0; number < sole_users_->size(); ++number) {
          if (each.barrier->is_constant() && each.barrier->offset != static_cast<std::int64_t>(number)) continue;
          InstructionId& user = (*sole_users_)[number];
          const InstructionId instruction = walk_.steps[each.step].instruction();
          user = user == kNone || user == instruction ? instruction : kSeveral;
        }
      }
      if (!walk_.function.is_entry || std::ranges::any_of(walk_.steps, &Step::is_opaque)) sole_users_->fill({});
    }
    const bool is_alone =
        (*sole_users_)[collective.barrier->offset % sole_users_->size()] == walk_.steps[collective.step].instruction();
    const auto arriving = static_cast<std::uint32_t>(
        (is_alone ? walk_.threads_at(collective.step) : walk_.threads.all).whole_warps().count());
    if (arriving < collective.members->offset && walk_.steps[collective.step].kind == Step::Kind::Certain)
      found_.push_back({Divergence::Kind::TooFew, collective.step, {}, kNone, arriving});
  }

  // How the facts that only `condition` has are sure to split its threads, for some input.
  [[nodiscard]] Split split_by_facts(ConditionId condition, ConditionId later) const {
    Split split = Split::None;
    ConditionId fact = conditions_[condition].last_fact;
    for (std::size_t seen = 0; fact != kNever && !conditions_.is_ancestor(fact, later); ++seen) {
      const Conditions::Node& node = conditions_[fact];
      if (seen == kMostFacts) {
        walk_.cutoffs.record(Cutoff::NestedConditions, node.instruction);
        break;
      }
      fact = conditions_[node.parent].last_fact;
      if (node.fact.uniformity == Uniformity::Uniform || node.fact.uniformity == Uniformity::Unknown ||
          conditions_.has_fact(later, node.fact))
        continue;
      const ThreadSet& among = conditions_.threads_of(condition);
      if (walk_.threads.differ(node.fact.table, among, true) && !node.fact.is_warp_aligned) return Split::ByLane;
      if (walk_.threads.shape_source != Threads::ShapeSource::Sampled &&
          walk_.threads.differ(node.fact.table, among, false))
        split = Split::ByWarp;
    }
    return split;
  }

  // Returns whether the open collective is settled, for better or worse.
  bool check_arrival(const PartialArrival& open, StepId step, const Collective* here) {
    const Collective& collective = *open.collective;
    const isa::Instruction& instruction = walk_.instruction_at(collective.step);
    const ConditionId before = walk_.steps[collective.step].condition;
    const ConditionId now = walk_.steps[step].condition;
    if (conditions_.is_ancestor(conditions_[before].last_split, now)) return false;
    const ThreadSet& arrived = conditions_.threads_of(before);
    const ThreadSet& continuing = conditions_.threads_of(now);
    if (here == nullptr && (open.missing_lanes & continuing).none()) return false;
    const Split by_facts = split_by_facts(before, now);
    if (by_facts == Split::None && arrived == continuing) return false;
    const Conditions::Relation relation = conditions_.relate(before, now);
    // Blocks that take the other side of a uniform branch never come here.
    if (relation.contradict && by_facts == Split::None) return false;
    // A fact that the walk cannot follow may be just what keeps the threads together.
    if (std::max(relation.first_worst, relation.second_worst) == Uniformity::Unknown) return false;

    const bool has_all_lanes = !collective.members || collective.barrier ||
                               static_cast<std::uint32_t>(collective.members->offset) == UINT32_MAX;
    const bool is_other_side = relation.contradict || (arrived & continuing).none();
    const bool is_aligned = instruction.signature->has(isa::Mod::Aligned);
    const bool is_same_kind = here != nullptr && here->barrier == collective.barrier &&
                              (collective.barrier || walk_.instruction_at(step).op == instruction.op);
    const std::uint32_t lane = (open.missing_lanes & continuing).first();
    const bool splits_lanes = lane != kNone || (by_facts == Split::ByLane && has_all_lanes);
    // Two sides may each have their own copy, unless a warp is split and the instruction is `.aligned`.
    if (is_other_side && is_same_kind && !(is_aligned && splits_lanes)) return is_warp_specialized_ = true;
    // Sizes are often multiples of the block, so a split that depends on them counts only if the rest wait somewhere
    // too.
    if (splits_lanes && ((is_aligned && lane != kNone) || (here != nullptr && (is_aligned || !is_warp_specialized_)))) {
      found_.push_back({Divergence::Kind::Bypassed, collective.step, step, lane});
      return true;
    }
    if (!collective.barrier || collective.members || !is_same_kind || is_warp_specialized_) return false;
    const std::uint32_t thread = (continuing & ~arrived).first();
    const bool exists = walk_.threads.shape_source != Threads::ShapeSource::Guessed || thread <= kMostThreads / 8;
    if ((thread == kNone || !exists) && by_facts == Split::None) return false;
    found_.push_back({Divergence::Kind::Bypassed, collective.step, step, thread});
    return true;
  }

  void check_pending(StepId step, const Collective* here) {
    const isa::Effects& effects = walk_.instruction_at(step).effects();
    if (walk_.steps[step].is_opaque) return open_.clear();
    if (here == nullptr && !effects.is_plain(isa::Effect::Store) && !effects.is_plain(isa::Effect::Atomic)) return;
    const ConditionId now = walk_.steps[step].condition;
    std::erase_if(open_, [&](PartialArrival& open) {
      if (here == nullptr && std::exchange(open.harmless_under, now) == now) return false;
      open.is_passed |=
          here != nullptr && here->barrier == open.collective->barrier &&
          conditions_.is_ancestor(conditions_[now].last_split, walk_.steps[open.collective->step].condition);
      return check_arrival(open, step, here);
    });
  }

  const Walk& walk_;
  const Conditions& conditions_;
  std::vector<PartialArrival> open_;
  bool is_warp_specialized_ = false;  // Warps have code of their own, whose collectives cannot be paired up.
  std::optional<std::array<InstructionId, 16>> sole_users_;  // By barrier: the one instruction that uses it.
  std::unordered_map<const isa::Instruction*, StepId> first_trips_;
  std::vector<Divergence> found_;
};

}  // namespace

std::vector<Divergence> find_divergence(const Walk& walk) {
  return walk.collectives.empty() ? std::vector<Divergence>() : DivergenceAnalysis(walk).run();
}

}  // namespace ptxkit::lint
