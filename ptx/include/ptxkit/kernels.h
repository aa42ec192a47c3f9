// The kernels that come with ptxkit.
#pragma once

#include "ptxkit/kernels/arguments.h"
#include "ptxkit/ptxkit.h"

namespace ptxkit::kernels {

namespace detail {
class LoadedKernels;
}

/// The operations, on one device. A call checks its tensors, throws an Error that names a wrong one, and queues the
/// work. A variant is compiled on first use; after that a call neither compiles, allocates device memory nor waits.
/// Copies share their kernels, and any thread may use one.
class Library {
 public:
  explicit Library(Device device);

  void bcnorm_fused(const BcnormFused& arguments, const Stream& stream = {}) const;
  void ssd_exp_trap(const MambaPrefill& arguments, const Stream& stream = {}) const;
  void ssd_mimo_prefill(const MambaPrefill& arguments, const Stream& stream = {}) const;
  void decode_siso(const MambaDecode& arguments, const Stream& stream = {}) const;
  void decode_mimo(const MambaDecode& arguments, const Stream& stream = {}) const;

  void sinkhorn_fused(const SinkhornFused& arguments, const Stream& stream = {}) const;
  void mhc_pre(const MhcPre& arguments, const Stream& stream = {}) const;
  void mhc_post(const MhcPost& arguments, const Stream& stream = {}) const;

  void engram_hash(const EngramHash& arguments, const Stream& stream = {}) const;
  void engram_lookup(const EngramLookup& arguments, const Stream& stream = {}) const;

  void oja_update(const OjaUpdate& arguments, const Stream& stream = {}) const;
  void oja_gated(const OjaGated& arguments, const Stream& stream = {}) const;

 private:
  std::shared_ptr<detail::LoadedKernels> kernels_;
};

}  // namespace ptxkit::kernels
