#include "instructions/lowering.h"

#include <fmt/format.h>

#include "instructions/families.h"
#include "instructions/lanewise.h"
#include "ptxkit/support/text.h"

namespace ptxkit::emulator {
namespace {

using isa::Operand;
using isa::OperandKind;

void each_lane(Warp& warp, const Step& step, Mask lanes) {
  for (const unsigned lane : Each{lanes}) {
    std::array<u64, 4> values{};
    for (unsigned at = 0; at < step.input_count; ++at) values[at] = warp.get(step.in(at), lane);
    warp.set(step.out(), lane, step.scalar(step, values[0], values[1], values[2], values[3]));
  }
}

template <typename Narrow>
Handler extender(bool to_wide) {
  using Word = std::conditional_t<std::is_signed_v<Narrow>, s32, u32>;
  if (!to_wide) return lanewise([](Narrow a) -> Word { return a; });
  return lanewise([](Narrow a) { return Wide{static_cast<u32>(Word{a}), Word{a} < Word{} ? ~0U : 0}; });
}

}  // namespace

Lowering::Lowering(ProgramDraft& draft, FunctionDraft& function, u32 instruction)
    : draft(draft),
      module(draft.image.module),
      function_(function),
      index_(instruction),
      instruction_(instruction == kNone ? nullptr : &module.instructions[instruction]),
      first_step_(draft.program.steps.size()),
      next_temporary_(function.first_temporary) {
  if (instruction_ == nullptr || !instruction_->has_guard) return;
  const std::span<const Operand> all = module.operands_of(*instruction_);
  const Operand& guard = all.back();
  const auto overwrites = [&](const Operand& each) { return each.writes_register() && each.id == guard.id; };
  const Slot predicate = guard.kind == OperandKind::Register ? register_slot(guard, Type::Pred) : in(guard, Type::Pred);
  guard_ = std::ranges::any_of(all, overwrites) ? copied(predicate) : predicate;
  guard_flip_ = guard.kind == OperandKind::Register && guard.has(Operand::kNegated) ? kAllLanes : 0;
}

std::optional<u64> Lowering::literal(Role role) const {
  if (!has(role) || operands(role).front().kind != OperandKind::Constant) return std::nullopt;
  return operands(role).front().value;
}

bool Lowering::is_result_read() const {
  return std::ranges::any_of(module.operands_of(*instruction_),
                             [&](const Operand& each) { return each.writes_register() && is_read(each); });
}

bool Lowering::polls() const { return function_.polls[index_ - function().instructions.first]; }

Type Lowering::register_type(const Operand& operand) const { return module.register_type(function(), operand.id); }

Slot Lowering::register_slot(const Operand& operand, Type type) const {
  return {function_.rows[operand.id], 0, type, bits_of(register_type(operand)) > 32};
}

Slot Lowering::in(const Operand& operand, Type type) {
  Slot value;
  switch (operand.kind) {
    case OperandKind::Constant: return constant(type == Type::Pred ? u64{operand.value != 0} : operand.value, type);
    case OperandKind::Function: return constant(draft.image.address_of_function(function_of(operand)), type);
    case OperandKind::Variable: return address_value(variable_address(operand), type);
    case OperandKind::Special: value = read_special(*this, operand); break;
    case OperandKind::Register: value = register_slot(operand, register_type(operand)); break;
    default: throw Unsupported{"a store that leaves elements out"};
  }
  const bool has_offset = operand.kind == OperandKind::Register && operand.value != 0 &&
                          (operand.flags & (Operand::kSelected | Operand::kIndex)) == 0;
  if (has_offset) return address_value({value, operand.value}, type);
  if (bits_of(value.type) < bits_of(type)) value = extended(value, bits_of(type));
  if (type == Type::Pred && operand.has(Operand::kNegated)) return logic(*this, kNotA, type, {value});
  return value.as(type);
}

Slots Lowering::ins(Role role) {
  Slots slots;
  for (const Operand& operand : operands(role)) slots.push_back(in(operand, signature().rule_of(role).type));
  return slots;
}

Slots Lowering::sources() {
  Slots slots;
  for (const Role role : {Role::A, Role::B, Role::C, Role::D}) {
    if (has(role)) slots.push_back(in(role));
  }
  return slots;
}

Slots Lowering::outs() const {
  Slots slots;
  for (const Operand& operand : operands(Role::Destination)) {
    const Type type = operand.has(Operand::kSecond) ? Type::Pred : signature().rule_of(Role::Destination).type;
    const bool is_sink = operand.kind == OperandKind::Sink;
    slots.push_back(is_sink ? Slot{kSink, 0, type, bits_of(type) > 32} : register_slot(operand, type));
  }
  return slots;
}

Address Lowering::variable_address(const Operand& operand) {
  const isa::Variable& variable = module.variables[operand.id];
  const auto placed = draft.places.find(variable_of(operand));
  if (placed == draft.places.end() && draft.image.address_of(variable_of(operand)) == 0) {
    throw Unsupported{fmt::format("the use of {}, which has no memory here", quote(module.name_of(variable)))};
  }
  Address address{.offset = operand.value, .space = variable.space};
  if (is_in_frame(variable)) {
    address = {{kLocalBase, 0, Type::U32}, static_cast<s64>(u64{placed->second} + operand.value), Space::Local};
  } else {
    address.base = constant(
        placed == draft.places.end() ? draft.image.address_of(variable_of(operand)) : placed->second, Type::U64);
  }
  if (instruction_ == nullptr) return address;
  const std::span<const Operand> all = module.operands_of(*instruction_);
  if (&operand == &all.back() || !(&operand)[1].has(Operand::kIndex)) return address;
  const Operand& index = (&operand)[1];
  const Scalar element = [](const Step&, u64 base, u64 at, u64 size, u64) { return base + at * size; };
  address.base = compute(element, Type::U64, {address.base, in(index, register_type(index)), constant(index.value)});
  return address;
}

Slot Lowering::address_value(const Address& address, Type type) {
  if (address.base.is_constant != 0 && address.base.is_wide) {
    const Row* rows = &draft.program.constants[address.base.row];
    return constant((u64{rows[1][0]} << 32 | rows[0][0]) + address.offset, type);
  }
  const Type sum = bits_of(type) > 32 ? Type::U64 : Type::U32;
  return add(*this, extended(address.base, bits_of(sum)).as(sum), constant(address.offset, sum)).as(type);
}

Address Lowering::address(Role role) {
  const Operand& base = operands(role).front();
  const Space space = signature().rule_of(role).space;
  switch (base.kind) {
    case OperandKind::Variable: return variable_address(base);
    case OperandKind::Register: return {register_slot(base, register_type(base)), base.value, space};
    case OperandKind::Constant: throw Unsupported{"an absolute address in local memory"};
    default: return {read_special(*this, base), 0, space};
  }
}

Slot Lowering::address_value(Role role) {
  const Address given = address(role);
  return given.base.is_wide ? address_value(given, Type::U64) : extended(address_value(given, Type::U32), 64);
}

std::vector<ValueLocation> Lowering::locations_of(std::span<const Operand> list) {
  std::vector<ValueLocation> all;
  for (const Operand& operand : list) {
    if (operand.kind == OperandKind::Variable) {
      all.push_back({{}, draft.places.at(variable_of(operand)), static_cast<u32>(module.variables[operand.id].size)});
      continue;
    }
    const Type type = operand.kind == OperandKind::Register ? register_type(operand) : Type::B64;
    const Slot slot = operand.kind == OperandKind::Sink ? Slot{kSink, 0, type, true} : in(operand, type);
    all.push_back({slot, kNone, bytes_of(type)});
  }
  return all;
}

Slot Lowering::constant(u64 value, Type type) {
  std::vector<Row>& rows = draft.program.constants;
  if (bits_of(type) > 64) {
    rows.insert(rows.end(), {broadcast(value), broadcast(value >> 32), Row{}, Row{}});
    return {static_cast<u32>(rows.size() - 4), 1, type, true};
  }
  const auto [known, is_new] = draft.constant_rows.try_emplace(value, rows.size());
  if (is_new) rows.insert(rows.end(), {broadcast(value), broadcast(value >> 32)});
  return {known->second, 1, type, bits_of(type) > 32};
}

Slot Lowering::constant(const Row& by_lane) {
  draft.program.constants.push_back(by_lane);
  return {static_cast<u32>(draft.program.constants.size() - 1), 1, Type::U32};
}

Slot Lowering::temporary(Type type) {
  const Slot slot{next_temporary_, 0, type, bits_of(type) > 32};
  next_temporary_ += slot.rows();
  u32& rows = draft.program.routines[function_.id].rows;
  rows = std::max(rows, next_temporary_);
  return slot;
}

Step& Lowering::emit(Handler run, const Slots& outputs, const Slots& inputs) {
  Program& program = draft.program;
  draft.first_slots.push_back(program.slots.size());
  program.slots.insert(program.slots.end(), outputs.begin(), outputs.end());
  program.slots.insert(program.slots.end(), inputs.begin(), inputs.end());
  return program.steps.emplace_back(Step{.run = run,
                                         .guard = guard_,
                                         .guard_flip = guard_flip_,
                                         .output_count = static_cast<u8>(outputs.size()),
                                         .input_count = static_cast<u8>(inputs.size()),
                                         .signature = instruction_ == nullptr ? nullptr : instruction_->signature,
                                         .instruction = index_,
                                         .function = function_.id});
}

Slot Lowering::compute(Handler run, Type type, const Slots& inputs, Taint taint) {
  const Slot result = temporary(type);
  Step& step = emit(run, {result}, inputs);
  step.taint = taint;
  step.effort = kVectorEffort;
  return result;
}

Slot Lowering::compute(Scalar scalar, Type type, const Slots& inputs, Taint taint) {
  const Slot result = compute(each_lane, type, inputs, taint);
  last().scalar = scalar;
  last().effort = kLaneEffort;
  return result;
}

Slot Lowering::extended(const Slot& value, unsigned bits) {
  const bool to_wide = bits > 32;
  const unsigned has_bits = bits_of(value.type);
  if (has_bits >= (to_wide ? 64 : 32)) return value;
  const bool is_signed = class_of(value.type) == TypeClass::Signed;
  const Handler run = has_bits == 32   ? (is_signed ? extender<s32> : extender<u32>)(to_wide)
                      : has_bits == 16 ? (is_signed ? extender<s16> : extender<u16>)(to_wide)
                                       : (is_signed ? extender<s8> : extender<u8>)(to_wide);
  const Type type = to_wide ? (is_signed ? Type::S64 : Type::U64) : (is_signed ? Type::S32 : Type::U32);
  return rearrange(run, type, {value}, 1);
}

Slot Lowering::copied(const Slot& value) {
  const Handler run = bits_of(value.type) > 32 ? lanewise([](Wide a) { return a; }) : lanewise([](u32 a) { return a; });
  return rearrange(run, value.type, {value}, 1);
}

void Lowering::assign(const Slot& destination, Slot value) {
  Program& program = draft.program;
  if (destination.is_wide) value = extended(value, 64);
  const auto is_just_computed = [&] {
    if (program.steps.size() == first_step_ || last().output_count != 1) return false;
    const Slot& result = program.slots[draft.first_slots.back()];
    return value.is_constant == 0 && value.row >= function_.first_temporary && result.row == value.row &&
           result.is_wide == destination.is_wide && last().guard.row == guard_.row;
  };
  if (!is_just_computed()) value = copied(value.as(destination.is_wide ? Type::B64 : Type::B32));
  program.slots[draft.first_slots.back()].row = destination.row;
}

}  // namespace ptxkit::emulator
