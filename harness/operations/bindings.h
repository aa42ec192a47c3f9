// For each operation: from tensors by name to its typed arguments.
#pragma once

#include <any>

#include "operations/operands.h"

namespace ptxkit::harness {

/// An operation with its arguments. It may be called any number of times, while its Operands live.
struct BoundCall {
  void operator()(const kernels::Library& library, const Stream& stream) const { queue(library, stream); }

  std::function<void(const kernels::Library& library, const Stream& stream)> queue;
  std::any arguments;
};

BoundCall bind_bcnorm_fused(Operands& tensors);
BoundCall bind_ssd_exp_trap(Operands& tensors);
BoundCall bind_ssd_mimo_prefill(Operands& tensors);
BoundCall bind_decode_siso(Operands& tensors);
BoundCall bind_decode_mimo(Operands& tensors);
BoundCall bind_sinkhorn_fused(Operands& tensors);
BoundCall bind_mhc_pre(Operands& tensors);
BoundCall bind_mhc_post(Operands& tensors);
BoundCall bind_engram_hash(Operands& tensors);
BoundCall bind_engram_lookup(Operands& tensors);
BoundCall bind_oja_update(Operands& tensors);
BoundCall bind_oja_gated(Operands& tensors);

}  // namespace ptxkit::harness
