// Follows bits that were never written from a step's inputs to its outputs.
#pragma once

#include "state/cluster.h"

namespace ptxkit::emulator {

/// Runs a step of a tainted warp. `active` are those of the `present` lanes whose guard holds.
void run_tainted(Warp& warp, const Step& step, Mask active, Mask present);

inline void run_step(Warp& warp, const Step& step, Mask active, Mask present) {
  if (warp.is_tainted) [[unlikely]] {
    run_tainted(warp, step, active, present);
  } else if (active != 0) {
    step.run(warp, step, active);
  }
}

}  // namespace ptxkit::emulator
