#pragma once

#include <chrono>
#include <memory>

namespace ptxkit {

/// A queue of work on a device. The default is CUDA's null stream. Copies refer to the same queue.
class Stream {
 public:
  Stream() = default;

  /// Uses a CUstream or cudaStream_t that someone else owns, such as PyTorch's current stream.
  static Stream borrow(void* native) { return Stream(std::shared_ptr<void>(std::shared_ptr<void>(), native)); }

  [[nodiscard]] void* native() const { return handle_.get(); }

 private:
  friend class Device;
  explicit Stream(std::shared_ptr<void> handle) : handle_(std::move(handle)) {}

  std::shared_ptr<void> handle_;
};

namespace detail {
class Backend;
}

/// A point in a stream's work, from Device::record.
class Event {
 public:
  [[nodiscard]] bool is_done() const;
  void wait() const;
  /// Makes a stream's later work wait for this event, without blocking the host.
  void hold_back(const Stream& stream) const;
  /// Waits for both events, and returns the device's time between them.
  [[nodiscard]] std::chrono::duration<double> since(const Event& start) const;

 private:
  friend class Device;
  Event(std::shared_ptr<detail::Backend> backend, std::shared_ptr<void> handle)
      : backend_(std::move(backend)), handle_(std::move(handle)) {}

  std::shared_ptr<detail::Backend> backend_;
  std::shared_ptr<void> handle_;
};

}  // namespace ptxkit
