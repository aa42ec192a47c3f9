// The order of a walk: blocks in their loops' order, and each loop again while it is worth it.
#include "analysis/walk/walk.h"

#include <algorithm>

#include "analysis/walk/executor.h"
#include "analysis/walk/tensor_boxes.h"

namespace ptxkit::lint {
namespace {

using Path = Conditions::Path;

// Further trips may cost this many steps, and one more for every few instructions.
constexpr std::int64_t kSpareSteps = 3000;
constexpr std::int64_t kInstructionsPerSpareStep = 4;
// Two trips are enough to see two buffers take turns. Only a counted loop with trips this short is followed further.
constexpr std::int64_t kShortTrip = 48;
// Past this multiple of its length, as in very deep nests, the rest of a function is not walked.
constexpr std::int64_t kMostWorkPerInstruction = 16;

// A directed walk follows any counted loop, but only so far.
constexpr std::size_t kMostDirectedLoopSteps = 40'000;
constexpr std::int64_t kDirectedWork = 200'000;
constexpr unsigned kDeepestCall = 8;

// What the walkers of a function and its callees share.
struct Progress {
  std::int64_t spare_steps;
  std::int64_t work_left;
  std::int64_t called_steps_left = kMostCalledSteps;
  std::int64_t last_relevant_step = -1;
  InstructionId last_instruction{};
  Step::Kind kind = Step::Kind::Certain;
  std::size_t repeating_loops = 0;  // Those of the open ones that are past their first trip.
};

class Walker {
 public:
  Walker(Outlines& outlines, const Frame& frame, Walk& walk, BlockState& state, Progress& progress)
      : outlines_(outlines),
        module_(walk.module),
        frame_(frame),
        flow_(frame.outline.flow),
        loops_(frame.outline.loops()),
        body_(module_.body(frame.outline.function)),
        walk_(walk),
        state_(state),
        progress_(progress),
        executor_(frame, walk, state),
        incoming_(flow_.blocks.size()) {}

  void run() {
    incoming_[BlockId(0)] = walk_.conditions.enter(frame_.condition);
    for (std::uint32_t rank = 0; rank < loops_.order.size() || !open_.empty();) {
      if (--progress_.work_left <= 0) return walk_.cutoffs.record(Cutoff::WalkLength, progress_.last_instruction);
      if (!open_.empty() && rank == loops_.end[open_.back().header]) {
        rank = end_trip(open_.back());
        continue;
      }
      const BlockId block(loops_.order[rank++]);
      if (loops_.innermost[block] == block && (open_.empty() || open_.back().header != block)) enter_loop(block);
      if (const Path path = std::exchange(incoming_[block], {}); path.condition != kNever) run_block(block, path);
    }
  }

 private:
  struct OpenLoop {
    BlockId header;
    ConditionId entry;
    Step::Kind outer_kind;
    StepId entry_step;
    std::uint32_t trips = 1;
    bool is_last_trip = false;
    ConditionId repeats_under = entry;  // Of the trips that are not certain.
    // Of the present trip.
    ConditionId condition = kNever;
    BlockId exit;  // A block outside that it reached.
    StepId first_step;
  };

  void enter_loop(BlockId header) {
    OpenLoop& loop =
        open_.emplace_back(OpenLoop{header, incoming_[header].condition, progress_.kind, walk_.steps.next_id()});
    if (progress_.kind == Step::Kind::AnyTrip && loop.entry != kNever) skip_trips(loop, false);
    start_trip(loop);
  }

  void start_trip(OpenLoop& loop) {
    loop.condition = incoming_[loop.header].condition;
    loop.exit = {};
    loop.first_step = walk_.steps.next_id();
  }

  void mark_skipped_trips(const OpenLoop& loop, ConditionId condition) {
    if (frame_.is_root()) walk_.steps.push_back(Step::skips_trips(loop.header, condition));
  }

