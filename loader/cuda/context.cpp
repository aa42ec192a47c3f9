#include "cuda/context.h"

#include <fmt/format.h>

#include "ptxkit/loader/errors.h"
#include "ptxkit/support/text.h"

namespace ptxkit::cuda {

Context::Context(int ordinal) {
  int count = 0;
  driver.device_count(&count);
  if (ordinal < 0 || ordinal >= count) {
    throw DeviceUnavailable(fmt::format("there is no GPU {}: the driver sees {}", ordinal, counted(count, "GPU")));
  }
  driver.driver_version(&driver_version);
  driver.device_get(&device, ordinal);
  driver.context_retain(&handle_, device);
}

Context::~Context() {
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
  return {handle, [self = shared_from_this(), release = std::move(release)](Handle) {
            if (self->try_release(release)) return;
            const std::scoped_lock lock(self->mutex_);
            self->postponed_.push_back(release);
          }};
}

bool Context::try_release(const Release& release) const noexcept {
  if (driver.context_push.raw(handle_) != kSuccess) return false;
  release(driver);
  Handle popped = nullptr;
  driver.context_pop.raw(&popped);
  return true;
}

}  // namespace ptxkit::cuda
