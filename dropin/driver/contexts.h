#pragma once

#include <array>

#include "queue.h"
#include "state.h"

namespace ptxkit::dropin {

struct Context {
  CUcontext handle{};
  unsigned flags = 0;
  bool is_active = true;  ///< The primary context keeps its handle while it is not.
  /// Of the first kernel that failed. Every later call returns it, and the context's queued work is dropped.
  Result sticky = Result::Success;
  /// By CUlimit: a thread's stack, printf's buffer, the heap, two for nested launches, and two for the L2 cache.
  std::array<size_t, 7> limits{1024, 1 << 20, emulator::DriverSettings{}.heap_bytes, 2, 2048, 64, 0};
  int cache_preference = 0;

  CUstream legacy_stream{};
  /// The last task of each blocking stream that has had one since the legacy stream did.
  std::map<CUstream, TaskPointer> since_legacy;

  void require_sound() const { require(sticky == Result::Success, sticky); }
};

using ContextPointer = std::shared_ptr<Context>;

/// This thread's. It may have a sticky error.
ContextPointer current_context();
/// Or no handle.
CUcontext current_context_handle();

/// What each part of the driver does when a context ends.
void forget_streams(CUcontext context);
void forget_events(CUcontext context);
void forget_modules(CUcontext context);
void forget_memory(CUcontext context);

}  // namespace ptxkit::dropin
