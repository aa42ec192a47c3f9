// Tells the observer of each use of a register that a wgmma may have. Other instructions pay nothing for that.
#pragma once

#include "instructions/draft.h"

namespace ptxkit::emulator {

/// By register: whether a wgmma has it, or `mov` copies it to or from one that a wgmma has. Empty with no wgmma.
std::vector<bool> find_wgmma_registers(const isa::Module& module, const isa::Function& function);

/// Adds a step before the instruction's own, if it uses any.
void announce_wgmma_registers(ProgramDraft& draft, FunctionDraft& function, u32 instruction);

}  // namespace ptxkit::emulator
