// What one instruction does to the registers of a walk, and what it adds to the record.
#pragma once

#include "analysis/walk/frame.h"
#include "analysis/walk/registers.h"

namespace ptxkit::lint {

class Executor {
 public:
  Executor(const Frame& frame, Walk& walk, BlockState& state)
      : module_(walk.module),
        frame_(frame),
        body_(module_.body(frame.outline.function)),
        walk_(walk),
        state_(state),
        is_directed_(walk.scenario.guess.has_value()),
        arithmetic_(module_, walk.threads, is_directed_),
        registers_(frame.outline.relevance(), walk.threads, walk.conditions, arithmetic_) {}

  /// Runs the last step of the walk. A call only loses its results; one of the next three may follow.
  void execute(const isa::Instruction& instruction, ConditionId condition);
  void give_up();
  void pass_arguments(Executor& callee);
  void take_results(Executor& callee);

  /// `condition`, narrowed to where the instruction's guard holds or does not.
  ConditionId under_guard(InstructionId instruction, ConditionId condition, bool holds);

  void forget_writes(Range instructions, ConditionId condition, bool may_stay_uniform);

 private:
  Value read(const isa::Operand& operand, Type type = Type::B64);
  Value read(isa::Role role);
  Value read_address(const isa::Operand& operand);
  Value special(const isa::Operand& operand);
  Value fresh_symbol() { return Value::unknown(mix(13, ++state_.fresh_symbols)); }
  void write_all(Value value);

  void compute();
  void move();
  void compare();
  void convert_address();
  void use_memory();
  void size_access(MemoryAccess& access, const isa::OperandRule& rule);
  Value loaded_value(const MemoryAccess& access, Value unknown);
  void visit_collective();
  Value elected();
  Value shuffled();
  void note_ceiling(const Value& result, std::span<const Value> inputs);

  // executor_memory.cpp
  void use_matrix(isa::Role role);
  void use_parameter(const MemoryAccess& access, Value& loaded);
  void record(MemoryAccess access);

  // executor_calls.cpp
  void copy_operands(std::span<const isa::Operand> from, Executor& receiver, std::span<const isa::Operand> to);

  // executor_signals.cpp
  void visit_signal();
  void visit_mbarrier(Signal signal);
  bool is_polling_again(const Signal& signal);

  // executor_guesses.cpp
  std::optional<Value> directed_special(isa::Special which, unsigned axis);
  void guess_loaded(const MemoryAccess& access, Value& loaded);
  Value as_number(const Value& value);
  [[nodiscard]] std::int64_t first_of_cluster() const {
    return state_.block - state_.block % walk_.scenario.cluster_size();
  }
  void map_address();
  /// In each block that the instruction is aimed at. Nothing if those are not known.
  std::optional<std::vector<Value>> targets_of(const Value& shared_address);

  /// `a and b`.
  Value conjunction(const Value& a, const Value& b);
  Value combine(isa::Op op, const Value& a, const Value& b);
  Value negated(Value predicate);
  ConditionId assume(ConditionId condition, const Value& predicate, InstructionId instruction, int& conjunctions_left);

  const isa::Module& module_;
  const Frame& frame_;
  std::span<const isa::Instruction> body_;
  Walk& walk_;
  BlockState& state_;
  const bool is_directed_;
  Arithmetic arithmetic_;
  Registers registers_;

  // Of the step being run.
  const isa::Instruction* instruction_ = nullptr;
  std::span<const isa::Operand> operands_;  ///< Without the guard.
  ConditionId condition_ = kAlways;
};

}  // namespace ptxkit::lint
