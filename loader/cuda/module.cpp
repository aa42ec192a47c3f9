// Modules and kernels on a GPU.
#include "cuda/module.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>

namespace ptxkit::cuda {
namespace {

constexpr std::size_t kLogBytes = 1 << 16;
constexpr std::size_t kDefaultSharedBytes = std::size_t{48} * 1024;
constexpr std::int64_t kLargestPortableCluster = 8;

// PTX 7.x came with CUDA 11.x, and so on, but 12.6 brought no new version. Returns 12080 for 12.8.
int least_driver_for(isa::Version version) {
  if (version < isa::Version{7, 0}) return 0;
  const bool follows_gap = version.major_number == 8 && version.minor_number >= 6;
  return 1000 * (version.major_number + 4) + 10 * (version.minor_number + (follows_gap ? 1 : 0));
}

std::string cuda_name(int version) { return fmt::format("{}.{}", version / 1000, version % 1000 / 10); }

void check_platform(const lint::CheckedFile& file, const DeviceInfo& device, int driver_version) {
  const isa::Platform& platform = file.module.platform;
  // Only the driver knows what a newer PTX needs.
  if (platform.is_newer()) return;
  const std::string heading = fmt::format("cannot load {} on {}", file.source.name(), device.name);
  if (const int least = least_driver_for(platform.version); least > driver_version) {
    throw detail::error_at(
        file, file.tree.top_level[0].span, heading, "unsupported-platform",
        fmt::format(
            ".version {} needs a driver for CUDA {}, and this one is for {}; lower the version, or update the driver",
            platform.version.name(), cuda_name(least), cuda_name(driver_version)));
  }
  detail::check_target(file, device);
}

// The driver takes options as two parallel arrays. A slot holds an integer itself, and outputs overwrite their slots.
class JitArguments {
 public:
  explicit JitArguments(const JitOptions& options) {
    add(kJitWallTime, 0);
    add(kJitInfoLog, reinterpret_cast<std::uintptr_t>(info_.data()));
    add(kJitInfoLogSize, kLogBytes);
    add(kJitErrorLog, reinterpret_cast<std::uintptr_t>(errors_.data()));
    add(kJitErrorLogSize, kLogBytes);
    if (options.max_registers) add(kJitMaxRegisters, *options.max_registers);
    if (options.optimization_level) add(kJitOptimizationLevel, *options.optimization_level);
    if (options.line_info) add(kJitLineInfo, 1);
    if (options.verbose_log) add(kJitVerboseLog, 1);
  }

  Handle load(const Driver& driver, const char* text) {
    Handle module = nullptr;
    const Result result =
        driver.module_load.raw(&module, text, static_cast<unsigned>(keys_.size()), keys_.data(), slots_.data());
    if (result != kSuccess) throw_failure(driver.module_load.symbol, result, text_of(errors_));
    return module;
  }

  [[nodiscard]] JitReport report() const {
    float milliseconds = 0;
    std::memcpy(&milliseconds, slots_.data(), sizeof milliseconds);
    return {text_of(info_) + text_of(errors_), std::chrono::duration<double, std::milli>(milliseconds)};
  }

 private:
  void add(int key, std::uintptr_t value) {
    keys_.push_back(key);
    slots_.push_back(std::bit_cast<void*>(value));
  }

  static std::string text_of(const std::vector<char>& log) { return {log.data(), strnlen(log.data(), log.size())}; }

  std::vector<char> info_ = std::vector<char>(kLogBytes);
  std::vector<char> errors_ = std::vector<char>(kLogBytes);
  std::vector<int> keys_;
  std::vector<void*> slots_;
};

std::array<unsigned, 3> narrowed(Dim3 size) {
  return {static_cast<unsigned>(size.x), static_cast<unsigned>(size.y), static_cast<unsigned>(size.z)};
}

class CudaKernel final : public detail::LoadedKernel {
 public:
  CudaKernel(std::shared_ptr<detail::LoadedModule> owner, const isa::Function& entry, Context& context,
             std::shared_ptr<void> module_handle)
      : LoadedKernel(std::move(owner), entry), context_(context), module_handle_(std::move(module_handle)) {
    // Loading is lazy, so this is where the kernel reaches the GPU, and may fail to.
    context_.enter([&] {
      context_.driver.module_function(&handle_, module_handle_.get(), std::string(entry.name).c_str());
      attributes = {.registers = attribute(kFunctionRegisters),
                    .max_threads_per_block = attribute(kFunctionMaxThreads),
                    .static_shared_bytes = static_cast<std::size_t>(attribute(kFunctionShared)),
                    .constant_bytes = static_cast<std::size_t>(attribute(kFunctionConstant)),
                    .local_bytes = static_cast<std::size_t>(attribute(kFunctionLocal))};
    });
  }

  void launch(const LaunchConfig& config, std::span<const void* const> arguments) override {
    const auto work = [&] {
      opt_in(config);
      queue(config, arguments);
    };
    context_.queue(config.stream.native(), work, [&] { return owners_of(arguments); });
  }

