// The one device. Its limits are those that CUDA's programming guide gives for its compute capability. Clocks and
// caches, which the emulator has none of, are an H100's, since programs divide by them.
#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "abi/attributes.h"
#include "calls.h"
#include "state.h"

namespace ptxkit::dropin {
namespace {

constexpr std::string_view kBusId = "0000:01:00.0";

int value_of(DeviceAttribute attribute) {
  using enum DeviceAttribute;
  constexpr int kReservedShared = 1024;
  const emulator::GpuLimits& gpu = emulated().limits;
  const int is_hopper = gpu.compute_capability >= 90 ? 1 : 0;
  switch (attribute) {
    case Multiprocessors: return emulated().device.info().multiprocessors;
    case Major: return gpu.compute_capability / 10;
    case Minor: return gpu.compute_capability % 10;
    case ThreadsOfMultiprocessor: return static_cast<int>(gpu.threads_of_a_multiprocessor);
    case BlocksOfMultiprocessor: return static_cast<int>(gpu.blocks_of_a_multiprocessor);
    case SharedOfMultiprocessor: return static_cast<int>(gpu.shared_bytes_of_a_block) + kReservedShared;
    case SharedOfBlockOptIn: return static_cast<int>(gpu.shared_bytes_of_a_block);
    case ReservedShared: return kReservedShared;
    case SingleToDoubleRatio: return gpu.compute_capability % 10 == 0 ? 2 : 64;
    case SyncDomains: return is_hopper != 0 ? 4 : 1;
    case ClusterLaunch:
    case TensorMaps: return is_hopper;
    default: break;
  }
  // clang-format off
  // What is left out is 0: features that we lack, and counts of things that are not there.
  static constexpr auto kFixed = std::to_array<std::pair<DeviceAttribute, int>>({
      {ThreadsOfBlock, 1024}, {BlockX, 1024}, {BlockY, 1024}, {BlockZ, 64}, {GridX, INT32_MAX}, {GridY, 65535}, {GridZ, 65535},
      {SharedOfBlock, 48 << 10}, {ConstantBytes, 64 << 10}, {WarpSize, 32}, {MaxPitch, INT32_MAX},
      {RegistersOfBlock, 65536}, {RegistersOfMultiprocessor, 65536},
      {ClockRate, 1'980'000}, {MemoryClockRate, 2'619'000}, {MemoryBusWidth, 5120}, {L2Bytes, 50 << 20},
      {PersistingL2Bytes, 30 << 20}, {PolicyWindowBytes, (128 << 20) - 4096}, {PciBus, 1}, {NumaId, -1}, {HostNumaId, -1},
      {Overlap, 1}, {CopyEngines, 2}, {ConcurrentKernels, 1}, {StreamPriorities, 1}, {GlobalL1, 1}, {LocalL1, 1}, {Preemption, 1},
      {UnifiedAddressing, 1}, {MapsHostMemory, 1}, {RegistersHostMemory, 1}, {UsesHostPointers, 1},
      {ManagedMemory, 1}, {ConcurrentManagedAccess, 1}, {MemoryPools, 1}, {CooperativeLaunch, 1},
      {TextureAlignment, 512}, {TexturePitchAlignment, 32}, {SurfaceAlignment, 512},
      {Texture1D, 131072}, {Texture1DLinear, 1 << 28}, {Texture1DMipmapped, 32768},
      {Texture1DLayeredX, 32768}, {Texture1DLayers, 2048}, {Texture2DX, 131072}, {Texture2DY, 65536},
      {Texture2DMipmappedX, 32768}, {Texture2DMipmappedY, 32768}, {Texture2DGatherX, 32768}, {Texture2DGatherY, 32768},
      {Texture2DLinearX, 131072}, {Texture2DLinearY, 65000}, {Texture2DLinearPitch, 2097120},
      {Texture2DLayeredX, 32768}, {Texture2DLayeredY, 32768}, {Texture2DLayers, 2048},
      {Texture3DX, 16384}, {Texture3DY, 16384}, {Texture3DZ, 16384},
      {Texture3DOtherX, 8192}, {Texture3DOtherY, 8192}, {Texture3DOtherZ, 32768},
      {TextureCube, 32768}, {TextureCubeLayeredX, 32768}, {TextureCubeLayers, 2046},
      {Surface1D, 32768}, {Surface1DLayeredX, 32768}, {Surface1DLayers, 2048}, {Surface2DX, 131072}, {Surface2DY, 65536},
      {Surface2DLayeredX, 32768}, {Surface2DLayeredY, 32768}, {Surface2DLayers, 2048},
      {Surface3DX, 16384}, {Surface3DY, 16384}, {Surface3DZ, 16384},
      {SurfaceCube, 32768}, {SurfaceCubeLayeredX, 32768}, {SurfaceCubeLayers, 2046},
  });
  // clang-format on
  const auto* row = std::ranges::find(kFixed, attribute, &std::pair<DeviceAttribute, int>::first);
  return row == kFixed.end() ? 0 : row->second;
}

void copy_text(char* room, int room_bytes, std::string_view text) {
  require(room != nullptr && room_bytes > 0);
  room[text.copy(room, room_bytes - 1)] = '\0';
}

}  // namespace

void get_version(int* version) { at(version) = kDriverVersion; }

void name_error(Result error, const char** name) {
  const ResultNames* names = names_of(error);
  at(name) = names != nullptr ? names->in_driver : nullptr;
  require(*name != nullptr);
}

void describe_error(Result error, const char** text) {
  name_error(error, text);
  if (names_of(error)->text != nullptr) *text = names_of(error)->text;
}

void count_devices(int* count) { at(count) = 1; }

void get_device(int* device, int ordinal) {
  require_device(ordinal);
  at(device) = ordinal;
}

void get_device_name(char* name, int room, int device) {
  require_device(device);
  copy_text(name, room, fmt::format("ptxkit emulator (sm_{})", emulated().limits.compute_capability));
}

void get_device_uuid(Uuid* uuid, int device) {
  require_device(device);
  at(uuid) = {"ptxkit emulator"};
}

void get_device_bytes(size_t* bytes, int device) {
  require_device(device);
  at(bytes) = Emulated::kMemoryBytes;
}

void get_device_attribute(int* value, int attribute, int device) {
  require_device(device);
  require(attribute > 0 && attribute < static_cast<int>(DeviceAttribute::End));
  at(value) = value_of(DeviceAttribute{attribute});
}

void get_capability(int* major, int* minor, int device) {
  require_device(device);
  at(major) = value_of(DeviceAttribute::Major);
  at(minor) = value_of(DeviceAttribute::Minor);
}

void get_bus_id(char* id, int room, int device) {
  require_device(device);
  copy_text(id, room, kBusId);
}

void find_device_on_bus(int* device, const char* id) {
  constexpr std::string_view kShortest = "01:00.0";
  const std::string_view given = &at(id);
  require(given.size() >= kShortest.size() && kBusId.ends_with(given), Result::InvalidDevice);
  at(device) = 0;
}

void can_access_peer(int* can, int device, int peer) {
  require_device(device);
  require_device(peer);
  at(can) = 0;
}

}  // namespace ptxkit::dropin
