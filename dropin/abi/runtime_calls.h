// The calls that our libcudart has. A row gives:
//   - the symbol, and the suffix of its twin for per-thread default streams;
//   - what the runtime first sets up: Nothing, Init (the driver), or that and a current Context;
//   - the function that implements it, which for F is the driver's own, and the parameters.
#pragma once

// clang-format off
#define PTXKIT_RUNTIME_CALLS(X, F) \
  /* Versions and the device */ \
  F(cudaDriverGetVersion, none, Nothing, cuDriverGetVersion, int*) \
  X(cudaRuntimeGetVersion, none, Nothing, get_version, int*) \
  X(cudaGetDriverEntryPoint, ptsz, Nothing, find_driver_call, const char*, void**, uint64_t, int*) \
  X(cudaGetDriverEntryPointByVersion, ptsz, Nothing, find_driver_call_of, const char*, void**, unsigned, uint64_t, int*) \
  X(cudaGetDeviceCount, none, Nothing, count_devices, int*) \
  X(cudaGetDevice, none, Init, get_device, int*) \
  X(cudaSetDevice, none, Init, set_device, int) \
  X(cudaInitDevice, none, Init, initialize_device, int, unsigned, unsigned) \
  X(cudaChooseDevice, none, Init, choose_device, int*, const void*) \
  X(cudaSetValidDevices, none, Init, set_valid_devices, const int*, int) \
  X(cudaGetDeviceFlags, none, Init, get_device_flags, unsigned*) \
  X(cudaSetDeviceFlags, none, Init, set_device_flags, unsigned) \
  X(cudaGetDeviceProperties, none, Init, get_properties, void*, int) \
  X(cudaDeviceReset, none, Init, reset_device) \
  F(cudaDeviceGetAttribute, none, Init, cuDeviceGetAttribute, int*, int, int) \
  F(cudaDeviceGetPCIBusId, none, Init, cuDeviceGetPCIBusId, char*, int, int) \
  F(cudaDeviceGetByPCIBusId, none, Init, cuDeviceGetByPCIBusId, int*, const char*) \
  F(cudaDeviceCanAccessPeer, none, Init, cuDeviceCanAccessPeer, int*, int, int) \
  X(cudaDeviceEnablePeerAccess, none, Context, enable_peer, int, unsigned) \
  X(cudaDeviceDisablePeerAccess, none, Context, disable_peer, int) \
  F(cudaDeviceSynchronize, none, Context, cuCtxSynchronize) \
  F(cudaDeviceGetLimit, none, Context, cuCtxGetLimit, size_t*, int) \
  F(cudaDeviceSetLimit, none, Context, cuCtxSetLimit, int, size_t) \
  F(cudaDeviceGetCacheConfig, none, Context, cuCtxGetCacheConfig, int*) \
  F(cudaDeviceSetCacheConfig, none, Context, cuCtxSetCacheConfig, int) \
  F(cudaDeviceGetSharedMemConfig, none, Context, cuCtxGetSharedMemConfig, int*) \
  F(cudaDeviceSetSharedMemConfig, none, Context, cuCtxSetSharedMemConfig, int) \
  F(cudaDeviceGetStreamPriorityRange, none, Context, cuCtxGetStreamPriorityRange, int*, int*) \
  F(cudaCtxResetPersistingL2Cache, none, Context, cuCtxResetPersistingL2Cache) \
  F(cudaProfilerStart, none, Context, cuProfilerStart) \
  F(cudaProfilerStop, none, Context, cuProfilerStop) \
  /* Kernels, symbols and libraries */ \
  X(__cudaGetKernel, none, Nothing, get_launch_handle, const void**, const void*) \
  X(__cudaLaunchKernel, ptsz, Context, launch, const void*, Triple, Triple, void**, size_t, CUstream) \
  X(cudaLaunchKernel, ptsz, Context, launch, const void*, Triple, Triple, void**, size_t, CUstream) \
  X(cudaLaunchCooperativeKernel, ptsz, Context, launch_cooperative, const void*, Triple, Triple, void**, size_t, CUstream) \
  X(cudaLaunchKernelExC, ptsz, Context, launch_configured, const LaunchConfiguration*, const void*, void**) \
  F(cudaLaunchHostFunc, ptsz, Context, cuLaunchHostFunc, CUstream, HostFunction, void*) \
  X(cudaGetKernel, none, Context, get_kernel, CUfunction*, const void*) \
  X(cudaGetFuncBySymbol, none, Context, get_function, CUfunction*, const void*) \
  X(cudaFuncGetAttributes, none, Context, get_function_attributes, FunctionAttributes*, const void*) \
  X(cudaFuncSetAttribute, none, Context, set_function_attribute, const void*, FunctionAttribute, int) \
  X(cudaKernelSetAttributeForDevice, none, Context, set_kernel_attribute, const void*, FunctionAttribute, int, int) \
  X(cudaFuncSetCacheConfig, none, Context, set_function_cache, const void*, int) \
  X(cudaFuncSetSharedMemConfig, none, Context, set_function_bank_size, const void*, int) \
  X(cudaFuncGetName, none, Context, get_function_name, const char**, const void*) \
  X(cudaFuncGetParamInfo, none, Context, get_parameter, const void*, size_t, size_t*, size_t*) \
  X(cudaOccupancyMaxActiveBlocksPerMultiprocessor, none, Context, count_resident_blocks, int*, const void*, int, size_t) \
  X(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, none, Context, count_resident_blocks_with_flags, int*, const void*, int, size_t, unsigned) \
  X(cudaOccupancyAvailableDynamicSMemPerBlock, none, Context, get_available_shared, size_t*, const void*, int, int) \
  X(cudaOccupancyMaxPotentialClusterSize, none, Context, get_largest_cluster, int*, const void*, const LaunchConfiguration*) \
  X(cudaOccupancyMaxActiveClusters, none, Context, count_resident_clusters, int*, const void*, const LaunchConfiguration*) \
  X(cudaGetSymbolAddress, none, Context, get_symbol_address, Address*, const void*) \
  X(cudaGetSymbolSize, none, Context, get_symbol_size, size_t*, const void*) \
  F(cudaLibraryLoadData, none, Init, cuLibraryLoadData, CUlibrary*, const void*, int*, void**, unsigned, int*, void**, unsigned) \
  F(cudaLibraryLoadFromFile, none, Init, cuLibraryLoadFromFile, CUlibrary*, const char*, int*, void**, unsigned, int*, void**, unsigned) \
  F(cudaLibraryUnload, none, Init, cuLibraryUnload, CUlibrary) \
  F(cudaLibraryGetKernel, none, Init, cuLibraryGetKernel, CUfunction*, CUlibrary, const char*) \
  F(cudaLibraryGetKernelCount, none, Init, cuLibraryGetKernelCount, unsigned*, CUlibrary) \
  F(cudaLibraryEnumerateKernels, none, Init, cuLibraryEnumerateKernels, CUfunction*, unsigned, CUlibrary) \
  F(cudaLibraryGetGlobal, none, Context, cuLibraryGetGlobal, Address*, size_t*, CUlibrary, const char*) \
  F(cudaLibraryGetManaged, none, Context, cuLibraryGetManaged, Address*, size_t*, CUlibrary, const char*) \
  /* Memory */ \
  F(cudaMemGetInfo, none, Context, cuMemGetInfo_v2, size_t*, size_t*) \
  X(cudaMalloc, none, Context, allocate, Address*, size_t) \
  X(cudaMallocPitch, none, Context, allocate_rows, Address*, size_t*, size_t, size_t) \
  X(cudaMalloc3D, none, Context, allocate_3d, PitchedPointer*, Extent) \
  X(cudaMallocManaged, none, Context, allocate_managed, Address*, size_t, unsigned) \
  X(cudaMallocHost, none, Context, allocate_pinned, Address*, size_t) \
  X(cudaHostAlloc, none, Context, allocate_pinned_with_flags, Address*, size_t, unsigned) \
  F(cudaFree, none, Context, cuMemFree_v2, Address) \
  F(cudaFreeHost, none, Context, cuMemFreeHost, Address) \
  F(cudaHostRegister, none, Context, cuMemHostRegister_v2, Address, size_t, unsigned) \
  F(cudaHostUnregister, none, Context, cuMemHostUnregister, Address) \
  F(cudaHostGetDevicePointer, none, Context, cuMemHostGetDevicePointer_v2, Address*, Address, unsigned) \
  F(cudaHostGetFlags, none, Context, cuMemHostGetFlags, unsigned*, Address) \
  X(cudaPointerGetAttributes, none, Context, get_pointer_attributes, PointerAttributes*, Address) \
  F(cudaStreamAttachMemAsync, ptsz, Context, cuStreamAttachMemAsync, CUstream, Address, size_t, unsigned) \
  F(cudaMallocAsync, ptsz, Context, cuMemAllocAsync, Address*, size_t, CUstream) \
  F(cudaMallocFromPoolAsync, ptsz, Context, cuMemAllocFromPoolAsync, Address*, size_t, CUmemoryPool, CUstream) \
  F(cudaFreeAsync, ptsz, Context, cuMemFreeAsync, Address, CUstream) \
  F(cudaDeviceGetDefaultMemPool, none, Init, cuDeviceGetDefaultMemPool, CUmemoryPool*, int) \
  F(cudaDeviceGetMemPool, none, Init, cuDeviceGetMemPool, CUmemoryPool*, int) \
  F(cudaDeviceSetMemPool, none, Init, cuDeviceSetMemPool, int, CUmemoryPool) \
  F(cudaMemPoolCreate, none, Init, cuMemPoolCreate, CUmemoryPool*, const PoolProperties*) \
  F(cudaMemPoolDestroy, none, Init, cuMemPoolDestroy, CUmemoryPool) \
  F(cudaMemPoolTrimTo, none, Init, cuMemPoolTrimTo, CUmemoryPool, size_t) \
  F(cudaMemPoolGetAttribute, none, Init, cuMemPoolGetAttribute, CUmemoryPool, int, void*) \
  F(cudaMemPoolSetAttribute, none, Init, cuMemPoolSetAttribute, CUmemoryPool, int, const void*) \
  F(cudaMemPoolGetAccess, none, Init, cuMemPoolGetAccess, int*, CUmemoryPool, const Location*) \
  F(cudaMemPoolSetAccess, none, Init, cuMemPoolSetAccess, CUmemoryPool, const PoolAccess*, size_t) \
  /* Copies and fills */ \
  X(cudaMemcpy, ptds, Context, copy, Address, Address, size_t, CopyKind) \
  X(cudaMemcpyAsync, ptsz, Context, queue_copy, Address, Address, size_t, CopyKind, CUstream) \
  X(cudaMemcpyPeer, none, Context, copy_to_peer, Address, int, Address, int, size_t) \
  X(cudaMemcpyPeerAsync, none, Context, queue_copy_to_peer, Address, int, Address, int, size_t, CUstream) \
  X(cudaMemcpy2D, ptds, Context, copy_2d, Address, size_t, Address, size_t, size_t, size_t, CopyKind) \
  X(cudaMemcpy2DAsync, ptsz, Context, queue_copy_2d, Address, size_t, Address, size_t, size_t, size_t, CopyKind, CUstream) \
  X(cudaMemcpy3D, ptds, Context, copy_3d, const CopyParameters*) \
  X(cudaMemcpy3DAsync, ptsz, Context, queue_copy_3d, const CopyParameters*, CUstream) \
  X(cudaMemcpyToSymbol, ptds, Context, copy_to_symbol, const void*, Address, size_t, size_t, CopyKind) \
  X(cudaMemcpyToSymbolAsync, ptsz, Context, queue_copy_to_symbol, const void*, Address, size_t, size_t, CopyKind, CUstream) \
  X(cudaMemcpyFromSymbol, ptds, Context, copy_from_symbol, Address, const void*, size_t, size_t, CopyKind) \
  X(cudaMemcpyFromSymbolAsync, ptsz, Context, queue_copy_from_symbol, Address, const void*, size_t, size_t, CopyKind, CUstream) \
  X(cudaMemset, ptds, Context, fill, Address, int, size_t) \
  F(cudaMemsetAsync, ptsz, Context, cuMemsetD8Async, Address, int, size_t, CUstream) \
  X(cudaMemset2D, ptds, Context, fill_2d, Address, size_t, int, size_t, size_t) \
  F(cudaMemset2DAsync, ptsz, Context, cuMemsetD2D8Async, Address, size_t, int, size_t, size_t, CUstream) \
  X(cudaMemset3D, ptds, Context, fill_3d, PitchedPointer, int, Extent) \
  X(cudaMemset3DAsync, ptsz, Context, queue_fill_3d, PitchedPointer, int, Extent, CUstream) \
  /* Streams and events */ \
  X(cudaStreamCreate, none, Context, create_stream, CUstream*) \
  F(cudaStreamCreateWithFlags, none, Context, cuStreamCreate, CUstream*, unsigned) \
  F(cudaStreamCreateWithPriority, none, Context, cuStreamCreateWithPriority, CUstream*, unsigned, int) \
  F(cudaStreamDestroy, none, Context, cuStreamDestroy_v2, CUstream) \
  F(cudaStreamGetFlags, ptsz, Context, cuStreamGetFlags, CUstream, unsigned*) \
  F(cudaStreamGetPriority, ptsz, Context, cuStreamGetPriority, CUstream, int*) \
  F(cudaStreamGetId, ptsz, Context, cuStreamGetId, CUstream, uint64_t*) \
  F(cudaStreamGetDevice, ptsz, Context, cuStreamGetDevice, CUstream, int*) \
  F(cudaStreamGetAttribute, ptsz, Context, cuStreamGetAttribute, CUstream, LaunchAttribute::Id, AttributeValue*) \
  F(cudaStreamSetAttribute, ptsz, Context, cuStreamSetAttribute, CUstream, LaunchAttribute::Id, const AttributeValue*) \
  F(cudaStreamCopyAttributes, ptsz, Context, cuStreamCopyAttributes, CUstream, CUstream) \
  F(cudaStreamQuery, ptsz, Context, cuStreamQuery, CUstream) \
  F(cudaStreamSynchronize, ptsz, Context, cuStreamSynchronize, CUstream) \
  F(cudaStreamWaitEvent, ptsz, Context, cuStreamWaitEvent, CUstream, CUevent, unsigned) \
  F(cudaStreamAddCallback, ptsz, Context, cuStreamAddCallback, CUstream, StreamCallback, void*, unsigned) \
  X(cudaEventCreate, none, Context, create_event, CUevent*) \
  F(cudaEventCreateWithFlags, none, Context, cuEventCreate, CUevent*, unsigned) \
  F(cudaEventDestroy, none, Context, cuEventDestroy_v2, CUevent) \
  F(cudaEventRecord, ptsz, Context, cuEventRecord, CUevent, CUstream) \
  F(cudaEventRecordWithFlags, ptsz, Context, cuEventRecordWithFlags, CUevent, CUstream, unsigned) \
  F(cudaEventQuery, none, Context, cuEventQuery, CUevent) \
  F(cudaEventSynchronize, none, Context, cuEventSynchronize, CUevent) \
  F(cudaEventElapsedTime, none, Context, cuEventElapsedTime, float*, CUevent, CUevent) \
  /* Graphs */ \
  F(cudaStreamBeginCapture, ptsz, Context, cuStreamBeginCapture_v2, CUstream, int) \
  F(cudaStreamBeginCaptureToGraph, ptsz, Context, cuStreamBeginCaptureToGraph, CUstream, CUgraph, const CUgraphNode*, const EdgeData*, size_t, int) \
  F(cudaStreamEndCapture, ptsz, Context, cuStreamEndCapture, CUstream, CUgraph*) \
  F(cudaStreamIsCapturing, ptsz, Context, cuStreamIsCapturing, CUstream, int*) \
  F(cudaThreadExchangeStreamCaptureMode, none, Init, cuThreadExchangeStreamCaptureMode, int*) \
  F(cudaGraphCreate, none, Context, cuGraphCreate, CUgraph*, unsigned) \
  F(cudaGraphClone, none, Context, cuGraphClone, CUgraph*, CUgraph) \
  F(cudaGraphDestroy, none, Context, cuGraphDestroy, CUgraph) \
  F(cudaGraphGetNodes, none, Context, cuGraphGetNodes, CUgraph, CUgraphNode*, size_t*) \
  F(cudaGraphGetRootNodes, none, Context, cuGraphGetRootNodes, CUgraph, CUgraphNode*, size_t*) \
  F(cudaGraphNodeGetType, none, Context, cuGraphNodeGetType, CUgraphNode, int*) \
  F(cudaGraphAddEmptyNode, none, Context, cuGraphAddEmptyNode, CUgraphNode*, CUgraph, const CUgraphNode*, size_t) \
  X(cudaGraphAddKernelNode, none, Context, add_kernel_node, CUgraphNode*, CUgraph, const CUgraphNode*, size_t, const KernelNode*) \
  X(cudaGraphAddMemcpyNode, none, Context, add_copy_node, CUgraphNode*, CUgraph, const CUgraphNode*, size_t, const CopyParameters*) \
  X(cudaGraphAddMemcpyNode1D, none, Context, add_flat_copy_node, CUgraphNode*, CUgraph, const CUgraphNode*, size_t, Address, Address, size_t, \
      CopyKind) \
  X(cudaGraphAddMemsetNode, none, Context, add_fill_node, CUgraphNode*, CUgraph, const CUgraphNode*, size_t, const Fill*) \
  F(cudaGraphAddHostNode, none, Context, cuGraphAddHostNode, CUgraphNode*, CUgraph, const CUgraphNode*, size_t, const HostNode*) \
  F(cudaGraphAddChildGraphNode, none, Context, cuGraphAddChildGraphNode, CUgraphNode*, CUgraph, const CUgraphNode*, size_t, CUgraph) \
  F(cudaGraphAddEventRecordNode, none, Context, cuGraphAddEventRecordNode, CUgraphNode*, CUgraph, const CUgraphNode*, size_t, CUevent) \
  F(cudaGraphAddEventWaitNode, none, Context, cuGraphAddEventWaitNode, CUgraphNode*, CUgraph, const CUgraphNode*, size_t, CUevent) \
  X(cudaGraphKernelNodeSetParams, none, Context, set_kernel_node, CUgraphNode, const KernelNode*) \
  F(cudaUserObjectCreate, none, Init, cuUserObjectCreate, CUuserObject*, void*, HostFunction, unsigned, unsigned) \
  F(cudaUserObjectRetain, none, Init, cuUserObjectRetain, CUuserObject, unsigned) \
  F(cudaUserObjectRelease, none, Init, cuUserObjectRelease, CUuserObject, unsigned) \
  F(cudaGraphRetainUserObject, none, Init, cuGraphRetainUserObject, CUgraph, CUuserObject, unsigned, unsigned) \
  F(cudaGraphReleaseUserObject, none, Init, cuGraphReleaseUserObject, CUgraph, CUuserObject, unsigned) \
  F(cudaGraphInstantiate, none, Context, cuGraphInstantiateWithFlags, CUgraphExec*, CUgraph, uint64_t) \
  F(cudaGraphInstantiateWithFlags, none, Context, cuGraphInstantiateWithFlags, CUgraphExec*, CUgraph, uint64_t) \
  F(cudaGraphInstantiateWithParams, ptsz, Context, cuGraphInstantiateWithParams, CUgraphExec*, CUgraph, InstantiateParameters*) \
  F(cudaGraphExecDestroy, none, Context, cuGraphExecDestroy, CUgraphExec) \
  F(cudaGraphExecGetFlags, none, Context, cuGraphExecGetFlags, CUgraphExec, uint64_t*) \
  F(cudaGraphExecUpdate, none, Context, cuGraphExecUpdate_v2, CUgraphExec, CUgraph, UpdateOutcome*) \
  X(cudaGraphExecKernelNodeSetParams, none, Context, update_kernel_node, CUgraphExec, CUgraphNode, const KernelNode*) \
  X(cudaGraphExecMemcpyNodeSetParams, none, Context, update_copy_node, CUgraphExec, CUgraphNode, const CopyParameters*) \
  X(cudaGraphExecMemsetNodeSetParams, none, Context, update_fill_node, CUgraphExec, CUgraphNode, const Fill*) \
  F(cudaGraphExecHostNodeSetParams, none, Context, cuGraphExecHostNodeSetParams, CUgraphExec, CUgraphNode, const HostNode*) \
  F(cudaGraphUpload, ptsz, Context, cuGraphUpload, CUgraphExec, CUstream) \
  F(cudaGraphLaunch, ptsz, Context, cuGraphLaunch, CUgraphExec, CUstream)

