// The types of the CUDA Driver API, declared here so that building needs no toolkit. Handles are numbers.
// tests/dropin/abi_test.cpp holds them to NVIDIA's headers.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "abi/results.h"

namespace ptxkit::dropin {

using std::size_t;
using std::uint64_t;
using Address = unsigned long long;

enum class CUcontext : std::uintptr_t {};
enum class CUmodule : std::uintptr_t {};
enum class CUlibrary : std::uintptr_t {};
enum class CUfunction : std::uintptr_t {};  ///< Or a CUkernel, which a launch takes too.
enum class CUlinkState : std::uintptr_t {};
enum class CUstream : std::uintptr_t { Default, Legacy, PerThread };
enum class CUevent : std::uintptr_t {};
enum class CUmemoryPool : std::uintptr_t {};
enum class CUgraph : std::uintptr_t {};
enum class CUgraphNode : std::uintptr_t {};
enum class CUgraphExec : std::uintptr_t {};
enum class CUuserObject : std::uintptr_t {};

using HostFunction = void (*)(void* data);
using StreamCallback = void (*)(CUstream stream, Result status, void* data);
using SharedBytesOfBlock = size_t (*)(int threads);

using Uuid = std::array<char, 16>;

struct Triple {
  unsigned x, y, z;
};

enum class MemoryType : int { None, Host, Device, Array, Unified };

struct Location {
  enum class Type : int { Invalid, Device, Host, HostNuma, HostNumaCurrent };

  Type type;
  int id;
};

struct PoolProperties {
  int allocation_type;
  int handle_types;
  Location location;
  void* windows_security;
  size_t most_bytes;
  std::array<unsigned char, 56> reserved;
};

struct PoolAccess {
  Location location;
  int flags;
};

struct Copy2D {
  struct Side {
    size_t x, y;
    MemoryType type;
    Address host, device;
    void* array;
    size_t pitch;
  };

  Side from, to;
  size_t width, height;
};

struct Copy3D {
  struct Side {
    size_t x, y, z, level;
    MemoryType type;
    Address host, device;
    void* array;
    CUcontext context;  ///< Only in a copy between peers.
    size_t pitch, height;
  };

  Side from, to;
  size_t width, height, depth;
};

struct Fill {
  Address to;
  size_t pitch;
  unsigned value;
  unsigned element_bytes;
  size_t width, height;  ///< In elements and rows.
};

struct alignas(8) AttributeValue {
  std::array<unsigned, 16> words;
};

struct LaunchAttribute {
  enum class Id : int {
    Ignore,
    AccessPolicyWindow,
    Cooperative,
    SynchronizationPolicy,
    ClusterDimension,
    ClusterScheduling,
    EarlyStart,
    ProgrammaticEvent,
    Priority,
    SyncDomainMap,
    SyncDomain,
    PreferredCluster,
    CompletionEvent,
    DeviceUpdatable,
    Carveout,
  };

  Id id;
  AttributeValue value;
};

struct LaunchDescription {
  Triple grid, block;
  unsigned shared_bytes;
  CUstream stream;
  const LaunchAttribute* attributes;
  unsigned attribute_count;
};

struct KernelNode {
  CUfunction function;
  Triple grid, block;
  unsigned shared_bytes;
  void** arguments;
  void** extra;
};

struct KernelNodeV2 {
  KernelNode launch;
  CUfunction kernel;  ///< Counts if the launch has no function.
  CUcontext context;
};

struct HostNode {
  HostFunction function;
  void* data;
};

using EdgeData = std::array<unsigned char, 8>;

struct InstantiateParameters {
  uint64_t flags;
  CUstream upload_stream;
  CUgraphNode faulty_node;
  int result;
};

struct UpdateOutcome {
  int result;
  CUgraphNode node, from_node;
};

enum class FunctionAttribute : int {
  MaxThreads,
  SharedBytes,
  ConstantBytes,
  LocalBytes,
  Registers,
  PtxTarget,
  BinaryTarget,
  CachesInL1,
  MaxDynamicShared,
  Carveout,
  NeedsCluster,
  ClusterX,
  ClusterY,
  ClusterZ,
  AllowsLargeClusters,
  ClusterScheduling,
  Count,
};

enum class PointerAttribute : int {
  Context = 1,
  Type,
  DevicePointer,
  HostPointer,
  PeerTokens,
  SyncsCopies,
  BufferId,
  IsManaged,
  Ordinal,
  IsForIpc,
  RangeStart,
  RangeSize,
  IsMapped,
  HandleTypes,
  IsForRdma,
  AccessFlags,
  Pool,
  MappingSize,
  MappingStart,
  BlockId,
  CanDecompress,
};

enum class JitInput : int { Cubin, Ptx, Fatbin };

inline constexpr int kDriverVersion = 13000;

}  // namespace ptxkit::dropin
