#include "state.h"

#include <pthread.h>

#include <atomic>
#include <cstdlib>

#include "calls.h"
#include "ptxkit/loader/internals.h"
#include "reports.h"

namespace ptxkit::dropin {
namespace {

Emulated* the_emulated = nullptr;
std::atomic<bool> has_forked = false;

// The list ends at its first entry that is no device.
bool is_device_visible() {
  const char* list = std::getenv("CUDA_VISIBLE_DEVICES");
  return list == nullptr || list[0] == '0' || std::string_view(list).starts_with("GPU-");
}

}  // namespace

bool is_initialized() { return the_emulated != nullptr; }

bool is_forked() { return has_forked; }

Emulated& emulated() { return *the_emulated; }

void set_heap_bytes(size_t bytes) {
  constexpr std::chrono::seconds kPatience{10};
  detail::Internals::configure(emulated().device, {emulated().settings.multiprocessors, bytes, kPatience});
}

// Not a thread_local object: the main thread's would be destroyed before the program's statics are.
HostThread& this_thread() {
  static const pthread_key_t key = [] {
    pthread_key_t created{};
    pthread_key_create(&created, [](void* thread) { delete static_cast<HostThread*>(thread); });
    return created;
  }();
  if (pthread_getspecific(key) == nullptr) pthread_setspecific(key, new HostThread);
  return *static_cast<HostThread*>(pthread_getspecific(key));
}

void initialize(unsigned flags) {
  require(flags == 0);
  require(is_device_visible(), Result::NoDevice);
  if (is_initialized()) return;
  Settings settings = Settings::from_environment();
  settings.cpu.print = hold_output;
  the_emulated = new Emulated{settings, emulator::GpuLimits::of(settings.cpu.gpu), Device::cpu(settings.cpu)};
  set_heap_bytes(emulator::DriverSettings{}.heap_bytes);
  pthread_atfork(nullptr, nullptr, [] { has_forked = true; });
}

}  // namespace ptxkit::dropin
