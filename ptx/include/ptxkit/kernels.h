// Typed launchers for the kernels that come with ptxkit.
#pragma once

#include "ptxkit/ptxkit.h"

namespace ptxkit::kernels {

/// Projects 4 x 4 matrices towards doubly stochastic ones, as mHC does with its mixing weights.
class SinkhornFused {
 public:
  struct Arguments {
    DevicePtr<const float> logits;  ///< [count, 4, 4], aligned to 16 bytes.
    DevicePtr<float> matrix;        ///< Likewise. It may be `logits` itself.
    std::size_t count = 0;
    std::uint32_t iters = 20;  ///< At least 1.
    float eps = 1e-6F;
  };

  explicit SinkhornFused(const Device& device);

  void launch(const Arguments& arguments, const Stream& stream = {}) const;

 private:
  Kernel<void(const float*, float*, std::uint64_t, std::uint32_t, float)> kernel_;
};

}  // namespace ptxkit::kernels
