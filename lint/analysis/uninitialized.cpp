// A read looks for a way to itself that goes round the conditions of all the register's writes.
#include "analysis/uninitialized.h"

#include <algorithm>
#include <deque>

#include "analysis/definitions.h"

namespace ptxkit::lint {
namespace {

using isa::Op;
using isa::Operand;

// The conditions under which a register is written. Nearly all have few.
constexpr std::size_t kFewWrites = 3;
constexpr std::size_t kMostWrites = 64;
// Of the search for paths.
constexpr std::int64_t kFreePaths = 10'000;
constexpr std::int64_t kPathsPerStep = 2;

// Compilers feed these undefined values on purpose, as parts that are not kept.
bool may_drop_input(const isa::Instruction& instruction) {
  return instruction.effects().may_drop_input || instruction.op == Op::Other;
}

class UninitializedAnalysis {
 public:
  UninitializedAnalysis(const isa::Module& module, const isa::Function& function, const isa::ControlFlow& flow,
                        const isa::Loops& loops, Walk& walk)
      : module_(module),
        function_(function),
        flow_(flow),
        loops_(loops),
        walk_(walk),
        conditions_(walk.conditions),
        budget_(kFreePaths + kPathsPerStep * std::ssize(walk.steps)),
        states_(function.registers.count) {
    for (const Operand& parameter : slice(module.operands, function.parameters)) {
      if (parameter.kind == isa::OperandKind::Register) states_[register_of(parameter)].unset = kNever;
    }
  }

  std::vector<UninitializedUse> run() {
    auto collective = walk_.collectives.begin();
    for (step_ = StepId(0); step_ < walk_.steps.size(); ++step_) {
      const Step& step = walk_.steps[step_];
      const bool is_collective = collective != walk_.collectives.end() && collective->step == step_;
      const bool reads_accumulators = !is_collective || collective++->accumulates;
      if (step.is_in_callee()) continue;
      // The other trips may rely on how earlier ones went. Their writes count when the loop is skipped.
      if (step.kind == Step::Kind::Certain) visit(walk_.body[step.instruction()], step.condition, reads_accumulators);
      if (step.kind == Step::Kind::SkipsTrips) skip_trips(step);
      if (step.kind == Step::Kind::ReachesEnd) check_results(step.condition);
    }
    return std::move(uses_);
  }

 private:
  struct State {
    ConditionId unset = kAlways;
    // The writes since. They are weighed against a read only if none is plainly before it, which is rare.
    std::array<ConditionId, kFewWrites> written{};
    std::vector<ConditionId>* long_list = nullptr;  // It takes over once `written` is full.
    // If the register was written, but from one that was not: that read.
    StepId read_step;
    const Operand* read = nullptr;

    // In ascending order, and so with any kNever last.
    std::span<ConditionId> writes() { return long_list != nullptr ? std::span<ConditionId>(*long_list) : written; }
  };

  State* state_of(const Operand& operand) {
    if (operand.kind == isa::OperandKind::Register) return &states_[register_of(operand)];
    const bool is_result =
        operand.kind == isa::OperandKind::Variable && module_.variables[operand.id].role == isa::Variable::Role::Result;
    return is_result ? &result_ : nullptr;
  }

  [[nodiscard]] bool has_dominating_write(State& state, ConditionId condition) const {
    return state.unset == kNever || std::ranges::any_of(state.writes(), [&](ConditionId written) {
             return written != kNever && conditions_.is_ancestor(written, condition);
           });
  }

  void write(State& state, ConditionId condition) {
    if (state.written.front() == kNever) {
      state.written.front() = condition;
      return;
    }
    if (has_dominating_write(state, condition)) return;
    // The two sides of a branch make up for what came before it.
    std::span<ConditionId> writes = state.writes();
    for (std::size_t at = writes.size(); at-- > 0;) {
      if (writes[at] != kNever && conditions_.partition_parent(writes[at], condition))
        condition = conditions_[condition].parent;
    }
    const auto is_covered = [&](ConditionId each) {
      return each == kNever || conditions_.is_ancestor(condition, each);
    };
    std::fill(std::remove_if(writes.begin(), writes.end(), is_covered), writes.end(), kNever);
    if (writes.back() != kNever && writes.size() < kMostWrites) {
      if (state.long_list == nullptr) state.long_list = &long_lists_.emplace_back(writes.begin(), writes.end());
      state.long_list->emplace_back();
      writes = state.writes();
    } else if (writes.back() != kNever) {
      // With so many, take it to be written wherever they all lie.
      record_cutoff();
      for (ConditionId& each : writes) condition = conditions_.common_ancestor(condition, std::exchange(each, kNever));
    }
    assert(writes.back() == kNever);
    std::size_t at = writes.size() - 1;
    for (; at > 0 && writes[at - 1] > condition; --at) writes[at] = writes[at - 1];
    writes[at] = condition;
  }

