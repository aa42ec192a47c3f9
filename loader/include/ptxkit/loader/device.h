#pragma once

#include <string>

#include "ptxkit/emulator/options.h"
#include "ptxkit/loader/module.h"
#include "ptxkit/loader/tensor_map.h"
#include "ptxkit/loader/verify.h"

namespace ptxkit {

struct DeviceInfo {
  std::string name;
  bool is_emulator = false;
  int compute_capability = 0;  ///< 90 for sm_90.
  int multiprocessors = 0;
  int max_threads_per_block = 0;
  Dim3 max_block;
  Dim3 max_grid;
  std::size_t max_shared_bytes_per_block = 0;
};

/// Somewhere to run kernels. Copies refer to the same device, and any thread may use one.
/// Do not keep a Device, or anything made from it, in a static: the driver cannot be called after main returns.
class Device {
 public:
  /// A GPU, through its primary context, which the CUDA runtime and PyTorch use too. Throws DeviceUnavailable.
  static Device cuda(int ordinal = 0);
  /// The emulator, with memory of its own. A launch runs at once, and throws a KernelFault.
  static Device cpu(CpuOptions options = {});
  /// The first GPU if there is one, and else the emulator. `info()` tells which.
  static Device best(CpuOptions options = {});

  [[nodiscard]] const DeviceInfo& info() const;

  [[nodiscard]] Module load(const VerifiedModule& module, const JitOptions& options = {}) const;

  /// The elements start unwritten.
  template <typename T>
  [[nodiscard]] Buffer<T> allocate(std::size_t count) const {
    return Buffer<T>(allocate_bytes(count, sizeof(T)));
  }

  template <typename T, std::size_t kExtent>
  [[nodiscard]] Buffer<std::remove_const_t<T>> upload(std::span<T, kExtent> values, const Stream& stream = {}) const {
    auto buffer = allocate<std::remove_const_t<T>>(values.size());
    buffer.upload(values, stream);
    return buffer;
  }

  /// Lets kernels reach the host's own memory, with no copy, while the Buffer lives. On a GPU this pins it, and no byte
  /// may be mapped twice.
  template <typename T, std::size_t kExtent>
  [[nodiscard]] Buffer<T> map(std::span<T, kExtent> host) const {
    return Buffer<T>(map_bytes(std::as_writable_bytes(host)));
  }

  /// For the copy engine. Throws an Error that names the setting which the driver would refuse.
  [[nodiscard]] TensorMap tensor_map(DevicePtr<const void> tensor, const TensorMapSettings& settings) const;

  [[nodiscard]] Stream create_stream() const;
  [[nodiscard]] Event record(const Stream& stream = {}) const;

  /// Waits for all work, or for one stream's. A kernel's fault is thrown here, or by any other later call.
  void synchronize() const;
  void synchronize(const Stream& stream) const;

 private:
  friend struct detail::Internals;

  explicit Device(std::shared_ptr<detail::Backend> backend) : backend_(std::move(backend)) {}

  [[nodiscard]] detail::Memory allocate_bytes(std::size_t count, std::size_t element_bytes) const;
  [[nodiscard]] detail::Memory map_bytes(std::span<std::byte> host) const;

  std::shared_ptr<detail::Backend> backend_;
};

}  // namespace ptxkit
