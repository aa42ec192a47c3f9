#include "contexts.h"

#include "calls.h"
#include "capture.h"
#include "reports.h"
#include "table.h"

namespace ptxkit::dropin {
namespace {

constexpr unsigned kContextFlags = 0xFF;
constexpr unsigned kSchedulingFlags = 7;
constexpr int kHeapLimit = 2;

Table<Context, Result::DeviceUninitialized> all_contexts;
unsigned primary_retains = 0;

Context& primary() {
  static const CUcontext handle = all_contexts.add({.is_active = false})->handle;
  return all_contexts[handle];
}

ContextPointer given_or_current(CUcontext handle) {
  return handle == CUcontext{} ? current_context() : all_contexts.share(handle);
}

unsigned checked_flags(unsigned flags) {
  require((flags & ~kContextFlags) == 0 && std::popcount(flags & kSchedulingFlags) <= 1);
  return flags;
}

void tear_down(CUcontext handle) {
  wait_for_all();
  forget_streams(handle);
  forget_events(handle);
  forget_modules(handle);
  forget_memory(handle);
  all_contexts[handle] = {.handle = handle, .is_active = false};
}

size_t& limit_of(int which) {
  auto& limits = current_context()->limits;
  require(which >= 0 && which < std::ssize(limits), Result::UnsupportedLimit);
  return limits[which];
}

}  // namespace

CUcontext current_context_handle() {
  const std::vector<CUcontext>& stack = this_thread().contexts;
  return stack.empty() ? CUcontext{} : stack.back();
}

ContextPointer current_context() {
  const CUcontext handle = current_context_handle();
  require(handle != CUcontext{}, Result::DeviceUninitialized);
  require(all_contexts.has(handle) && all_contexts[handle].is_active, Result::ContextIsDestroyed);
  return all_contexts.share(handle);
}

void retain_primary(CUcontext* context, int device) {
  require_device(device);
  at(context) = primary().handle;
  primary().is_active = true;
  ++primary_retains;
}

void release_primary(int device) {
  require_device(device);
  require(primary_retains > 0, Result::DeviceUninitialized);
  if (--primary_retains == 0) tear_down(primary().handle);
}

void reset_primary(int device) {
  require_device(device);
  tear_down(primary().handle);
}

void set_primary_flags(int device, unsigned flags) {
  require_device(device);
  primary().flags = checked_flags(flags);
}

void get_primary_state(int device, unsigned* flags, int* is_active) {
  require_device(device);
  at(flags) = primary().flags;
  at(is_active) = static_cast<int>(primary().is_active);
}

void create_context(CUcontext* context, unsigned flags, int device) {
  require_device(device);
  require(context != nullptr);
  *context = all_contexts.add({.flags = checked_flags(flags)})->handle;
  this_thread().contexts.push_back(*context);
}

void create_context_v3(CUcontext* context, void*, int affinities, unsigned flags, int device) {
  if (affinities != 0) refuse(Result::NotSupported, "a context with an affinity is not supported on the emulator");
  create_context(context, flags, device);
}

void create_context_v4(CUcontext* context, const void* parameters, unsigned flags, int device) {
  struct Parameters {
    void* affinities;
    int affinity_count;
    void* graphics;
  };
  const Parameters given = parameters == nullptr ? Parameters{} : *static_cast<const Parameters*>(parameters);
  if (given.graphics != nullptr)
    refuse(Result::NotSupported, "a context for graphics is not supported on the emulator");
  create_context_v3(context, given.affinities, given.affinity_count, flags, device);
}

void destroy_context(CUcontext context) {
  require(context != CUcontext{});
  require(all_contexts[context].handle != primary().handle, Result::DeviceUninitialized);
  tear_down(context);
  all_contexts.erase(context);
  if (current_context_handle() == context) this_thread().contexts.pop_back();
}

void push_context(CUcontext context) {
  require(context != CUcontext{});
  this_thread().contexts.push_back(all_contexts[context].handle);
}

void pop_context(CUcontext* context) {
  require(current_context_handle() != CUcontext{}, Result::DeviceUninitialized);
  set_if_asked(context, current_context_handle());
  this_thread().contexts.pop_back();
}

void set_current_context(CUcontext context) {
  require(context == CUcontext{} || all_contexts.has(context), Result::DeviceUninitialized);
  if (current_context_handle() != CUcontext{}) pop_context(nullptr);
  if (context != CUcontext{}) push_context(context);
}

void get_current_context(CUcontext* context) { at(context) = current_context_handle(); }

void get_context_device(int* device, CUcontext context) {
  given_or_current(context);
  at(device) = 0;
}

void get_current_device(int* device) { get_context_device(device, {}); }

void get_context_flags(unsigned* flags) { at(flags) = current_context()->flags; }

void set_context_flags(unsigned flags) { current_context()->flags = checked_flags(flags); }

void get_context_id(CUcontext context, uint64_t* id) {
  at(id) = static_cast<uint64_t>(given_or_current(context)->handle);
}

void get_context_version(CUcontext context, unsigned* version) {
  constexpr unsigned kWithWidePointers = 3020;
  given_or_current(context);
  at(version) = kWithWidePointers;
}

void synchronize_context(CUcontext handle) {
  const ContextPointer context = given_or_current(handle);
  forbid_while_capturing(*context);
  wait_for_all();
  context->require_sound();
}

void synchronize_current_context() { synchronize_context({}); }

void get_limit(size_t* value, int which) { at(value) = limit_of(which); }

void set_limit(int which, size_t value) {
  if (which == kHeapLimit) {
    require(value <= Emulated::kMemoryBytes, Result::MemoryAllocation);
    wait_for_all();
    set_heap_bytes(value);
  }
  limit_of(which) = value;
}

void get_cache_preference(int* preference) { at(preference) = current_context()->cache_preference; }

void set_cache_preference(int preference) {
  require(preference >= 0 && preference <= 3);
  current_context()->cache_preference = preference;
}

// Banks have had four bytes, whatever is asked for, since Maxwell.
void get_bank_size(int* size) { at(size) = 1; }

void set_bank_size(int size) { require(size >= 0 && size <= 2); }

void get_priority_range(int* least, int* greatest) {
  set_if_asked(least, 0);
  set_if_asked(greatest, kGreatestPriority);
}

void accept_hint() {}

}  // namespace ptxkit::dropin