  // Whether a write's guard may fail while that of a read beside it holds.
  bool has_unrelated_guard(const Conditions::Node& write, const Conditions::Node& read) {
    const auto is_guarded_alone = [&](const Conditions::Node& node) {
      return node.fact.identity != 0 && node.weight == 0 && walk_.body[node.instruction].has_guard;
    };
    if (write.parent != read.parent || !is_guarded_alone(write) || !is_guarded_alone(read)) return false;
    if (!definitions_) definitions_.emplace(module_, function_);
    return definitions_->guard_has_independent_input(write.instruction, read.instruction, walk_.cutoffs);
  }

  bool may_try_path() {
    budget_.spend(1);
    if (budget_.is_spent()) record_cutoff();
    return !budget_.is_spent();
  }

  void record_cutoff() {
    const Step& step = walk_.steps[step_];
    walk_.cutoffs.record(Cutoff::ConditionalWrites, step.is_instruction() ? step.instruction() : InstructionId());
  }

  // A way within `path` that goes round all the writes.
  ConditionId path_avoiding(ConditionId path, std::span<const ConditionId> writes) {
    if (path == kNever || writes.empty() || writes.front() == kNever) return path;
    if (!may_try_path()) return kNever;
    const ConditionId written = writes.front();
    if (conditions_[written].threads != conditions_[path].threads) {
      const ConditionId others = conditions_.narrow(path, ~conditions_.threads_of(written),
                                                    conditions_[conditions_[written].last_split].instruction);
      if (const ConditionId way = path_avoiding(others, writes.subspan(1)); way != kNever) return way;
    }
    if (Conditions::Node guard = conditions_[written]; has_unrelated_guard(guard, conditions_[path])) {
      guard.fact.identity ^= 1;
      return path_avoiding(conditions_.narrow(path, guard.fact, guard.instruction), writes.subspan(1));
    }
    // Each fact of the write opens a way round it, for the paths on which those before it hold.
    while (path != kNever && may_try_path()) {
      const ConditionId round = conditions_.path_bypassing(path, written);
      const ConditionId way = path_avoiding(round, writes.subspan(1));
      if (way != kNever || round == kNever || round == path) return way;
      Conditions::Node taken = conditions_[round];
      taken.fact.identity ^= 1;
      path = conditions_.narrow(path, taken.fact, taken.instruction);
    }
    return kNever;
  }

  // The condition under which a read finds nothing.
  ConditionId uninitialized_under(State& state, ConditionId condition) {
    if (has_dominating_write(state, condition)) return kNever;
    ConditionId path = condition;
    if (state.unset != kAlways) {
      const Conditions::Relation relation = conditions_.relate(state.unset, condition);
      if (!relation.can_both_hold()) return kNever;
      const auto [narrower, other] =
          relation.only_first == kNever ? std::pair(condition, state.unset) : std::pair(state.unset, condition);
      path = conditions_.narrow(narrower, ThreadSet(conditions_.threads_of(other)), conditions_[other].instruction);
    }
    path = path_avoiding(path, state.writes());
    if (path == kNever) write(state, condition);
    return path;
  }

  // The condition of the instruction's block, under which its guard is read.
  [[nodiscard]] ConditionId before_guard(ConditionId condition) const {
    while (conditions_[condition].instruction == walk_.steps[step_].instruction())
      condition = conditions_[condition].parent;
    return condition;
  }

  static std::optional<UninitializedUse::Sink> sink_of(const isa::Instruction& instruction, const Operand& operand) {
    if (operand.has(Operand::kAddress) || operand.has(Operand::kIndex)) return UninitializedUse::Sink::Address;
    // Arguments and spilled structs have padding.
    const Space space = instruction.signature->space();
    const isa::Role role = instruction.role_of(operand);
    const bool stores =
        (role == isa::Role::Value || role == isa::Role::NewValue) && space != Space::Param && space != Space::Local;
    if (operand.position == Operand::kGuard || instruction.effect == isa::Effect::Branch)
      return instruction.only_computes() ? std::nullopt : std::optional(UninitializedUse::Sink::Guard);
    return stores ? std::optional(UninitializedUse::Sink::Store) : std::nullopt;
  }

