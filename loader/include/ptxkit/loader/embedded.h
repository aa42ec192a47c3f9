// What the headers that ptxkit_add_kernels generates are made of.
#pragma once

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
}

template <typename Signature>
struct EmbeddedKernel {
  std::string_view name;
  std::span<const EmbeddedModule> variants;

  /// No name stands for the file as it was written. Throws an Error that lists the variants.
  [[nodiscard]] const EmbeddedModule& module(std::string_view variant = {}) const {
    return detail::find_variant(variants, variant);
  }
  [[nodiscard]] Kernel<Signature> in(const Module& loaded) const { return loaded.kernel<Signature>(name); }
};

}  // namespace ptxkit
