// Barriers and warp-wide operations that some of their threads go round.
#pragma once

#include "analysis/walk/walk.h"

namespace ptxkit::lint {

struct Divergence {
  enum class Kind : std::uint8_t {
    Bypassed,    ///< Threads that did not come go on, to `later_step`.
    NotAMember,  ///< A lane runs it that its mask leaves out.
    TooFew,      ///< Fewer threads can come than it counts.
  };

  Kind kind;
  std::uint32_t step;
  std::uint32_t later_step = kNone;
  std::uint32_t thread = kNone;  ///< One at fault, if one is known; for TooFew, how many come.
};

/// Threads that exit instead are no fault: they count as having arrived.
std::vector<Divergence> find_divergence(const Walk& walk);

}  // namespace ptxkit::lint
