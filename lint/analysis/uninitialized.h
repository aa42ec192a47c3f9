// Registers that are read before they are written, on a path that can be taken, and where such a value then matters.
#pragma once

#include "analysis/walk/walk.h"

namespace ptxkit::lint {

struct UninitializedUse {
  enum class Sink : std::uint8_t { Store, Address, Guard, Return };

  Sink sink;
  StepId sink_step;
  StepId read_step;
  const isa::Operand* read;  ///< For Return, the result's declaration.
  ConditionId condition;     ///< Under which nothing was written.
};

std::vector<UninitializedUse> find_uninitialized_uses(const isa::Module& module, const isa::Function& function,
                                                      const isa::ControlFlow& flow, const isa::Loops& loops,
                                                      Walk& walk);

}  // namespace ptxkit::lint
