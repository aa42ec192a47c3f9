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

  [[nodiscard]] bool is_done(Handle event) const;
  /// Throws, with no harm to the capture, for the null stream while a blocking stream is capturing.
  [[nodiscard]] bool is_capturing(Handle stream) const;

// NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are a name and a list of types.
#define PTXKIT_MEMBER(name, symbol, parameters) Function<Result parameters> name{#symbol};
  PTXKIT_CUDA_FUNCTIONS(PTXKIT_MEMBER)
  PTXKIT_OPTIONAL_CUDA_FUNCTIONS(PTXKIT_MEMBER)
#undef PTXKIT_MEMBER
};

}  // namespace ptxkit::cuda