 private:
  // The module, and whatever a word of an argument points into. PTX does not say which are pointers.
  [[nodiscard]] Owners owners_of(std::span<const void* const> arguments) const {
    const isa::Module& checked = module->file->module;
    const std::span<const isa::Operand> parameters = slice(checked.operands, function.parameters);
    std::vector<Address> words;
    for (std::size_t at = 0; at < arguments.size(); ++at) {
      const auto* bytes = static_cast<const std::byte*>(arguments[at]);
      const std::uint64_t size = checked.variables[parameters[at].id].size;
      for (std::uint64_t offset = 0; offset + sizeof(Address) <= size; offset += sizeof(Address))
        std::memcpy(&words.emplace_back(), bytes + offset, sizeof(Address));
    }
    Owners owners = context_.graphs.owners_of(words);
    owners.push_back(module_handle_);
    return owners;
  }

  [[nodiscard]] int attribute(int which) const {
    int value = 0;
    context_.driver.function_attribute(&value, which, handle_);
    return value;
  }

  void queue(const LaunchConfig& config, std::span<const void* const> arguments) const {
    const Driver& driver = context_.driver;
    const auto [grid, block] = std::pair(narrowed(config.grid), narrowed(config.block));
    const auto shared_bytes = static_cast<unsigned>(config.shared_bytes);
    void** parameters = arguments.empty() ? nullptr : const_cast<void**>(arguments.data());
    std::array<LaunchAttribute, 3> extras{};
    unsigned count = 0;
    // The driver reads a required cluster from the kernel itself.
    if (config.cluster != 0 && !function.bounds.required_cluster) {
      extras[count].id = kClusterDimension;
      std::ranges::copy(narrowed(config.cluster), extras[count++].value.begin());
    }
    if (config.cooperative) extras[count++] = {kCooperative, {1}};
    // Without it the launch is only later.
    if (config.starts_early && driver.launch_with_attributes.raw != nullptr) extras[count++] = {kEarlyStart, {1}};
    if (count == 0) {
      return driver.launch(handle_, grid[0], grid[1], grid[2], block[0], block[1], block[2], shared_bytes,
                           config.stream.native(), parameters, nullptr);
    }
    if (driver.launch_with_attributes.raw == nullptr) {
      throw Error(fmt::format("{} needs cuLaunchKernelEx, which this driver lacks",
                              config.cooperative ? "a cooperative launch" : "launching a cluster"));
    }
    const LaunchDescription description{grid, block, shared_bytes, config.stream.native(), extras.data(), count};
    driver.launch_with_attributes(&description, handle_, parameters, nullptr);
  }

  void opt_in(const LaunchConfig& config) {
    // Ask once for all that there is, so that launches from several threads cannot lower each other's limit.
    if (config.shared_bytes > 0 && attributes.static_shared_bytes + config.shared_bytes > kDefaultSharedBytes &&
        !has_large_shared_) {
      const std::size_t most = module->backend->info.max_shared_bytes_per_block - attributes.static_shared_bytes;
      context_.driver.function_set(handle_, kFunctionMaxDynamicShared, static_cast<int>(most));
      has_large_shared_ = true;
    }
    const auto [x, y, z] = function.bounds.required_cluster.value_or(narrowed(config.cluster));
    if (std::int64_t{x} * y * z > kLargestPortableCluster)
      context_.driver.function_set(handle_, kFunctionLargeClusters, 1);
  }

  Context& context_;
  std::shared_ptr<void> module_handle_;
  Handle handle_ = nullptr;
  std::atomic<bool> has_large_shared_ = false;
};

class CudaModule final : public detail::LoadedModule {
 public:
  CudaModule(std::shared_ptr<detail::Backend> owner, Context& context, std::shared_ptr<const lint::CheckedFile> checked,
             const JitOptions& options)
      : LoadedModule(std::move(owner), std::move(checked)), context_(context) {
    JitArguments arguments(options);
    context.enter([&] {
      Handle handle = arguments.load(context.driver, file->source.text().data());  // It ends in NUL.
      handle_ = context.own(handle, [handle](Context& within) {
        within.pending.wait();
        within.driver.module_unload.raw(handle);
      });
    });
    report = arguments.report();
  }

  std::shared_ptr<detail::LoadedKernel> kernel(const isa::Function& function) override {
    return std::make_shared<CudaKernel>(shared_from_this(), function, context_, handle_);
  }

  detail::Memory global(const isa::Variable& variable) override {
    const std::string name(file->module.name_of(variable));
    Address address = 0;
    std::size_t bytes = 0;
    context_.enter([&] { context_.driver.module_global(&address, &bytes, handle_.get(), name.c_str()); });
    context_.graphs.add_region(address, bytes, handle_);
    return {backend, shared_from_this(), address, bytes};
  }

 private:
  Context& context_;
  std::shared_ptr<void> handle_;
};

}  // namespace

std::shared_ptr<detail::LoadedModule> load_module(std::shared_ptr<detail::Backend> backend, Context& context,
                                                  int driver_version, std::shared_ptr<const lint::CheckedFile> file,
                                                  const JitOptions& options) {
  check_platform(*file, backend->info, driver_version);
  return std::make_shared<CudaModule>(std::move(backend), context, std::move(file), options);
}

}  // namespace ptxkit::cuda
