#pragma once

#include "code/lanes.h"
#include "ptxkit/isa/control_flow.h"

namespace ptxkit::emulator {

/// The first row of each register, counting from `end`, which it moves past the last.
/// Compilers give every value a register of its own. Those that live within one basic block take turns in a few rows,
/// so that a block's frames stay in the host's cache.
std::vector<u32> assign_rows(const isa::Module& module, const isa::Function& function, const isa::ControlFlow& flow,
                             u32& end);

}  // namespace ptxkit::emulator
