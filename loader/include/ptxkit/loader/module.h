#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "ptxkit/loader/kernel.h"

namespace ptxkit {

/// For the driver's compiler.
struct JitOptions {
  std::optional<unsigned> max_registers = {};
  std::optional<unsigned> optimization_level = {};  ///< 0 to 4; the driver's default is 4.
  bool line_info = false;
  bool verbose_log = false;
};

struct JitReport {
  std::string log;  ///< Empty when the driver had the result in its cache.
  std::chrono::duration<double> time{};
};

namespace detail {
class LoadedModule;
}  // namespace detail

/// A verified module on a device. It is unloaded with the last copy, kernel or global taken from it.
class Module {
 public:
  /// Throws an Error if there is no such kernel, or if its `.param` list does not fit the signature.
  template <typename Signature>
  [[nodiscard]] Kernel<Signature> kernel(std::string_view name) const {
    return Kernel<Signature>(find_kernel(name, Kernel<Signature>::kTypes));
  }

  /// Throws an Error if there is no such kernel.
  [[nodiscard]] UntypedKernel untyped_kernel(std::string_view name) const;

  /// A `.global` or `.const` variable of the module, as an array of T.
  template <typename T>
  [[nodiscard]] Buffer<T> global(std::string_view name) const {
    return Buffer<T>(find_global(name, sizeof(T)));
  }

  [[nodiscard]] const JitReport& jit_report() const;

 private:
  friend class Device;
  explicit Module(std::shared_ptr<detail::LoadedModule> module) : module_(std::move(module)) {}

  [[nodiscard]] std::shared_ptr<detail::LoadedKernel> find_kernel(std::string_view name,
                                                                  std::span<const detail::ParameterType> types) const;
  [[nodiscard]] detail::Memory find_global(std::string_view name, std::size_t element_bytes) const;

  std::shared_ptr<detail::LoadedModule> module_;
};

}  // namespace ptxkit
