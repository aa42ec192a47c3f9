#pragma once

#include <fmt/format.h>

#include <any>
#include <map>
#include <mutex>

#include "launchers/launch_shape.h"
#include "ptxkit/kernels/schema.h"
#include "ptxkit/loader/embedded.h"

namespace ptxkit::kernels {

constexpr std::int64_t kWarpLanes = 32;
/// The elements of bf16 in an access of 16 bytes.
constexpr std::int64_t kPiece = 8;

constexpr std::int64_t divide_up(std::int64_t count, std::int64_t step) { return (count + step - 1) / step; }

/// Holds a launcher's arguments to its schema, and returns the sizes that they have.
template <typename Arguments>
Sizes check(std::string_view operation, const Arguments& given) {
  return schema_named(operation).check(std::as_bytes(std::span(&given, 1)));
}

/// The name of a variant, made without allocating.
class VariantName {
 public:
  template <typename... Values>
  explicit VariantName(fmt::format_string<Values...> pattern, Values&&... values) {
    fmt::format_to(fmt::appender(text_), pattern, std::forward<Values>(values)...);
  }
  operator std::string_view() const { return {text_.data(), text_.size()}; }

 private:
  fmt::memory_buffer text_;
};

template <typename Signature>
struct Launchable {
  Kernel<Signature> kernel;
  LaunchShape shape;

  /// With the block and the shared memory that the file asks for.
  template <typename... Arguments>
  void launch(const Dim3& grid, const Stream& stream, const Arguments&... arguments) const {
    kernel.launch({.grid = grid, .block = shape.threads, .shared_bytes = shape.shared_bytes(), .stream = stream},
                  arguments...);
  }
};

/// Loads each variant once, when it is first asked for.
class detail::LoadedKernels {
 public:
  explicit LoadedKernels(Device device) : device_(std::move(device)) {}

  [[nodiscard]] std::int64_t multiprocessors() const { return device_.info().multiprocessors; }

  template <typename Signature>
  const Launchable<Signature>& get(const EmbeddedKernel<Signature>& kernel, std::string_view variant = {}) {
    const EmbeddedModule* source = &kernel.module(variant);
    const std::scoped_lock lock(mutex_);
    std::any& loaded = kernels_[source];
    if (!loaded.has_value()) {
      const VerifiedModule verified = source->verify();
      loaded = Launchable<Signature>{kernel.in(device_.load(verified)), {verified, kernel.name}};
    }
    return std::any_cast<const Launchable<Signature>&>(loaded);
  }

 private:
  Device device_;
  std::mutex mutex_;
  std::map<const EmbeddedModule*, std::any> kernels_;  // A file has one kernel.
};

}  // namespace ptxkit::kernels