  // Makes the loop's registers stand for any later trip.
  void skip_trips(OpenLoop& loop, bool may_stay_uniform) {
    const ConditionId entry = loop.entry == kNever ? kAlways : loop.entry;
    for (std::uint32_t rank = loops_.rank[loop.header]; rank < loops_.end[loop.header]; ++rank) {
      const Range instructions = flow_.blocks[loops_.order[rank]];
      executor_.forget_writes(instructions, entry, may_stay_uniform);
      progress_.work_left -= instructions.count;
    }
    mark_skipped_trips(loop, loop.repeats_under == kNever ? entry : loop.repeats_under);
    loop.is_last_trip = true;
    progress_.kind = Step::Kind::AnyTrip;
  }

  // Returns the rank to go on with.
  std::uint32_t end_trip(OpenLoop& loop) {
    const Path again = incoming_[loop.header];
    if (again.condition != kNever && !loop.is_last_trip) {
      if (progress_.kind == Step::Kind::Certain) loop.repeats_under = again.condition;
      const Conditions& conditions = walk_.conditions;
      const ConditionId before = loop.condition == kNever ? kAlways : loop.condition;
      const bool is_certain = conditions[again.condition].last_fact == conditions[before].last_fact;
      const bool matters = progress_.last_relevant_step >= static_cast<std::int64_t>(loop.first_step);
      const auto cost = static_cast<std::int64_t>(walk_.steps.size() - loop.first_step);
      const bool is_worth_unrolling = loop.trips == 1
                                          ? progress_.repeating_loops == 0 || (is_certain && cost <= kShortTrip)
                                          : is_certain && cost <= kShortTrip;
      const bool is_directed = walk_.scenario.guess && is_certain && progress_.kind != Step::Kind::AnyTrip;
      if (is_directed && loop.trips < walk_.scenario.most_trips &&
          walk_.steps.size() - loop.entry_step < kMostDirectedLoopSteps) {
        // It costs no spare steps.
      } else if (matters && is_worth_unrolling && cost <= progress_.spare_steps && !is_directed) {
        progress_.spare_steps -= cost;
        if (!is_certain) progress_.kind = Step::Kind::LaterTrip;
      } else {
        if (matters && is_certain && cost <= kShortTrip && !is_directed)
          walk_.cutoffs.record(Cutoff::LoopTrips, progress_.last_instruction);
        walk_.has_cut_a_loop |= is_directed;
        const bool agrees = conditions[again.condition].varying_facts == conditions[before].varying_facts &&
                            conditions[again.condition].threads == conditions[before].threads;
        walk_.steps.push_back(Step::back_edge(loop.entry_step, again.condition));
        skip_trips(loop, agrees);
        // One more trip finds the way out, or shows what a trip leaves for the next.
        if (loop.exit != kNone && (!matters || progress_.repeating_loops > 0)) return end_trip(loop);
      }
      progress_.repeating_loops += ++loop.trips == 2 ? 1 : 0;
      start_trip(loop);
      return loops_.rank[loop.header];
    }
    // What would go round again leaves too, some time.
    if (again.condition != kNever) walk_.steps.push_back(Step::back_edge(loop.entry_step, again.condition));
    incoming_[loop.header] = {};
    const std::uint32_t end = loops_.end[loop.header];
    const BlockId exit = loop.exit;
    if (progress_.kind == Step::Kind::LaterTrip && loop.outer_kind == Step::Kind::Certain && loop.entry != kNever)
      mark_skipped_trips(loop, loop.repeats_under);
    progress_.kind = loop.outer_kind;
    progress_.repeating_loops -= loop.trips > 1 ? 1 : 0;
    open_.pop_back();
    if (exit != kNone) flow_into(exit, again);
    return end;
  }

  void flow_into(BlockId block, Path path) {
    if (path.condition == kNever) return;
    incoming_[block] = walk_.conditions.join(incoming_[block], path);
    if (open_.empty() || loops_.contains(open_.back().header, block)) return;
    // Prefer the way on to one that ends in a trap or a return.
    BlockId& exit = open_.back().exit;
    if (exit == kNone || flow_.successors[block].size() >= flow_.successors[exit].size()) exit = block;
  }

