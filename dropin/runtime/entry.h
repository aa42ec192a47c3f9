// What happens around every call of the runtime.
#pragma once

#include <functional>

#include "calls.h"

namespace ptxkit::dropin::runtime {

/// 13000 for libcudart.so.13.
extern const int runtime_version;

enum class Needs : std::uint8_t { Nothing, Init, Context };

/// Sets up what the call needs, and keeps its error for cudaGetLastError.
Result enter(Needs needs, bool is_per_thread, const std::function<void()>& body);
Result remember(Result result);
void forget_last_error();

/// Whether the call that is under way was compiled for per-thread default streams.
bool is_per_thread();
/// The driver's name for the stream that a handle means in that call.
inline CUstream resolved(CUstream stream) {
  return stream == CUstream::Default && is_per_thread() ? CUstream::PerThread : stream;
}
template <typename Other>
Other resolved(Other argument) {
  return argument;
}

inline void check(Result result) { require(result == Result::Success, result); }

/// Makes the primary context current, if there is none or if it is `forced`, and starts it again after a reset.
void bind_context(bool is_forced = false);
CUcontext bound_context();

}  // namespace ptxkit::dropin::runtime
