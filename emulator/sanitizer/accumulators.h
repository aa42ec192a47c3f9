// The registers that wgmma uses asynchronously: they need a wgmma.fence before it, and a wait after it.
//
// Compilers copy accumulators with `mov` at any time, and ptxas makes one register of the copies. So a copy only takes
// on the past of its source.
#pragma once

#include "state/cluster.h"

namespace ptxkit::emulator {

/// Of one warp. Times are the sanitizer's.
class Accumulators {
 public:
  void use(const Warp& warp, Mask lanes, const RegisterUse& use, u32 now);
  void fence(u32 now) { fenced_ = now; }
  void complete(u32 stamp) { done_ = std::max(done_, stamp); }
  void forget_past(u32 now);

 private:
  struct Past {
    u32 touched = 0;  ///< By another instruction.
    StepId touch_step{0};
    u32 issued = 0;
    StepId wgmma_step{0};
    bool is_accumulator = false;
  };

  Past& past_of(const Warp& warp, u32 row);
  void require_done(const Warp& warp, unsigned lane, const Past& past, std::string_view verb) const;
  void issue(const Warp& warp, const RegisterUse& use, u32 now);

  std::vector<Past> rows_;
  u32 fenced_ = 0;
  u32 done_ = 0;
};

}  // namespace ptxkit::emulator
