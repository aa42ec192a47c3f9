// The exported calls. Only the current symbols exist, so a loader that asks for an old ABI does not get far.
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <mutex>
#include <span>
#include <utility>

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
  kLaunchFailed = 719,
  kCooperativeLaunchTooLarge = 720
};
enum class Needs { Nothing, Context };

constexpr int kMostShared = 227 * 1024;
constexpr unsigned kMostResidentBlocks = 132 * 32;
constexpr std::size_t kMemoryBytes = std::size_t{1} << 30;

struct LaunchAttribute {
  int id;
  int padding;
  std::array<unsigned, 16> value;
};

struct LaunchConfig {
  std::array<unsigned, 3> grid;
  std::array<unsigned, 3> block;
  unsigned shared_bytes;
  void* stream;
  const LaunchAttribute* attributes;
  unsigned attribute_count;
};

State state;
std::mutex mutex;
bool is_initialized = false;
int primary_context = 0;
thread_local std::vector<void*> context_stack;
thread_local bool is_in_destructor = false;  // Of a user object.
Timeline& timeline = state.timeline;

int violate(const std::string& what, Result result = kInvalidValue) {
  state.violations.push_back(state.calls.back() + ": " + what);
  return result;
}

// Destructors run outside the lock, so that one which calls the driver is reported and does not hang.
struct DestructorTurn {
  ~DestructorTurn() {
    if (is_in_destructor) return;
    std::unique_lock lock(mutex);
    const std::vector<std::function<void()>> due = std::exchange(timeline.destructors_due, {});
    lock.unlock();
    is_in_destructor = true;
    for (const std::function<void()>& destructor : due) destructor();
    is_in_destructor = false;
  }
};

// What tests ask for in the name of the loader's caller is neither recorded nor made to fail.
template <typename Body>
int call_of_caller(const Body& body) {
  const DestructorTurn turn;
  const std::lock_guard lock(mutex);
  return body();
}

template <typename Body>
int call(const char* name, Needs needs, const Body& body) {
  const DestructorTurn turn;
  const std::lock_guard lock(mutex);
  state.calls.emplace_back(name);
  if (state.failing_call == name || state.failing_index == state.calls.size() - 1) return state.failure;
  if (state.sticky_error != kSuccess && needs == Needs::Context) return state.sticky_error;
  if (is_in_destructor) return violate("from the destructor of a user object");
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
  if (const int refusal = timeline.unsafe_call()) return refusal;
  if (bytes == 0) violate("of nothing");
  if (bytes > kMemoryBytes) return kOutOfMemory;
  const std::shared_ptr<std::byte[]> owner(new std::byte[bytes]());
  *address = owner.get();
  state.live.emplace(*address, owner);
  state.regions[*address] = bytes;
  return kSuccess;
}

int deallocate(std::byte* address) {
  if (const int refusal = timeline.unsafe_call()) return refusal;
  if (timeline.may_use(address, state.regions[address])) violate("while a kernel may run");
  state.regions.erase(address);
  return destroy(address);
}

int unload(Module* module) {
  if (const int refusal = timeline.unsafe_call()) return refusal;
  if (timeline.may_use(module, 1)) violate("while a kernel may run");
  if (state.live.contains(module)) {
    for (const auto& [name, bytes] : module->globals) {
      if (timeline.may_use(bytes.data(), bytes.size())) violate("while a kernel may run");
      state.regions.erase(bytes.data());
    }
  }
  return destroy(module);
}

bool is_stream(void* stream) { return timeline.streams.contains(stream); }

int create_stream(void** stream, unsigned flags) {
  *stream = adopt(0);
  timeline.open(*stream, flags == 0);
  return kSuccess;
}

int destroy_stream(void* stream) {
  timeline.streams.erase(stream);
  return destroy(stream);
}

int exchange_mode(CaptureMode* mode) {
  std::swap(*mode, Timeline::mode_of_thread());
  state.modes_changed += static_cast<int>(*mode == CaptureMode::Global);
  state.modes_changed -= static_cast<int>(Timeline::mode_of_thread() == CaptureMode::Global);
  return kSuccess;
}

