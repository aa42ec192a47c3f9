// The driver's errors that a user of ptxkit can meet, with their likely causes.
#pragma once

#define PTXKIT_STICKY "; it may come from any earlier launch, and CUDA is unusable until the process ends"

// clang-format off
#define PTXKIT_CUDA_RESULTS(X)                                                                                       \
  X(1,   INVALID_VALUE,             "an argument is out of range; CUDA_LOG_FILE=stderr makes recent drivers say which") \
  X(2,   OUT_OF_MEMORY,             "the GPU has too little free memory")                                            \
  X(3,   NOT_INITIALIZED,           "the driver is not initialised; a forked child cannot use CUDA")                 \
  X(4,   DEINITIALIZED,             "the process is ending; do not keep a Device in a static")                       \
  X(34,  STUB_LIBRARY,              "libcuda.so.1 is the toolkit's stub, not a driver; take stubs/ off the library path") \
  X(46,  DEVICE_UNAVAILABLE,        "the GPU is busy in exclusive mode, or prohibited")                              \
  X(100, NO_DEVICE,                 "the driver sees no GPU; check nvidia-smi and CUDA_VISIBLE_DEVICES")             \
  X(101, INVALID_DEVICE,            "there is no such GPU")                                                          \
  X(200, INVALID_IMAGE,             "the driver does not take the module for PTX")                                   \
  X(201, INVALID_CONTEXT,           "the context is gone; did another library reset the device?")                    \
  X(209, NO_BINARY_FOR_GPU,         "the module's .target does not run on this GPU")                                 \
  X(214, ECC_UNCORRECTABLE,         "the GPU's memory is faulty")                                                    \
  X(218, INVALID_PTX,               "the driver's compiler rejected the module")                                     \
  X(221, JIT_COMPILER_NOT_FOUND,    "libnvidia-ptxjitcompiler.so, a part of the driver, is missing")                 \
  X(222, UNSUPPORTED_PTX_VERSION,   "the module's .version is newer than the driver; lower it, or update the driver") \
  X(223, JIT_COMPILATION_DISABLED,  "CUDA_DISABLE_PTX_JIT is set")                                                   \
  X(226, CONTAINED,                 "an access over NVLink failed" PTXKIT_STICKY)                                    \
  X(400, INVALID_HANDLE,            "a stream or event is destroyed, or belongs to another GPU")                     \
  X(500, NOT_FOUND,                 "the compiled module has no such name; an unused variable must be .visible")     \
  X(700, ILLEGAL_ADDRESS,           "a kernel accessed memory that is not its own" PTXKIT_STICKY)                    \
  X(701, LAUNCH_OUT_OF_RESOURCES,   "the block has too many threads for the kernel's registers")                     \
  X(702, LAUNCH_TIMEOUT,            "a kernel ran past the display's watchdog" PTXKIT_STICKY)                        \
  X(709, CONTEXT_IS_DESTROYED,      "another library reset the device")                                              \
  X(710, ASSERT,                    "an assertion in a kernel failed" PTXKIT_STICKY)                                 \
  X(714, HARDWARE_STACK_ERROR,      "a kernel overflowed its stack" PTXKIT_STICKY)                                   \
  X(715, ILLEGAL_INSTRUCTION,       "a kernel ran an illegal instruction" PTXKIT_STICKY)                             \
  X(716, MISALIGNED_ADDRESS,        "a kernel accessed a misaligned address" PTXKIT_STICKY)                          \
  X(717, INVALID_ADDRESS_SPACE,     "a kernel used an address in the wrong state space" PTXKIT_STICKY)               \
  X(718, INVALID_PC,                "a kernel jumped to a bad address" PTXKIT_STICKY)                                \
  X(719, LAUNCH_FAILED,             "a kernel trapped or faulted" PTXKIT_STICKY)                                     \
  X(721, TENSOR_MEMORY_LEAK,        "a kernel ended without freeing its tensor memory" PTXKIT_STICKY)                \
  X(801, NOT_SUPPORTED,             "this GPU or driver lacks the feature")                                          \
  X(802, SYSTEM_NOT_READY,          "the driver's services, such as the fabric manager, are not running")            \
  X(803, SYSTEM_DRIVER_MISMATCH,    "libcuda and the kernel module have different versions; reboot after an update") \
  X(804, COMPAT_NOT_SUPPORTED_ON_DEVICE, "the forward-compatibility libcuda does not support this GPU")              \
  X(810, MPS_CLIENT_TERMINATED,     "the MPS server ended this client" PTXKIT_STICKY)                                \
  X(911, EXTERNAL_DEVICE,           "another device faulted" PTXKIT_STICKY)                                          \
  X(912, INVALID_CLUSTER_SIZE,      "this GPU cannot run a cluster of that size")                                    \
  X(999, UNKNOWN,                   "the driver does not say why; see dmesg and nvidia-smi")
// clang-format on
