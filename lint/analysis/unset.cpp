// A read looks for a way to itself that goes round the conditions of all the register's writes.
#include "analysis/unset.h"

#include <algorithm>

#include "analysis/definitions.h"

namespace ptxkit::lint {
namespace {

using isa::Op;
using isa::Operand;

constexpr std::size_t kMostWrites = 3;
constexpr unsigned kMostWays = 3;

// Compilers feed these undefined values on purpose, as parts that are not kept.
bool may_drop_input(const isa::Instruction& instruction) {
  switch (instruction.op) {
    case Op::Selp:
    case Op::Slct:
    case Op::Prmt:
    case Op::Bfi:
    case Op::And:
    case Op::Or:
    case Op::Lop3:
    case Op::ShfL:
    case Op::ShfR:
    case Op::CvtPack:
    case Op::Call:
    case Op::Other: return true;
    case Op::Mov:
    case Op::Cvt:
    case Op::Setp:
      return instruction.operands.count - (instruction.has_guard ? 1 : 0) > (instruction.op == Op::Setp ? 3 : 2);
    default: return false;
  }
}

class UnsetAnalysis {
 public:
  UnsetAnalysis(const isa::Module& module, const isa::Function& function, const isa::ControlFlow& flow,
                const isa::Loops& loops, Walk& walk)
      : module_(module),
        function_(function),
        flow_(flow),
        loops_(loops),
        walk_(walk),
        conditions_(walk.conditions),
        states_(function.registers.count + 1) {
    for (const Operand& parameter : slice(module.operands, function.parameters)) {
      if (parameter.kind == isa::OperandKind::Register) states_[parameter.id].unset = kNever;
    }
  }

  std::vector<UnsetUse> run() {
    auto meeting = walk_.meetings.begin();
    for (step_ = 0; step_ < walk_.steps.size(); ++step_) {
      const Step& step = walk_.steps[step_];
      const bool is_meeting = meeting != walk_.meetings.end() && meeting->step == step_;
      const bool reads_accumulators = !is_meeting || meeting++->accumulates;
      // The other trips may rely on how earlier ones went. Their writes count when the loop is skipped.
      if (step.kind == Step::Kind::Certain) visit(walk_.body[step.instruction], step.condition, reads_accumulators);
      if (step.kind == Step::Kind::SkipsTrips) skip_trips(step);
      if (step.kind == Step::Kind::ReachesEnd) check_results(step.condition);
    }
    return std::move(uses_);
  }

 private:
  struct State {
    Condition unset = kAlways;
    // The writes since. They are weighed against a read only if none is plainly before it, which is rare.
    std::array<Condition, kMostWrites> written{kNever, kNever, kNever};
    // If the register was written, but from one that was not: that read.
    std::uint32_t read_step = kNone;
    const Operand* read = nullptr;
  };

  // The last state is that of the result in `.param` space.
  State* state_of(const Operand& operand) {
    if (operand.kind == isa::OperandKind::Register) return &states_[operand.id];
    const bool is_result =
        operand.kind == isa::OperandKind::Variable && module_.variables[operand.id].role == isa::Variable::Role::Result;
    return is_result ? &states_.back() : nullptr;
  }

  [[nodiscard]] bool is_plainly_written(const State& state, Condition condition) const {
    return state.unset == kNever || std::ranges::any_of(state.written, [&](Condition written) {
             return written != kNever && conditions_.is_ancestor(written, condition);
           });
  }

  void write(State& state, Condition condition) {
    if (state.written.front() == kNever) {
      state.written.front() = condition;
      return;
    }
    if (is_plainly_written(state, condition)) return;
    // The two sides of a branch make up for what came before it.
    for (std::size_t at = kMostWrites; at-- > 0;) {
      if (state.written[at] != kNever && conditions_.are_all_of_parent(state.written[at], condition))
        condition = conditions_[condition].parent;
    }
    std::ranges::replace_if(
        state.written, [&](Condition each) { return each != kNever && conditions_.is_ancestor(condition, each); },
        kNever);
    if (state.written.end() == std::ranges::find(state.written, kNever)) {
      // With so many, take it to be written wherever they all lie.
      for (Condition& each : state.written)
        condition = conditions_.common_ancestor(condition, std::exchange(each, kNever));
    }
    *std::ranges::find(state.written, kNever) = condition;
    std::ranges::sort(state.written);
  }

  // Whether a write's guard may fail while that of a read beside it holds.
  bool has_unrelated_guard(const Conditions::Node& write, const Conditions::Node& read) {
    const auto is_guarded_alone = [&](const Conditions::Node& node) {
      return node.fact.identity != 0 && node.weight == 0 && walk_.body[node.instruction].has_guard;
    };
    if (write.parent != read.parent || !is_guarded_alone(write) || !is_guarded_alone(read)) return false;
    if (!definitions_) definitions_.emplace(module_, function_);
    return definitions_->has_input_of_its_own(write.instruction, read.instruction);
  }

  // A way within `path` that goes round all the writes.
  Condition way_round(Condition path, std::span<const Condition> writes) {
    if (path == kNever || writes.empty() || writes.front() == kNever) return path;
    const Condition written = writes.front();
    if (conditions_[written].threads != conditions_[path].threads) {
      const Condition others = conditions_.narrow(path, ~conditions_.threads_of(written),
                                                  conditions_[conditions_[written].last_split].instruction);
      if (const Condition way = way_round(others, writes.subspan(1)); way != kNever) return way;
    }
    if (Conditions::Node guard = conditions_[written]; has_unrelated_guard(guard, conditions_[path])) {
      guard.fact.identity ^= 1;
      return way_round(conditions_.narrow(path, guard.fact, guard.instruction), writes.subspan(1));
    }
    for (unsigned followed = 0; followed < kMostWays; ++followed) {
      const Condition round = conditions_.outlive(path, written, followed);
      const Condition way = way_round(round, writes.subspan(1));
      if (way != kNever || round == kNever || round == path) return way;
    }
    return kNever;
  }

