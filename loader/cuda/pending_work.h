#pragma once

#include <deque>
#include <mutex>

#include "cuda/driver.h"

namespace ptxkit::cuda {

/// Waits for the launches and copies that were queued here, and for nothing else. Waiting for the context would
/// invalidate every capture in it, and a stream may be capturing, or destroyed, by the time of the wait. So an event
/// follows each piece of work. All calls need the context to be current.
class PendingWork {
 public:
  explicit PendingWork(const Driver& driver) : driver_(driver) {}

  /// Notes what has just been queued on a stream that is not capturing.
  void add(Handle stream);
  /// It does not fail: after a fault, no kernel is left to wait for.
  void wait();
  void destroy_events();

 private:
  Handle spare_event();

  const Driver& driver_;
  std::mutex mutex_;
  std::deque<Handle> events_;
};

}  // namespace ptxkit::cuda
