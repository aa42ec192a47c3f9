// The errors of the driver and the runtime, which number them alike. A row has the number, the name after "cudaError",
// and the one after "CUDA_ERROR_". An empty name means that that side lacks the error.
#pragma once

#include <cstdint>

// clang-format off
// Those that we return, with the text that programs print, and that their tests match.
#define PTXKIT_RESULTS(X) \
  X(1, InvalidValue, "INVALID_VALUE", "invalid argument") \
  X(2, MemoryAllocation, "OUT_OF_MEMORY", "out of memory") \
  X(3, InitializationError, "NOT_INITIALIZED", "initialization error") \
  X(4, CudartUnloading, "DEINITIALIZED", "driver shutting down") \
  X(9, InvalidConfiguration, "", "invalid configuration argument") \
  X(12, InvalidPitchValue, "", "invalid pitch argument") \
  X(13, InvalidSymbol, "", "invalid device symbol") \
  X(17, InvalidDevicePointer, "", "invalid device pointer") \
  X(21, InvalidMemcpyDirection, "", "invalid copy direction for memcpy") \
  X(52, MissingConfiguration, "", "__global__ function call is not configured") \
  X(98, InvalidDeviceFunction, "", "invalid device function") \
  X(100, NoDevice, "NO_DEVICE", "no CUDA-capable device is detected") \
  X(101, InvalidDevice, "INVALID_DEVICE", "invalid device ordinal") \
  X(200, InvalidKernelImage, "INVALID_IMAGE", "device kernel image is invalid") \
  X(201, DeviceUninitialized, "INVALID_CONTEXT", "invalid device context") \
  X(209, NoKernelImageForDevice, "NO_BINARY_FOR_GPU", "no kernel image is available for execution on the device") \
  X(215, UnsupportedLimit, "UNSUPPORTED_LIMIT", "limit is not supported on this architecture") \
  X(218, InvalidPtx, "INVALID_PTX", "a PTX JIT compilation failed") \
  X(301, FileNotFound, "FILE_NOT_FOUND", "file not found") \
  X(400, InvalidResourceHandle, "INVALID_HANDLE", "invalid resource handle") \
  X(401, IllegalState, "ILLEGAL_STATE", "the operation cannot be performed in the present state") \
  X(500, SymbolNotFound, "NOT_FOUND", "named symbol not found") \
  X(600, NotReady, "NOT_READY", "device not ready") \
  X(700, IllegalAddress, "ILLEGAL_ADDRESS", "an illegal memory access was encountered") \
  X(701, LaunchOutOfResources, "LAUNCH_OUT_OF_RESOURCES", "too many resources requested for launch") \
  X(702, LaunchTimeout, "LAUNCH_TIMEOUT", "the launch timed out and was terminated") \
  X(709, ContextIsDestroyed, "CONTEXT_IS_DESTROYED", "context is destroyed") \
  X(710, Assert, "ASSERT", "device-side assert triggered") \
  X(712, HostMemoryAlreadyRegistered, "HOST_MEMORY_ALREADY_REGISTERED", "part or all of the requested memory range is already mapped") \
  X(713, HostMemoryNotRegistered, "HOST_MEMORY_NOT_REGISTERED", "pointer does not correspond to a registered memory region") \
  X(715, IllegalInstruction, "ILLEGAL_INSTRUCTION", "an illegal instruction was encountered") \
  X(716, MisalignedAddress, "MISALIGNED_ADDRESS", "misaligned address") \
  X(719, LaunchFailure, "LAUNCH_FAILED", "unspecified launch failure") \
  X(720, CooperativeLaunchTooLarge, "COOPERATIVE_LAUNCH_TOO_LARGE", "too many blocks in cooperative launch") \
  X(800, NotPermitted, "NOT_PERMITTED", "operation not permitted") \
  X(801, NotSupported, "NOT_SUPPORTED", "operation not supported") \
  X(900, StreamCaptureUnsupported, "STREAM_CAPTURE_UNSUPPORTED", "operation not permitted when stream is capturing") \
  X(901, StreamCaptureInvalidated, "STREAM_CAPTURE_INVALIDATED", "operation failed due to a previous error during capture") \
  X(902, StreamCaptureMerge, "STREAM_CAPTURE_MERGE", "operation would result in a merge of separate capture sequences") \
  X(903, StreamCaptureUnmatched, "STREAM_CAPTURE_UNMATCHED", "capture was not ended in the same stream as it began") \
  X(904, StreamCaptureUnjoined, "STREAM_CAPTURE_UNJOINED", "capturing stream has unjoined work") \
  X(905, StreamCaptureIsolation, "STREAM_CAPTURE_ISOLATION", "dependency created on uncaptured work in another stream") \
  X(906, StreamCaptureImplicit, "STREAM_CAPTURE_IMPLICIT", "operation would make the legacy stream depend on a capturing blocking stream") \
  X(907, CapturedEvent, "CAPTURED_EVENT", "operation not permitted on an event last recorded in a capturing stream") \
  X(908, StreamCaptureWrongThread, "STREAM_CAPTURE_WRONG_THREAD", "attempt to terminate a thread-local capture sequence from another thread") \
  X(910, GraphExecUpdateFailure, "GRAPH_EXEC_UPDATE_FAILURE", "the graph update was not performed because it included changes which violated constraints specific to instantiated graph update") \
  X(912, InvalidClusterSize, "INVALID_CLUSTER_SIZE", "a kernel launch error has occurred due to cluster misconfiguration") \
  X(999, Unknown, "UNKNOWN", "unknown error")

