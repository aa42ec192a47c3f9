#include "ptxkit/support/workers.h"

#include <sched.h>

#include <thread>

namespace ptxkit {

unsigned core_count() {
  // Unlike hardware_concurrency, this heeds taskset and a container's CPU set.
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return std::max(1U, std::thread::hardware_concurrency());
}

void run_workers(std::size_t count, const std::function<void()>& work) {
  std::vector<std::jthread> others;
  while (others.size() + 1 < count) others.emplace_back(std::cref(work));
  work();
}

}  // namespace ptxkit