// Those of one major version.
#define PTXKIT_RUNTIME_CALLS_13(X, F) \
  F(cudaMemAdvise, none, Context, cuMemAdvise_v2, Address, size_t, int, Location) \
  F(cudaMemPrefetchAsync, ptsz, Context, cuMemPrefetchAsync_v2, Address, size_t, Location, unsigned, CUstream) \
  F(cudaStreamGetCaptureInfo, ptsz, Context, cuStreamGetCaptureInfo_v3, CUstream, int*, uint64_t*, CUgraph*, const CUgraphNode**, const EdgeData**, \
      size_t*) \
  F(cudaStreamUpdateCaptureDependencies, ptsz, Context, cuStreamUpdateCaptureDependencies_v2, CUstream, const CUgraphNode*, const EdgeData*, size_t, \
      unsigned) \
  F(cudaGraphGetEdges, none, Context, cuGraphGetEdges_v2, CUgraph, CUgraphNode*, CUgraphNode*, EdgeData*, size_t*) \
  F(cudaGraphAddDependencies, none, Context, cuGraphAddDependencies_v2, CUgraph, const CUgraphNode*, const CUgraphNode*, const EdgeData*, size_t) \
  F(cudaMemGetDefaultMemPool, none, Init, cuMemGetDefaultMemPool, CUmemoryPool*, const Location*, int) \
  F(cudaMemGetMemPool, none, Init, cuMemGetMemPool, CUmemoryPool*, const Location*, int)

