#include "cuda/context.h"

#include <fmt/format.h>

#include <utility>

#include "ptxkit/loader/errors.h"
#include "ptxkit/support/text.h"

namespace ptxkit::cuda {

std::shared_ptr<Context> Context::of(int ordinal) {
  static std::mutex mutex;
  static std::map<int, std::weak_ptr<Context>> opened;
  const std::scoped_lock lock(mutex);
  std::shared_ptr<Context> context = opened[ordinal].lock();
  if (context == nullptr) opened[ordinal] = context = std::make_shared<Context>(ordinal);
  return context;
}

Context::Context(int ordinal) {
  int count = 0;
  driver.device_count(&count);
  if (ordinal < 0 || ordinal >= count) {
    throw DeviceUnavailable(fmt::format("there is no GPU {}: the driver sees {}", ordinal, counted(count, "GPU")));
  }
  driver.device_get(&device, ordinal);
  driver.context_retain(&handle_, device);
}

Context::~Context() {
  release_or_postpone([](Context& context) { context.pending.destroy_events(); });
  for (const Release& release : postponed_) try_release(release);
  // Never a reset: that would destroy other libraries' allocations too.
  driver.context_release.raw(device);
}

int Context::attribute(int which) const {
  int value = 0;
  driver.device_attribute(&value, which, device);
  return value;
}

std::shared_ptr<void> Context::own(Handle handle, Release release) {
  // A deleter lasts as long as any weak pointer, and the context has some, so the deleter lets go of the context.
  return {handle, [self = shared_from_this(), release = std::move(release)](Handle) mutable {
            std::exchange(self, nullptr)->release_or_postpone(release);
          }};
}

void Context::release_or_postpone(const Release& release) {
  if (try_release(release)) return;
  const std::scoped_lock lock(mutex_);
  postponed_.push_back(release);
}

bool Context::try_release(const Release& release) noexcept {
  bool has_run = false;
  try {
    enter([&] {
      release(*this);
      has_run = true;
    });
    return true;
  } catch (const std::exception&) {
    return has_run;
  }
}

}  // namespace ptxkit::cuda
