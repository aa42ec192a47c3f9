// Turns one instruction into steps. Each family of instructions does so in a file of its own, with these means.
#pragma once

#include <initializer_list>

#include "instructions/draft.h"
#include "state/cluster.h"

namespace ptxkit::emulator {

using isa::Effect;
using isa::Mod;
using isa::Op;
using isa::Role;
using Slots = std::vector<Slot>;

struct Address {
  Slot base;
  s64 offset = 0;
  Space space = Space::Generic;
};

/// Thrown while lowering what cannot be run. The instruction becomes a step that faults.
struct Unsupported {
  std::string reason;
};

class Lowering {
 public:
  /// With no instruction, it makes the steps that a function needs of itself.
  Lowering(ProgramDraft& draft, FunctionDraft& function, u32 instruction = kNone);

  [[nodiscard]] const isa::Signature& signature() const { return *instruction_->signature; }
  [[nodiscard]] Op op() const { return instruction_->op; }
  [[nodiscard]] Type type(unsigned index = 0) const { return signature().types[index]; }
  [[nodiscard]] bool has(Mod modifier) const { return signature().has(modifier); }
  [[nodiscard]] bool has(Role role) const { return signature().has(role); }
  [[nodiscard]] const isa::Effects& effects() const { return signature().effects; }
  [[nodiscard]] std::span<const isa::Operand> operands(Role role) const {
    return module.operands_of(*instruction_, role);
  }
  /// One of a call's lists, such as Operand::kArguments.
  [[nodiscard]] std::span<const isa::Operand> call_operands(u8 list) const {
    return module.operands_at(*instruction_, list);
  }
  /// The operand's value, if it is there and is a constant.
  [[nodiscard]] std::optional<u64> literal(Role role) const;
  [[nodiscard]] const isa::Function& function() const { return module.functions[function_.id]; }
  /// Whether it is a register that some instruction reads.
  [[nodiscard]] bool is_read(const isa::Operand& operand) const {
    return operand.kind == isa::OperandKind::Register && function_.is_read[operand.id];
  }
  [[nodiscard]] bool is_result_read() const;
  [[nodiscard]] bool polls() const;

  /// Operands, with the types that the instruction gives them. A vector has several.
  Slot in(Role role) { return in(module.operand_of(*instruction_, role), signature().rule_of(role).type); }
  Slot in_or(Role role, u64 otherwise) { return has(role) ? in(role) : constant(otherwise); }
  Slot in(const isa::Operand& operand, Type type);
  Slots ins(Role role);
  /// Those of a, b, c and d that it has.
  Slots sources();
  [[nodiscard]] Slot out() const { return outs().front(); }
  [[nodiscard]] Slots outs() const;
  Address address(Role role = Role::Address);
  /// The same as one value of 64 bits.
  Slot address_value(Role role);
  /// Of a call's list, or of a function's own parameters or results.
  std::vector<ValueLocation> locations_of(std::span<const isa::Operand> list);
  [[nodiscard]] Type register_type(const isa::Operand& operand) const;

  Slot constant(u64 value, Type type = Type::U32);
  Slot constant(const Row& by_lane);
  Slot temporary(Type type);

  /// Adds a step, under the instruction's guard. The reference lasts until the next one is added.
  Step& emit(Handler run, const Slots& outputs, const Slots& inputs);
  Step& last() { return draft.program.steps.back(); }
  template <typename Details>
  void attach(Details details) {
    last().details = draft.program.details.emplace_back(std::make_shared<Details>(std::move(details))).get();
  }

  /// Each adds a step whose result is a new temporary.
  Slot compute(Handler run, Type type, const Slots& inputs, Taint taint = Taint::Any);
  Slot compute(Scalar scalar, Type type, const Slots& inputs, Taint taint = Taint::Any);
  /// For a step that only moves the bits of its first `moved` inputs.
  template <typename Function>
  Slot rearrange(Function function, Type type, const Slots& inputs, u8 moved) {
    const Slot result = compute(function, type, inputs, Taint::Moved);
    last().moved_inputs = moved;
    return result;
  }
  /// Extends a value by its type to 32 or 64 bits, if it is narrower.
  Slot extended(const Slot& value, unsigned bits = 32);
  Slot copied(const Slot& value);

  /// The last use of `value`, which is often computed straight into the destination.
  void assign(const Slot& destination, Slot value);
  void finish(const Slot& value) { assign(out(), value); }

  ProgramDraft& draft;
  const isa::Module& module;

 private:
  [[nodiscard]] Slot register_slot(const isa::Operand& operand, Type type) const;
  Address variable_address(const isa::Operand& operand);
  Slot address_value(const Address& address, Type type);

  FunctionDraft& function_;
  u32 index_;
  const isa::Instruction* instruction_;
  std::size_t first_step_;
  u32 next_temporary_;
  Slot guard_;
  Mask guard_flip_ = 0;
};

}  // namespace ptxkit::emulator
