// The exported calls. Only the current symbols exist, so a loader that asks for an old ABI does not get far.
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <mutex>

#include "compiler.h"
#include "state.h"

namespace standin {
namespace {

enum Result {
  kSuccess = 0,
  kInvalidValue = 1,
  kOutOfMemory = 2,
  kInvalidContext = 201,
  kInvalidPtx = 218,
  kInvalidHandle = 400,
  kNotFound = 500,
  kNotReady = 600,
  kLaunchFailed = 719
};
enum class Needs { Nothing, Context };

constexpr int kMostShared = 227 * 1024;
constexpr std::size_t kMemoryBytes = std::size_t{1} << 30;

struct Event {
  bool is_done = false;
};

struct ClusterAttribute {
  int id;
  int padding;
  std::array<unsigned, 3> size;
};

struct LaunchConfig {
  std::array<unsigned, 3> grid;
  std::array<unsigned, 3> block;
  unsigned shared_bytes;
  void* stream;
  const ClusterAttribute* attributes;
  unsigned attribute_count;
};

State state;
std::mutex mutex;
bool is_initialized = false;
int primary_context = 0;
thread_local std::vector<void*> context_stack;
// What other threads launch after this one has entered the context cannot use what this one gives back.
thread_local std::size_t launches_known = 0;

bool has_queued_work() { return state.launches_finished < launches_known; }

int violate(const std::string& what, Result result = kInvalidValue) {
  state.violations.push_back(state.calls.back() + ": " + what);
  return result;
}

template <typename Body>
int call(const char* name, Needs needs, const Body& body) {
  const std::lock_guard lock(mutex);
  state.calls.emplace_back(name);
  if (state.failing_call == name || state.failing_index == state.calls.size() - 1) return state.failure;
  if (state.sticky_error != kSuccess && needs == Needs::Context) return state.sticky_error;
  if (!is_initialized && state.calls.back() != "cuInit") return violate("before cuInit");
  const bool is_current = !context_stack.empty() && context_stack.back() == &primary_context && state.retained > 0;
  if (needs == Needs::Context && !is_current) return violate("without the primary context", kInvalidContext);
  if constexpr (std::is_void_v<decltype(body())>) {
    body();
    return kSuccess;
  } else {
    return body();
  }
}

template <typename Object>
void* adopt(Object object) {
  const auto owner = std::make_shared<Object>(std::move(object));
  state.live.emplace(owner.get(), owner);
  return owner.get();
}

int destroy(void* handle) {
  return state.live.erase(handle) == 0 ? violate("of an unknown handle", kInvalidHandle) : kSuccess;
}

int allocate(std::byte** address, std::size_t bytes) {
  if (bytes == 0) violate("of nothing");
  if (bytes > kMemoryBytes) return kOutOfMemory;
  const std::shared_ptr<std::byte[]> owner(new std::byte[bytes]);
  *address = owner.get();
  state.live.emplace(*address, owner);
  state.regions[*address] = bytes;
  return kSuccess;
}

int unload(Module* module) {
  if (has_queued_work()) violate("while a kernel may run");
  if (state.live.contains(module)) {
    for (const auto& [name, bytes] : module->globals) state.regions.erase(bytes.data());
  }
  return destroy(module);
}

bool is_stream(void* stream) { return stream == nullptr || state.live.contains(stream); }

int copy(void* to, const void* from, const std::byte* device, std::size_t bytes, void* stream) {
  const auto after = state.regions.upper_bound(device);
  if (after == state.regions.begin() || device + bytes > std::prev(after)->first + std::prev(after)->second)
    return violate("out of bounds");
  if (!is_stream(stream)) return violate("on an unknown stream", kInvalidHandle);
  std::memcpy(to, from, bytes);
  return kSuccess;
}

int launch(const LaunchConfig& config, void* function, void** parameters, void** extra) {
  const Kernel& kernel = *static_cast<Kernel*>(function);
  if (extra != nullptr || (parameters == nullptr && !kernel.parameter_bytes.empty()))
    return violate("without kernelParams");
  if (static_cast<int>(config.shared_bytes) > kernel.dynamic_shared_limit)
    return violate("without opting in to shared memory");
  if (std::ranges::min(config.grid) == 0 || std::ranges::min(config.block) == 0) return violate("with an empty shape");
  if (!is_stream(config.stream)) return violate("on an unknown stream", kInvalidHandle);
  Launch record{kernel.name, config.grid, config.block, {}, config.shared_bytes, config.stream};
  if (config.attribute_count == 1 && config.attributes->id == 4) record.cluster = config.attributes->size;
  for (const std::size_t bytes : kernel.parameter_bytes) {
    const auto* argument = static_cast<const std::byte*>(*parameters++);
    record.arguments.emplace_back(argument, argument + bytes);
  }
  state.launches.push_back(std::move(record));
  launches_known = state.launches.size();
  if (kernel.name == "traps") state.sticky_error = kLaunchFailed;
  if (kernel.name == "never_ends") pause();
  return kSuccess;
}

int load(void** handle, const char* text, unsigned count, const int* options, void** values) {
  Module module = compile(text, state.compute_capability);
  std::map<int, void**> slots;
  for (unsigned at = 0; at < count; ++at) {
    slots[options[at]] = &values[at];
    state.jit_options[options[at]] = std::bit_cast<std::size_t>(values[at]);
  }
  // Outputs overwrite their slots: the log's size becomes the bytes used, and the wall time a float.
  if (const int log = module.is_valid ? 3 : 5; slots.contains(log) && slots.contains(log + 1)) {
    const std::size_t used = module.log.copy(static_cast<char*>(*slots[log]), state.jit_options[log + 1] - 1);
    *slots[log + 1] = std::bit_cast<void*>(used);
  }
  constexpr float kMilliseconds = 250;
  if (slots.contains(2)) std::memcpy(slots[2], &kMilliseconds, sizeof kMilliseconds);
  if (!module.is_valid) return kInvalidPtx;
  *handle = adopt(std::move(module));
  for (const auto& [name, bytes] : static_cast<Module*>(*handle)->globals) state.regions[bytes.data()] = bytes.size();
  return kSuccess;
}

int device_attribute(int which) {
  const std::map<int, int> values{{1, 1024},
                                  {2, 1024},
                                  {3, 1024},
                                  {4, 64},
                                  {5, INT32_MAX},
                                  {6, 65535},
                                  {7, 65535},
                                  {16, 132},
                                  {75, state.compute_capability / 10},
                                  {76, state.compute_capability % 10},
                                  {97, kMostShared}};
  return values.at(which);
}

}  // namespace

// clang-format off
#define ANY(...) { return call(static_cast<const char*>(__func__), Needs::Nothing, [&] { __VA_ARGS__; }); }
#define CURRENT(...) { return call(static_cast<const char*>(__func__), Needs::Context, [&] { __VA_ARGS__; }); }

extern "C" {

State* standin_state() { return &state; }

int cuInit(unsigned flags)                                   ANY(is_initialized = flags == 0)
int cuDriverGetVersion(int* version)                         ANY(*version = state.driver_version)
int cuDeviceGetCount(int* count)                             ANY(*count = 1)
int cuDeviceGet(int* device, int ordinal)                    ANY(*device = ordinal)
int cuDeviceGetName(char* name, int size, int /*device*/)    ANY(std::strncpy(name, "Stand-in GPU", size))
int cuDeviceGetAttribute(int* value, int which, int /*device*/) ANY(*value = device_attribute(which))

int cuDevicePrimaryCtxRetain(void** context, int /*device*/) ANY(++state.retained; *context = &primary_context)
int cuDevicePrimaryCtxRelease_v2(int /*device*/)             ANY(if (--state.retained == 0 && !state.live.empty()) violate("with handles left"))
int cuCtxPushCurrent_v2(void* context)                       ANY(++state.contexts_pushed; launches_known = state.launches.size(); context_stack.push_back(context))
int cuCtxPopCurrent_v2(void** context)                       ANY(--state.contexts_pushed; *context = context_stack.back(); context_stack.pop_back())
int cuCtxGetCurrent(void** context)                          ANY(*context = context_stack.empty() ? nullptr : context_stack.back())
int cuCtxSynchronize()                                       CURRENT(state.launches_finished = state.launches.size())

int cuModuleLoadDataEx(void** module, const char* text, unsigned count, const int* options, void** values)
    CURRENT(return load(module, text, count, options, values))
int cuModuleUnload(Module* module) CURRENT(return unload(module))
int cuModuleGetFunction(void** function, Module* module, const char* name)
    CURRENT(if (!module->kernels.contains(name)) return kNotFound; *function = &module->kernels[name]; return kSuccess)
int cuModuleGetGlobal_v2(std::byte** address, std::size_t* bytes, Module* module, const char* name)
    CURRENT(if (!module->globals.contains(name)) return kNotFound;
            *address = module->globals[name].data(); *bytes = module->globals[name].size(); return kSuccess)
int cuFuncGetAttribute(int* value, int which, Kernel* kernel)
    CURRENT(*value = which == 0 ? std::min(1024, 65536 / state.registers) : which == 1 ? kernel->static_shared : which == 4 ? state.registers : 0)
int cuFuncSetAttribute(Kernel* kernel, int which, int value)
    CURRENT(if (which == 8 && value + kernel->static_shared > kMostShared) violate("past the device's shared memory");
            if (which == 8) kernel->dynamic_shared_limit = value)

int cuMemAlloc_v2(std::byte** address, std::size_t bytes) CURRENT(return allocate(address, bytes))
int cuMemFree_v2(std::byte* address)
    CURRENT(if (has_queued_work()) violate("while a kernel may run"); state.regions.erase(address); return destroy(address))
int cuMemcpyHtoDAsync_v2(std::byte* to, const void* from, std::size_t bytes, void* stream) CURRENT(return copy(to, from, to, bytes, stream))
int cuMemcpyDtoDAsync_v2(std::byte* to, const std::byte* from, std::size_t bytes, void* stream) CURRENT(return copy(to, from, to, bytes, stream))
int cuMemcpyDtoHAsync_v2(void* to, const std::byte* from, std::size_t bytes, void* stream) CURRENT(return copy(to, from, from, bytes, stream))

int cuStreamCreate(void** stream, unsigned /*flags*/)        CURRENT(*stream = adopt(0))
int cuStreamDestroy_v2(void* stream)                         CURRENT(return destroy(stream))
int cuStreamSynchronize(void* stream)                        CURRENT(if (!is_stream(stream)) violate("of an unknown stream"))
int cuStreamWaitEvent(void* stream, Event* event, unsigned /*flags*/) CURRENT(if (!is_stream(stream) || !state.live.contains(event)) violate("with an unknown handle"))
int cuEventCreate(void** event, unsigned /*flags*/)          CURRENT(*event = adopt(Event{}))
int cuEventDestroy_v2(void* event)                           CURRENT(return destroy(event))
int cuEventRecord(Event* event, void* stream)                CURRENT(event->is_done = false; if (!is_stream(stream)) violate("on an unknown stream"))
int cuEventQuery(Event* event)                               CURRENT(return event->is_done ? kSuccess : kNotReady)
int cuEventSynchronize(Event* event)                         CURRENT(event->is_done = true)
int cuEventElapsedTime(float* milliseconds, Event* start, Event* end) CURRENT(*milliseconds = 2; return start->is_done && end->is_done ? kSuccess : kNotReady)

int cuLaunchKernel(void* function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x, unsigned block_y,
                   unsigned block_z, unsigned shared_bytes, void* stream, void** parameters, void** extra)
    CURRENT(return launch({{grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, stream}, function, parameters, extra))
int cuLaunchKernelEx(const LaunchConfig* config, void* function, void** parameters, void** extra)
    CURRENT(return launch(*config, function, parameters, extra))

}  // extern "C"
// clang-format on

}  // namespace standin
