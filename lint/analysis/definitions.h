#pragma once

#include "ptxkit/isa/adjacency.h"
#include "ptxkit/isa/module.h"

namespace ptxkit::lint {

/// The instructions that write each register of a function, whatever the path.
class Definitions {
 public:
  Definitions(const isa::Module& module, const isa::Function& function);

  [[nodiscard]] std::span<const std::uint32_t> of(std::uint32_t id) const { return writers_[id]; }

  /// Follows a register back through plain copies, as far as each has one writer. Returns the last operand read.
  [[nodiscard]] const isa::Operand& source_of(const isa::Operand& operand) const;

  /// Whether the first instruction's guard depends on a parameter or a loaded value that the second's does not.
  [[nodiscard]] bool has_input_of_its_own(std::uint32_t first, std::uint32_t second) const;

 private:
  struct Inputs;
  bool gather(const isa::Operand& operand, std::uint32_t at, Inputs& inputs) const;

  const isa::Module& module_;
  std::span<const isa::Instruction> body_;
  isa::Adjacency<> writers_;
};

}  // namespace ptxkit::lint
