#include "analysis/walk/executor.h"

#include <algorithm>
#include <bit>

namespace ptxkit::lint {

using isa::Effect;
using isa::Mod;
using isa::Op;
using isa::Operand;
using isa::OperandKind;
using isa::Participants;
using isa::Role;

namespace {

// The walk follows those by which the threads of a block exchange data or wait for each other.
bool is_collective(const isa::Effects& effects) {
  if (effects.is_barrier()) return effects.scope == isa::Scope::Cta;
  return effects.participants != Participants::Thread &&
         (effects.kind == Effect::Exchange || effects.kind == Effect::MatrixMultiply || effects.kind == Effect::Load ||
          effects.kind == Effect::Store);
}

}  // namespace

Value Executor::special(const Operand& operand) {
  using enum isa::Special;
  Threads& threads = walk_.threads;
  const auto which = static_cast<isa::Special>(operand.id);
  const auto axis = static_cast<unsigned>(operand.value);
  const std::uint64_t key = mix(14, operand.id * 64 + axis);
  const auto tabulate = [&](const auto& number) {
    const auto numbers = threads.tabulate(key, number);
    return numbers ? Value::of(*numbers) : Value::unknown(key);
  };
  const bool is_sampled = threads.shape_source == Threads::ShapeSource::Sampled;
  if (which == Tid && axis < 3)
    return tabulate([&](std::uint32_t thread) { return threads.index_along(axis, thread); });
  if (which == LaneId && !is_sampled) return tabulate([](std::uint32_t thread) { return thread % kWarpSize; });
  if (which == NTid && axis < 3 && threads.shape_source == Threads::ShapeSource::Reqntid)
    return {.offset = threads.shape[axis]};
  if (which == NTid) registers_.origins |= kFromBlockSize;
  if (const auto known = is_directed_ ? directed_special(which, axis) : std::nullopt) return *known;
  using VariesBy = isa::SpecialRegister::VariesBy;
  const VariesBy varies_by = isa::special_registers()[operand.id].varies_by;
  if (varies_by == VariesBy::Time) return fresh_symbol();
  const bool is_uniform = varies_by == VariesBy::Block;
  Value value = Value::unknown(key, is_uniform ? ThreadDependence::Tabulated : ThreadDependence::Unknown);
  if (which == CtaId) value.flags = Value::kFromBlockIndex;
  return value;
}

Value Executor::read(const Operand& operand, Type type) {
  switch (operand.kind) {
    case OperandKind::Register: {
      if (operand.has(Operand::kSelected)) return fresh_symbol();
      Value value = registers_.read(register_of(operand), condition_);
      if (const Choice* choice = type == Type::Pred ? arithmetic_.choice_of(value) : nullptr)
        value = choice->if_true != 0 ? choice->predicate : negated(choice->predicate);
      if (operand.has(Operand::kNegated)) return type == Type::Pred ? negated(value) : fresh_symbol();
      return operand.value == 0 || operand.has(Operand::kIndex) ? value
                                                                : arithmetic_.add(value, {.offset = operand.value});
    }
    case OperandKind::Constant:
      return {.offset = type == Type::Pred ? (operand.value != 0) != operand.has(Operand::kNegated)
                                           : sign_extended(operand.value, type)};
    case OperandKind::Special: return special(operand);
    case OperandKind::Variable: {
      // Taking the address of a function's parameter moves it to local memory.
      const isa::Variable& variable = module_.variables[operand.id];
      if (variable.space == Space::Param && variable.role != isa::Variable::Role::KernelParameter &&
          !operand.has(Operand::kAddress))
        return fresh_symbol();
      return {.offset = operand.value, .variable = VariableId(operand.id), .space = variable.space};
    }
    default: return Value::unknown(mix(15, operand.id), ThreadDependence::Tabulated);
  }
}

Value Executor::read(Role role) {
  return read(module_.operand_of(*instruction_, role), instruction_->signature->rule_of(role).type);
}

Value Executor::read_address(const Operand& operand) {
  Value base = read(operand);
  // What is left of an address after a shift is not that address.
  if (base.has(Value::kDescriptor)) base = fresh_symbol();
  const Operand* index = &operand + 1;
  if (&operand == &operands_.back() || !index->has(Operand::kIndex)) return base;
  static const isa::Signature multiply_add{.op = Op::MadLo, .types = {Type::S64}};
  return arithmetic_.evaluate(multiply_add, std::array{read(*index), Value{.offset = index->value}, base});
}

// Several results are different unknowns.
void Executor::write_all(Value value) {
  for (const Operand& operand : operands_) {
    if (!operand.writes_register()) continue;
    registers_.write(register_of(operand), value, condition_);
    if (value.symbol != 0) value.symbol += 2;
  }
}

// ---- Predicates ----

Value Executor::negated(Value predicate) {
  if (predicate.is_known()) return arithmetic_.select(predicate, {.offset = 0}, {.offset = 1});
  predicate.offset ^= 1;
  return predicate;
}

Value Executor::conjunction(const Value& a, const Value& b) {
  if (a.is_constant() || (a.is_known() && b.is_known())) return arithmetic_.select(a, b, {});
  if (b.is_constant() || a == b) return b == Value{} ? b : a;
  Value result = Arithmetic::uninterpreted(16, a.hash() < b.hash() ? std::array{a, b} : std::array{b, a});
  // Its negation varies in no way that one table tells.
  if (!result.is_uniform()) result.depend_on(Value::unknown(0));
  result.conjunction = state_.conjunctions.add({a, b});
  return result;
}

Value Executor::combine(Op op, const Value& a, const Value& b) {
  if (op == Op::And) return conjunction(a, b);
  if (op == Op::Or) return negated(conjunction(negated(a), negated(b)));
  if (b.is_constant()) return b.offset != 0 ? negated(a) : a;
  return a.is_known() && b.is_known() ? arithmetic_.select(a, negated(b), b)
                                      : Arithmetic::uninterpreted(17, std::array{a, b});
}

ConditionId Executor::assume(ConditionId condition, const Value& predicate, InstructionId instruction,
                             int& conjunctions_left) {
  Conditions& conditions = walk_.conditions;
  if (condition == kNever) return kNever;
  if (predicate.is_constant()) return predicate.offset != 0 ? condition : kNever;
  if (predicate.is_known())
    return conditions.narrow(condition, walk_.threads.where({predicate.offset, predicate.table}), instruction);
  if (predicate.conjunction != kNone && predicate.offset == 0) {
    const auto& [a, b] = state_.conjunctions[predicate.conjunction];
    if (--conjunctions_left >= 0)
      return assume(assume(condition, a, instruction, conjunctions_left), b, instruction, conjunctions_left);
    walk_.cutoffs.record(Cutoff::Conjunction, instruction);
  }
  return conditions.narrow(condition, Conditions::Fact::of(predicate), instruction);
}

ConditionId Executor::under_guard(InstructionId instruction, ConditionId condition, bool holds) {
  condition_ = condition;
  assert(body_[instruction].has_guard);
  registers_.origins = 0;
  const Value guard = read(module_.operands_of(body_[instruction]).back(), Type::Pred);
  walk_.has_used_guess |= (registers_.origins & kFromGuess) != 0;
  constexpr int kMostConjunctions = 32;
  int conjunctions_left = kMostConjunctions;
  return assume(condition, holds ? guard : negated(guard), frame_.blame(instruction), conjunctions_left);
}

void Executor::compare() {
  const isa::Signature& signature = *instruction_->signature;
  const std::span<const Operand> results = module_.operands_of(*instruction_, Role::Destination);
  Value a = as_number(read(Role::A)), b = as_number(read(Role::B));
  // Which threads pass a guessed bound is no more known than without the guess.
  if ((registers_.origins & kFromGuess) != 0 && !walk_.scenario.decides_bounds && (a.table != 0 || b.table != 0) &&
      a.is_known() && b.is_known()) {
    walk_.has_undecided_bound = true;
    Value& bound = a.table == 0 ? a : b;
    bound = Value::unknown(bound.hash(), ThreadDependence::Tabulated);
  }
  const auto test_of = [&](const Value& first) { return arithmetic_.compare(signature, first, b, walk_.thresholds); };
  const Choice* choice = b.is_constant() && is_scalar_integer(signature.type()) ? arithmetic_.choice_of(a) : nullptr;
  Value test = test_of(choice != nullptr ? Value{.offset = choice->if_true} : a);
  if (choice != nullptr && test != test_of({.offset = choice->if_false}))
    test = test.offset != 0 ? choice->predicate : negated(choice->predicate);
  const Value other = signature.has(Role::C) ? read(Role::C) : Value{.offset = 1};
  const Op op = signature.has(Mod::Or) ? Op::Or : signature.has(Mod::Xor) ? Op::Xor : Op::And;
  if (results.front().writes_register())
    registers_.write(register_of(results.front()), combine(op, test, other), condition_);
  if (results.back().has(Operand::kSecond) && results.back().writes_register()) {
    const bool is_packed =
        !is_scalar_integer(signature.type()) && signature.type() != Type::F32 && signature.type() != Type::F64;
    registers_.write(register_of(results.back()), is_packed ? fresh_symbol() : combine(op, negated(test), other),
                     condition_);
  }
}

// ---- Numbers ----

void Executor::compute() {
  constexpr std::size_t kMostInputs = 4;
  const isa::Signature& signature = *instruction_->signature;
  const Op op = signature.op;
  const std::span<const Operand> results = module_.operands_of(*instruction_, Role::Destination);
  const std::span<const Operand> sources = operands_.subspan(results.size());
  if (results.size() > 1 || sources.size() > kMostInputs || signature.effects.reads_carry || op == Op::Other)
    return write_all(fresh_symbol());

  std::array<Value, kMostInputs> storage;
  const std::span<Value> inputs = std::span(storage).first(sources.size());
  for (std::size_t at = 0; at < inputs.size(); ++at)
    inputs[at] = read(sources[at], instruction_->rule_of(sources[at]).type);
  // Compilers narrow, widen and mask a flag before they test it.
  const Choice* choice =
      op == Op::Cvt || (op == Op::And && inputs[1].is_constant()) ? arithmetic_.choice_of(inputs[0]) : nullptr;
  if (choice != nullptr) {
    const auto result_for = [&](std::int64_t number) {
      return arithmetic_.evaluate(
          signature,
          std::span<const Value>(std::array{Value{.offset = number}, storage[1]}).first(op == Op::And ? 2 : 1));
    };
    const Value chosen =
        arithmetic_.select(choice->predicate, result_for(choice->if_true), result_for(choice->if_false));
    return registers_.write(register_of(results.front()), chosen, condition_);
  }
  // Only a pointer is added to.
  if (is_directed_ && op != Op::Add && op != Op::Sub && op != Op::Selp) {
    for (Value& input : inputs.first(std::min<std::size_t>(inputs.size(), 2))) input = as_number(input);
  }
  const Value result = op == Op::Selp                   ? arithmetic_.select(inputs[2], inputs[0], inputs[1])
                       : signature.type() != Type::Pred ? arithmetic_.evaluate(signature, inputs)
                       : op == Op::Not                  ? negated(inputs[0])
                                                        : combine(op, inputs[0], inputs[1]);
  if (result.symbol != 0 && (op == Op::Min || op == Op::And || op == Op::Rem)) note_ceiling(result, inputs);
  registers_.write(register_of(results.front()), result, condition_);
}

void Executor::note_ceiling(const Value& result, std::span<const Value> inputs) {
  const Value& limit = inputs[inputs[1].is_constant() || instruction_->op == Op::Rem ? 1 : 0];
  if (result.is_uniform() && limit.is_constant() && limit.offset > 0 &&
      is_scalar_integer(instruction_->signature->type()))
    walk_.ceilings.emplace_back(result.symbol, limit.offset - (instruction_->op == Op::Rem ? 1 : 0));
}

void Executor::move() {
  const isa::Signature& signature = *instruction_->signature;
  const std::size_t count = signature.vector_size;
  if (operands_.size() == 2 * count) {
    std::array<Value, 4> values;
    for (std::size_t at = 0; at < count; ++at) values[at] = read(operands_[count + at], signature.type());
    for (std::size_t at = 0; at < count; ++at) {
      if (operands_[at].writes_register()) registers_.write(register_of(operands_[at]), values[at], condition_);
    }
    return;
  }
  // Packing and unpacking. A descriptor's address is in its low word.
  const Operand& source = module_.operand_of(*instruction_, Role::A);
  const Value first = read(source);
  const std::span<const Operand> parts = module_.operands_of(*instruction_, Role::A);
  if (parts.size() == 2 && !parts.back().has(Operand::kIndex) && signature.type() == Type::B64)
    return write_all(arithmetic_.join_words(first, read(parts.back())));
  if (parts.size() == 1 && operands_.size() == 3 && signature.type() == Type::B64 &&
      (first.is_known() || first.has(Value::kDescriptor))) {
    const std::array words = arithmetic_.split_words(first);
    for (const std::size_t at : {0, 1}) {
      if (operands_[at].writes_register()) registers_.write(register_of(operands_[at]), words[at], condition_);
    }
    return;
  }

  const bool is_indexed = operands_.back().has(Operand::kIndex);
  write_all(is_indexed ? read_address(source) : fresh_symbol());
}

void Executor::forget_writes(Range instructions, ConditionId condition, bool may_stay_uniform) {
  for (const isa::Instruction& instruction : body_.subspan(instructions.first, instructions.count)) {
    for (const Operand& operand : module_.operands_of(instruction)) {
      if (operand.writes_register() && registers_.is_followed(register_of(operand)))
        registers_.forget(register_of(operand), fresh_symbol().symbol, condition, may_stay_uniform);
    }
  }
}

// ---- Collectives ----

// Any one lane of each warp will do.
Value Executor::elected() {
  const ThreadSet& active = walk_.conditions.threads_of(condition_);
  bool is_taken = false;
  const auto first = walk_.threads.tabulate(mix(20, walk_.conditions[condition_].threads), [&](std::uint32_t thread) {
    is_taken &= thread % kWarpSize != 0;
    return active[thread] && !std::exchange(is_taken, true);
  });
  return first && walk_.threads.shape_source != Threads::ShapeSource::Sampled && walk_.threads.count > 1
             ? Value::of(*first)
             : fresh_symbol();
}

// Compilers broadcast a warp's index to show that it is uniform.
Value Executor::shuffled() {
  Threads& threads = walk_.threads;
  const Value sent = read(Role::A);
  const bool knows_lanes = threads.shape_source != Threads::ShapeSource::Sampled;
  if (sent.dependence != ThreadDependence::Tabulated || (sent.table != 0 && !knows_lanes)) return fresh_symbol();
  if (sent.table == 0 || !threads.differ(sent.table, threads.all, true)) return sent;
  const Value lane = read(Role::B);
  if (!lane.is_known() || read(Role::C) != Value{.offset = kWarpSize - 1} || threads.count % kWarpSize != 0)
    return fresh_symbol();
  const auto taken = threads.tabulate(mix(22 + sent.table, lane.hash()), [&](std::uint32_t thread) {
    return threads.entries(
        sent.table)[thread / kWarpSize * kWarpSize + (walk_.offset_for(lane, thread) & (kWarpSize - 1))];
  });
  Value common = sent;
  common.table = kZeroTable;
  return taken && !sent.has(Value::kDescriptor) ? arithmetic_.add(common, Value::of(*taken)) : fresh_symbol();
}

void Executor::visit_collective() {
  const isa::Signature& signature = *instruction_->signature;
  Collective collective{.step = walk_.steps.last_id(),
                        .is_under_callees_branch = !frame_.is_root() && condition_ != frame_.condition};
  if (signature.has(Role::Barrier)) collective.barrier = read(Role::Barrier);
  if (signature.has(Role::ThreadCount)) collective.members = read(Role::ThreadCount);
  if (signature.has(Role::MemberMask)) collective.members = read(Role::MemberMask);
  // With no mask, it works on whichever lanes are there.
  if (signature.effects.participants == Participants::Lanes && !collective.members) return write_all(fresh_symbol());
  if (signature.has(Role::Accumulates)) collective.accumulates = read(Role::Accumulates) == Value{.offset = 1};
  walk_.collectives.push_back(collective);

  const std::optional<Value> received = signature.has(Mod::Idx) ? std::optional(shuffled()) : std::nullopt;
  write_all(collective.barrier ? Value::unknown(fresh_symbol().symbol, ThreadDependence::Tabulated) : fresh_symbol());
  const std::span<const Operand> results = module_.operands_of(*instruction_, Role::Destination);
  if (received && results.front().writes_register())
    registers_.write(register_of(results.front()), *received, condition_);
  if (signature.op == Op::Elect && results.back().writes_register())
    registers_.write(register_of(results.back()), elected(), condition_);
}

void Executor::execute(const isa::Instruction& instruction, ConditionId condition) {
  instruction_ = &instruction;
  registers_.origins = 0;
  operands_ =
      module_.operands_of(*instruction_).first(instruction_->operands.count - (instruction_->has_guard ? 1 : 0));
  condition_ = condition;
  const Op op = instruction_->op;
  const auto is_followed = [&](const Operand& operand) {
    return operand.writes_register() && registers_.is_followed(register_of(operand));
  };
  if (op == Op::Cvta || op == Op::CvtaTo || op == Op::Isspacep) return convert_address();
  if (instruction_->only_computes()) {
    // Results come first.
    const auto sources = std::ranges::find(operands_, isa::Access::Read, &Operand::access);
    if (std::none_of(operands_.begin(), sources, is_followed)) return;
    return op == Op::Mov ? move() : op == Op::Setp ? compare() : compute();
  }
  walk_.maps_addresses |= op == Op::Mapa;
  if (op == Op::Mapa && is_directed_) return map_address();
  if (instruction.effect == Effect::Branch) return;
  if (instruction.effect == Effect::Call) {
    write_all(fresh_symbol());
  } else if (instruction.effect != Effect::Exchange || !is_collective(instruction.effects())) {
    use_memory();
  }
  if (is_collective(instruction.effects())) visit_collective();
  if (instruction.effects().order != isa::Order::Weak || !instruction.effects().is_plain_access()) visit_signal();
}

}  // namespace ptxkit::lint
