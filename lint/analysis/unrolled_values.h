// What ptxas knows of each register once it has unrolled the loops that it can.
#pragma once

#include <functional>

#include "analysis/cutoffs.h"
#include "ptxkit/isa/control_flow.h"

namespace ptxkit::lint {

/// Reads the function in written order, which is the order of execution but for loops and skipped stretches.
class UnrolledValues {
 public:
  struct Fact {
    VariableId variable;        ///< It points into this local variable.
    bool is_dynamic = false;    ///< It, or its offset, is known only at run time.
    bool is_elsewhere = false;  ///< It is an address, made from one that is not local.

    bool operator==(const Fact&) const = default;
    Fact operator|(const Fact& other) const {
      return {variable == kNone ? other.variable : variable, is_dynamic || other.is_dynamic,
              is_elsewhere || other.is_elsewhere};
    }
  };

  UnrolledValues(const isa::Module& module, const isa::Function& function, const isa::ControlFlow& flow,
                 Cutoffs& cutoffs);

  /// Calls `visit` for each instruction until it returns false; meanwhile `of` speaks of that instruction's operands.
  /// Each scan carries facts once more around every loop. Returns whether another would differ.
  bool scan(const std::function<bool(const isa::Instruction&)>& visit);
  [[nodiscard]] Fact of(const isa::Operand& operand) const;
  [[nodiscard]] bool is_in_rolled_loop() const {
    return innermost_loop_[at_] != kNone && loops_[innermost_loop_[at_]].stays_rolled;
  }

 private:
  using LoopId = Id<struct LoopTag>;

  // The instructions from a backward branch's target up to the branch.
  struct Loop {
    InstructionId first;
    InstructionId last;
    bool stays_rolled;
    bool has_constant_exit = false;
  };

  // A register's last write. From `joins_at` on, a branch may have skipped it.
  struct Latest {
    Fact fact;
    Fact joined;
    InstructionId joins_at;
  };

  void find_loops(const isa::ControlFlow& flow, Cutoffs& cutoffs);
  void propagate_back_edge(const Loop& loop);
  bool transfer(InstructionId joins_at);

  const isa::Module& module_;
  const isa::Function& function_;
  std::span<const isa::Instruction> body_;
  IdVector<LoopId, Loop> loops_;  // By their first instruction.
  IdVector<InstructionId, LoopId> innermost_loop_;
  IdVector<RegisterId, std::uint32_t> write_counts_;
  IdVector<InstructionId, Fact> results_;  // They only ever grow.
  IdVector<RegisterId, Latest> latest_;
  InstructionId at_;
};

}  // namespace ptxkit::lint