  // The condition under which a read finds nothing.
  Condition unset_under(State& state, Condition condition) {
    if (is_plainly_written(state, condition)) return kNever;
    Condition path = condition;
    if (state.unset != kAlways) {
      const Conditions::Relation relation = conditions_.relate(state.unset, condition);
      if (!relation.can_both_hold()) return kNever;
      const auto [narrower, other] =
          relation.only_first == kNever ? std::pair(condition, state.unset) : std::pair(state.unset, condition);
      path = conditions_.narrow(narrower, ThreadSet(conditions_.threads_of(other)), conditions_[other].instruction);
    }
    path = way_round(path, state.written);
    if (path == kNever) write(state, condition);
    return path;
  }

  // The condition of the instruction's block, under which its guard is read.
  [[nodiscard]] Condition before_guard(Condition condition) const {
    while (conditions_[condition].instruction == walk_.steps[step_].instruction)
      condition = conditions_[condition].parent;
    return condition;
  }

  static std::optional<UnsetUse::Sink> sink_of(const isa::Instruction& instruction, const Operand& operand) {
    const Op op = instruction.op;
    if (operand.has(Operand::kAddress) || operand.has(Operand::kIndex)) return UnsetUse::Sink::Address;
    // Arguments and spilled structs have padding.
    const bool stores = (op == Op::St && instruction.signature->space() != Space::Param &&
                         instruction.signature->space() != Space::Local) ||
                        op == Op::Atom || op == Op::Red || op == Op::Stmatrix || op == Op::WmmaStoreD;
    if (operand.position == Operand::kGuard || op == Op::BrxIdx)
      return is_arithmetic(op) ? std::nullopt : std::optional(UnsetUse::Sink::Guard);
    return stores ? std::optional(UnsetUse::Sink::Store) : std::nullopt;
  }

  // A shuffle takes the value of another lane, for which the guard may well have held.
  [[nodiscard]] bool is_carried(const isa::Instruction& instruction, const Operand& operand, Condition unset,
                                Condition condition) const {
    if (instruction.op != Op::Shfl) return operand.position == Operand::kGuard || !may_drop_input(instruction);
    if (conditions_[unset].threads != conditions_[condition].threads) return false;
    return !instruction.signature->has(isa::Mod::Idx) ||
           conditions_[unset].varying_facts == conditions_[condition].varying_facts;
  }

  void visit(const isa::Instruction& instruction, Condition condition, bool reads_accumulators) {
    const std::span<const Operand> operands = module_.operands_of(instruction);
    State carried{kNever};
    for (const Operand& operand : operands) {
      if (operand.kind != isa::OperandKind::Register) {
        if (State* result = state_of(operand); result != nullptr)
          write(*result, operand.has(Operand::kAddress) ? condition : kAlways);
        continue;
      }
      State& state = states_[operand.id];
      if (!reads(operand.access) || state.written.front() == condition || state.unset == kNever) continue;
      if (operand.writes_register() && !reads_accumulators) continue;
      const Condition unset =
          unset_under(state, operand.position == Operand::kGuard ? before_guard(condition) : condition);
      if (unset == kNever) continue;
      const State source{.unset = unset,
                         .read_step = state.read != nullptr ? state.read_step : step_,
                         .read = state.read != nullptr ? state.read : &operand};
      if (const auto sink = sink_of(instruction, operand)) {
        uses_.push_back({*sink, step_, source.read_step, source.read, unset});
      } else if (carried.unset == kNever && is_carried(instruction, operand, unset, condition)) {
        carried = source;
      }
    }
    for (const Operand& operand : operands) {
      if (!operand.writes_register()) continue;
      if (carried.unset != kNever) {
        states_[operand.id] = carried;
      } else {
        write(states_[operand.id], condition);
      }
    }
    if (instruction.op == Op::Ret) check_results(condition);
  }

  void check_results(Condition condition) {
    for (const Operand& result : slice(module_.operands, function_.results)) {
      State& state = *state_of(result);
      const Condition unset = state.read == nullptr ? unset_under(state, condition) : kNever;
      if (unset != kNever) uses_.push_back({UnsetUse::Sink::Return, step_, step_, &result, unset});
    }
  }

  // Any write of the loop may happen on a later trip. But a sum that started from nothing stays worthless.
  void skip_trips(const Step& step) {
    const auto is_sum_of_nothing = [&](const State& state) {
      if (state.read == nullptr) return false;
      const State& first = states_[state.read->id];
      return first.read == state.read && first.written.front() == kNever;
    };
    for (std::uint32_t rank = loops_.rank[step.instruction]; rank < loops_.end[step.instruction]; ++rank) {
      const Range block = flow_.blocks[loops_.order[rank]];
      for (const isa::Instruction& instruction : walk_.body.subspan(block.first, block.count)) {
        for (const Operand& operand : module_.operands_of(instruction)) {
          State* state =
              operand.writes_register() || operand.kind == isa::OperandKind::Variable ? state_of(operand) : nullptr;
          if (state == nullptr || is_sum_of_nothing(*state)) continue;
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
  std::vector<State> states_;
  std::vector<UnsetUse> uses_;
  std::uint32_t step_ = 0;
};

}  // namespace

std::vector<UnsetUse> find_unset_uses(const isa::Module& module, const isa::Function& function,
                                      const isa::ControlFlow& flow, const isa::Loops& loops, Walk& walk) {
  return UnsetAnalysis(module, function, flow, loops, walk).run();
}

}  // namespace ptxkit::lint
