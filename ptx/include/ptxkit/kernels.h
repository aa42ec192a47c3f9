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

  void bcnorm_fused(const BcnormFused& given, const Stream& stream = {}) const;
  void ssd_exp_trap(const MambaPrefill& given, const Stream& stream = {}) const;
  void ssd_mimo_prefill(const MambaPrefill& given, const Stream& stream = {}) const;
  void decode_siso(const MambaDecode& given, const Stream& stream = {}) const;
  void decode_mimo(const MambaDecode& given, const Stream& stream = {}) const;

  void sinkhorn_fused(const SinkhornFused& given, const Stream& stream = {}) const;
  void mhc_pre(const MhcPre& given, const Stream& stream = {}) const;
  void mhc_post(const MhcPost& given, const Stream& stream = {}) const;

  void engram_hash(const EngramHash& given, const Stream& stream = {}) const;
  void engram_lookup(const EngramLookup& given, const Stream& stream = {}) const;

  void oja_update(const OjaUpdate& given, const Stream& stream = {}) const;
  void oja_gated(const OjaGated& given, const Stream& stream = {}) const;

 private:
  friend class detail::LoadedKernels;

  std::shared_ptr<detail::LoadedKernels> kernels_;
};

}  // namespace ptxkit::kernels
