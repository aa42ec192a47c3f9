// Those who use a block's shared memory and may outlast it: other blocks, and the copy engine.
#pragma once

#include "sanitizer/conflict.h"

namespace ptxkit::emulator {

class Visitors {
 public:
  void add(Agent agent, u32 time, StepId step, bool is_remote);
  /// Fails unless the block's threads know each to be done.
  void see_off(const Ordering& order, const Warp& last, unsigned lane) const;
  void clear() { visits_.clear(); }

 private:
  struct Visit {
    u32 time = 0;
    StepId step{0};
    bool is_remote = false;
  };

  std::vector<Visit> visits_;  // The last of each agent.
};

}  // namespace ptxkit::emulator
