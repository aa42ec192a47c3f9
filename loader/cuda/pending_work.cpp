#include "cuda/pending_work.h"

#include <algorithm>

namespace ptxkit::cuda {

void PendingWork::add(Handle stream) {
  try {
    const std::scoped_lock lock(mutex_);
    driver_.event_record(spare_event(), stream);
  } catch (...) {
    // Nothing could wait for this work later.
    driver_.stream_synchronize.raw(stream);
    throw;
  }
}

// The events take turns, and two are tried, so that one long kernel does not call for ever more of them.
Handle PendingWork::spare_event() {
  for (std::size_t tries = std::min<std::size_t>(events_.size(), 2); tries > 0; --tries) {
    events_.push_back(events_.front());
    events_.pop_front();
    if (driver_.is_done(events_.back())) return events_.back();
  }
  Handle event = nullptr;
  driver_.event_create(&event, kEventWithoutTiming);
  return events_.emplace_back(event);
}

void PendingWork::wait() {
  // Other threads go on launching meanwhile. They record an event again only once it is done.
  std::unique_lock lock(mutex_);
  const std::deque<Handle> events = events_;
  lock.unlock();
  for (Handle event : events) driver_.event_synchronize.raw(event);
}

void PendingWork::destroy_events() {
  for (Handle event : events_) driver_.event_destroy.raw(event);
  events_.clear();
}

}  // namespace ptxkit::cuda
