// The order of a walk: blocks in their loops' order, and each loop again while it is worth it.
#include "analysis/walk/walk.h"

#include <algorithm>

#include "analysis/walk/executor.h"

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

class Walker {
 public:
  Walker(const isa::Module& module, const isa::Function& function, const isa::ControlFlow& flow,
         const isa::Loops& loops, const LeadingBarriers& leading_barriers, Walk& walk)
      : module_(module),
        flow_(flow),
        loops_(loops),
        walk_(walk),
        executor_(module, function, leading_barriers, walk),
        incoming_(flow.blocks.size()),
        spare_steps_(kSpareSteps + std::ssize(walk.body) / kInstructionsPerSpareStep),
        work_left_(8 * kSpareSteps + kMostWorkPerInstruction * std::ssize(walk.body)) {}

  void run() {
    incoming_[BlockId(0)] = {kAlways, walk_.conditions[kAlways].weight};
    for (std::uint32_t rank = 0; rank < loops_.order.size() || !open_.empty();) {
      if (--work_left_ <= 0) return walk_.cutoffs.record(Cutoff::WalkLength, last_instruction_);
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
    OpenLoop& loop = open_.emplace_back(OpenLoop{header, incoming_[header].condition, kind_, walk_.steps.next_id()});
    if (kind_ == Step::Kind::AnyTrip && loop.entry != kNever) skip_trips(loop, false);
    start_trip(loop);
  }

  void start_trip(OpenLoop& loop) {
    loop.condition = incoming_[loop.header].condition;
    loop.exit = {};
    loop.first_step = walk_.steps.next_id();
  }

  // Makes the loop's registers stand for any later trip.
  void skip_trips(OpenLoop& loop, bool may_stay_uniform) {
    const ConditionId entry = loop.entry == kNever ? kAlways : loop.entry;
    for (std::uint32_t rank = loops_.rank[loop.header]; rank < loops_.end[loop.header]; ++rank) {
      const Range instructions = flow_.blocks[loops_.order[rank]];
      executor_.forget_writes(instructions, entry, may_stay_uniform);
      work_left_ -= instructions.count;
    }
    walk_.steps.push_back(Step::skips_trips(loop.header, loop.repeats_under == kNever ? entry : loop.repeats_under));
    loop.is_last_trip = true;
    kind_ = Step::Kind::AnyTrip;
  }

  // Returns the rank to go on with.
  std::uint32_t end_trip(OpenLoop& loop) {
    const Path again = incoming_[loop.header];
    if (again.condition != kNever && !loop.is_last_trip) {
      if (kind_ == Step::Kind::Certain) loop.repeats_under = again.condition;
      const Conditions& conditions = walk_.conditions;
      const ConditionId before = loop.condition == kNever ? kAlways : loop.condition;
      const bool is_certain = conditions[again.condition].last_fact == conditions[before].last_fact;
      const bool matters = last_relevant_step_ >= static_cast<std::int64_t>(loop.first_step);
      const auto cost = static_cast<std::int64_t>(walk_.steps.size() - loop.first_step);
      const bool is_worth_unrolling = loop.trips == 1 ? repeating_loops_ == 0 || (is_certain && cost <= kShortTrip)
                                                      : is_certain && cost <= kShortTrip;
      if (matters && is_worth_unrolling && cost <= spare_steps_) {
        spare_steps_ -= cost;
        if (!is_certain) kind_ = Step::Kind::LaterTrip;
      } else {
        if (matters && is_certain && cost <= kShortTrip) walk_.cutoffs.record(Cutoff::LoopTrips, last_instruction_);
        const bool agrees = conditions[again.condition].varying_facts == conditions[before].varying_facts &&
                            conditions[again.condition].threads == conditions[before].threads;
        walk_.steps.push_back(Step::back_edge(loop.entry_step, again.condition));
        skip_trips(loop, agrees);
        // One more trip finds the way out, or shows what a trip leaves for the next.
        if (loop.exit != kNone && (!matters || repeating_loops_ > 0)) return end_trip(loop);
      }
      repeating_loops_ += ++loop.trips == 2 ? 1 : 0;
      start_trip(loop);
      return loops_.rank[loop.header];
    }
    // What would go round again leaves too, some time.
    if (again.condition != kNever) walk_.steps.push_back(Step::back_edge(loop.entry_step, again.condition));
    incoming_[loop.header] = {};
    const std::uint32_t end = loops_.end[loop.header];
    const BlockId exit = loop.exit;
    if (kind_ == Step::Kind::LaterTrip && loop.outer_kind == Step::Kind::Certain && loop.entry != kNever)
      walk_.steps.push_back(Step::skips_trips(loop.header, loop.repeats_under));
    kind_ = loop.outer_kind;
    repeating_loops_ -= loop.trips > 1 ? 1 : 0;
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

  // Returns false for a call that does not come back.
  bool run_instruction(InstructionId at, ConditionId condition) {
    const std::size_t accesses = walk_.accesses.size();
    const std::size_t collectives = walk_.collectives.size();
    walk_.steps.emplace_back(at, condition, kind_);
    executor_.execute();
    last_instruction_ = at;
    if (walk_.threads.has_run_out) walk_.cutoffs.record(Cutoff::ThreadTables, at);
    const isa::Instruction& instruction = walk_.body[at];
    const auto affects_rules = [](const MemoryAccess& access) {
      return access.address.variable != kNone && access.address.space != Space::Param;
    };
    if (walk_.collectives.size() > collectives ||
        (walk_.accesses.size() > accesses && affects_rules(walk_.accesses[accesses])))
      last_relevant_step_ = std::ssize(walk_.steps) - 1;
    if (instruction.op != isa::Op::Call || instruction.has_guard) return true;
    const isa::Operand& callee = module_.operands_at(instruction, isa::Operand::kCallee).front();
    return callee.kind != isa::OperandKind::Function || module_.functions[callee.id].name != "__assertfail";
  }

  void run_block(BlockId block, Path path) {
    const Range range = flow_.blocks[block];
    work_left_ -= range.count;
    if (range.count == 0) walk_.steps.push_back(Step::reaches_end(path.condition));
    ConditionId last = path.condition;
    for (InstructionId at(range.first); at < range.end(); ++at) {
      last = walk_.body[at].has_guard ? executor_.under_guard(at, path.condition, true) : path.condition;
      if (last != kNever && !run_instruction(at, last)) return;
    }
    if (range.count > 0) leave_block(block, path, last);
  }

  // `taken` is the condition of the block's last instruction.
  void leave_block(BlockId block, Path path, ConditionId taken) {
    std::span<const BlockId> targets = flow_.successors[block];
    const InstructionId at(flow_.blocks[block].end() - 1);
    const isa::Instruction& last = walk_.body[at];
    if (last.has_guard && leaves_block(module_, last)) {
      const auto [jump, fall] = walk_.conditions.split(path, taken, executor_.under_guard(at, path.condition, false));
      flow_into(targets.back(), fall);
      targets = targets.first(targets.size() - 1);
      path = jump;
    }
    for (; targets.size() > 1 && path.condition != kNever; targets = targets.subspan(1)) {
      const std::uint64_t choice = mix(walk_.steps.size(), targets.size()) << 2 | 2;
      const auto side = [&](std::uint64_t negation) {
        return walk_.conditions.narrow(path.condition, {choice | negation, Uniformity::Unknown}, at);
      };
      const auto [chosen, rest] = walk_.conditions.split(path, side(0), side(1));
      flow_into(targets.front(), chosen);
      path = rest;
    }
    if (!targets.empty()) flow_into(targets.front(), path);
  }

  const isa::Module& module_;
  const isa::ControlFlow& flow_;
  const isa::Loops& loops_;
  Walk& walk_;
  Executor executor_;
  IdVector<BlockId, Path> incoming_;
  std::vector<OpenLoop> open_;
  Step::Kind kind_ = Step::Kind::Certain;
  std::size_t repeating_loops_ = 0;  // Those of the open ones that are past their first trip.
  std::int64_t last_relevant_step_ = -1;
  InstructionId last_instruction_;
  std::int64_t spare_steps_;
  std::int64_t work_left_;
};

}  // namespace

LeadingBarriers find_leading_barriers(const isa::Module& module) {
  const auto ends_search = [](const isa::Instruction& each) {
    return each.effects().transfers_control() ||
           (each.op == isa::Op::BarSync && !each.has_guard && !each.signature->has(isa::Role::ThreadCount));
  };
  LeadingBarriers barriers(module.functions.size());
  for (const isa::Function& function : module.functions) {
    if (function.is_entry) continue;
    const std::span<const isa::Instruction> body = module.body(function);
    const auto first = std::ranges::find_if(body, ends_search);
    if (first == body.end() || first->op != isa::Op::BarSync) continue;
    const isa::Operand& number = module.operand_of(*first, isa::Role::Barrier);
    if (number.kind == isa::OperandKind::Constant) barriers[id_of(module, function)] = number.value;
  }
  return barriers;
}

Walk::Walk(const isa::Module& module, const isa::Function& function, const isa::ControlFlow& flow,
           const isa::Loops& loops, const LeadingBarriers& leading_barriers, Cutoffs& cutoffs)
    : body(module.body(function)), cutoffs(cutoffs), threads(module, function), conditions(threads.all, cutoffs) {
  steps.reserve(2 * body.size());
  Walker(module, function, flow, loops, leading_barriers, *this).run();
  conditions.index();
  assert(std::ranges::is_sorted(accesses, {}, &MemoryAccess::step) &&
         std::ranges::is_sorted(collectives, {}, &Collective::step));
}

}  // namespace ptxkit::lint
