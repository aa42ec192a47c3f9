// For each operation: from tensors by name to its typed arguments.
#pragma once

#include "operations/operands.h"

namespace ptxkit::harness {

/// Queues the operation. It may be called again, while its Operands live.
using BoundCall = std::function<void(const kernels::Library& library, const Stream& stream)>;

BoundCall bind_bcnorm_fused(Operands& tensors);
BoundCall bind_decode_siso(Operands& tensors);
BoundCall bind_decode_mimo(Operands& tensors);
BoundCall bind_sinkhorn_fused(Operands& tensors);
BoundCall bind_mhc_pre(Operands& tensors);
BoundCall bind_mhc_post(Operands& tensors);
BoundCall bind_engram_hash(Operands& tensors);
BoundCall bind_engram_lookup(Operands& tensors);
BoundCall bind_oja_update(Operands& tensors);

}  // namespace ptxkit::harness
