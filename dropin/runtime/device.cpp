#include <cstring>
#include <span>

#include "abi/attributes.h"
#include "entry.h"

namespace ptxkit::dropin::runtime {
namespace {

constexpr unsigned kMapsHost = 8;

// A field of cudaDeviceProp, after its names and its size of memory.
struct Field {
  enum Form { Int, Size, IntOnlyIn12, IntOnlyIn13 };

  constexpr Field(DeviceAttribute of, Form as = Int) : attribute(of), form(as) {}

  DeviceAttribute attribute;
  Form form;
};

using enum DeviceAttribute;

// clang-format off
constexpr auto kFields = std::to_array<Field>({
    {SharedOfBlock, Field::Size}, RegistersOfBlock, WarpSize, {MaxPitch, Field::Size}, ThreadsOfBlock, BlockX, BlockY, BlockZ, GridX, GridY, GridZ,
    {ClockRate, Field::IntOnlyIn12}, {ConstantBytes, Field::Size}, Major, Minor, {TextureAlignment, Field::Size}, {TexturePitchAlignment, Field::Size},
    {Overlap, Field::IntOnlyIn12}, Multiprocessors, {Timeout, Field::IntOnlyIn12}, Integrated, MapsHostMemory, {ComputeMode, Field::IntOnlyIn12},
    Texture1D, Texture1DMipmapped, {Texture1DLinear, Field::IntOnlyIn12}, Texture2DX, Texture2DY, Texture2DMipmappedX, Texture2DMipmappedY,
    Texture2DLinearX, Texture2DLinearY, Texture2DLinearPitch, Texture2DGatherX, Texture2DGatherY, Texture3DX, Texture3DY, Texture3DZ,
    Texture3DOtherX, Texture3DOtherY, Texture3DOtherZ, TextureCube, Texture1DLayeredX, Texture1DLayers,
    Texture2DLayeredX, Texture2DLayeredY, Texture2DLayers, TextureCubeLayeredX, TextureCubeLayers,
    Surface1D, Surface2DX, Surface2DY, Surface3DX, Surface3DY, Surface3DZ, Surface1DLayeredX, Surface1DLayers,
    Surface2DLayeredX, Surface2DLayeredY, Surface2DLayers, SurfaceCube, SurfaceCubeLayeredX, SurfaceCubeLayers, {SurfaceAlignment, Field::Size},
    ConcurrentKernels, Ecc, PciBus, PciDevice, PciDomain, TccDriver, CopyEngines, UnifiedAddressing, {MemoryClockRate, Field::IntOnlyIn12},
    MemoryBusWidth, L2Bytes, PersistingL2Bytes, ThreadsOfMultiprocessor, StreamPriorities, GlobalL1, LocalL1, {SharedOfMultiprocessor, Field::Size},
    RegistersOfMultiprocessor, ManagedMemory, MultiGpuBoard, BoardGroup, HostAtomics, {SingleToDoubleRatio, Field::IntOnlyIn12},
    PageableAccess, ConcurrentManagedAccess, Preemption, UsesHostPointers, CooperativeLaunch, {CooperativeMultiDevice, Field::IntOnlyIn12},
    {SharedOfBlockOptIn, Field::Size}, UsesHostPageTables, DirectManagedAccess, BlocksOfMultiprocessor, PolicyWindowBytes, {ReservedShared, Field::Size},
    RegistersHostMemory, SparseArrays, RegistersReadOnly, TimelineSemaphores, MemoryPools, Rdma, RdmaFlush, RdmaOrdering, PoolHandleTypes,
    DeferredArrays, IpcEvents, ClusterLaunch, UnifiedFunctions,
    {NumaConfiguration, Field::IntOnlyIn13}, {NumaId, Field::IntOnlyIn13}, {Mps, Field::IntOnlyIn13}, {HostNumaId, Field::IntOnlyIn13},
    {PciDeviceId, Field::IntOnlyIn13}, {PciSubsystemId, Field::IntOnlyIn13}, {MultinodeIpc, Field::IntOnlyIn13},
});
// clang-format on

struct PropertiesHead {
  std::array<char, 256> name;
  Uuid uuid;
  std::array<char, 12> windows_ids;
  size_t memory_bytes;
};

void require_ordinal(int device) {
  int found = 0;
  check(cuDeviceGet(&found, device));
}

}  // namespace

void get_version(int* version) { at(version) = runtime_version; }

void find_driver_call_of(const char* symbol, void** address, unsigned version, uint64_t flags, int* status) {
  constexpr uint64_t kPerThread = 2;
  check(cuGetProcAddress_v2(symbol, address, static_cast<int>(version),
                            flags == 0 && is_per_thread() ? kPerThread : flags, status));
}

void find_driver_call(const char* symbol, void** address, uint64_t flags, int* status) {
  find_driver_call_of(symbol, address, runtime_version, flags, status);
}

void count_devices(int* count) {
  at(count) = 0;
  check(cuInit(0));
  check(cuDeviceGetCount(count));
}

void get_device(int* device) { check(cuDeviceGet(device, 0)); }

void set_device(int device) {
  require_ordinal(device);
  bind_context(true);
}

void initialize_device(int device, unsigned device_flags, unsigned are_flags_given) {
  require_ordinal(device);
  if (are_flags_given != 0) set_device_flags(device_flags);
}

void choose_device(int* device, const void* wanted) {
  require(wanted != nullptr);
  get_device(device);
}

void set_valid_devices(const int* devices, int count) {
  require(count == 0 || (count > 0 && devices != nullptr));
  for (const int device : std::span(devices, count)) require_ordinal(device);
}

void get_device_flags(unsigned* flags) {
  int is_active = 0;
  check(cuDevicePrimaryCtxGetState(0, flags, &is_active));
  *flags |= kMapsHost;
}

void set_device_flags(unsigned flags) { check(cuDevicePrimaryCtxSetFlags_v2(0, flags & ~kMapsHost)); }

void get_properties(void* properties, int device) {
  require(properties != nullptr);
  PropertiesHead head{};
  check(cuDeviceGetName(head.name.data(), static_cast<int>(head.name.size()), device));
  check(cuDeviceGetUuid_v2(&head.uuid, device));
  check(cuDeviceTotalMem_v2(&head.memory_bytes, device));
  size_t end = 0;
  const auto append = [&](const auto& value) {
    constexpr size_t kAlignment = alignof(decltype(value));
    end = (end + kAlignment - 1) / kAlignment * kAlignment;
    std::memcpy(static_cast<char*>(properties) + end, &value, sizeof value);
    end += sizeof value;
  };
  append(head);
  for (const auto& [attribute, form] : kFields) {
    if (form == (runtime_version >= 13000 ? Field::IntOnlyIn12 : Field::IntOnlyIn13)) continue;
    int value = 0;
    check(cuDeviceGetAttribute(&value, static_cast<int>(attribute), device));
    form == Field::Size ? append(static_cast<size_t>(value)) : append(value);
  }
}

void reset_device() {
  check(cuDevicePrimaryCtxReset_v2(0));
  forget_last_error();
}

// No device is its own peer, and there is no other.
void enable_peer(int, unsigned) { throw Refusal{Result::InvalidDevice}; }

void disable_peer(int peer) { enable_peer(peer, 0); }

void create_stream(CUstream* stream) { check(cuStreamCreate(stream, 0)); }

void create_event(CUevent* event) { check(cuEventCreate(event, 0)); }

}  // namespace ptxkit::dropin::runtime
