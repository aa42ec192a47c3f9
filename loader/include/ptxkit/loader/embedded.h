// What the headers that ptxkit_add_kernels generates are made of.
#pragma once

#include <bit>

#include "ptxkit/loader/device.h"

namespace ptxkit {

/// One variant of a PTX file.
struct EmbeddedModule {
  std::string_view file;
  std::string_view variant;  ///< The values of its marked literals, "A=16 N=64"; empty if it has none.
  std::string_view hash;     ///< As VerifiedModule::hash.
  std::string_view text;

  [[nodiscard]] VerifiedModule verify() const { return ptxkit::verify(std::string(text), {.name = std::string(file)}); }
};

namespace detail {

const EmbeddedModule& find_variant(std::span<const EmbeddedModule> variants, std::string_view name);

template <typename T>
concept IntegerLike = std::is_enum_v<T> ||(std::convertible_to<T, std::uint64_t> && !std::floating_point<T>);

/// A parameter whose PTX type leaves open what it holds: an integer, a Float's bits or, in 64 bits, a pointer.
template <typename Integer, typename Float>
class OpenParameter {
  static constexpr bool kFitsPointer = sizeof(Integer) == sizeof(std::uint64_t);

 public:
  template <IntegerLike Value>
  OpenParameter(Value value) : bits_(static_cast<Integer>(value)) {}
  template <std::same_as<Float> Value>
  OpenParameter(Value value) : bits_(std::bit_cast<Integer>(value)) {}
  template <std::convertible_to<DevicePtr<const void>> Pointer>
  requires kFitsPointer OpenParameter(const Pointer& pointer) : bits_(DevicePtr<const void>(pointer).address()) {}

 private:
  Integer bits_;
};

using IntegerOrPointer = OpenParameter<std::uint64_t, void>;  ///< .u64 without .ptr, which is how nvcc writes both.
using Bits32 = OpenParameter<std::uint32_t, float>;
using Bits64 = OpenParameter<std::uint64_t, double>;

}  // namespace detail

template <typename Signature>
struct EmbeddedKernel {
  std::string_view name;
  std::span<const EmbeddedModule> variants;

  /// No name stands for the file as it was written. Throws an Error that lists the variants.
  [[nodiscard]] const EmbeddedModule& module(std::string_view variant = {}) const {
    return detail::find_variant(variants, variant);
  }
  /// Verifies and loads the whole file. To use several of its kernels, load `module()` once and call `in`.
  [[nodiscard]] Kernel<Signature> load(const Device& device, std::string_view variant = {}) const {
    return in(device.load(module(variant).verify()));
  }
  [[nodiscard]] Kernel<Signature> in(const Module& loaded) const { return loaded.kernel<Signature>(name); }
};

}  // namespace ptxkit
