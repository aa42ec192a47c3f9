// A GPU: its memory, streams and events.
#include "backend.h"

#include <algorithm>
#include <bit>

#include "cuda/module.h"

namespace ptxkit::cuda {
namespace {

class CudaBackend final : public detail::Backend {
 public:
  explicit CudaBackend(int ordinal) : context_(Context::of(ordinal)), driver_(context_->driver) {
    driver_.driver_version(&driver_version_);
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

  ~CudaBackend() override { context_->graphs.collect(); }

  std::shared_ptr<detail::LoadedModule> load(std::shared_ptr<const lint::CheckedFile> file,
                                             const JitOptions& options) override {
    context_->graphs.collect();
    return load_module(shared_from_this(), *context_, driver_version_, std::move(file), options);
  }

  detail::Memory allocate(std::size_t bytes) override {
    context_->graphs.collect();
    Address address = 0;
    std::shared_ptr<void> owner;
    context_->enter([&] {
      driver_.allocate(&address, bytes);
      owner = context_->own(nullptr, [address](Context& context) {
        context.graphs.remove_region(address);
        context.pending.wait();  // cuMemFree may wait for kernels, but does not promise to.
        context.driver.free.raw(address);
      });
    });
    context_->graphs.add_region(address, bytes, owner);
    return {shared_from_this(), std::move(owner), address, bytes};
  }

  detail::Memory map(std::span<std::byte> host) override {
    if (driver_.host_register.raw == nullptr)
      throw Error("mapping host memory needs cuMemHostRegister, which this driver lacks");
    context_->graphs.collect();
    Address address = 0;
    std::shared_ptr<void> owner;
    context_->enter([&] {
      driver_.host_register(host.data(), host.size(), kRegisterMapped);
      try {
        driver_.host_address(&address, host.data(), 0);
      } catch (...) {
        driver_.host_unregister.raw(host.data());
        throw;
      }
      owner = context_->own(nullptr, [address, host](Context& context) {
        context.graphs.remove_region(address);
        context.pending.wait();
        context.driver.host_unregister.raw(host.data());
      });
    });
    context_->graphs.add_region(address, host.size(), owner);
    return {shared_from_this(), std::move(owner), address, host.size()};
  }

  // The plain copies go through the null stream, which does not order against a caller's non-blocking one.
  void write(std::uint64_t address, std::span<const std::byte> source, const Stream& stream) override {
    finish(stream, [&] { driver_.copy_to_device(address, source.data(), source.size(), stream.native()); });
  }

  void read(std::uint64_t address, std::span<std::byte> destination, const Stream& stream) override {
    finish(stream, [&] { driver_.copy_to_host(destination.data(), address, destination.size(), stream.native()); });
  }

  void copy(std::uint64_t to, std::uint64_t from, std::size_t bytes, const Stream& stream) override {
    context_->queue(
        stream.native(), [&] { driver_.copy_on_device(to, from, bytes, stream.native()); },
        [&] {
          return context_->graphs.owners_of(std::array<Address, 2>{to, from});
        });
  }

  TensorMap encode(const emulator::TensorMapFields& fields, TensorMapSettings::DataType type) override {
    if (driver_.encode_tensor_map.raw == nullptr)
      throw Error("a tensor map needs cuTensorMapEncodeTiled, which this driver lacks");
    std::array<std::uint32_t, emulator::TensorMapFields::kMaxRank> element_strides{};
    std::ranges::copy(fields.element_strides, element_strides.begin());
    TensorMap map;
    context_->enter([&] {
      driver_.encode_tensor_map(&map, static_cast<int>(type), fields.rank(), std::bit_cast<void*>(fields.address),
                                fields.dims.data(), fields.strides.data(), fields.box.data(), element_strides.data(),
                                fields.interleave, fields.swizzle, kL2PromotionOf128, fields.fills_nan);
    });
    return map;
  }

  std::shared_ptr<void> create_stream() override {
    std::shared_ptr<void> stream;
    context_->enter([&] {
      Handle handle = nullptr;
      driver_.stream_create(&handle, 0);
      stream = context_->own(handle, [handle](Context& context) { context.driver.stream_destroy.raw(handle); });
    });
    return stream;
  }

  void synchronize() override {
    context_->enter(driver_.context_synchronize);
    context_->graphs.collect();
  }

  void synchronize(const Stream& stream) override {
    finish(stream, [] {});
  }

  std::shared_ptr<void> record_event(const Stream& stream) override {
    std::shared_ptr<void> event;
    context_->enter([&] {
      (void)driver_.is_capturing(stream.native());  // For its refusal of the null stream.
      Handle handle = nullptr;
      driver_.event_create(&handle, 0);
      event = context_->own(handle, [handle](Context& context) { context.driver.event_destroy.raw(handle); });
      driver_.event_record(handle, stream.native());
    });
    return event;
  }

  bool is_done(void* event) override {
    bool has_passed = false;
    context_->enter([&] { has_passed = driver_.is_done(event); });
    return has_passed;
  }

  void wait_for(void* event) override {
    context_->enter([&] { driver_.event_synchronize(event); });
  }

  void hold_back(const Stream& stream, void* event) override {
    context_->enter([&] {
      (void)driver_.is_capturing(stream.native());  // Likewise.
      driver_.stream_wait(stream.native(), event, 0);
    });
  }

  std::chrono::duration<double> time_between(void* start, void* end) override {
    float milliseconds = 0;
    context_->enter([&] { driver_.event_elapsed(&milliseconds, start, end); });
    return std::chrono::duration<double, std::milli>(milliseconds);
  }

 private:
  // Queues the work, and waits for the stream. The driver too refuses that in a capture, but invalidates the capture.
  template <typename Work>
  void finish(const Stream& stream, const Work& work) {
    context_->enter([&] {
      if (driver_.is_capturing(stream.native())) {
        throw DriverError("cannot upload, download or synchronize on a stream that is capturing a CUDA graph",
                          kCaptureUnsupported);
      }
      work();
      if (const Result result = driver_.stream_synchronize.raw(stream.native()); result != kSuccess) {
        context_->pending.add(stream.native());  // The work may still run, so a free must wait for it.
        throw_failure(driver_.stream_synchronize.symbol, result);
      }
    });
  }

  const std::shared_ptr<Context> context_;
  const Driver& driver_;
  int driver_version_ = 0;
};

}  // namespace
}  // namespace ptxkit::cuda

std::shared_ptr<ptxkit::detail::Backend> ptxkit::detail::open_cuda(int ordinal) {
  return std::make_shared<cuda::CudaBackend>(ordinal);
}