// Those that we only name.
#define PTXKIT_OTHER_RESULTS(X) \
  X(5, "ProfilerDisabled", "PROFILER_DISABLED") X(6, "ProfilerNotInitialized", "PROFILER_NOT_INITIALIZED") \
  X(7, "ProfilerAlreadyStarted", "PROFILER_ALREADY_STARTED") X(8, "ProfilerAlreadyStopped", "PROFILER_ALREADY_STOPPED") \
  X(10, "VersionTranslation", "") X(16, "InvalidHostPointer", "") X(18, "InvalidTexture", "") X(19, "InvalidTextureBinding", "") \
  X(20, "InvalidChannelDescriptor", "") X(22, "AddressOfConstant", "") X(23, "TextureFetchFailed", "") X(24, "TextureNotBound", "") \
  X(25, "SynchronizationError", "") X(26, "InvalidFilterSetting", "") X(27, "InvalidNormSetting", "") X(28, "MixedDeviceExecution", "") \
  X(31, "NotYetImplemented", "") X(32, "MemoryValueTooLarge", "") X(34, "StubLibrary", "STUB_LIBRARY") X(35, "InsufficientDriver", "") \
  X(36, "CallRequiresNewerDriver", "CALL_REQUIRES_NEWER_DRIVER") X(37, "InvalidSurface", "") X(43, "DuplicateVariableName", "") \
  X(44, "DuplicateTextureName", "") X(45, "DuplicateSurfaceName", "") X(46, "DevicesUnavailable", "DEVICE_UNAVAILABLE") \
  X(47, "", "MULTICAST_RESOURCE_FULL") X(49, "IncompatibleDriverContext", "") X(53, "PriorLaunchFailure", "") \
  X(65, "LaunchMaxDepthExceeded", "") X(66, "LaunchFileScopedTex", "") X(67, "LaunchFileScopedSurf", "") X(68, "SyncDepthExceeded", "") \
  X(69, "LaunchPendingCountExceeded", "") X(102, "DeviceNotLicensed", "DEVICE_NOT_LICENSED") X(103, "SoftwareValidityNotEstablished", "") \
  X(127, "StartupFailure", "") X(202, "", "CONTEXT_ALREADY_CURRENT") X(205, "MapBufferObjectFailed", "MAP_FAILED") \
  X(206, "UnmapBufferObjectFailed", "UNMAP_FAILED") X(207, "ArrayIsMapped", "ARRAY_IS_MAPPED") X(208, "AlreadyMapped", "ALREADY_MAPPED") \
  X(210, "AlreadyAcquired", "ALREADY_ACQUIRED") X(211, "NotMapped", "NOT_MAPPED") X(212, "NotMappedAsArray", "NOT_MAPPED_AS_ARRAY") \
  X(213, "NotMappedAsPointer", "NOT_MAPPED_AS_POINTER") X(214, "ECCUncorrectable", "ECC_UNCORRECTABLE") \
  X(216, "DeviceAlreadyInUse", "CONTEXT_ALREADY_IN_USE") X(217, "PeerAccessUnsupported", "PEER_ACCESS_UNSUPPORTED") \
  X(219, "InvalidGraphicsContext", "INVALID_GRAPHICS_CONTEXT") X(220, "NvlinkUncorrectable", "NVLINK_UNCORRECTABLE") \
  X(221, "JitCompilerNotFound", "JIT_COMPILER_NOT_FOUND") X(222, "UnsupportedPtxVersion", "UNSUPPORTED_PTX_VERSION") \
  X(223, "JitCompilationDisabled", "JIT_COMPILATION_DISABLED") X(224, "UnsupportedExecAffinity", "UNSUPPORTED_EXEC_AFFINITY") \
  X(225, "UnsupportedDevSideSync", "UNSUPPORTED_DEVSIDE_SYNC") X(226, "Contained", "CONTAINED") \
  X(227, "InsufficientLoaderVersion", "INSUFFICIENT_LOADER_VERSION") X(300, "InvalidSource", "INVALID_SOURCE") \
  X(302, "SharedObjectSymbolNotFound", "SHARED_OBJECT_SYMBOL_NOT_FOUND") X(303, "SharedObjectInitFailed", "SHARED_OBJECT_INIT_FAILED") \
  X(304, "OperatingSystem", "OPERATING_SYSTEM") X(402, "LossyQuery", "LOSSY_QUERY") \
  X(703, "LaunchIncompatibleTexturing", "LAUNCH_INCOMPATIBLE_TEXTURING") X(704, "PeerAccessAlreadyEnabled", "PEER_ACCESS_ALREADY_ENABLED") \
  X(705, "PeerAccessNotEnabled", "PEER_ACCESS_NOT_ENABLED") X(708, "SetOnActiveProcess", "PRIMARY_CONTEXT_ACTIVE") \
  X(711, "TooManyPeers", "TOO_MANY_PEERS") X(714, "HardwareStackError", "HARDWARE_STACK_ERROR") X(717, "InvalidAddressSpace", "INVALID_ADDRESS_SPACE") \
  X(718, "InvalidPc", "INVALID_PC") X(721, "TensorMemoryLeak", "TENSOR_MEMORY_LEAK") X(802, "SystemNotReady", "SYSTEM_NOT_READY") \
  X(803, "SystemDriverMismatch", "SYSTEM_DRIVER_MISMATCH") X(804, "CompatNotSupportedOnDevice", "COMPAT_NOT_SUPPORTED_ON_DEVICE") \
  X(805, "MpsConnectionFailed", "MPS_CONNECTION_FAILED") X(806, "MpsRpcFailure", "MPS_RPC_FAILURE") \
  X(807, "MpsServerNotReady", "MPS_SERVER_NOT_READY") X(808, "MpsMaxClientsReached", "MPS_MAX_CLIENTS_REACHED") \
  X(809, "MpsMaxConnectionsReached", "MPS_MAX_CONNECTIONS_REACHED") X(810, "MpsClientTerminated", "MPS_CLIENT_TERMINATED") \
  X(811, "CdpNotSupported", "CDP_NOT_SUPPORTED") X(812, "CdpVersionMismatch", "CDP_VERSION_MISMATCH") X(909, "Timeout", "TIMEOUT") \
  X(911, "ExternalDevice", "EXTERNAL_DEVICE") X(913, "FunctionNotLoaded", "FUNCTION_NOT_LOADED") \
  X(914, "InvalidResourceType", "INVALID_RESOURCE_TYPE") X(915, "InvalidResourceConfiguration", "INVALID_RESOURCE_CONFIGURATION") \
  X(916, "", "KEY_ROTATION") X(917, "StreamDetached", "STREAM_DETACHED") X(918, "GraphRecaptureFailure", "GRAPH_RECAPTURE_FAILURE") \
  X(919, "FabricNotReady", "FABRIC_NOT_READY") X(10000, "ApiFailureBase", "")
