#pragma once

#include "state/cluster.h"

namespace ptxkit::emulator {

/// The commonest load in one pass: a whole warp reads written words from one array into a step's outputs.
/// Returns false, having changed nothing, for any other case and for a bad address. A Request then does the work.
bool try_word_load(Warp& warp, const Step& step, Space space, u32 size);

}  // namespace ptxkit::emulator
