// Registers that are read before they are written, on a path that can be taken, and where such a value then matters.
#pragma once

#include "analysis/walk/walk.h"

namespace ptxkit::lint {

struct UnsetUse {
  enum class Sink : std::uint8_t { Store, Address, Guard, Return };

  Sink sink;
  std::uint32_t sink_step;
  std::uint32_t read_step;
  const isa::Operand* read;  ///< For Return, the result's declaration.
  Condition condition;       ///< Under which nothing was written.
};

std::vector<UnsetUse> find_unset_uses(const isa::Module& module, const isa::Function& function,
                                      const isa::ControlFlow& flow, const isa::Loops& loops, Walk& walk);

}  // namespace ptxkit::lint
