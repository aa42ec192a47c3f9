#pragma once

#include "ptxkit/isa/control_flow.h"

namespace ptxkit::lint {

/// The most 32-bit registers' worth of values that are live at once.
struct Pressure {
  std::uint32_t peak = 0;
  std::uint32_t instruction = kNone;  ///< After which the peak is first reached; kNone if there is none.
};

/// Leaves out predicates, and values that cost nothing to make again: constants, parameters and special registers.
/// Gives up, with no peak, on a function so tangled that the time would not be proportional to its size.
Pressure measure_pressure(const isa::Module& module, const isa::Function& function, const isa::ControlFlow& flow);

/// For each instruction, how many of the values that it writes are never read.
std::vector<std::uint32_t> count_unread_results(const isa::Module& module, const isa::Function& function,
                                                const isa::ControlFlow& flow);

/// The registers a thread may use, given the kernel's directives.
std::uint32_t register_budget(const isa::Function& function);

}  // namespace ptxkit::lint