  void follow_call(const isa::Instruction& call, InstructionId at, ConditionId condition) {
    const isa::Function* callee = callee_of(module_, call);
    if (callee != nullptr && outlines_.callee_effects[id_of(module_, *callee)] == 0) return;
    const bool has_body = callee != nullptr && callee->is_defined && !frame_.is_within(*callee);
    if (!has_body || frame_.depth == kDeepestCall || callee->instructions.count > progress_.called_steps_left) {
      if (has_body) walk_.cutoffs.record(Cutoff::Calls, frame_.blame(at));
      return executor_.give_up();
    }
    progress_.called_steps_left -= callee->instructions.count;
    progress_.work_left += 4 * callee->instructions.count;
    const Frame inner{outlines_.of(*callee), condition, &frame_, frame_.blame(at), frame_.depth + 1};
    Walker walker(outlines_, inner, walk_, state_, progress_);
    executor_.pass_arguments(walker.executor_);
    walker.run();
    executor_.take_results(walker.executor_);
  }

  // Returns false for a call that does not come back.
  bool run_instruction(InstructionId at, ConditionId condition) {
    const std::size_t accesses = walk_.accesses.size();
    const std::size_t others = walk_.collectives.size() + walk_.signals.size();
    const isa::Instruction& instruction = body_[at];
    progress_.last_instruction = frame_.blame(at);
    Step& step = walk_.steps.emplace_back(progress_.last_instruction, condition, progress_.kind);
    if (!frame_.is_root()) step.called = frame_.outline.function.instructions.first + at;
    executor_.execute(instruction, condition);
    if (walk_.threads.has_run_out) walk_.cutoffs.record(Cutoff::ThreadTables, progress_.last_instruction);
    if (instruction.only_computes()) return true;
    const auto affects_rules = [](const MemoryAccess& access) {
      return access.address.variable != kNone && access.address.space != Space::Param;
    };
    if (walk_.collectives.size() + walk_.signals.size() > others ||
        (walk_.accesses.size() > accesses && affects_rules(walk_.accesses[accesses])))
      progress_.last_relevant_step = std::ssize(walk_.steps) - 1;
    if (instruction.effect != isa::Effect::Call) return true;
    follow_call(instruction, at, condition);
    return instruction.has_guard || !fails_assertion(module_, instruction);
  }

  void run_block(BlockId block, Path path) {
    const Range range = flow_.blocks[block];
    progress_.work_left -= range.count;
    if (range.count == 0 && frame_.is_root()) walk_.steps.push_back(Step::reaches_end(path.condition));
    ConditionId last = path.condition;
    for (InstructionId at(range.first); at < range.end(); ++at) {
      last = body_[at].has_guard ? executor_.under_guard(at, path.condition, true) : path.condition;
      if (last != kNever && !run_instruction(at, last)) return;
    }
    if (range.count > 0) leave_block(block, path, last);
  }

  // Where an unknown test either ends a thread or lets it go on, a directed walk takes it that the thread goes on.
  void avoid_dead_end(std::array<ConditionId, 2>& sides, ConditionId before, std::span<const BlockId> targets,
                      InstructionId at) {
    Conditions& conditions = walk_.conditions;
    if (sides[0] == kNever || sides[1] == kNever || targets.size() > 2) return;
    if (std::ranges::all_of(
            sides, [&](ConditionId side) { return conditions[side].last_fact == conditions[before].last_fact; }))
      return;
    const bool jump_ends = targets.size() == 1 || frame_.outline.is_dead_end(targets.front());
    if (!jump_ends && !frame_.outline.is_dead_end(targets.back())) return;
    const ThreadSet going_on = conditions.threads_of(sides[jump_ends ? 1 : 0]);
    sides = {conditions.narrow(before, going_on, at), conditions.narrow(before, ~going_on, at)};
    if (jump_ends) std::swap(sides[0], sides[1]);
  }

