// After a kernel's fault CUDA is unusable until the process ends, and nothing else stops a kernel that never ends.
#pragma once

#include <unistd.h>

#include <functional>

#include "ptxkit/harness/tests.h"

namespace ptxkit::harness {

/// Ends the process, unless it is destroyed in time.
struct Deadline {
  explicit Deadline(unsigned seconds) { alarm(seconds); }
  ~Deadline() { alarm(0); }
};

/// Calls `work(0)` to `work(count - 1)` in a forked process, and `deliver` here with each verdict. A fresh process
/// takes over when one dies, which fails that job, or when `work` sets its flag. `work` must not throw.
void run_isolated(std::size_t count, const std::function<Verdict(std::size_t index, bool& is_spoiled)>& work,
                  const std::function<void(std::size_t index, Verdict verdict)>& deliver);

}  // namespace ptxkit::harness
