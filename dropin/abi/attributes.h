#pragma once

namespace ptxkit::dropin {

// clang-format off
/// The attributes of a device that we name. The driver and the runtime number them alike.
enum class DeviceAttribute : int {
  ThreadsOfBlock = 1, BlockX, BlockY, BlockZ, GridX, GridY, GridZ, SharedOfBlock, ConstantBytes,
  WarpSize = 10, MaxPitch, RegistersOfBlock, ClockRate, TextureAlignment, Overlap, Multiprocessors, Timeout, Integrated, MapsHostMemory,
  ComputeMode = 20, Texture1D, Texture2DX, Texture2DY, Texture3DX, Texture3DY, Texture3DZ, Texture2DLayeredX, Texture2DLayeredY, Texture2DLayers,
  SurfaceAlignment = 30, ConcurrentKernels, Ecc, PciBus, PciDevice, TccDriver, MemoryClockRate, MemoryBusWidth, L2Bytes, ThreadsOfMultiprocessor,
  CopyEngines = 40, UnifiedAddressing, Texture1DLayeredX, Texture1DLayers,
  Texture2DGatherX = 45, Texture2DGatherY, Texture3DOtherX, Texture3DOtherY, Texture3DOtherZ,
  PciDomain = 50, TexturePitchAlignment, TextureCube, TextureCubeLayeredX, TextureCubeLayers, Surface1D, Surface2DX, Surface2DY, Surface3DX, Surface3DY,
  Surface3DZ = 60, Surface1DLayeredX, Surface1DLayers, Surface2DLayeredX, Surface2DLayeredY, Surface2DLayers, SurfaceCube, SurfaceCubeLayeredX,
  SurfaceCubeLayers = 68, Texture1DLinear,
  Texture2DLinearX = 70, Texture2DLinearY, Texture2DLinearPitch, Texture2DMipmappedX, Texture2DMipmappedY, Major, Minor, Texture1DMipmapped,
  StreamPriorities = 78, GlobalL1,
  LocalL1 = 80, SharedOfMultiprocessor, RegistersOfMultiprocessor, ManagedMemory, MultiGpuBoard, BoardGroup, HostAtomics, SingleToDoubleRatio,
  PageableAccess = 88, ConcurrentManagedAccess, Preemption, UsesHostPointers,
  CooperativeLaunch = 95, CooperativeMultiDevice, SharedOfBlockOptIn,
  RegistersHostMemory = 99, UsesHostPageTables, DirectManagedAccess,
  BlocksOfMultiprocessor = 106,
  PersistingL2Bytes = 108, PolicyWindowBytes,
  ReservedShared = 111, SparseArrays, RegistersReadOnly, TimelineSemaphores, MemoryPools, Rdma, RdmaFlush, RdmaOrdering, PoolHandleTypes,
  ClusterLaunch = 120, DeferredArrays,
  IpcEvents = 125, SyncDomains, TensorMaps,
  UnifiedFunctions = 129, NumaConfiguration, NumaId,
  Mps = 133, HostNumaId,
  PciDeviceId = 139, PciSubsystemId,
  MultinodeIpc = 143,
  End = 148,
};
// clang-format on

}  // namespace ptxkit::dropin
