#include "entry.h"

#include <atomic>
#include <utility>

namespace ptxkit::dropin::runtime {
namespace {

thread_local Result last_error = Result::Success;
thread_local bool has_own_default_stream = false;
std::atomic<CUcontext> primary_context;

// A kernel's failure cannot be cleared. Any call that needs a sound context returns it.
Result sticky_error() {
  int preference = 0;
  const Result result = cuCtxGetCacheConfig(&preference);
  const bool is_of_kernel = result >= Result::IllegalAddress && result <= Result::NotSupported &&
                            result != Result::ContextIsDestroyed && result != Result::NotPermitted;
  return is_of_kernel ? result : Result::Success;
}

}  // namespace

Result remember(Result result) {
  if (result != Result::Success && result != Result::NotReady) last_error = result;
  return result;
}

void forget_last_error() { last_error = Result::Success; }

Result enter(Needs needs, bool is_per_thread, const std::function<void()>& body) {
  static std::atomic<bool> has_initialized = false;
  has_own_default_stream = is_per_thread;
  try {
    if (needs != Needs::Nothing && !has_initialized) {
      check(cuInit(0));
      has_initialized = true;
    }
    if (needs == Needs::Context) bind_context();
    body();
    return Result::Success;
  } catch (const Refusal& refusal) {
    return remember(refusal.result);
  } catch (const std::bad_alloc&) {
    return remember(Result::MemoryAllocation);
  }
}

bool is_per_thread() { return has_own_default_stream; }

CUcontext bound_context() {
  CUcontext context{};
  check(cuCtxGetCurrent(&context));
  return context;
}

void bind_context(bool is_forced) {
  const CUcontext current = bound_context();
  if (current != CUcontext{} && current != primary_context && !is_forced) return;
  unsigned flags = 0;
  int is_active = 0;
  check(cuDevicePrimaryCtxGetState(0, &flags, &is_active));
  CUcontext primary = primary_context;
  if (is_active == 0 || primary == CUcontext{}) check(cuDevicePrimaryCtxRetain(&primary, 0));
  primary_context = primary;
  if (current != primary) check(cuCtxSetCurrent(primary));
}

extern "C" {

Result cudaPeekAtLastError() { return last_error != Result::Success ? last_error : sticky_error(); }

Result cudaGetLastError() {
  const Result error = cudaPeekAtLastError();
  forget_last_error();
  return error;
}

const char* cudaGetErrorName(Result error) {
  const ResultNames* names = names_of(error);
  return names != nullptr && names->in_runtime != nullptr ? names->in_runtime : "unrecognized error code";
}

const char* cudaGetErrorString(Result error) {
  const ResultNames* names = names_of(error);
  return names != nullptr && names->text != nullptr ? names->text : cudaGetErrorName(error);
}
}

}  // namespace ptxkit::dropin::runtime
