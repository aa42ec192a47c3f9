// Pairs of steps that use the same data with nothing between them to order it.
#pragma once

#include "analysis/overlap.h"

namespace ptxkit::lint {

struct Hazard {
  enum class Kind : std::uint8_t {
    Race,             ///< Two threads, with no barrier.
    PendingCopy,      ///< The earlier step is an asynchronous copy that was not waited for.
    PendingWgmma,     ///< The earlier step is a wgmma that was not waited for.
    UnfencedMemory,   ///< The later step reads through the asynchronous proxy what the earlier stored.
    UnfencedRegister  ///< The later step is a wgmma, with no wgmma.fence since the earlier wrote its register.
  };

  Kind kind;
  StepId earlier_step;
  StepId later_step;
  const isa::Operand* operand;  ///< Of the later step.
  /// The earlier step's, narrowed to the path that goes round what would have ordered them.
  ConditionId path;
  const MemoryAccess* earlier = nullptr;  ///< These three are for memory.
  const MemoryAccess* later = nullptr;
  ThreadPair threads{};
  StepId last_wait;  ///< The step of a wait that left the earlier one pending.
};

std::vector<Hazard> find_memory_hazards(const isa::Module& module, Walk& walk);
std::vector<Hazard> find_register_hazards(const isa::Module& module, const isa::Function& function, Walk& walk);

}  // namespace ptxkit::lint