int copy(void* to, const void* from, const std::byte* device, std::size_t bytes, void* stream) {
  const auto after = state.regions.upper_bound(device);
  if (after == state.regions.begin() || device + bytes > std::prev(after)->first + std::prev(after)->second)
    return violate("out of bounds");
  if (!is_stream(stream)) return violate("on an unknown stream", kInvalidHandle);
  if (const int refusal = timeline.queue(stream, {to, from})) return refusal;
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
  for (const LaunchAttribute& attribute : std::span(config.attributes, config.attribute_count)) {
    if (attribute.id == 2) record.is_cooperative = attribute.value[0] != 0;
    if (attribute.id == 4) std::copy_n(attribute.value.begin(), 3, record.cluster.begin());
    if (attribute.id == 6) record.starts_early = attribute.value[0] != 0;
    if (attribute.id != 2 && attribute.id != 4 && attribute.id != 6) return violate("with an unknown attribute");
  }
  for (std::size_t axis = 0; axis < config.grid.size(); ++axis) {
    if (record.cluster[axis] != 0 && config.grid[axis] % record.cluster[axis] != 0)
      return violate("with a part of a cluster");
  }
  if (record.is_cooperative && config.grid[0] > kMostResidentBlocks) return kCooperativeLaunchTooLarge;
  std::vector<const void*> uses{kernel.module};
  for (const std::size_t bytes : kernel.parameter_bytes) {
    const auto* argument = static_cast<const std::byte*>(*parameters++);
    record.arguments.emplace_back(argument, argument + bytes);
    for (std::size_t at = 0; at + sizeof(void*) <= bytes; at += sizeof(void*))
      std::memcpy(&uses.emplace_back(), argument + at, sizeof(void*));
  }
  if (const int refusal = timeline.queue(config.stream, std::move(uses))) return refusal;
  state.launches.push_back(std::move(record));
  if (kernel.name == "traps") state.sticky_error = kLaunchFailed;
  if (kernel.name == "never_ends") pause();
  return kSuccess;
}

int encode(void* map, const TensorMap& given) {
  if (std::bit_cast<std::uintptr_t>(map) % 64 != 0) return violate("into a map that is not aligned");
  if (const std::string refusal = given.refusal(); !refusal.empty()) return violate(refusal);
  state.tensor_maps.push_back(given);
  std::memcpy(map, &given.address, sizeof given.address);
  return kSuccess;
}

