// What one instruction does to the registers of a walk, and what it adds to the record.
#pragma once

#include "analysis/walk/registers.h"
#include "analysis/walk/walk.h"

namespace ptxkit::lint {

class Executor {
 public:
  Executor(const isa::Module& module, const isa::Function& function, const LeadingBarriers& leading_barriers,
           Walk& walk)
      : module_(module),
        leading_barriers_(leading_barriers),
        walk_(walk),
        arithmetic_(module, walk.threads),
        registers_(find_relevance(module, function), walk.threads, walk.conditions, arithmetic_) {}

  /// Runs the last step of the walk.
  void execute();

  /// `condition`, narrowed to where the instruction's guard holds or does not.
  ConditionId under_guard(InstructionId instruction, ConditionId condition, bool holds);

  void forget_writes(Range instructions, ConditionId condition, bool may_stay_uniform);

 private:
  Value read(const isa::Operand& operand, Type type = Type::B64);
  Value read(isa::Role role);
  Value read_address(const isa::Operand& operand);
  Value special(const isa::Operand& operand);
  Value fresh_symbol() { return Value::unknown(mix(13, ++fresh_symbols_)); }
  void write_all(Value value);

  void compute();
  void move();
  void compare();
  void convert_address();
  void use_memory();
  void size_access(MemoryAccess& access, const isa::OperandRule& rule);
  Value loaded_value(const MemoryAccess& access, Value unknown);
  void visit_collective();
  void call();
  Value elected();

  /// `a and b`.
  Value conjunction(const Value& a, const Value& b);
  Value combine(isa::Op op, const Value& a, const Value& b);
  Value negated(Value predicate);
  ConditionId assume(ConditionId condition, const Value& predicate, InstructionId instruction, int& conjunctions_left);

  const isa::Module& module_;
  const LeadingBarriers& leading_barriers_;
  Walk& walk_;
  Arithmetic arithmetic_;
  Registers registers_;
  IdVector<ConjunctionId, std::pair<Value, Value>> conjunctions_;
  std::uint64_t fresh_symbols_ = 0;

  // Of the step being run.
  const isa::Instruction* instruction_ = nullptr;
  std::span<const isa::Operand> operands_;  ///< Without the guard.
  ConditionId condition_ = kAlways;
};

}  // namespace ptxkit::lint
