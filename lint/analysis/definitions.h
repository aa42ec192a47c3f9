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

 private:
  const isa::Module& module_;
  std::span<const isa::Instruction> body_;
  isa::Adjacency<> writers_;
};

}  // namespace ptxkit::lint
