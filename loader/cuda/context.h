#pragma once

#include <functional>

#include "cuda/graph_holds.h"
#include "cuda/pending_work.h"

namespace ptxkit::cuda {

/// A retained primary context. What is made in it shares its ownership, so it is released last.
class Context : public std::enable_shared_from_this<Context> {
 public:
  /// Gives something back to the driver with `raw` calls, as their failures would have nobody to go to.
  using Release = std::function<void(Context& context)>;

  /// The Devices of one GPU share a Context, since a kernel of one may use a buffer of another.
  static std::shared_ptr<Context> of(int ordinal);

  explicit Context(int ordinal);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  [[nodiscard]] int attribute(int which) const;

  /// Makes the context current on this thread for some calls, and then leaves the caller's choices as they were.
  /// The calls are made in relaxed capture mode: in any other, an allocation or a free invalidates captures that
  /// have nothing to do with it, even those of other threads.
  template <typename Calls>
  void enter(const Calls& calls) const {
    Handle popped = nullptr;
    int mode = kCaptureRelaxed;
    driver.context_push(handle_);
    try {
      driver.exchange_capture_mode(&mode);
      try {
        calls();
      } catch (...) {
        driver.exchange_capture_mode.raw(&mode);
        throw;
      }
      driver.exchange_capture_mode(&mode);
    } catch (...) {
      driver.context_pop.raw(&popped);
      throw;
    }
    driver.context_pop(&popped);
  }

  /// Enters, and queues `work` on the stream. What it `uses()` is not freed until it has run, or its graph is gone.
  template <typename Work, typename Uses>
  void queue(Handle stream, const Work& work, const Uses& uses) {
    enter([&] {
      const bool is_captured = driver.is_capturing(stream);
      if (is_captured) graphs.hold(stream, uses());
      work();
      if (!is_captured) pending.add(stream);
    });
  }

  /// A pointer to `handle` whose last copy runs `release`, within `enter`.
  [[nodiscard]] std::shared_ptr<void> own(Handle handle, Release release);

  const Driver driver;
  int device = 0;
  PendingWork pending{driver};
  GraphHolds graphs{driver};

 private:
  bool try_release(const Release& release) noexcept;
  void release_or_postpone(const Release& release);

  Handle handle_ = nullptr;
  std::mutex mutex_;
  /// Those for which the context could not be entered. Another library may keep it, and them, alive after us.
  std::vector<Release> postponed_;
};

}  // namespace ptxkit::cuda
