#pragma once

#include "analysis/cutoffs.h"
#include "ptxkit/isa/control_flow.h"

namespace ptxkit::lint {

/// The most 32-bit registers' worth of values that are live at once.
struct Pressure {
  std::uint32_t peak = 0;
  InstructionId instruction;  ///< After which the peak is first reached; kNone if there is none.
  std::uint32_t needed = 0;   ///< The registers that ptxas will likely need, with its own and after reordering.
};

/// Leaves out predicates, and what follows cheaply from constants, parameters and the block's index. On a function so
/// tangled that the time would not be proportional to its size, it counts only some of the registers.
Pressure measure_pressure(const isa::Module& module, const isa::Function& function, const isa::ControlFlow& flow,
                          Cutoffs& cutoffs);

/// A quick and rough test of whether it is worth measuring.
bool may_need_more_than(const isa::Module& module, const isa::Function& function, std::uint32_t budget);

/// How many of the values that each instruction writes are never read.
IdVector<InstructionId, std::uint32_t> count_unread_results(const isa::Module& module, const isa::Function& function,
                                                            const isa::ControlFlow& flow, Cutoffs& cutoffs);

/// The registers that the kernel's directives leave to a thread, or the most that a `setmaxnreg` asks for.
std::uint32_t raised_register_budget(const isa::Module& module, const isa::Function& function);

}  // namespace ptxkit::lint
