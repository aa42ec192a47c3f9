// Steps that wait for other lanes of their warp.
#pragma once

#include "state/cluster.h"

namespace ptxkit::emulator {

/// Runs the current step for the lanes whose partners are all here. Returns the lanes that must wait.
Mask run_if_complete(Warp& warp, const Step& step, Mask active, Mask present);

/// Lets lanes meet that wait at different instructions of one kind. Returns whether any did.
bool meet_across_paths(Warp& warp);

}  // namespace ptxkit::emulator
