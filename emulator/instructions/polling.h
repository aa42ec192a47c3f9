#pragma once

#include "ptxkit/isa/loops.h"

namespace ptxkit::emulator {

/// For each instruction, whether it is a load that seems to wait for another thread: one in a loop whose value decides
/// a branch, or another from the same address. Only these make a volatile access a means of synchronisation.
std::vector<bool> find_polling_loads(const isa::Module& module, const isa::Function& function,
                                     const isa::ControlFlow& flow, const isa::Loops& loops);

}  // namespace ptxkit::emulator
