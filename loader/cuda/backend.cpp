// A GPU: its memory, streams and events.
#include "backend.h"

#include "cuda/module.h"

namespace ptxkit::cuda {
namespace {

class CudaBackend final : public detail::Backend {
 public:
  explicit CudaBackend(int ordinal) : context_(std::make_shared<Context>(ordinal)), driver_(context_->driver) {
    std::array<char, 256> name{};
    driver_.device_name(name.data(), name.size() - 1, context_->device);
    const auto get = [&](int which) { return context_->attribute(which); };
    info = {.name = name.data(),
            .compute_capability = 10 * get(kCapabilityMajor) + get(kCapabilityMinor),
            .multiprocessors = get(kMultiprocessors),
            .max_threads_per_block = get(kMaxThreadsPerBlock),
            .max_block = {get(kMaxBlockX), get(kMaxBlockY), get(kMaxBlockZ)},
            .max_grid = {get(kMaxGridX), get(kMaxGridY), get(kMaxGridZ)},
            .max_shared_bytes_per_block = static_cast<std::size_t>(get(kMaxSharedOptIn))};
  }

  std::shared_ptr<detail::LoadedModule> load(std::shared_ptr<const lint::CheckedFile> file,
                                             const JitOptions& options) override {
    return load_module(shared_from_this(), *context_, std::move(file), options);
  }

  detail::Memory allocate(std::size_t bytes) override {
    Address address = 0;
    std::shared_ptr<void> owner;
    context_->enter([&] {
      driver_.allocate(&address, bytes);
      // A queued kernel may still use the memory, and cuMemFree is not documented to wait for it.
      owner = context_->own(nullptr, [address](const Driver& driver) {
        driver.context_synchronize.raw();
        driver.free.raw(address);
      });
    });
    return {shared_from_this(), std::move(owner), address, bytes};
  }

  // The plain copies go through the null stream, which does not order against a caller's non-blocking one.
  void write(std::uint64_t address, std::span<const std::byte> source, const Stream& stream) override {
    context_->enter([&] {
      driver_.copy_to_device(address, source.data(), source.size(), stream.native());
      driver_.stream_synchronize(stream.native());
    });
  }

  void read(std::uint64_t address, std::span<std::byte> destination, const Stream& stream) override {
    context_->enter([&] {
      driver_.copy_to_host(destination.data(), address, destination.size(), stream.native());
      driver_.stream_synchronize(stream.native());
    });
  }

  void copy(std::uint64_t to, std::uint64_t from, std::size_t bytes, const Stream& stream) override {
    context_->enter([&] { driver_.copy_on_device(to, from, bytes, stream.native()); });
  }

  std::shared_ptr<void> create_stream() override {
    std::shared_ptr<void> stream;
    context_->enter([&] {
      Handle handle = nullptr;
      driver_.stream_create(&handle, 0);
      stream = context_->own(handle, [handle](const Driver& driver) { driver.stream_destroy.raw(handle); });
    });
    return stream;
  }

  void synchronize() override { context_->enter(driver_.context_synchronize); }

  void synchronize(const Stream& stream) override {
    context_->enter([&] { driver_.stream_synchronize(stream.native()); });
  }

  std::shared_ptr<void> record_event(const Stream& stream) override {
    std::shared_ptr<void> event;
    context_->enter([&] {
      Handle handle = nullptr;
      driver_.event_create(&handle, 0);
      event = context_->own(handle, [handle](const Driver& driver) { driver.event_destroy.raw(handle); });
      driver_.event_record(handle, stream.native());
    });
    return event;
  }

  bool is_done(void* event) override {
    Result result = kSuccess;
    context_->enter([&] {
      result = driver_.event_query.raw(event);
      if (result != kSuccess && result != kNotReady) throw_failure(driver_.event_query.symbol, result);
    });
    return result == kSuccess;
  }

  void wait_for(void* event) override {
    context_->enter([&] { driver_.event_synchronize(event); });
  }

  void hold_back(const Stream& stream, void* event) override {
    context_->enter([&] { driver_.stream_wait(stream.native(), event, 0); });
  }

  std::chrono::duration<double> time_between(void* start, void* end) override {
    float milliseconds = 0;
    context_->enter([&] { driver_.event_elapsed(&milliseconds, start, end); });
    return std::chrono::duration<double, std::milli>(milliseconds);
  }

 private:
  const std::shared_ptr<Context> context_;
  const Driver& driver_;
};

}  // namespace
}  // namespace ptxkit::cuda

std::shared_ptr<ptxkit::detail::Backend> ptxkit::detail::open_cuda(int ordinal) {
  return std::make_shared<cuda::CudaBackend>(ordinal);
}
