// The part of the CUDA Driver API that we call, declared here so that building needs no toolkit.
// tests/loader/abi_test.cpp holds every line to cuda.h.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace ptxkit::cuda {

using Result = int;
using Handle = void*;  // A context, module, function, stream, event, graph or user object.
using Address = unsigned long long;

// clang-format off
#define PTXKIT_CUDA_CONSTANTS(X)                                                    \
  X(kSuccess,               0,   CUDA_SUCCESS)                                      \
  X(kNotReady,              600, CUDA_ERROR_NOT_READY)                              \
  X(kCaptureUnsupported,    900, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED)             \
  X(kMaxThreadsPerBlock,    1,   CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)         \
  X(kMaxBlockX,             2,   CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X)               \
  X(kMaxBlockY,             3,   CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y)               \
  X(kMaxBlockZ,             4,   CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)               \
  X(kMaxGridX,              5,   CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X)                \
  X(kMaxGridY,              6,   CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y)                \
  X(kMaxGridZ,              7,   CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)                \
  X(kMultiprocessors,       16,  CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)          \
  X(kCapabilityMajor,       75,  CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)      \
  X(kCapabilityMinor,       76,  CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)      \
  X(kMaxSharedOptIn,        97,  CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN) \
  X(kFunctionMaxThreads,    0,   CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)           \
  X(kFunctionShared,        1,   CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)               \
  X(kFunctionConstant,      2,   CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES)                \
  X(kFunctionLocal,         3,   CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)                \
  X(kFunctionRegisters,     4,   CU_FUNC_ATTRIBUTE_NUM_REGS)                        \
  X(kFunctionMaxDynamicShared, 8, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)  \
  X(kFunctionLargeClusters, 14,  CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED) \
  X(kJitMaxRegisters,       0,   CU_JIT_MAX_REGISTERS)                              \
  X(kJitWallTime,           2,   CU_JIT_WALL_TIME)                                  \
  X(kJitInfoLog,            3,   CU_JIT_INFO_LOG_BUFFER)                            \
  X(kJitInfoLogSize,        4,   CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES)                 \
  X(kJitErrorLog,           5,   CU_JIT_ERROR_LOG_BUFFER)                           \
  X(kJitErrorLogSize,       6,   CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES)                \
  X(kJitOptimizationLevel,  7,   CU_JIT_OPTIMIZATION_LEVEL)                         \
  X(kJitVerboseLog,         12,  CU_JIT_LOG_VERBOSE)                                \
  X(kJitLineInfo,           13,  CU_JIT_GENERATE_LINE_INFO)                         \
  X(kEventWithoutTiming,    2,   CU_EVENT_DISABLE_TIMING)                           \
  X(kRegisterMapped,        2,   CU_MEMHOSTREGISTER_DEVICEMAP)                      \
  X(kCaptureNone,           0,   CU_STREAM_CAPTURE_STATUS_NONE)                     \
  X(kCaptureActive,         1,   CU_STREAM_CAPTURE_STATUS_ACTIVE)                   \
  X(kCaptureRelaxed,        2,   CU_STREAM_CAPTURE_MODE_RELAXED)                    \
  X(kObjectWithoutSync,     1,   CU_USER_OBJECT_NO_DESTRUCTOR_SYNC)                 \
  X(kMoveToGraph,           1,   CU_GRAPH_USER_OBJECT_MOVE)                         \
  X(kL2PromotionOf128,      2,   CU_TENSOR_MAP_L2_PROMOTION_L2_128B)                \
  X(kCooperative,           2,   CU_LAUNCH_ATTRIBUTE_COOPERATIVE)                   \
  X(kClusterDimension,      4,   CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)             \
  X(kEarlyStart,            6,   CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION)
// clang-format on

#define PTXKIT_CONSTANT(name, value, in_header) inline constexpr int name = value;
PTXKIT_CUDA_CONSTANTS(PTXKIT_CONSTANT)
#undef PTXKIT_CONSTANT

struct LaunchAttribute {
  int id;
  alignas(8) std::array<unsigned, 16> value;
};

struct LaunchDescription {
  std::array<unsigned, 3> grid;
  std::array<unsigned, 3> block;
  unsigned shared_bytes;
  Handle stream;
  LaunchAttribute* attributes;
  unsigned attribute_count;
};

