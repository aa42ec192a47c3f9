#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "cuda/driver.h"

namespace ptxkit::cuda {

/// A retained primary context. What is made in it shares its ownership, so it is released last.
class Context : public std::enable_shared_from_this<Context> {
 public:
  /// Gives something back to the driver with `raw` calls, as their failures would have nobody to go to.
  using Release = std::function<void(const Driver& driver)>;

  explicit Context(int ordinal);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  [[nodiscard]] int attribute(int which) const;

  /// Makes the context current on this thread for some calls, and then leaves the caller's choice as it was.
  template <typename Calls>
  void enter(const Calls& calls) const {
    Handle popped = nullptr;
    driver.context_push(handle_);
    try {
      calls();
    } catch (...) {
      driver.context_pop.raw(&popped);
      throw;
    }
    driver.context_pop(&popped);
  }

  /// A pointer to `handle` whose last copy runs `release`, with the context current.
  [[nodiscard]] std::shared_ptr<void> own(Handle handle, Release release);

  const Driver driver;
  int device = 0;
  int driver_version = 0;  ///< 12080 for CUDA 12.8.

 private:
  bool try_release(const Release& release) const noexcept;

  Handle handle_ = nullptr;
  std::mutex mutex_;
  /// Those for which the context could not be made current. Another library may keep it, and them, alive after us.
  std::vector<Release> postponed_;
};

}  // namespace ptxkit::cuda
