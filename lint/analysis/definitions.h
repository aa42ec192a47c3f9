#pragma once

#include "analysis/cutoffs.h"
#include "ptxkit/isa/adjacency.h"

namespace ptxkit::lint {

/// The instructions that write each register of a function, whatever the path.
class Definitions {
 public:
  Definitions(const isa::Module& module, const isa::Function& function);

  [[nodiscard]] std::span<const InstructionId> of(const isa::Operand& operand) const {
    return writers_[register_of(operand)];
  }

  /// Follows a register back through plain copies, as far as each has one writer. Returns the last operand read.
  [[nodiscard]] const isa::Operand& source_of(const isa::Operand& operand) const;

  /// Whether the first instruction's guard depends on a parameter or a loaded value that the second's does not.
  [[nodiscard]] bool guard_has_independent_input(InstructionId first, InstructionId second, Cutoffs& cutoffs) const;

 private:
  struct Inputs;
  bool gather(const isa::Operand& operand, InstructionId at, Inputs& inputs) const;

  const isa::Module& module_;
  std::span<const isa::Instruction> body_;
  isa::Adjacency<InstructionId> writers_;
  mutable IdVector<RegisterId, const isa::Operand*> sources_;  // Null until asked for, or if it is no copy.
};

}  // namespace ptxkit::lint