// dlsym does not apply the header's renaming macros, so each entry gives the exact symbol. The plain names of the _v2
// ones are an old 32-bit ABI. cuEventElapsedTime_v2 would need a 12.8 driver.
// clang-format off
#define PTXKIT_CUDA_FUNCTIONS(X)                                                                      \
  X(init,                 cuInit,                       (unsigned))                                   \
  X(driver_version,       cuDriverGetVersion,           (int*))                                       \
  X(device_count,         cuDeviceGetCount,             (int*))                                       \
  X(device_get,           cuDeviceGet,                  (int*, int))                                  \
  X(device_name,          cuDeviceGetName,              (char*, int, int))                            \
  X(device_attribute,     cuDeviceGetAttribute,         (int*, int, int))                             \
  X(context_retain,       cuDevicePrimaryCtxRetain,     (Handle*, int))                               \
  X(context_release,      cuDevicePrimaryCtxRelease_v2, (int))                                        \
  X(context_push,         cuCtxPushCurrent_v2,          (Handle))                                     \
  X(context_pop,          cuCtxPopCurrent_v2,           (Handle*))                                    \
  X(context_synchronize,  cuCtxSynchronize,             ())                                           \
  X(module_load,          cuModuleLoadDataEx,           (Handle*, const void*, unsigned, int*, void**)) \
  X(module_unload,        cuModuleUnload,               (Handle))                                     \
  X(module_function,      cuModuleGetFunction,          (Handle*, Handle, const char*))               \
  X(module_global,        cuModuleGetGlobal_v2,         (Address*, std::size_t*, Handle, const char*)) \
  X(function_attribute,   cuFuncGetAttribute,           (int*, int, Handle))                          \
  X(function_set,         cuFuncSetAttribute,           (Handle, int, int))                           \
  X(allocate,             cuMemAlloc_v2,                (Address*, std::size_t))                      \
  X(free,                 cuMemFree_v2,                 (Address))                                    \
  X(copy_to_device,       cuMemcpyHtoDAsync_v2,         (Address, const void*, std::size_t, Handle))  \
  X(copy_on_device,       cuMemcpyDtoDAsync_v2,         (Address, Address, std::size_t, Handle))      \
  X(copy_to_host,         cuMemcpyDtoHAsync_v2,         (void*, Address, std::size_t, Handle))        \
  X(stream_create,        cuStreamCreate,               (Handle*, unsigned))                          \
  X(stream_destroy,       cuStreamDestroy_v2,           (Handle))                                     \
  X(stream_synchronize,   cuStreamSynchronize,          (Handle))                                     \
  X(stream_wait,          cuStreamWaitEvent,            (Handle, Handle, unsigned))                   \
  X(capture_status,       cuStreamIsCapturing,          (Handle, int*))                               \
  X(exchange_capture_mode, cuThreadExchangeStreamCaptureMode, (int*))                                 \
  X(event_create,         cuEventCreate,                (Handle*, unsigned))                          \
  X(event_destroy,        cuEventDestroy_v2,            (Handle))                                     \
  X(event_record,         cuEventRecord,                (Handle, Handle))                             \
  X(event_query,          cuEventQuery,                 (Handle))                                     \
  X(event_synchronize,    cuEventSynchronize,           (Handle))                                     \
  X(event_elapsed,        cuEventElapsedTime,           (float*, Handle, Handle))                     \
  X(launch,               cuLaunchKernel,               (Handle, unsigned, unsigned, unsigned, unsigned, unsigned, \
                                                         unsigned, unsigned, Handle, void**, void**))

#define PTXKIT_OPTIONAL_CUDA_FUNCTIONS(X)                                                             \
  X(launch_with_attributes, cuLaunchKernelEx,           (const LaunchDescription*, Handle, void**, void**)) \
  X(encode_tensor_map,    cuTensorMapEncodeTiled,       (void*, int, std::uint32_t, void*, const std::uint64_t*, const std::uint64_t*, \
                                                         const std::uint32_t*, const std::uint32_t*, int, int, int, int)) \
  X(host_register,        cuMemHostRegister_v2,         (void*, std::size_t, unsigned))               \
  X(host_unregister,      cuMemHostUnregister,          (void*))                                      \
  X(host_address,         cuMemHostGetDevicePointer_v2, (Address*, void*, unsigned))                  \
  X(capture_info,         cuStreamGetCaptureInfo_v2,    (Handle, int*, std::uint64_t*, Handle*, const Handle**, std::size_t*)) \
  X(object_create,        cuUserObjectCreate,           (Handle*, void*, void (*)(void*), unsigned, unsigned)) \
  X(object_release,       cuUserObjectRelease,          (Handle, unsigned))                           \
  X(graph_retain,         cuGraphRetainUserObject,      (Handle, Handle, unsigned, unsigned))
// clang-format on

}  // namespace ptxkit::cuda
