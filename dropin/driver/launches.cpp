#include "launches.h"

#include <fmt/format.h>

#include <cstring>

#include "calls.h"
#include "ptxkit/support/demangle.h"
#include "ptxkit/support/text.h"
#include "reports.h"
#include "streams.h"

namespace ptxkit::dropin {
namespace {

using LaunchOption = LaunchAttribute::Id;

[[noreturn]] void refuse_launch(const Function& function, Result result, const std::string& reason) {
  refuse(result, fmt::format("cannot launch {}: {}", quote(demangled(function.name)), reason));
}

void check(const Function& function, const LaunchConfig& config) {
  try {
    LaunchConfig ordinary = config;
    ordinary.cooperative = false;
    detail::Internals::check_launch(function.code(), ordinary);
  } catch (const Error& error) {
    complain(error);
    const bool is_about_cluster = error.diagnostics().front().message.find("cluster") != std::string::npos;
    throw Refusal{is_about_cluster ? Result::InvalidClusterSize : Result::InvalidValue};
  }
  if (const size_t allowed = function.attribute(FunctionAttribute::MaxDynamicShared); config.shared_bytes > allowed) {
    refuse_launch(function, Result::InvalidValue,
                  fmt::format("it asks for {} bytes of dynamic shared memory, but its MaxDynamicSharedMemorySize is {}",
                              config.shared_bytes, allowed));
  }
  if (count_of(config.cluster) > largest_cluster_of(function))
    refuse_launch(function, Result::InvalidClusterSize,
                  "a cluster of over 8 blocks needs NonPortableClusterSizeAllowed");
  if (!config.cooperative) return;
  const int resident = resident_on_device(function, config);
  if (count_of(config.grid) > resident) {
    refuse_launch(
        function, Result::CooperativeLaunchTooLarge,
        fmt::format(
            "a cooperative launch needs all its {} blocks at once, but the device holds {}; see --multiprocessors",
            count_of(config.grid), resident));
  }
}

// `extra` is a list of keys and values that gives all arguments as one buffer.
std::vector<std::byte> arguments_of(const Function& function, void** each, void** extra) {
  enum Key : std::uintptr_t { End, Buffer, Size };
  const std::vector<UntypedKernel::Parameter>& parameters = function.code().parameters();
  if (parameters.empty()) return {};
  require((each == nullptr) != (extra == nullptr));
  std::vector<std::byte> arguments(parameters.back().offset + parameters.back().bytes);
  if (each != nullptr) {
    for (size_t index = 0; index < parameters.size(); ++index)
      std::memcpy(&arguments[parameters[index].offset], &at(static_cast<char*>(each[index])), parameters[index].bytes);
    return arguments;
  }
  const char* buffer = nullptr;
  const size_t* size = nullptr;
  for (; *extra != nullptr; extra += 2) {
    const auto key = reinterpret_cast<std::uintptr_t>(extra[0]);
    require(key == Buffer || key == Size);
    if (key == Buffer)
      buffer = static_cast<const char*>(extra[1]);
    else
      size = static_cast<const size_t*>(extra[1]);
  }
  if (at(size) < arguments.size()) {
    refuse_launch(function, Result::LaunchOutOfResources,
                  fmt::format("its parameters take {} bytes, and the buffer has {}", arguments.size(), *size));
  }
  std::memcpy(arguments.data(), &at(buffer), arguments.size());
  return arguments;
}

Work launch_work(CUfunction handle, const LaunchDescription& launch, void** each, void** extra) {
  const Function& function = function_of(handle);
  const LaunchConfig config = config_of(function, launch);
  check(function, config);
  const auto ready = std::make_shared<const std::tuple<UntypedKernel, LaunchConfig, std::vector<std::byte>>>(
      function.code(), config, arguments_of(function, each, extra));
  return {Work::Kind::Kernel, [ready] {
            const auto& [kernel, shape, arguments] = *ready;
            const Unlocked unlocked;
            kernel.launch(shape, arguments);
          }};
}

std::span<const LaunchAttribute> attributes_in(const LaunchDescription& launch) {
  require(launch.attributes != nullptr || launch.attribute_count == 0);
  return {launch.attributes, launch.attribute_count};
}

}  // namespace

LaunchConfig config_of(const Function& function, const LaunchDescription& launch) {
  const auto size_of = [](Triple size) { return Dim3(size.x, size.y, size.z); };
  LaunchConfig config{size_of(launch.grid), size_of(launch.block), launch.shared_bytes};
  if (function.attribute(FunctionAttribute::ClusterX) != 0) {
    config.cluster = {function.attribute(FunctionAttribute::ClusterX), function.attribute(FunctionAttribute::ClusterY),
                      function.attribute(FunctionAttribute::ClusterZ)};
  }
  // The other attributes are hints, or let work start sooner than we start it.
  for (const auto& [id, value] : attributes_in(launch)) {
    if (id == LaunchOption::Cooperative) config.cooperative = value.words[0] != 0;
    if (id == LaunchOption::ClusterDimension && value.words[0] != 0)
      config.cluster = {value.words[0], value.words[1], value.words[2]};
    if (id == LaunchOption::DeviceUpdatable && value.words[0] != 0)
      refuse(Result::NotSupported, "a node that kernels update is not supported on the emulator");
  }
  // Older GPUs take the attribute, with one block.
  if (config.cluster == 1 && emulated().limits.compute_capability < 90) config.cluster = 0;
  return config;
}

Work kernel_work(const KernelNode& launch) {
  return launch_work(launch.function, {launch.grid, launch.block, launch.shared_bytes}, launch.arguments, launch.extra);
}

void launch_described(const LaunchDescription* launch, CUfunction function, void** each, void** extra) {
  const StreamPointer stream = stream_of(at(launch).stream);
  stream->context->require_sound();
  enqueue(*stream, launch_work(function, *launch, each, extra));
  // An event that the kernel could trigger early is recorded at its end, which CUDA allows.
  for (const auto& [id, value] : attributes_in(*launch)) {
    if (id == LaunchOption::ProgrammaticEvent || id == LaunchOption::CompletionEvent)
      record_event(std::bit_cast<CUevent>(std::array{value.words[0], value.words[1]}), launch->stream);
  }
}

void launch_kernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                   unsigned block_y, unsigned block_z, unsigned shared_bytes, CUstream stream, void** each,
                   void** extra) {
  const LaunchDescription launch{{grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, stream};
  launch_described(&launch, function, each, extra);
}

void launch_cooperative(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                        unsigned block_y, unsigned block_z, unsigned shared_bytes, CUstream stream, void** each) {
  const LaunchAttribute together{LaunchOption::Cooperative, {{1}}};
  const LaunchDescription launch{
      {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, stream, &together, 1};
  launch_described(&launch, function, each, nullptr);
}

}  // namespace ptxkit::dropin
