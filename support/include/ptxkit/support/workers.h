// The one pool of threads.
#pragma once

#include <algorithm>
#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <vector>

namespace ptxkit {

/// How many threads this process can run at once; at least 1.
unsigned core_count();

/// Calls `work` `count` times, and returns when all calls have ended. The caller makes one, and each of the others
/// starts on a thread of its own, unless the first has ended by then. It may not throw.
void run_workers(std::size_t count, const std::function<void()>& work);

/// Calls `work(0)` to `work(count - 1)` on up to `jobs` threads, and hands the results to `deliver` in that order,
/// never from two threads at once. Reports so come out the same whatever the schedule. Neither function may throw.
template <typename Work, typename Deliver>
void for_each_in_order(std::size_t count, unsigned jobs, const Work& work, const Deliver& deliver) {
  std::vector<std::optional<decltype(work(count))>> finished(count);
  std::atomic<std::size_t> next_to_start = 0;
  std::size_t next_to_deliver = 0;
  std::mutex mutex;
  run_workers(std::min<std::size_t>(jobs, count), [&] {
    for (std::size_t at = next_to_start++; at < count; at = next_to_start++) {
      auto result = work(at);
      const std::lock_guard lock(mutex);
      finished[at] = std::move(result);
      for (; next_to_deliver < count && finished[next_to_deliver]; ++next_to_deliver) {
        deliver(std::move(*finished[next_to_deliver]));
      }
    }
  });
}

}  // namespace ptxkit