  // `taken` is the condition of the block's last instruction.
  void leave_block(BlockId block, Path path, ConditionId taken) {
    std::span<const BlockId> targets = flow_.successors[block];
    const InstructionId at(flow_.blocks[block].end() - 1);
    const isa::Instruction& last = body_[at];
    if (last.has_guard && leaves_block(module_, last)) {
      std::array sides{taken, executor_.under_guard(at, path.condition, false)};
      if (walk_.scenario.guess && frame_.is_root()) avoid_dead_end(sides, path.condition, targets, at);
      const auto [jump, fall] = walk_.conditions.split(path, sides[0], sides[1]);
      flow_into(targets.back(), fall);
      targets = targets.first(targets.size() - 1);
      path = jump;
    }
    for (; targets.size() > 1 && path.condition != kNever; targets = targets.subspan(1)) {
      const std::uint64_t choice = mix(walk_.steps.size(), targets.size()) << 2 | 2;
      const auto side = [&](std::uint64_t negation) {
        return walk_.conditions.narrow(path.condition, {choice | negation, Uniformity::Unknown}, frame_.blame(at));
      };
      const auto [chosen, rest] = walk_.conditions.split(path, side(0), side(1));
      flow_into(targets.front(), chosen);
      path = rest;
    }
    if (!targets.empty()) flow_into(targets.front(), path);
  }

  Outlines& outlines_;
  const isa::Module& module_;
  const Frame& frame_;
  const isa::ControlFlow& flow_;
  const isa::Loops& loops_;
  std::span<const isa::Instruction> body_;
  Walk& walk_;
  BlockState& state_;
  Progress& progress_;
  Executor executor_;
  IdVector<BlockId, Path> incoming_;
  std::vector<OpenLoop> open_;
};

}  // namespace

Walk::Walk(Outlines& outlines, const isa::Function& function, const Scenario& scenario, Cutoffs& cutoffs)
    : module(outlines.module),
      function(function),
      scenario(scenario),
      body(module.body(function)),
      cutoffs(cutoffs),
      threads(module, function, scenario),
      conditions(threads.all, cutoffs) {
  steps.reserve(2 * body.size());
  accesses.reserve(body.size() / 4);
  const Frame frame{outlines.of(function)};
  for (std::uint32_t block = 0; block < scenario.blocks; ++block) {
    first_steps.push_back(steps.next_id());
    BlockState state{block};
    Progress progress{kSpareSteps + std::ssize(body) / kInstructionsPerSpareStep,
                      (scenario.guess ? kDirectedWork : 8 * kSpareSteps) + kMostWorkPerInstruction * std::ssize(body)};
    Walker(outlines, frame, *this, state, progress).run();
    // No thread may seem to have exited.
    if (progress.work_left <= 0 && scenario.guess) {
      steps.emplace_back(progress.last_instruction, kAlways, Step::Kind::AnyTrip).is_opaque = true;
      signals.push_back({steps.last_id()});
    }
  }
  conditions.index();
  if (!map_uses.empty()) infer_tensor_boxes(*this);
  assert(std::ranges::is_sorted(accesses, {}, &MemoryAccess::step) &&
         std::ranges::is_sorted(collectives, {}, &Collective::step));
}

std::vector<InstructionId> Walk::branches_to(ConditionId condition, ConditionId reference) const {
  constexpr std::size_t kMostBranches = 3;
  const ConditionId common = conditions.common_ancestor(condition, reference);
  std::vector<InstructionId> branches;
  for (std::size_t seen = 0; condition != common && seen < kMostBranches;
       condition = conditions[condition].parent, ++seen) {
    if (std::ranges::count(branches, conditions[condition].instruction) == 0)
      branches.insert(branches.begin(), conditions[condition].instruction);
  }
  return branches;
}

}  // namespace ptxkit::lint