  // A shuffle takes the value of another lane, for which the guard may well have held.
  [[nodiscard]] bool propagates(const isa::Instruction& instruction, const Operand& operand, ConditionId unset,
                                ConditionId condition) const {
    if (instruction.op != Op::Shfl) return operand.position == Operand::kGuard || !may_drop_input(instruction);
    if (conditions_[unset].threads != conditions_[condition].threads) return false;
    return !instruction.signature->has(isa::Mod::Idx) ||
           conditions_[unset].varying_facts == conditions_[condition].varying_facts;
  }

  void visit(const isa::Instruction& instruction, ConditionId condition, bool reads_accumulators) {
    const std::span<const Operand> operands = module_.operands_of(instruction);
    State carried{kNever};
    for (const Operand& operand : operands) {
      if (operand.kind != isa::OperandKind::Register) {
        if (State* result = state_of(operand); result != nullptr)
          write(*result, operand.has(Operand::kAddress) ? condition : kAlways);
        continue;
      }
      State& state = states_[register_of(operand)];
      if (!reads(operand.access) || state.written.front() == condition || state.unset == kNever) continue;
      if (operand.writes_register() && !reads_accumulators) continue;
      const ConditionId unset =
          uninitialized_under(state, operand.position == Operand::kGuard ? before_guard(condition) : condition);
      if (unset == kNever) continue;
      const State source{.unset = unset,
                         .read_step = state.read != nullptr ? state.read_step : step_,
                         .read = state.read != nullptr ? state.read : &operand};
      if (const auto sink = sink_of(instruction, operand)) {
        uses_.push_back({*sink, step_, source.read_step, source.read, unset});
      } else if (carried.unset == kNever && propagates(instruction, operand, unset, condition)) {
        carried = source;
      }
    }
    for (const Operand& operand : operands) {
      if (!operand.writes_register()) continue;
      if (carried.unset != kNever) {
        states_[register_of(operand)] = carried;
      } else {
        write(states_[register_of(operand)], condition);
      }
    }
    if (instruction.effect == isa::Effect::Return) check_results(condition);
  }

  void check_results(ConditionId condition) {
    for (const Operand& result : slice(module_.operands, function_.results)) {
      State& state = *state_of(result);
      const ConditionId unset = state.read == nullptr ? uninitialized_under(state, condition) : kNever;
      if (unset != kNever) uses_.push_back({UninitializedUse::Sink::Return, step_, step_, &result, unset});
    }
  }

  // Any write of the loop may happen on a later trip. But a sum that started from nothing stays worthless.
  void skip_trips(const Step& step) {
    const auto accumulates_uninitialized = [&](const State& state) {
      if (state.read == nullptr) return false;
      const State& first = states_[register_of(*state.read)];
      return first.read == state.read && first.written.front() == kNever;
    };
    for (std::uint32_t rank = loops_.rank[step.loop_header()]; rank < loops_.end[step.loop_header()]; ++rank) {
      const Range block = flow_.blocks[loops_.order[rank]];
      for (const isa::Instruction& instruction : walk_.body.subspan(block.first, block.count)) {
        for (const Operand& operand : module_.operands_of(instruction)) {
          State* state =
              operand.writes_register() || operand.kind == isa::OperandKind::Variable ? state_of(operand) : nullptr;
          if (state == nullptr || accumulates_uninitialized(*state)) continue;
          write(*state, step.condition);
        }
      }
    }
  }

  const isa::Module& module_;
  const isa::Function& function_;
  const isa::ControlFlow& flow_;
  const isa::Loops& loops_;
  const Walk& walk_;
  Conditions& conditions_;
  std::optional<Definitions> definitions_;
  WorkBudget budget_;
  std::deque<std::vector<ConditionId>> long_lists_;
  IdVector<RegisterId, State> states_;
  State result_;  // The one in `.param` space.
  std::vector<UninitializedUse> uses_;
  StepId step_;
};

}  // namespace

std::vector<UninitializedUse> find_uninitialized_uses(const isa::Module& module, const isa::Function& function,
                                                      const isa::ControlFlow& flow, const isa::Loops& loops,
                                                      Walk& walk) {
  return UninitializedAnalysis(module, function, flow, loops, walk).run();
}

}  // namespace ptxkit::lint
