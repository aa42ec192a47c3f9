// What a kind of device must provide. All checking happens above this seam, so it is the same for every kind.
#pragma once

#include "ptxkit/emulator/tensor_map.h"
#include "ptxkit/loader/internals.h"

namespace ptxkit::detail {

class Backend : public std::enable_shared_from_this<Backend> {
 public:
  virtual ~Backend() = default;

  virtual std::shared_ptr<LoadedModule> load(std::shared_ptr<const lint::CheckedFile> file,
                                             const JitOptions& options) = 0;
  /// For one kernel, so the device may leave out what that cannot reach.
  virtual std::shared_ptr<LoadedModule> load_for(std::shared_ptr<const lint::CheckedFile> file,
                                                 const isa::Function& /*kernel*/) {
    return load(std::move(file), {});
  }

  virtual Memory allocate(std::size_t bytes) = 0;
  virtual Memory map(std::span<std::byte> host) = 0;
  virtual void write(std::uint64_t address, std::span<const std::byte> source, const Stream& stream) = 0;
  virtual void read(std::uint64_t address, std::span<std::byte> destination, const Stream& stream) = 0;
  /// Only queues the copy.
  virtual void copy(std::uint64_t to, std::uint64_t from, std::size_t bytes, const Stream& stream) = 0;

  virtual TensorMap encode(const emulator::TensorMapFields& fields, TensorMapSettings::DataType type) = 0;

  virtual std::shared_ptr<void> create_stream() = 0;
  virtual void synchronize() = 0;
  virtual void synchronize(const Stream& stream) = 0;

  virtual std::shared_ptr<void> record_event(const Stream& stream) = 0;
  virtual bool is_done(void* event) = 0;
  virtual void wait_for(void* event) = 0;
  virtual void hold_back(const Stream& stream, void* event) = 0;
  virtual std::chrono::duration<double> time_between(void* start, void* end) = 0;

  DeviceInfo info;
};

class LoadedModule : public std::enable_shared_from_this<LoadedModule> {
 public:
  LoadedModule(std::shared_ptr<Backend> backend, std::shared_ptr<const lint::CheckedFile> file)
      : backend(std::move(backend)), file(std::move(file)) {}
  virtual ~LoadedModule() = default;

  virtual std::shared_ptr<LoadedKernel> kernel(const isa::Function& function) = 0;
  virtual Memory global(const isa::Variable& variable) = 0;

  const std::shared_ptr<Backend> backend;
  const std::shared_ptr<const lint::CheckedFile> file;
  JitReport report;
};

class LoadedKernel {
 public:
  LoadedKernel(std::shared_ptr<LoadedModule> module, const isa::Function& function)
      : module(std::move(module)), function(function) {}
  virtual ~LoadedKernel() = default;

  /// `arguments[i]` points at the bytes of argument i.
  virtual void launch(const LaunchConfig& config, std::span<const void* const> arguments) = 0;
  /// How many blocks a cooperative launch may have; nothing if the launch itself will tell.
  [[nodiscard]] virtual std::optional<std::uint64_t> resident_blocks(const LaunchConfig&) const { return std::nullopt; }

  const std::shared_ptr<LoadedModule> module;
  const isa::Function& function;
  KernelAttributes attributes;
};

/// Throws unless the module's target runs on the device.
void check_target(const lint::CheckedFile& file, const DeviceInfo& device);

std::shared_ptr<Backend> open_cuda(int ordinal);
std::shared_ptr<Backend> open_cpu(CpuOptions options, const std::optional<emulator::Survey>& survey = {});

}  // namespace ptxkit::detail
