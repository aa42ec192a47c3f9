// The emulator as a device. All work is done by the time a call returns, so streams and events have little to do.
#include "backend.h"

#include <fmt/format.h>

#include <bit>

#include "ptxkit/emulator/machine.h"
#include "ptxkit/isa/footprint.h"

namespace ptxkit::detail {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kMaxThreads = 1024;

isa::Extent extent_of(Dim3 size) {
  return {static_cast<std::uint32_t>(size.x), static_cast<std::uint32_t>(size.y), static_cast<std::uint32_t>(size.z)};
}

class CpuBackend final : public Backend {
 public:
  CpuBackend(CpuOptions options, const std::optional<emulator::Survey>& survey)
      : gpu(options.gpu), machine(std::move(options), survey) {
    const emulator::GpuLimits& limits = emulator::GpuLimits::of(gpu);
    info = {.name = "the CPU emulator",
            .is_emulator = true,
            .compute_capability = limits.compute_capability,
            .multiprocessors =
                static_cast<int>(survey ? limits.multiprocessors : emulator::DriverSettings{}.multiprocessors),
            .max_threads_per_block = kMaxThreads,
            .max_block = {kMaxThreads, kMaxThreads, 64},
            .max_grid = {INT32_MAX, UINT16_MAX, UINT16_MAX},
            .max_shared_bytes_per_block = limits.shared_bytes_of_a_block};
  }

  std::shared_ptr<LoadedModule> load(std::shared_ptr<const lint::CheckedFile> file, const JitOptions&) override;
  std::shared_ptr<LoadedModule> load_for(std::shared_ptr<const lint::CheckedFile> file,
                                         const isa::Function& kernel) override;

  Memory allocate(std::size_t bytes) override {
    const std::uint64_t address = machine.allocate(bytes);
    std::shared_ptr<Backend> self = shared_from_this();
    return {self, {nullptr, [this, self, address](void*) { machine.release(address); }}, address, bytes};
  }
  Memory map(std::span<std::byte> host) override {
    machine.map(host);
    std::shared_ptr<Backend> self = shared_from_this();
    const auto address = reinterpret_cast<std::uintptr_t>(host.data());
    return {self, {nullptr, [this, self, host](void*) { machine.unmap(host); }}, address, host.size()};
  }
  void write(std::uint64_t address, std::span<const std::byte> source, const Stream&) override {
    machine.write(address, source);
  }
  void read(std::uint64_t address, std::span<std::byte> destination, const Stream&) override {
    machine.read(address, destination);
  }
  void copy(std::uint64_t to, std::uint64_t from, std::size_t bytes, const Stream&) override {
    machine.copy(to, from, bytes);
  }

  TensorMap encode(const emulator::TensorMapFields& fields, TensorMapSettings::DataType) override {
    return std::bit_cast<TensorMap>(fields);
  }

  std::shared_ptr<void> create_stream() override { return nullptr; }
  void synchronize() override {}
  void synchronize(const Stream&) override {}

  std::shared_ptr<void> record_event(const Stream&) override {
    return std::make_shared<Clock::time_point>(Clock::now());
  }
  bool is_done(void*) override { return true; }
  void wait_for(void*) override {}
  void hold_back(const Stream&, void*) override {}
  std::chrono::duration<double> time_between(void* start, void* end) override {
    return *static_cast<Clock::time_point*>(end) - *static_cast<Clock::time_point*>(start);
  }

  const EmulatedGpu gpu;
  emulator::Machine machine;
};

class CpuKernel final : public LoadedKernel {
 public:
  CpuKernel(std::shared_ptr<LoadedModule> owner, const isa::Function& function, CpuBackend& device,
            emulator::Image& image)
      : LoadedKernel(std::move(owner), function), device_(device), image_(image) {
    const isa::Module& checked = module->file->module;
    attributes = {.max_threads_per_block = kMaxThreads,
                  .static_shared_bytes = isa::Footprint::of_one(checked, Space::Shared, function),
                  .constant_bytes = isa::Footprint::of_one(checked, Space::Const, function)};
  }

  void launch(const LaunchConfig& config, std::span<const void* const> arguments) override {
    emulator::LaunchShape shape{extent_of(config.grid), extent_of(config.block), config.shared_bytes,
                                function.bounds.required_cluster, config.cooperative};
    if (config.cluster != 0) shape.cluster = extent_of(config.cluster);
    for (std::size_t axis = 0; shape.cluster && function.bounds.blocks_are_clusters && axis < shape.grid.size(); ++axis)
      shape.grid[axis] *= (*shape.cluster)[axis];
    device_.machine.launch(image_, function, shape, arguments);
  }

  [[nodiscard]] std::optional<std::uint64_t> resident_blocks(const LaunchConfig& config) const override {
    return emulator::GpuLimits::of(device_.gpu)
        .resident_blocks(config.block.x * config.block.y * config.block.z,
                         attributes.static_shared_bytes + config.shared_bytes);
  }

 private:
  CpuBackend& device_;
  emulator::Image& image_;
};

class CpuModule final : public LoadedModule {
 public:
  CpuModule(CpuBackend& device, std::shared_ptr<const lint::CheckedFile> checked, const isa::Function* only = nullptr)
      : LoadedModule(device.shared_from_this(), std::move(checked)), device_(device) {
    if (device.gpu != EmulatedGpu::Any) check_target(*file, device.info);
    image_ = device.machine.load(file->module, only);
  }

  std::shared_ptr<LoadedKernel> kernel(const isa::Function& function) override {
    return std::make_shared<CpuKernel>(shared_from_this(), function, device_, *image_);
  }
  Memory global(const isa::Variable& variable) override {
    return {backend, shared_from_this(), emulator::Machine::address_of(*image_, variable), variable.size};
  }

 private:
  CpuBackend& device_;
  std::shared_ptr<emulator::Image> image_;
};

std::shared_ptr<LoadedModule> CpuBackend::load(std::shared_ptr<const lint::CheckedFile> file, const JitOptions&) {
  return std::make_shared<CpuModule>(*this, std::move(file));
}

std::shared_ptr<LoadedModule> CpuBackend::load_for(std::shared_ptr<const lint::CheckedFile> file,
                                                   const isa::Function& kernel) {
  return std::make_shared<CpuModule>(*this, std::move(file), &kernel);
}

}  // namespace

void Internals::configure(const Device& device, const emulator::DriverSettings& settings) {
  auto& backend = dynamic_cast<CpuBackend&>(*device.backend_);
  backend.machine.configure(settings);
  backend.info.multiprocessors = static_cast<int>(settings.multiprocessors);
}

std::shared_ptr<Backend> open_cpu(CpuOptions options, const std::optional<emulator::Survey>& survey) {
  return std::make_shared<CpuBackend>(std::move(options), survey);
}

}  // namespace ptxkit::detail