#define PTXKIT_RUNTIME_CALLS_12(X, F) \
  F(cudaMemAdvise_v2, none, Context, cuMemAdvise_v2, Address, size_t, int, Location) \
  F(cudaMemPrefetchAsync_v2, ptsz, Context, cuMemPrefetchAsync_v2, Address, size_t, Location, unsigned, CUstream) \
  F(cudaStreamGetCaptureInfo_v3, ptsz, Context, cuStreamGetCaptureInfo_v3, CUstream, int*, uint64_t*, CUgraph*, const CUgraphNode**, const EdgeData**, \
      size_t*) \
  F(cudaStreamUpdateCaptureDependencies_v2, ptsz, Context, cuStreamUpdateCaptureDependencies_v2, CUstream, const CUgraphNode*, const EdgeData*, \
      size_t, unsigned) \
  F(cudaGraphGetEdges_v2, none, Context, cuGraphGetEdges_v2, CUgraph, CUgraphNode*, CUgraphNode*, EdgeData*, size_t*) \
  F(cudaGraphAddDependencies_v2, none, Context, cuGraphAddDependencies_v2, CUgraph, const CUgraphNode*, const CUgraphNode*, const EdgeData*, size_t) \
  X(cudaGetDeviceProperties_v2, none, Init, get_properties, void*, int) \
  F(cudaEventElapsedTime_v2, none, Context, cuEventElapsedTime, float*, CUevent, CUevent) \
  F(cudaMemAdvise, none, Context, cuMemAdvise, Address, size_t, int, int) \
  F(cudaMemPrefetchAsync, ptsz, Context, cuMemPrefetchAsync, Address, size_t, int, CUstream) \
  F(cudaStreamGetCaptureInfo, ptsz, Context, cuStreamGetCaptureInfo, CUstream, int*, uint64_t*) \
  F(cudaStreamGetCaptureInfo_v2, ptsz, Context, cuStreamGetCaptureInfo_v2, CUstream, int*, uint64_t*, CUgraph*, const CUgraphNode**, size_t*) \
  F(cudaStreamUpdateCaptureDependencies, ptsz, Context, cuStreamUpdateCaptureDependencies, CUstream, const CUgraphNode*, size_t, unsigned) \
  F(cudaGraphGetEdges, none, Context, cuGraphGetEdges, CUgraph, CUgraphNode*, CUgraphNode*, size_t*) \
  F(cudaGraphAddDependencies, none, Context, cuGraphAddDependencies, CUgraph, const CUgraphNode*, const CUgraphNode*, size_t) \
  F(cudaThreadSynchronize, none, Context, cuCtxSynchronize) \
  X(cudaThreadExit, none, Init, reset_device) \
  F(cudaThreadGetLimit, none, Context, cuCtxGetLimit, size_t*, int) \
  F(cudaThreadSetLimit, none, Context, cuCtxSetLimit, int, size_t)
// clang-format on
