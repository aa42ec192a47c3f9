// Runs one block: each warp in turn until it must wait, and in a warp always the lanes that are furthest behind.
#pragma once

#include "state/warp.h"

namespace ptxkit::emulator {

/// Thrown out of a block that need not go on, because one before it has failed.
struct Cancelled {};

/// Returns true when the block is done, and false once it has polled for a while, perhaps for another block.
bool run_block(Block& block);

}  // namespace ptxkit::emulator
