// For each operation: inputs like those of a model. The switch `harsh` asks for values that break careless kernels.
#pragma once

#include "operations/sampler.h"

namespace ptxkit::harness {

void sample_bcnorm_fused(Sampler& draw);
void sample_ssd_exp_trap(Sampler& draw);
void sample_ssd_mimo_prefill(Sampler& draw);
void sample_decode_siso(Sampler& draw);
void sample_decode_mimo(Sampler& draw);
void sample_sinkhorn_fused(Sampler& draw);
void sample_mhc_pre(Sampler& draw);
void sample_mhc_post(Sampler& draw);
void sample_engram_hash(Sampler& draw);
void sample_engram_lookup(Sampler& draw);
void sample_oja_update(Sampler& draw);
void sample_oja_gated(Sampler& draw);

}  // namespace ptxkit::harness
