#pragma once

#include <fmt/format.h>

#include <any>
#include <map>
#include <mutex>

#include "launchers/launch_shape.h"
#include "ptxkit/kernels/schema.h"
#include "ptxkit/kernels/tuning.h"
#include "ptxkit/loader/embedded.h"

namespace ptxkit::kernels {

constexpr std::int64_t kWarpLanes = 32;
/// The elements of bf16 in an access of 16 bytes.
constexpr std::int64_t kPiece = 8;
/// The most blocks that every Hopper GPU puts in a cluster.
constexpr std::int64_t kMostClusterBlocks = 8;

constexpr std::int64_t divide_up(std::int64_t count, std::int64_t step) { return (count + step - 1) / step; }

/// Holds a launcher's arguments to its schema, and returns the sizes that they have.
template <typename Arguments>
Sizes check(std::string_view operation, const Arguments& given) {
  return schema_named(operation).check(std::as_bytes(std::span(&given, 1)));
}

template <typename T>
std::int64_t stride_bytes(const Tensor<T>& tensor) {
  return tensor.is_given() ? stride_of(tensor) * std::int64_t{sizeof(T)} : 0;
}

/// The bytes between one token and the next: a kernel takes this where a token may pass 4 GiB.
template <typename T>
std::int64_t gap_bytes(const Tensor<T>& tensor) {
  return (stride_of(tensor) - token_elements(tensor.shape)) * std::int64_t{sizeof(T)};
}

/// For a kernel that finds a row's token by a division of 32 bits.
inline void check_strided_rows(std::string_view what, std::int64_t gap, std::int64_t rows) {
  if (gap != 0 && rows > UINT32_MAX) throw Error(fmt::format("{} must be below 2^32 with a stride", what));
}

/// Of each sequence, where there is no cu_seqlens.
inline std::int64_t even_length(const Sizes& size) { return size["T"] / size["S"]; }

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

  /// With the block that the file asks for, and its shared memory on top of any in `config`.
  template <typename... Arguments>
  void launch(LaunchConfig config, const Arguments&... arguments) const {
    config.block = shape.threads;
    config.shared_bytes += shape.shared_bytes();
    kernel.launch(config, arguments...);
  }
};

/// Loads each variant once, when it is first asked for.
class detail::LoadedKernels {
 public:
  explicit LoadedKernels(Device device) : device_(std::move(device)) {}

  static LoadedKernels& of(const Library& library) { return *library.kernels_; }

  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] std::int64_t multiprocessors() const { return device_.info().multiprocessors; }
  /// Code for sm_90a runs on no later GPU.
  [[nodiscard]] bool is_hopper() const { return !tuning.avoids_hopper && device_.info().compute_capability == 90; }
  [[nodiscard]] bool starts_early() const { return !tuning.avoids_hopper && device_.info().compute_capability >= 90; }

  template <typename Signature>
  const Launchable<Signature>& get(const EmbeddedKernel<Signature>& kernel, std::string_view variant = {}) {
    const EmbeddedModule* source = &kernel.module(variant);
    const std::scoped_lock lock(mutex_);
    std::any& loaded = kernels_[source];
    if (!loaded.has_value()) {
      const VerifiedModule verified = verify(*source, kernel.name);
      loaded = Launchable<Signature>{kernel.in(device_.load(verified)), {verified, kernel.name}};
    }
    return std::any_cast<const Launchable<Signature>&>(loaded);
  }

  Tuning tuning;

 private:
  [[nodiscard]] VerifiedModule verify(const EmbeddedModule& embedded, std::string_view kernel) const;

  Device device_;
  std::mutex mutex_;
  std::map<const EmbeddedModule*, std::any> kernels_;  // A file has one kernel.
};

}  // namespace ptxkit::kernels
