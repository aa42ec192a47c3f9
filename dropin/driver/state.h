// What the whole driver shares. One lock guards it and every other file's tables. None of it is ever destroyed, since
// programs call CUDA from the destructors of their statics.
#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "abi/exporting.h"
#include "abi/types.h"
#include "ptxkit/dropin/settings.h"
#include "ptxkit/loader/device.h"

namespace ptxkit::dropin {

inline std::mutex the_lock;

/// Lets other threads call the driver meanwhile. Whatever was found in a table before may be gone afterwards.
struct Unlocked {
  Unlocked() { the_lock.unlock(); }
  Unlocked(const Unlocked&) = delete;
  ~Unlocked() { the_lock.lock(); }
};

/// What cuInit makes. All contexts share it.
struct Emulated {
  static constexpr size_t kMemoryBytes = size_t{16} << 30;

  Settings settings;
  const emulator::GpuLimits& limits;
  Device device;
};

[[nodiscard]] bool is_initialized();
[[nodiscard]] bool is_forked();
Emulated& emulated();
void set_heap_bytes(size_t bytes);
inline void require_device(int ordinal) { require(ordinal == 0, Result::InvalidDevice); }

enum class CaptureMode : int { Global, ThreadLocal, Relaxed };

struct HostThread {
  std::vector<CUcontext> contexts;  ///< The current one last.
  std::map<CUcontext, CUstream> own_streams;
  CUstream default_stream = CUstream::Legacy;  ///< What stream 0 means in the call that is under way.
  CaptureMode capture_mode = CaptureMode::Global;
  bool runs_callbacks = false;
};

HostThread& this_thread();

}  // namespace ptxkit::dropin
