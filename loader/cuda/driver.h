#pragma once

#include <string>
#include <string_view>

#include "cuda/abi.h"

namespace ptxkit::cuda {

/// "cuX failed with CUDA_ERROR_Y (n): its likely cause". The driver's own names are no use: its stub has none.
std::string describe_failure(std::string_view call, Result result);
[[noreturn]] void throw_failure(std::string_view call, Result result, std::string_view detail = {});

template <typename Signature>
struct Function;

/// Calling it throws a DriverError on failure; `raw` returns the result.
template <typename... Parameters>
struct Function<Result(Parameters...)> {
  const char* symbol = nullptr;
  Result (*raw)(Parameters...) = nullptr;

  void operator()(Parameters... arguments) const {
    if (const Result result = raw(arguments...); result != kSuccess) throw_failure(symbol, result);
  }
};

/// The driver's functions.
struct Driver {
  /// Opens libcuda.so.1 and initialises it. Throws DeviceUnavailable.
  Driver();

// NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are a name and a list of types.
#define PTXKIT_MEMBER(name, symbol, parameters) Function<Result parameters> name{#symbol};
  PTXKIT_CUDA_FUNCTIONS(PTXKIT_MEMBER)
  PTXKIT_OPTIONAL_CUDA_FUNCTIONS(PTXKIT_MEMBER)
#undef PTXKIT_MEMBER
};

/// A retained primary context.
class Context {
 public:
  /// Makes the context current on this thread for a while, and then leaves the caller's choice as it was.
  class Current {
   public:
    explicit Current(const Context& context);
    Current(const Current&) = delete;
    Current& operator=(const Current&) = delete;
    ~Current();

   private:
    const Driver& driver_;
  };

  explicit Context(int ordinal);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  [[nodiscard]] int attribute(int which) const;

  /// Runs driver calls from a destructor, where failures have nobody to go to.
  template <typename Calls>
  void release(const Calls& calls) const noexcept {
    if (driver.context_push.raw(handle_) != kSuccess) return;
    calls();
    Handle popped = nullptr;
    driver.context_pop.raw(&popped);
  }

  const Driver driver;
  int device = 0;
  int driver_version = 0;  ///< 12080 for CUDA 12.8.

 private:
  Handle handle_ = nullptr;
};

}  // namespace ptxkit::cuda
