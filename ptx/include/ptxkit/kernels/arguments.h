// The arguments of each operation. docs/kernels.md explains the dimensions; each .ptx file opens with its maths.
// A `?` marks an optional tensor. Most must be aligned to 16 bytes; docs/kernels.md marks those that need not.
// `batch` stands in for cu_seqlens where the tokens are [batch, length]: that many sequences, all of one length.
#pragma once

#include "ptxkit/kernels/tensor.h"

namespace ptxkit::kernels {

struct BcnormFused {
  Tensor<const Bf16> b, c;                 ///< [T, K, N]
  Tensor<const float> b_weight, c_weight;  ///< [N]
  Tensor<const Bf16> dt_raw, a_raw;        ///< ? [T, H]; with these come dt_bias, dt and adt.
  Tensor<const float> dt_bias;             ///< ? [H]
  float eps = 1e-5F;
  float a_floor = 1e-4F;
  Tensor<Bf16> b_out, c_out;  ///< [T, K, N]; they may be b and c.
  Tensor<float> dt, adt;      ///< ? [T, H]
};

/// What the Mamba-3 recurrence takes. The axis R is there in MIMO only.
struct MambaInputs {
  Tensor<const Bf16> x;                        ///< [T, H, P]
  Tensor<const Bf16> z;                        ///< ? [T, H, P]
  Tensor<const Bf16> b, c;                     ///< [T, R, G, N]
  Tensor<const float> dt, adt;                 ///< [T, H]
  Tensor<const Bf16> trap;                     ///< [T, H]
  Tensor<const Bf16> theta;                    ///< [T, A]
  Tensor<const float> b_bias, c_bias;          ///< [H, R, N]
  Tensor<const float> d;                       ///< ? [H]
  Tensor<const float> mimo_x, mimo_o, mimo_z;  ///< [H, R, P], in MIMO only; mimo_z comes exactly when z does.
};

/// All that a sequence's next token inherits.
struct MambaState {
  Tensor<float> ssm;    ///< [S, H, P, N]
  Tensor<float> angle;  ///< [S, H, A]
  Tensor<Bf16> k;       ///< [S, R, H, N]
  Tensor<Bf16> v;       ///< [S, H, P]
};

/// A MambaState that is only read.
struct MambaInit {
  MambaInit() = default;
  MambaInit(const MambaState& state) : ssm(state.ssm), angle(state.angle), k(state.k), v(state.v) {}

  Tensor<const float> ssm, angle;
  Tensor<const Bf16> k, v;
};

struct MambaPrefill {
  MambaInputs inputs;
  Tensor<const std::int32_t> cu_seqlens;  ///< [S + 1]
  MambaInit init;                         ///< ? All four or none, which stands for zeros.
  Tensor<Bf16> y;                         ///< [T, H, P]
  MambaState state;                       ///< It may be init, but few sequences then take longer.
  std::optional<std::int64_t> batch = {};
};

struct MambaDecode {
  MambaInputs inputs;
  Tensor<const std::int32_t> slots;  ///< ? [T]: each token's state. Distinct; one outside [0, S) is padding.
  MambaState state;                  ///< Updated in place.
  Tensor<Bf16> y;                    ///< [T, H, P]
  Tensor<Bf16> ssm_bf16 = {};        ///< Stands in for state.ssm, with half the bytes to move.
};

struct SinkhornFused {
  Tensor<const float> logits;  ///< [T, 4, 4]
  std::uint32_t iters = 20;    ///< At least 1.
  float eps = 1e-6F;
  Tensor<float> matrix;  ///< [T, 4, 4]; it may be logits.
};

struct MhcPre {
  Tensor<const Bf16> residual;  ///< [T, 4, C]
  Tensor<const float> fn;       ///< [24, 4 C]
  Tensor<const float> scale;    ///< [3]
  Tensor<const float> base;     ///< [24]
  float rms_eps = 1e-6F;
  float pre_eps = 1e-6F;
  float sinkhorn_eps = 1e-6F;
  float post_mult = 2;
  std::uint32_t iters = 20;  ///< At least 1.
  Tensor<Bf16> layer_input;  ///< [T, C]
  Tensor<float> post_mix;    ///< [T, 4]
  Tensor<float> comb_mix;    ///< [T, 4, 4]
};

struct MhcPost {
  Tensor<const Bf16> x;          ///< [T, C]
  Tensor<const Bf16> residual;   ///< [T, 4, C]
  Tensor<const float> post_mix;  ///< [T, 4]
  Tensor<const float> comb_mix;  ///< [T, 4, 4]
  Tensor<Bf16> out;              ///< [T, 4, C]; it may be residual.
};

struct EngramHash {
  Tensor<const std::int32_t> tokens;          ///< [T], in [0, V)
  Tensor<const std::int32_t> cu_seqlens;      ///< [S + 1]
  Tensor<const std::int32_t> history;         ///< ? [S, n - 1], the latest first; negative for none.
  Tensor<const std::int32_t> token_map;       ///< ? [V]
  Tensor<const std::int64_t> multipliers;     ///< [L, n]; each product with an id is below 2^63.
  Tensor<const std::int32_t> sizes, offsets;  ///< [L, n - 1, K]
  std::int32_t pad_id = 0;
  Tensor<std::int32_t> indices;  ///< [L, T, (n - 1) K]
  std::optional<std::int64_t> batch = {};
};

struct EngramLookup {
  Tensor<const std::int32_t> indices;  ///< [T, J]; one outside the table gives zeros.
  Tensor<const Bf16> table;            ///< [rows, E]
  Tensor<Bf16> out;                    ///< [T, J, E]
};

struct OjaUpdate {
  Tensor<const Bf16> x;  ///< [T, M, D]
  float lr = 0;
  Tensor<float> w;  ///< [M, D], updated in place.
  Tensor<float> y;  ///< [T, M]
};

struct OjaGated {
  Tensor<const Bf16> q, k, v;             ///< [T, H, K]; each v has length 1.
  Tensor<const float> beta;               ///< [T, H], in (0, 1)
  Tensor<const float> g;                  ///< ? [T, H, K], at most 0
  Tensor<const std::int32_t> cu_seqlens;  ///< [S + 1]
  Tensor<const float> state_init;         ///< ? [S, H, K, K]
  float scale = 1;
  Tensor<Bf16> o;       ///< [T, H, K]
  Tensor<float> state;  ///< [S, H, K, K]; it may be state_init.
  std::optional<std::int64_t> batch = {};
};

}  // namespace ptxkit::kernels
