#include "cuda/driver.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>

#include "cuda/results.h"
#include "ptxkit/loader/errors.h"

namespace ptxkit::cuda {
namespace {

enum class Aftermath : std::uint8_t { Usable, Spoiled, KernelFault };

struct Explanation {
  Result code;
  std::string_view name;
  Aftermath aftermath;
  std::string_view cause;
};

#define PTXKIT_EXPLANATION(code, name, aftermath, cause) \
  Explanation{code, "CUDA_ERROR_" #name, Aftermath::aftermath, cause},
constexpr std::array kExplanations{PTXKIT_CUDA_RESULTS(PTXKIT_EXPLANATION)};
#undef PTXKIT_EXPLANATION

template <typename Signature>
void bind(void* library, Function<Signature>& function) {
  function.raw = reinterpret_cast<Signature*>(dlsym(library, function.symbol));
}

}  // namespace

std::string describe_failure(std::string_view call, Result result) {
  const auto* known = std::ranges::find(kExplanations, result, &Explanation::code);
  if (known == kExplanations.end()) return fmt::format("{} failed with CUDA error {}", call, result);
  constexpr std::string_view kSticky =
      "; it may come from any earlier launch, and CUDA is unusable until the process ends";
  return fmt::format("{} failed with {} ({}): {}{}", call, known->name, result, known->cause,
                     known->aftermath == Aftermath::Usable ? "" : kSticky);
}

void throw_failure(std::string_view call, Result result, std::string_view detail) {
  throw DriverError(fmt::format("{}{}{}", describe_failure(call, result), detail.empty() ? "" : "\n", detail), result);
}

Driver::Driver() {
  // The bare libcuda.so may be the toolkit's stub. The library is never closed, as its threads may still be running.
  void* library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    throw DeviceUnavailable(
        fmt::format("no NVIDIA driver was found ({}); install one, or give the container a GPU", dlerror()));
  }
#define PTXKIT_BIND(name, ...) bind(library, name);
  PTXKIT_CUDA_FUNCTIONS(PTXKIT_BIND)
  PTXKIT_OPTIONAL_CUDA_FUNCTIONS(PTXKIT_BIND)
#undef PTXKIT_BIND

  const auto require = [](const auto& function) {
    if (function.raw == nullptr)
      throw DeviceUnavailable(fmt::format("libcuda.so.1 has no {}; the driver is too old", function.symbol));
  };
  require(init);
  if (const Result result = init.raw(0); result != kSuccess)
    throw DeviceUnavailable(describe_failure(init.symbol, result));
#define PTXKIT_REQUIRE(name, ...) require(name);
  PTXKIT_CUDA_FUNCTIONS(PTXKIT_REQUIRE)
#undef PTXKIT_REQUIRE
}

bool Driver::is_done(Handle event) const {
  const Result result = event_query.raw(event);
  if (result != kSuccess && result != kNotReady) throw_failure(event_query.symbol, result);
  return result == kSuccess;
}

bool Driver::is_capturing(Handle stream) const {
  int status = kCaptureNone;
  capture_status(stream, &status);
  return status != kCaptureNone;
}

}  // namespace ptxkit::cuda

bool ptxkit::DriverError::is_kernel_fault() const {
  const auto* known = std::ranges::find(cuda::kExplanations, code_, &cuda::Explanation::code);
  return known != cuda::kExplanations.end() && known->aftermath == cuda::Aftermath::KernelFault;
}
