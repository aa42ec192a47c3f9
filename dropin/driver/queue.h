// Runs the work of all streams and graphs, one piece at a time, each after what it must follow.
//
// Device work runs late: on the thread that waits for it, or else on a thread of ours after a short while. So a launch
// costs no change of threads, and a program that forgets to wait mostly sees stale data, as it would on a GPU.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

namespace ptxkit::dropin {

struct Task;
using TaskPointer = std::shared_ptr<Task>;
using Tasks = std::vector<TaskPointer>;  ///< Any may be null.

struct Task {
  /// Starts under the lock, and does not throw. A task without one ends as soon as it could start.
  std::function<void()> body;
  bool is_on_host = false;

  std::uint64_t number = 0;
  unsigned awaited = 0;
  Tasks followers;
  bool is_done = false;
  std::chrono::steady_clock::time_point ended;
};

TaskPointer submit(const Tasks& after, std::function<void()> body = {}, bool is_on_host = false);
/// Has the host's thread call a function that nothing waits for.
void post(std::function<void()> body);

/// These give up the lock while they wait.
void wait_for(const Tasks& tasks);
void wait_for_all();
/// Waits while too much is queued.
void wait_for_room();
/// If they are not, they are run without further delay.
bool are_done(const Tasks& tasks);
/// As the process ends, runs the device's work and starts no more callbacks.
void drain();

}  // namespace ptxkit::dropin
