#include "cuda/driver.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>

#include "cuda/results.h"
#include "ptxkit/loader/errors.h"

namespace ptxkit::cuda {
namespace {

struct Explanation {
  Result code;
  std::string_view name;
  std::string_view cause;
};

#define PTXKIT_EXPLANATION(code, name, cause) Explanation{code, "CUDA_ERROR_" #name, cause},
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
  return fmt::format("{} failed with {} ({}): {}", call, known->name, result, known->cause);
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

}  // namespace ptxkit::cuda

bool ptxkit::DriverError::is_kernel_fault() const {
  // A bad address, a timeout, an assertion, and the run of codes from a stack error to a trap.
  return code_ == 700 || code_ == 702 || code_ == 710 || (code_ >= 714 && code_ <= 719);
}
