// The calls that our libcuda.so.1 has. A row gives:
//   - the name, and the suffix that its symbol has in this version;
//   - the suffix of its twin for per-thread default streams;
//   - the version of CUDA that brought this signature, by which cuGetProcAddress chooses;
//   - what it needs: Nothing, Init (cuInit), a current Context with no sticky error, or that and NoCapture in its way;
//   - the function that implements it, and the parameters.
#pragma once

// clang-format off
#define PTXKIT_DRIVER_CALLS(X) \
  /* Errors and versions */ \
  X(cuGetErrorName, , none, 6000, Nothing, name_error, Result, const char**) \
  X(cuGetErrorString, , none, 6000, Nothing, describe_error, Result, const char**) \
  X(cuInit, , none, 2000, Nothing, initialize, unsigned) \
  X(cuDriverGetVersion, , none, 2020, Nothing, get_version, int*) \
  X(cuGetProcAddress, , none, 11030, Nothing, find_call_v1, const char*, void**, int, uint64_t) \
  X(cuGetProcAddress, _v2, none, 12000, Nothing, find_call, const char*, void**, int, uint64_t, int*) \
  /* The device */ \
  X(cuDeviceGet, , none, 2000, Init, get_device, int*, int) \
  X(cuDeviceGetCount, , none, 2000, Init, count_devices, int*) \
  X(cuDeviceGetName, , none, 2000, Init, get_device_name, char*, int, int) \
  X(cuDeviceGetUuid, , none, 9020, Init, get_device_uuid, Uuid*, int) \
  X(cuDeviceGetUuid, _v2, none, 11040, Init, get_device_uuid, Uuid*, int) \
  X(cuDeviceTotalMem, _v2, none, 3020, Init, get_device_bytes, size_t*, int) \
  X(cuDeviceGetAttribute, , none, 2000, Init, get_device_attribute, int*, int, int) \
  X(cuDeviceComputeCapability, , none, 2000, Init, get_capability, int*, int*, int) \
  X(cuDeviceGetPCIBusId, , none, 4010, Init, get_bus_id, char*, int, int) \
  X(cuDeviceGetByPCIBusId, , none, 4010, Init, find_device_on_bus, int*, const char*) \
  X(cuDeviceCanAccessPeer, , none, 4000, Init, can_access_peer, int*, int, int) \
  /* Contexts */ \
  X(cuDevicePrimaryCtxRetain, , none, 7000, Init, retain_primary, CUcontext*, int) \
  X(cuDevicePrimaryCtxRelease, , none, 7000, Init, release_primary, int) \
  X(cuDevicePrimaryCtxRelease, _v2, none, 11000, Init, release_primary, int) \
  X(cuDevicePrimaryCtxReset, , none, 7000, Init, reset_primary, int) \
  X(cuDevicePrimaryCtxReset, _v2, none, 11000, Init, reset_primary, int) \
  X(cuDevicePrimaryCtxSetFlags, , none, 7000, Init, set_primary_flags, int, unsigned) \
  X(cuDevicePrimaryCtxSetFlags, _v2, none, 11000, Init, set_primary_flags, int, unsigned) \
  X(cuDevicePrimaryCtxGetState, , none, 7000, Init, get_primary_state, int, unsigned*, int*) \
  X(cuCtxCreate, _v2, none, 3020, Init, create_context, CUcontext*, unsigned, int) \
  X(cuCtxCreate, _v3, none, 11040, Init, create_context_v3, CUcontext*, void*, int, unsigned, int) \
  X(cuCtxCreate, _v4, none, 12050, Init, create_context_v4, CUcontext*, const void*, unsigned, int) \
  X(cuCtxDestroy, _v2, none, 4000, Init, destroy_context, CUcontext) \
  X(cuCtxDetach, , none, 2000, Init, destroy_context, CUcontext) \
  X(cuCtxPushCurrent, _v2, none, 4000, Init, push_context, CUcontext) \
  X(cuCtxPopCurrent, _v2, none, 4000, Init, pop_context, CUcontext*) \
  X(cuCtxSetCurrent, , none, 4000, Init, set_current_context, CUcontext) \
  X(cuCtxGetCurrent, , none, 4000, Init, get_current_context, CUcontext*) \
  X(cuCtxGetDevice, , none, 2000, Init, get_current_device, int*) \
  X(cuCtxGetDevice, _v2, none, 13000, Init, get_context_device, int*, CUcontext) \
  X(cuCtxGetFlags, , none, 7000, Init, get_context_flags, unsigned*) \
  X(cuCtxSetFlags, , none, 12010, Context, set_context_flags, unsigned) \
  X(cuCtxGetId, , none, 12000, Init, get_context_id, CUcontext, uint64_t*) \
  X(cuCtxGetApiVersion, , none, 3020, Init, get_context_version, CUcontext, unsigned*) \
  X(cuCtxSynchronize, , none, 2000, Init, synchronize_current_context) \
  X(cuCtxSynchronize, _v2, none, 13000, Init, synchronize_context, CUcontext) \
  X(cuCtxGetLimit, , none, 3010, Context, get_limit, size_t*, int) \
  X(cuCtxSetLimit, , none, 3010, Context, set_limit, int, size_t) \
  X(cuCtxGetCacheConfig, , none, 3020, Context, get_cache_preference, int*) \
  X(cuCtxSetCacheConfig, , none, 3020, Context, set_cache_preference, int) \
  X(cuCtxGetSharedMemConfig, , none, 4020, Context, get_bank_size, int*) \
  X(cuCtxSetSharedMemConfig, , none, 4020, Context, set_bank_size, int) \
  X(cuCtxGetStreamPriorityRange, , none, 5050, Context, get_priority_range, int*, int*) \
  X(cuCtxResetPersistingL2Cache, , none, 11000, Context, accept_hint) \
  X(cuProfilerStart, , none, 4000, Context, accept_hint) \
  X(cuProfilerStop, , none, 4000, Context, accept_hint) \
  /* Modules, libraries and linking */ \
  X(cuModuleLoad, , none, 2000, NoCapture, load_module_file, CUmodule*, const char*) \
  X(cuModuleLoadData, , none, 2000, NoCapture, load_module, CUmodule*, const void*) \
  X(cuModuleLoadFatBinary, , none, 2000, NoCapture, load_module, CUmodule*, const void*) \
  X(cuModuleLoadDataEx, , none, 2010, NoCapture, load_module_with_options, CUmodule*, const void*, unsigned, int*, void**) \
  X(cuModuleUnload, , none, 2000, Init, unload_module, CUmodule) \
  X(cuModuleGetLoadingMode, , none, 11070, Init, get_loading_mode, int*) \
  X(cuModuleGetFunction, , none, 2000, Init, get_function, CUfunction*, CUmodule, const char*) \
  X(cuModuleGetFunctionCount, , none, 12040, Init, count_functions, unsigned*, CUmodule) \
  X(cuModuleEnumerateFunctions, , none, 12040, Init, list_functions, CUfunction*, unsigned, CUmodule) \
  X(cuModuleGetGlobal, _v2, none, 3020, Init, get_variable, Address*, size_t*, CUmodule, const char*) \
  X(cuLibraryLoadData, , none, 12000, Init, load_library, CUlibrary*, const void*, int*, void**, unsigned, int*, void**, unsigned) \
  X(cuLibraryLoadFromFile, , none, 12000, Init, load_library_file, CUlibrary*, const char*, int*, void**, unsigned, int*, void**, unsigned) \
  X(cuLibraryUnload, , none, 12000, Init, unload_library, CUlibrary) \
  X(cuLibraryGetKernel, , none, 12000, Init, get_kernel, CUfunction*, CUlibrary, const char*) \
  X(cuLibraryGetKernelCount, , none, 12040, Init, count_kernels, unsigned*, CUlibrary) \
  X(cuLibraryEnumerateKernels, , none, 12040, Init, list_kernels, CUfunction*, unsigned, CUlibrary) \
  X(cuLibraryGetModule, , none, 12000, Context, get_library_module, CUmodule*, CUlibrary) \
  X(cuLibraryGetGlobal, , none, 12000, Context, get_library_variable, Address*, size_t*, CUlibrary, const char*) \
  X(cuLibraryGetManaged, , none, 12000, Init, get_managed_variable, Address*, size_t*, CUlibrary, const char*) \
  X(cuKernelGetFunction, , none, 12000, Context, get_kernel_function, CUfunction*, CUfunction) \
  X(cuKernelGetLibrary, , none, 12050, Init, get_kernel_library, CUlibrary*, CUfunction) \
  X(cuLinkCreate, _v2, none, 6050, Init, create_link, unsigned, int*, void**, CUlinkState*) \
  X(cuLinkAddData, _v2, none, 6050, Init, add_to_link, CUlinkState, JitInput, const void*, size_t, const char*, unsigned, int*, void**) \
  X(cuLinkAddFile, _v2, none, 6050, Init, add_file_to_link, CUlinkState, JitInput, const char*, unsigned, int*, void**) \
  X(cuLinkComplete, , none, 5050, Init, complete_link, CUlinkState, const void**, size_t*) \
  X(cuLinkDestroy, , none, 5050, Init, destroy_link, CUlinkState) \
  /* Functions and occupancy */ \
  X(cuFuncGetAttribute, , none, 2020, Init, get_function_attribute, int*, FunctionAttribute, CUfunction) \
  X(cuFuncSetAttribute, , none, 9000, Init, set_function_attribute, CUfunction, FunctionAttribute, int) \
  X(cuFuncSetCacheConfig, , none, 3000, Init, set_function_cache, CUfunction, int) \
  X(cuFuncSetSharedMemConfig, , none, 4020, Init, set_function_bank_size, CUfunction, int) \
  X(cuFuncSetBlockShape, , none, 2000, Init, set_block_shape, CUfunction, int, int, int) \
  X(cuFuncGetModule, , none, 11000, Init, get_function_module, CUmodule*, CUfunction) \
  X(cuFuncGetName, , none, 12030, Init, get_function_name, const char**, CUfunction) \
  X(cuFuncGetParamInfo, , none, 12040, Init, get_parameter, CUfunction, size_t, size_t*, size_t*) \
  X(cuFuncIsLoaded, , none, 12040, Init, get_function_state, int*, CUfunction) \
  X(cuFuncLoad, , none, 12040, Init, load_function, CUfunction) \
  X(cuKernelGetAttribute, , none, 12000, Init, get_kernel_attribute, int*, FunctionAttribute, CUfunction, int) \
  X(cuKernelSetAttribute, , none, 12000, Init, set_kernel_attribute, FunctionAttribute, int, CUfunction, int) \
  X(cuKernelSetCacheConfig, , none, 12000, Init, set_kernel_cache, CUfunction, int, int) \
  X(cuKernelGetName, , none, 12030, Init, get_function_name, const char**, CUfunction) \
  X(cuKernelGetParamInfo, , none, 12040, Init, get_parameter, CUfunction, size_t, size_t*, size_t*) \
  X(cuOccupancyMaxActiveBlocksPerMultiprocessor, , none, 6050, Context, count_resident_blocks, int*, CUfunction, int, size_t) \
  X(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, , none, 7000, Context, count_resident_blocks_with_flags, int*, CUfunction, int, size_t, \
      unsigned) \
  X(cuOccupancyMaxPotentialBlockSize, , none, 6050, Context, suggest_block, int*, int*, CUfunction, SharedBytesOfBlock, size_t, int) \
  X(cuOccupancyMaxPotentialBlockSizeWithFlags, , none, 7000, Context, suggest_block_with_flags, int*, int*, CUfunction, SharedBytesOfBlock, size_t, \
      int, unsigned) \
  X(cuOccupancyAvailableDynamicSMemPerBlock, , none, 10020, Context, get_available_shared, size_t*, CUfunction, int, int) \
  X(cuOccupancyMaxPotentialClusterSize, , none, 11070, Context, get_largest_cluster, int*, CUfunction, const LaunchDescription*) \
  X(cuOccupancyMaxActiveClusters, , none, 11070, Context, count_resident_clusters, int*, CUfunction, const LaunchDescription*) \
  /* Launches */ \
  X(cuLaunchKernel, , ptsz, 4000, Init, launch_kernel, CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, CUstream, \
      void**, void**) \
  X(cuLaunchCooperativeKernel, , ptsz, 9000, Init, launch_cooperative, CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, \
      unsigned, CUstream, void**) \
  X(cuLaunchKernelEx, , ptsz, 11060, Init, launch_described, const LaunchDescription*, CUfunction, void**, void**) \
  X(cuLaunchHostFunc, , ptsz, 10000, Init, launch_on_host, CUstream, HostFunction, void*) \
  X(cuStreamAddCallback, , ptsz, 5000, Init, add_callback, CUstream, StreamCallback, void*, unsigned) \
  X(cuTensorMapEncodeTiled, , none, 12000, Init, encode_tensor_map, void*, int, unsigned, Address, const uint64_t*, const uint64_t*, const unsigned*, \
      const unsigned*, int, int, int, int) \
  X(cuTensorMapReplaceAddress, , none, 12000, Init, move_tensor_map, void*, Address) \
  /* Memory */ \
  X(cuMemGetInfo, _v2, none, 3020, Context, get_free_bytes, size_t*, size_t*) \
  X(cuMemAlloc, _v2, none, 3020, NoCapture, allocate, Address*, size_t) \
  X(cuMemAllocPitch, _v2, none, 3020, NoCapture, allocate_rows, Address*, size_t*, size_t, size_t, unsigned) \
  X(cuMemAllocManaged, , none, 6000, NoCapture, allocate_managed, Address*, size_t, unsigned) \
  X(cuMemFree, _v2, none, 3020, NoCapture, free_memory, Address) \
  X(cuMemAllocHost, _v2, none, 3020, NoCapture, allocate_pinned, Address*, size_t) \
  X(cuMemHostAlloc, , none, 2020, NoCapture, allocate_pinned_with_flags, Address*, size_t, unsigned) \
  X(cuMemFreeHost, , none, 2000, NoCapture, free_pinned, Address) \
  X(cuMemHostRegister, _v2, none, 6050, NoCapture, register_host, Address, size_t, unsigned) \
  X(cuMemHostUnregister, , none, 4000, NoCapture, unregister_host, Address) \
  X(cuMemHostGetDevicePointer, _v2, none, 3020, Context, get_mapped_address, Address*, Address, unsigned) \
  X(cuMemHostGetFlags, , none, 2030, Context, get_pinned_flags, unsigned*, Address) \
  X(cuMemGetAddressRange, _v2, none, 3020, Context, get_address_range, Address*, size_t*, Address) \
  X(cuPointerGetAttribute, , none, 4000, Init, get_pointer_attribute, void*, PointerAttribute, Address) \
  X(cuPointerGetAttributes, , none, 7000, Init, get_pointer_attributes, unsigned, const PointerAttribute*, void**, Address) \
  X(cuPointerSetAttribute, , none, 6000, Init, set_pointer_attribute, const void*, PointerAttribute, Address) \
  X(cuMemAdvise, , none, 8000, Context, advise_device, Address, size_t, int, int) \
  X(cuMemAdvise, _v2, none, 12020, Context, advise, Address, size_t, int, Location) \
  X(cuMemPrefetchAsync, , ptsz, 8000, Init, prefetch_to_device, Address, size_t, int, CUstream) \
  X(cuMemPrefetchAsync, _v2, ptsz, 12020, Init, prefetch, Address, size_t, Location, unsigned, CUstream) \
  X(cuStreamAttachMemAsync, , ptsz, 6000, Init, attach_managed, CUstream, Address, size_t, unsigned) \
  /* Stream-ordered memory */ \
  X(cuMemAllocAsync, , ptsz, 11020, Init, allocate_in_stream, Address*, size_t, CUstream) \
  X(cuMemAllocFromPoolAsync, , ptsz, 11020, Init, allocate_from_pool, Address*, size_t, CUmemoryPool, CUstream) \
  X(cuMemFreeAsync, , ptsz, 11020, Init, free_in_stream, Address, CUstream) \
  X(cuDeviceGetDefaultMemPool, , none, 11020, Init, get_default_pool, CUmemoryPool*, int) \
  X(cuDeviceGetMemPool, , none, 11020, Init, get_current_pool, CUmemoryPool*, int) \
  X(cuDeviceSetMemPool, , none, 11020, Init, set_current_pool, int, CUmemoryPool) \
  X(cuMemGetDefaultMemPool, , none, 13000, Init, get_default_pool_at, CUmemoryPool*, const Location*, int) \
  X(cuMemGetMemPool, , none, 13000, Init, get_current_pool_at, CUmemoryPool*, const Location*, int) \
  X(cuMemPoolCreate, , none, 11020, Init, create_pool, CUmemoryPool*, const PoolProperties*) \
  X(cuMemPoolDestroy, , none, 11020, Init, destroy_pool, CUmemoryPool) \
  X(cuMemPoolTrimTo, , none, 11020, Init, trim_pool, CUmemoryPool, size_t) \
  X(cuMemPoolGetAttribute, , none, 11020, Init, get_pool_attribute, CUmemoryPool, int, void*) \
  X(cuMemPoolSetAttribute, , none, 11020, Init, set_pool_attribute, CUmemoryPool, int, const void*) \
  X(cuMemPoolGetAccess, , none, 11020, Init, get_pool_access, int*, CUmemoryPool, const Location*) \
  X(cuMemPoolSetAccess, , none, 11020, Init, set_pool_access, CUmemoryPool, const PoolAccess*, size_t) \
  /* Copies and fills */ \
  X(cuMemcpy, , ptds, 4000, Context, copy_any, Address, Address, size_t) \
  X(cuMemcpyHtoD, _v2, ptds, 3020, Context, upload, Address, Address, size_t) \
  X(cuMemcpyDtoH, _v2, ptds, 3020, Context, download, Address, Address, size_t) \
  X(cuMemcpyDtoD, _v2, ptds, 3020, Context, copy_on_device, Address, Address, size_t) \
  X(cuMemcpyPeer, , ptds, 4000, Context, copy_to_peer, Address, CUcontext, Address, CUcontext, size_t) \
  X(cuMemcpy2D, _v2, ptds, 3020, Context, copy_2d, const Copy2D*) \
  X(cuMemcpy2DUnaligned, _v2, ptds, 3020, Context, copy_2d, const Copy2D*) \
  X(cuMemcpy3D, _v2, ptds, 3020, Context, copy_3d, const Copy3D*) \
  X(cuMemcpy3DPeer, , ptds, 4000, Context, copy_3d, const Copy3D*) \
  X(cuMemcpyAsync, , ptsz, 4000, Init, queue_copy_any, Address, Address, size_t, CUstream) \
  X(cuMemcpyHtoDAsync, _v2, ptsz, 3020, Init, queue_upload, Address, Address, size_t, CUstream) \
  X(cuMemcpyDtoHAsync, _v2, ptsz, 3020, Init, queue_download, Address, Address, size_t, CUstream) \
  X(cuMemcpyDtoDAsync, _v2, ptsz, 3020, Init, queue_copy_on_device, Address, Address, size_t, CUstream) \
  X(cuMemcpyPeerAsync, , ptsz, 4000, Init, queue_copy_to_peer, Address, CUcontext, Address, CUcontext, size_t, CUstream) \
  X(cuMemcpy2DAsync, _v2, ptsz, 3020, Init, queue_copy_2d, const Copy2D*, CUstream) \
  X(cuMemcpy3DAsync, _v2, ptsz, 3020, Init, queue_copy_3d, const Copy3D*, CUstream) \
  X(cuMemcpy3DPeerAsync, , ptsz, 4000, Init, queue_copy_3d, const Copy3D*, CUstream) \
  X(cuMemsetD8, _v2, ptds, 3020, Context, fill_8, Address, unsigned char, size_t) \
  X(cuMemsetD16, _v2, ptds, 3020, Context, fill_16, Address, unsigned short, size_t) \
  X(cuMemsetD32, _v2, ptds, 3020, Context, fill_32, Address, unsigned, size_t) \
  X(cuMemsetD2D8, _v2, ptds, 3020, Context, fill_rows_8, Address, size_t, unsigned char, size_t, size_t) \
  X(cuMemsetD2D16, _v2, ptds, 3020, Context, fill_rows_16, Address, size_t, unsigned short, size_t, size_t) \
  X(cuMemsetD2D32, _v2, ptds, 3020, Context, fill_rows_32, Address, size_t, unsigned, size_t, size_t) \
  X(cuMemsetD8Async, , ptsz, 3020, Init, queue_fill_8, Address, unsigned char, size_t, CUstream) \
  X(cuMemsetD16Async, , ptsz, 3020, Init, queue_fill_16, Address, unsigned short, size_t, CUstream) \
  X(cuMemsetD32Async, , ptsz, 3020, Init, queue_fill_32, Address, unsigned, size_t, CUstream) \
  X(cuMemsetD2D8Async, , ptsz, 3020, Init, queue_fill_rows_8, Address, size_t, unsigned char, size_t, size_t, CUstream) \
  X(cuMemsetD2D16Async, , ptsz, 3020, Init, queue_fill_rows_16, Address, size_t, unsigned short, size_t, size_t, CUstream) \
  X(cuMemsetD2D32Async, , ptsz, 3020, Init, queue_fill_rows_32, Address, size_t, unsigned, size_t, size_t, CUstream) \
  /* Streams and events */ \
  X(cuStreamCreate, , none, 2000, Context, create_stream, CUstream*, unsigned) \
  X(cuStreamCreateWithPriority, , none, 5050, Context, create_stream_with_priority, CUstream*, unsigned, int) \
  X(cuStreamDestroy, _v2, none, 4000, Init, destroy_stream, CUstream) \
  X(cuStreamGetFlags, , ptsz, 5050, Init, get_stream_flags, CUstream, unsigned*) \
  X(cuStreamGetPriority, , ptsz, 5050, Init, get_stream_priority, CUstream, int*) \
  X(cuStreamGetId, , ptsz, 12000, Init, get_stream_id, CUstream, uint64_t*) \
  X(cuStreamGetDevice, , ptsz, 12080, Init, get_stream_device, CUstream, int*) \
  X(cuStreamGetCtx, , ptsz, 9020, Init, get_stream_context, CUstream, CUcontext*) \
  X(cuStreamGetCtx, _v2, ptsz, 12050, Init, get_stream_contexts, CUstream, CUcontext*, void**) \
  X(cuStreamGetGreenCtx, , none, 12040, Init, get_stream_green_context, CUstream, void**) \
  X(cuStreamGetAttribute, , ptsz, 11000, Init, get_stream_attribute, CUstream, LaunchAttribute::Id, AttributeValue*) \
  X(cuStreamSetAttribute, , ptsz, 11000, Init, set_stream_attribute, CUstream, LaunchAttribute::Id, const AttributeValue*) \
  X(cuStreamCopyAttributes, , ptsz, 11000, Init, copy_stream_attributes, CUstream, CUstream) \
  X(cuStreamQuery, , ptsz, 2000, Init, query_stream, CUstream) \
  X(cuStreamSynchronize, , ptsz, 2000, Init, synchronize_stream, CUstream) \
  X(cuStreamWaitEvent, , ptsz, 3020, Init, await_event, CUstream, CUevent, unsigned) \
  X(cuEventCreate, , none, 2000, Context, create_event, CUevent*, unsigned) \
  X(cuEventDestroy, _v2, none, 4000, Init, destroy_event, CUevent) \
  X(cuEventRecord, , ptsz, 2000, Init, record_event, CUevent, CUstream) \
  X(cuEventRecordWithFlags, , ptsz, 11010, Init, record_event_with_flags, CUevent, CUstream, unsigned) \
  X(cuEventQuery, , none, 2000, Init, query_event, CUevent) \
  X(cuEventSynchronize, , none, 2000, Init, synchronize_event, CUevent) \
  X(cuEventElapsedTime, , none, 2000, Init, time_events, float*, CUevent, CUevent) \
  X(cuEventElapsedTime, _v2, none, 12080, Init, time_events, float*, CUevent, CUevent) \
  /* Capture */ \
  X(cuStreamBeginCapture, _v2, ptsz, 10010, Init, begin_capture, CUstream, int) \
  X(cuStreamBeginCaptureToGraph, , ptsz, 12030, Init, begin_capture_into, CUstream, CUgraph, const CUgraphNode*, const EdgeData*, size_t, int) \
  X(cuStreamEndCapture, , ptsz, 10000, Init, end_capture, CUstream, CUgraph*) \
  X(cuStreamIsCapturing, , ptsz, 10000, Init, get_capture_status, CUstream, int*) \
  X(cuStreamGetCaptureInfo, , ptsz, 10010, Init, get_capture_v1, CUstream, int*, uint64_t*) \
  X(cuStreamGetCaptureInfo, _v2, ptsz, 11030, Init, get_capture_v2, CUstream, int*, uint64_t*, CUgraph*, const CUgraphNode**, size_t*) \
  X(cuStreamGetCaptureInfo, _v3, ptsz, 12030, Init, get_capture, CUstream, int*, uint64_t*, CUgraph*, const CUgraphNode**, const EdgeData**, size_t*) \
  X(cuStreamUpdateCaptureDependencies, , ptsz, 11030, Init, move_frontier_v1, CUstream, const CUgraphNode*, size_t, unsigned) \
  X(cuStreamUpdateCaptureDependencies, _v2, ptsz, 12030, Init, move_frontier, CUstream, const CUgraphNode*, const EdgeData*, size_t, unsigned) \
  X(cuThreadExchangeStreamCaptureMode, , none, 10010, Init, exchange_capture_mode, int*) \
  /* Graphs */ \
  X(cuGraphCreate, , none, 10000, Init, create_graph, CUgraph*, unsigned) \
  X(cuGraphClone, , none, 10000, Init, clone_graph, CUgraph*, CUgraph) \
  X(cuGraphDestroy, , none, 10000, Init, destroy_graph, CUgraph) \
  X(cuGraphGetNodes, , none, 10000, Init, list_nodes, CUgraph, CUgraphNode*, size_t*) \
  X(cuGraphGetRootNodes, , none, 10000, Init, list_roots, CUgraph, CUgraphNode*, size_t*) \
  X(cuGraphGetEdges, , none, 10000, Init, list_edges_v1, CUgraph, CUgraphNode*, CUgraphNode*, size_t*) \
  X(cuGraphGetEdges, _v2, none, 12030, Init, list_edges, CUgraph, CUgraphNode*, CUgraphNode*, EdgeData*, size_t*) \
  X(cuGraphAddDependencies, , none, 10000, Init, add_edges_v1, CUgraph, const CUgraphNode*, const CUgraphNode*, size_t) \
  X(cuGraphAddDependencies, _v2, none, 12030, Init, add_edges, CUgraph, const CUgraphNode*, const CUgraphNode*, const EdgeData*, size_t) \
  X(cuGraphNodeGetType, , none, 10000, Init, get_node_type, CUgraphNode, int*) \
  X(cuGraphAddEmptyNode, , none, 10000, Init, add_empty_node, CUgraphNode*, CUgraph, const CUgraphNode*, size_t) \
  X(cuGraphAddKernelNode, , none, 10000, Init, add_kernel_node_v1, CUgraphNode*, CUgraph, const CUgraphNode*, size_t, const KernelNode*) \
  X(cuGraphAddKernelNode, _v2, none, 12000, Init, add_kernel_node, CUgraphNode*, CUgraph, const CUgraphNode*, size_t, const KernelNodeV2*) \
  X(cuGraphAddMemcpyNode, , none, 10000, Init, add_copy_node, CUgraphNode*, CUgraph, const CUgraphNode*, size_t, const Copy3D*, CUcontext) \
  X(cuGraphAddMemsetNode, , none, 10000, Init, add_fill_node, CUgraphNode*, CUgraph, const CUgraphNode*, size_t, const Fill*, CUcontext) \
  X(cuGraphAddHostNode, , none, 10000, Init, add_host_node, CUgraphNode*, CUgraph, const CUgraphNode*, size_t, const HostNode*) \
  X(cuGraphAddChildGraphNode, , none, 10000, Init, add_graph_node, CUgraphNode*, CUgraph, const CUgraphNode*, size_t, CUgraph) \
  X(cuGraphAddEventRecordNode, , none, 11010, Init, add_record_node, CUgraphNode*, CUgraph, const CUgraphNode*, size_t, CUevent) \
  X(cuGraphAddEventWaitNode, , none, 11010, Init, add_wait_node, CUgraphNode*, CUgraph, const CUgraphNode*, size_t, CUevent) \
  X(cuGraphKernelNodeSetParams, , none, 10000, Init, set_kernel_node_v1, CUgraphNode, const KernelNode*) \
  X(cuGraphKernelNodeSetParams, _v2, none, 12000, Init, set_kernel_node, CUgraphNode, const KernelNodeV2*) \
  X(cuUserObjectCreate, , none, 11030, Init, create_user_object, CUuserObject*, void*, HostFunction, unsigned, unsigned) \
  X(cuUserObjectRetain, , none, 11030, Init, retain_user_object, CUuserObject, unsigned) \
  X(cuUserObjectRelease, , none, 11030, Init, release_user_object, CUuserObject, unsigned) \
  X(cuGraphRetainUserObject, , none, 11030, Init, retain_for_graph, CUgraph, CUuserObject, unsigned, unsigned) \
  X(cuGraphReleaseUserObject, , none, 11030, Init, release_for_graph, CUgraph, CUuserObject, unsigned) \
  X(cuGraphInstantiate, , none, 10000, Context, instantiate_v1, CUgraphExec*, CUgraph, CUgraphNode*, char*, size_t) \
  X(cuGraphInstantiate, _v2, none, 11000, Context, instantiate_v1, CUgraphExec*, CUgraph, CUgraphNode*, char*, size_t) \
  X(cuGraphInstantiateWithFlags, , none, 11040, Context, instantiate, CUgraphExec*, CUgraph, uint64_t) \
  X(cuGraphInstantiateWithParams, , ptsz, 12000, Context, instantiate_with_parameters, CUgraphExec*, CUgraph, InstantiateParameters*) \
  X(cuGraphExecDestroy, , none, 10000, Init, destroy_instance, CUgraphExec) \
  X(cuGraphExecGetFlags, , none, 12000, Init, get_instance_flags, CUgraphExec, uint64_t*) \
  X(cuGraphExecUpdate, , none, 10020, Init, update_instance_v1, CUgraphExec, CUgraph, CUgraphNode*, int*) \
  X(cuGraphExecUpdate, _v2, none, 12000, Init, update_instance, CUgraphExec, CUgraph, UpdateOutcome*) \
  X(cuGraphExecKernelNodeSetParams, , none, 10010, Init, update_kernel_node_v1, CUgraphExec, CUgraphNode, const KernelNode*) \
  X(cuGraphExecKernelNodeSetParams, _v2, none, 12000, Init, update_kernel_node, CUgraphExec, CUgraphNode, const KernelNodeV2*) \
  X(cuGraphExecMemcpyNodeSetParams, , none, 10020, Init, update_copy_node, CUgraphExec, CUgraphNode, const Copy3D*, CUcontext) \
  X(cuGraphExecMemsetNodeSetParams, , none, 10020, Init, update_fill_node, CUgraphExec, CUgraphNode, const Fill*, CUcontext) \
  X(cuGraphExecHostNodeSetParams, , none, 10020, Init, update_host_node, CUgraphExec, CUgraphNode, const HostNode*) \
  X(cuGraphUpload, , ptsz, 11010, Init, upload_graph, CUgraphExec, CUstream) \
  X(cuGraphLaunch, , ptsz, 10000, Init, launch_graph, CUgraphExec, CUstream)
// clang-format on
