// The driver's errors that a user of ptxkit can meet, with their likely causes. After each, CUDA is still Usable, or is
// lost to the process: through a KernelFault, or Spoiled by something that need not be the kernel's doing.
#pragma once

// clang-format off
#define PTXKIT_CUDA_RESULTS(X) \
  X(1,   INVALID_VALUE,                  Usable,      "an argument is out of range; CUDA_LOG_FILE=stderr makes recent drivers say which") \
  X(2,   OUT_OF_MEMORY,                  Usable,      "the GPU has too little free memory") \
  X(3,   NOT_INITIALIZED,                Usable,      "the driver is not initialised; a forked child cannot use CUDA") \
  X(4,   DEINITIALIZED,                  Usable,      "the process is ending; do not keep a Device in a static") \
  X(34,  STUB_LIBRARY,                   Usable,      "libcuda.so.1 is the toolkit's stub, not a driver; take stubs/ off the library path") \
  X(36,  CALL_REQUIRES_NEWER_DRIVER,     Usable,      "the driver is too old for this call") \
  X(46,  DEVICE_UNAVAILABLE,             Usable,      "the GPU is busy in exclusive mode, or prohibited") \
  X(100, NO_DEVICE,                      Usable,      "the driver sees no GPU; check nvidia-smi and CUDA_VISIBLE_DEVICES") \
  X(101, INVALID_DEVICE,                 Usable,      "there is no such GPU") \
  X(102, DEVICE_NOT_LICENSED,            Usable,      "the virtual GPU has no licence") \
  X(200, INVALID_IMAGE,                  Usable,      "the driver does not take the module for PTX") \
  X(201, INVALID_CONTEXT,                Usable,      "the context is gone; did another library reset the device?") \
  X(209, NO_BINARY_FOR_GPU,              Usable,      "the module's .target does not run on this GPU") \
  X(214, ECC_UNCORRECTABLE,              Usable,      "the GPU's memory is faulty") \
  X(218, INVALID_PTX,                    Usable,      "the driver's compiler rejected the module") \
  X(220, NVLINK_UNCORRECTABLE,           Usable,      "an NVLink is faulty") \
  X(221, JIT_COMPILER_NOT_FOUND,         Usable,      "libnvidia-ptxjitcompiler.so, a part of the driver, is missing") \
  X(222, UNSUPPORTED_PTX_VERSION,        Usable,      "the module's .version is newer than the driver; lower it, or update the driver") \
  X(223, JIT_COMPILATION_DISABLED,       Usable,      "CUDA_DISABLE_PTX_JIT is set") \
  X(225, UNSUPPORTED_DEVSIDE_SYNC,       Usable,      "the module calls cudaDeviceSynchronize, which this GPU does not allow") \
  X(226, CONTAINED,                      Spoiled,     "an access over NVLink failed") \
  X(304, OPERATING_SYSTEM,               Usable,      "a call to the operating system failed; check the access to /dev/nvidia*") \
  X(400, INVALID_HANDLE,                 Usable,      "a stream or event is destroyed, or belongs to another GPU") \
  X(500, NOT_FOUND,                      Usable,      "the compiled module has no such name; an unused variable must be .visible") \
  X(700, ILLEGAL_ADDRESS,                KernelFault, "a kernel accessed memory that is not its own") \
  X(701, LAUNCH_OUT_OF_RESOURCES,        Usable,      "the block has too many threads for the kernel's registers") \
  X(702, LAUNCH_TIMEOUT,                 KernelFault, "a kernel ran past the display's watchdog") \
  X(709, CONTEXT_IS_DESTROYED,           Usable,      "another library reset the device") \
  X(710, ASSERT,                         KernelFault, "an assertion in a kernel failed") \
  X(712, HOST_MEMORY_ALREADY_REGISTERED, Usable,      "some of that host memory is mapped or pinned already") \
  X(714, HARDWARE_STACK_ERROR,           KernelFault, "a kernel overflowed its stack") \
  X(715, ILLEGAL_INSTRUCTION,            KernelFault, "a kernel ran an illegal instruction") \
  X(716, MISALIGNED_ADDRESS,             KernelFault, "a kernel accessed a misaligned address") \
  X(717, INVALID_ADDRESS_SPACE,          KernelFault, "a kernel used an address in the wrong state space") \
  X(718, INVALID_PC,                     KernelFault, "a kernel jumped to a bad address") \
  X(719, LAUNCH_FAILED,                  KernelFault, "a kernel trapped or faulted") \
  X(720, COOPERATIVE_LAUNCH_TOO_LARGE,   Usable,      "the GPU cannot hold all blocks of a cooperative launch at once; launch fewer") \
  X(721, TENSOR_MEMORY_LEAK,             KernelFault, "a kernel ended without freeing its tensor memory") \
  X(801, NOT_SUPPORTED,                  Usable,      "this GPU or driver lacks the feature") \
  X(802, SYSTEM_NOT_READY,               Usable,      "the driver's services, such as the fabric manager, are not running") \
  X(803, SYSTEM_DRIVER_MISMATCH,         Usable,      "libcuda and the kernel module have different versions; reboot after an update") \
  X(804, COMPAT_NOT_SUPPORTED_ON_DEVICE, Usable,      "the forward-compatibility libcuda does not support this GPU") \
  X(805, MPS_CONNECTION_FAILED,          Usable,      "the MPS daemon or server cannot be reached") \
  X(810, MPS_CLIENT_TERMINATED,          Spoiled,     "the MPS server ended this client") \
  X(900, STREAM_CAPTURE_UNSUPPORTED,     Usable,      "a CUDA graph is being captured, and nothing may wait for its stream or for the whole device until that ends") \
  X(901, STREAM_CAPTURE_INVALIDATED,     Usable,      "an earlier error spoiled the stream's capture; end the capture, and begin again") \
  X(902, STREAM_CAPTURE_MERGE,           Usable,      "a capturing stream cannot wait for an event of another capture") \
  X(903, STREAM_CAPTURE_UNMATCHED,       Usable,      "a capture must end on the stream where it began") \
  X(904, STREAM_CAPTURE_UNJOINED,        Usable,      "a stream that was forked from the capture was not joined to it again") \
  X(905, STREAM_CAPTURE_ISOLATION,       Usable,      "a capturing stream can wait only for an event that was recorded in the same capture") \
  X(906, STREAM_CAPTURE_IMPLICIT,        Usable,      "the null stream cannot be used while a blocking stream is capturing; pass a stream") \
  X(907, CAPTURED_EVENT,                 Usable,      "the event was recorded in a capture, so it cannot be waited for, queried or timed") \
  X(908, STREAM_CAPTURE_WRONG_THREAD,    Usable,      "a capture must end on the thread that began it, unless its mode is relaxed") \
  X(911, EXTERNAL_DEVICE,                Spoiled,     "another device faulted") \
  X(912, INVALID_CLUSTER_SIZE,           Usable,      "this GPU cannot run a cluster of that size") \
  X(999, UNKNOWN,                        Usable,      "the driver does not say why; see dmesg and nvidia-smi")
// clang-format on
