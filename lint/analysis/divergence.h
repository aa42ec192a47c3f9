// Barriers and warp-wide operations that some of their threads go round.
#pragma once

#include "analysis/walk/walk.h"

namespace ptxkit::lint {

struct Divergence {
  enum class Kind : std::uint8_t {
    Bypassed,      ///< Threads that did not come go on, to `later_step`.
    UnequalTrips,  ///< Not all that came at `later_step`, on the first trip, come again.
    NotInMask,     ///< A lane runs it that its mask leaves out.
    TooFew,        ///< Fewer threads can come than it counts.
  };

  Kind kind;
  StepId step;
  StepId later_step;
  std::uint32_t thread = kNone;  ///< One at fault, if one is known.
  std::uint32_t arriving = 0;    ///< For TooFew.
};

/// Threads that exit instead are no fault: they count as having arrived.
std::vector<Divergence> find_divergence(const Walk& walk);

}  // namespace ptxkit::lint