int load(void** handle, const char* text, unsigned count, const int* options, void** values) {
  if (const int refusal = timeline.unsafe_call()) return refusal;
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
  for (auto& [name, kernel] : static_cast<Module*>(*handle)->kernels) kernel.module = *handle;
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
int cuCtxPushCurrent_v2(void* context)                       ANY(++state.contexts_pushed; context_stack.push_back(context))
int cuCtxPopCurrent_v2(void** context)                       ANY(--state.contexts_pushed; *context = context_stack.back(); context_stack.pop_back())
int cuCtxGetCurrent(void** context)                          ANY(*context = context_stack.empty() ? nullptr : context_stack.back())
int cuCtxSynchronize()                                       CURRENT(return timeline.wait_for_all())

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
int cuMemFree_v2(std::byte* address)                      CURRENT(return deallocate(address))
int cuMemHostRegister_v2(void* host, std::size_t /*bytes*/, unsigned /*flags*/)
    CURRENT(if (const int refusal = timeline.unsafe_call()) return refusal;
            return state.live.emplace(host, nullptr).second ? kSuccess : violate("of memory that is registered"))
int cuMemHostGetDevicePointer_v2(void** address, void* host, unsigned /*flags*/)
    CURRENT(*address = host; return state.live.contains(host) ? kSuccess : violate("of memory that is not registered"))
int cuMemHostUnregister(void* host)                       CURRENT(return destroy(host))
int cuMemcpyHtoDAsync_v2(std::byte* to, const void* from, std::size_t bytes, void* stream) CURRENT(return copy(to, from, to, bytes, stream))
int cuMemcpyDtoDAsync_v2(std::byte* to, const std::byte* from, std::size_t bytes, void* stream) CURRENT(return copy(to, from, to, bytes, stream))
int cuMemcpyDtoHAsync_v2(void* to, const std::byte* from, std::size_t bytes, void* stream) CURRENT(return copy(to, from, from, bytes, stream))

int cuStreamCreate(void** stream, unsigned flags)            CURRENT(return create_stream(stream, flags))
int cuStreamDestroy_v2(void* stream)                         CURRENT(return destroy_stream(stream))
int cuStreamSynchronize(void* stream)                        CURRENT(return is_stream(stream) ? timeline.wait_for(stream) : violate("of an unknown stream"))
int cuStreamWaitEvent(void* stream, Event* event, unsigned /*flags*/)
    CURRENT(return is_stream(stream) && state.live.contains(event) ? timeline.hold_back(stream, *event) : violate("with an unknown handle"))
int cuEventCreate(void** event, unsigned /*flags*/)          CURRENT(*event = adopt(Event{}))
int cuEventDestroy_v2(void* event)                           CURRENT(return destroy(event))
int cuEventRecord(Event* event, void* stream)                CURRENT(return is_stream(stream) ? timeline.record(*event, stream) : violate("on an unknown stream"))
int cuEventQuery(Event* event)                               CURRENT(return timeline.query(*event))
int cuEventSynchronize(Event* event)                         CURRENT(return timeline.wait_for(*event))
int cuEventElapsedTime(float* milliseconds, Event* start, Event* end) CURRENT(*milliseconds = 2; return std::max(timeline.query(*start), timeline.query(*end)))

int cuLaunchKernel(void* function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x, unsigned block_y,
                   unsigned block_z, unsigned shared_bytes, void* stream, void** parameters, void** extra)
    CURRENT(return launch({{grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, stream}, function, parameters, extra))
int cuLaunchKernelEx(const LaunchConfig* config, void* function, void** parameters, void** extra)
    CURRENT(return launch(*config, function, parameters, extra))

int cuTensorMapEncodeTiled(void* map, int type, std::uint32_t rank, void* address, const std::uint64_t* dims, const std::uint64_t* strides,
                           const std::uint32_t* box, const std::uint32_t* steps, int interleave, int swizzle, int promotion, int fill)
    CURRENT(if (rank == 0 || rank > 5) return violate("with a bad rank");
            return encode(map, {type, address, {dims, dims + rank}, {strides, strides + rank - 1}, {box, box + rank}, {steps, steps + rank},
                                interleave, swizzle, promotion, fill}))

int cuThreadExchangeStreamCaptureMode(CaptureMode* mode)     ANY(return exchange_mode(mode))
int cuStreamIsCapturing(void* stream, int* status)
    CURRENT(return is_stream(stream) ? timeline.capture_of(stream, status, nullptr) : violate("of an unknown stream", kInvalidHandle))
int cuStreamGetCaptureInfo_v2(void* stream, int* status, std::uint64_t* /*id*/, Graph** graph, const void*** /*nodes*/, std::size_t* /*count*/)
    CURRENT(return timeline.capture_of(stream, status, graph))
int cuUserObjectCreate(UserObject** object, void* data, void (*destructor)(void*), unsigned count, unsigned flags)
    CURRENT(if (flags != 1) violate("without NO_DESTRUCTOR_SYNC"); *object = new UserObject{[=] { destructor(data); }, count})
int cuUserObjectRelease(UserObject* object, unsigned count)  CURRENT(timeline.release(object, count))
int cuGraphRetainUserObject(Graph* graph, UserObject* object, unsigned count, unsigned flags)
    CURRENT(graph->objects.insert(graph->objects.end(), count, object); object->references += flags == 1 ? 0 : count)

#define CALLER(...) { return call_of_caller([&]() -> int { __VA_ARGS__; return kSuccess; }); }

// The caller's streams are at addresses of its choice, so that a test can use one again, as a driver may.
int standin_open_stream(void* stream, bool is_blocking)      CALLER(timeline.open(stream, is_blocking))
int cuStreamBeginCapture_v2(void* stream, CaptureMode mode)  CALLER(timeline.begin_capture(stream, mode))
int cuStreamEndCapture(void* stream, Graph** graph)          CALLER(return timeline.end_capture(stream, graph))
int cuGraphDestroy(Graph* graph)                             CALLER(timeline.destroy(graph))

}  // extern "C"
// clang-format on

}  // namespace standin
