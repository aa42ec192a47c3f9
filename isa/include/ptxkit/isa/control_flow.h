#pragma once

#include "ptxkit/isa/adjacency.h"
#include "ptxkit/isa/module.h"

namespace ptxkit::isa {

/// A function's basic blocks, in written order. Instructions count from 0 in the function.
struct ControlFlow {
  ControlFlow(const Module& module, const Function& function);

  std::vector<Range> blocks;  ///< The first is the entry. The last is empty, and stands for the end of the body.
  std::vector<BlockId> block_of;
  Adjacency<BlockId> successors;
  Adjacency<BlockId> predecessors;
};

/// Whether control does not go on to the next instruction, unless a guard fails.
bool leaves_block(const Module& module, const Instruction& instruction);

}  // namespace ptxkit::isa
