// A GPU: its memory, streams and events. Every handle shares ownership of the context, so it is released last.
#include "backend.h"

#include "cuda/module.h"

namespace ptxkit::cuda {
namespace {

class CudaBackend final : public detail::Backend {
 public:
  explicit CudaBackend(int ordinal) : context_(ordinal), driver_(context_.driver) {
    std::array<char, 256> name{};
    driver_.device_name(name.data(), name.size() - 1, context_.device);
    const auto get = [&](int which) { return context_.attribute(which); };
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
    return load_module(shared_from_this(), context_, std::move(file), options);
  }

  detail::Memory allocate(std::size_t bytes) override {
    const Context::Current current(context_);
    Address address = 0;
    driver_.allocate(&address, bytes);
    // A queued kernel may still use the memory, and cuMemFree is not documented to wait for it.
    const auto free = [this, address](Handle) {
      driver_.context_synchronize.raw();
      driver_.free.raw(address);
    };
    return {shared_from_this(), owned(nullptr, free), address, bytes};
  }

  // The plain copies go through the null stream, which does not order against a caller's non-blocking one.
  void write(std::uint64_t address, std::span<const std::byte> source, const Stream& stream) override {
    const Context::Current current(context_);
    driver_.copy_to_device(address, source.data(), source.size(), stream.native());
    driver_.stream_synchronize(stream.native());
  }

  void read(std::uint64_t address, std::span<std::byte> destination, const Stream& stream) override {
    const Context::Current current(context_);
    driver_.copy_to_host(destination.data(), address, destination.size(), stream.native());
    driver_.stream_synchronize(stream.native());
  }

  void copy(std::uint64_t to, std::uint64_t from, std::size_t bytes, const Stream& stream) override {
    const Context::Current current(context_);
    driver_.copy_on_device(to, from, bytes, stream.native());
  }

  std::shared_ptr<void> create_stream() override {
    const Context::Current current(context_);
    Handle stream = nullptr;
    driver_.stream_create(&stream, 0);
    return owned(stream, driver_.stream_destroy.raw);
  }

  void synchronize() override {
    const Context::Current current(context_);
    driver_.context_synchronize();
  }

  void synchronize(const Stream& stream) override {
    const Context::Current current(context_);
    driver_.stream_synchronize(stream.native());
  }

  std::shared_ptr<void> record_event(const Stream& stream) override {
    const Context::Current current(context_);
    Handle handle = nullptr;
    driver_.event_create(&handle, 0);
    std::shared_ptr<void> event = owned(handle, driver_.event_destroy.raw);
    driver_.event_record(handle, stream.native());
    return event;
  }

  bool is_done(void* event) override {
    const Context::Current current(context_);
    const Result result = driver_.event_query.raw(event);
    if (result != kSuccess && result != kNotReady) throw_failure(driver_.event_query.symbol, result);
    return result == kSuccess;
  }

  void wait_for(void* event) override {
    const Context::Current current(context_);
    driver_.event_synchronize(event);
  }

  void hold_back(const Stream& stream, void* event) override {
    const Context::Current current(context_);
    driver_.stream_wait(stream.native(), event, 0);
  }

  std::chrono::duration<double> time_between(void* start, void* end) override {
    const Context::Current current(context_);
    float milliseconds = 0;
    driver_.event_elapsed(&milliseconds, start, end);
    return std::chrono::duration<double, std::milli>(milliseconds);
  }

 private:
  template <typename Destroy>
  std::shared_ptr<void> owned(Handle handle, Destroy destroy) {
    return {handle,
            [this, self = shared_from_this(), destroy](Handle doomed) { context_.release([&] { destroy(doomed); }); }};
  }

  const Context context_;
  const Driver& driver_;
};

}  // namespace
}  // namespace ptxkit::cuda

std::shared_ptr<ptxkit::detail::Backend> ptxkit::detail::open_cuda(int ordinal) {
  return std::make_shared<cuda::CudaBackend>(ordinal);
}
