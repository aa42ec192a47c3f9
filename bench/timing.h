#pragma once

#include <sys/resource.h>

#include <algorithm>
#include <limits>

namespace ptxkit::bench {

/// Of this process and its children.
inline double cpu_seconds() {
  double total = 0;
  for (const int who : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
    rusage usage{};
    getrusage(who, &usage);
    for (const timeval time : {usage.ru_utime, usage.ru_stime})
      total += static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
  }
  return total;
}

template <typename Work>
double best_of(unsigned runs, const Work& work) {
  double best = std::numeric_limits<double>::infinity();
  for (unsigned run = 0; run < runs; ++run) {
    const double start = cpu_seconds();
    work();
    best = std::min(best, cpu_seconds() - start);
  }
  return best;
}

}  // namespace ptxkit::bench
