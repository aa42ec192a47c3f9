// The types that only the runtime has.
#pragma once

#include "abi/types.h"

namespace ptxkit::dropin::runtime {

enum class CopyKind : int { HostToHost, HostToDevice, DeviceToHost, DeviceToDevice, Inferred };

struct Extent {
  size_t width, height, depth;
};

struct PitchedPointer {
  Address address;
  size_t pitch, width, height;
};

struct CopyParameters {
  struct Side {
    void* array;
    size_t x, y, z;
    PitchedPointer memory;
  };

  Side from, to;
  Extent extent;
  CopyKind kind;
};

struct LaunchConfiguration {
  Triple grid, block;
  size_t shared_bytes;
  CUstream stream;
  const LaunchAttribute* attributes;
  unsigned attribute_count;
};

/// Up to the fields that every CUDA 12 has.
struct FunctionAttributes {
  std::array<size_t, 3> bytes;
  std::array<int, 13> others;
};

struct PointerAttributes {
  enum class Type : int { Unregistered, Host, Device, Managed };

  Type type;
  int device;
  Address on_device, on_host;
};

}  // namespace ptxkit::dropin::runtime