// clang-format on

namespace ptxkit::dropin {

#define PTXKIT_ENUMERATOR(code, name, ...) name = (code),
enum class Result : int { Success = 0, PTXKIT_RESULTS(PTXKIT_ENUMERATOR) };
#undef PTXKIT_ENUMERATOR

struct ResultNames {
  int code;
  const char* in_runtime;
  const char* in_driver;
  const char* text = nullptr;
};

/// Null for a number that is no result. A name is null where that side lacks it.
inline const ResultNames* names_of(Result result) {
#define PTXKIT_NAMES(code, runtime, driver, ...)                                                                   \
  {code, sizeof(runtime) > 1 ? "cudaError" runtime : nullptr, sizeof(driver) > 1 ? "CUDA_ERROR_" driver : nullptr, \
   __VA_ARGS__},
#define PTXKIT_NAMES_AND_TEXT(code, name, driver, text) PTXKIT_NAMES(code, #name, driver, text)
  static constexpr ResultNames kNames[] = {{0, "cudaSuccess", "CUDA_SUCCESS", "no error"},
                                           PTXKIT_RESULTS(PTXKIT_NAMES_AND_TEXT) PTXKIT_OTHER_RESULTS(PTXKIT_NAMES)};
#undef PTXKIT_NAMES_AND_TEXT
#undef PTXKIT_NAMES
  for (const ResultNames& names : kNames) {
    if (names.code == static_cast<int>(result)) return &names;
  }
  return nullptr;
}

}  // namespace ptxkit::dropin
