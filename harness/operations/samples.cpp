#include "operations/samples.h"

#include <cmath>
#include <numeric>

namespace ptxkit::harness {
namespace {

using enum Type;

constexpr std::uint64_t kHeadSize = 64;
constexpr std::uint64_t kMimoRank = 4;

bool is_harsh(const Sampler& draw) { return draw.sizes["harsh"] != 0; }

// SISO has no axis for the rank.
Shape with_rank(std::uint64_t rank, Shape shape) {
  if (rank > 1) shape.insert(shape.begin() + 1, rank);
  return shape;
}

void sample_mamba_inputs(Sampler& draw, std::uint64_t rank) {
  const Sizes& size = draw.sizes;
  const Shape per_head{size["T"], size["H"]};
  draw.normal("x", BF16, {size["T"], size["H"], kHeadSize});
  for (const std::string name : {"b", "c"}) {
    draw.normal(name, BF16, with_rank(rank, {size["T"], std::max<std::uint64_t>(size["G"], 1), size["N"]}));
    draw.normal(name + "_bias", F32, with_rank(rank, {size["H"], size["N"]}), 1, 0.3);
  }
  draw.uniform("dt", F32, per_head, 0.004, is_harsh(draw) ? 3 : 0.3);
  draw.uniform("adt", F32, per_head, is_harsh(draw) ? -20 : -0.05, 0);
  draw.normal("trap", BF16, per_head, 0, 1.5);
  draw.normal("theta", BF16, {size["T"], size["A"]}, 0.3, is_harsh(draw) ? 30 : 1.5);
  const Shape projection{size["H"], rank, kHeadSize};
  if (rank > 1) draw.normal("mimo_x", F32, projection, 0.25, 0.12);
  if (rank > 1) draw.normal("mimo_o", F32, projection, 0.25, 0.12);
  if (!draw.has_optional_tensors()) return;
  draw.normal("d", F32, {size["H"]}, 1, 0.3);
  draw.normal("z", BF16, {size["T"], size["H"], kHeadSize});
  if (rank > 1) draw.normal("mimo_z", F32, projection, 1, 0.5);
}

void sample_mamba_state(Sampler& draw, std::uint64_t rank, std::uint64_t count, const std::string& suffix) {
  const Sizes& size = draw.sizes;
  draw.normal("ssm" + suffix, F32, {count, size["H"], kHeadSize, size["N"]}, 0, 0.1);
  draw.uniform("angle" + suffix, F32, {count, size["H"], size["A"]}, 0, 6.283);
  draw.normal("k" + suffix, BF16, with_rank(rank, {count, size["H"], size["N"]}), 0, 1.5);
  draw.normal("v" + suffix, BF16, {count, size["H"], kHeadSize});
}

void sample_prefill(Sampler& draw, std::uint64_t rank) {
  sample_mamba_inputs(draw, rank);
  draw.sequences();
  if (draw.sizes["init"] != 0) sample_mamba_state(draw, rank, draw.sizes["S"], "_init");
}

// With a pool of S states, the tokens take the last ones in reverse, and the first is padding.
void sample_decode(Sampler& draw, std::uint64_t rank) {
  const std::uint64_t tokens = draw.sizes["T"];
  const std::uint64_t pool = draw.sizes["S"];
  sample_mamba_inputs(draw, rank);
  sample_mamba_state(draw, rank, std::max(tokens, pool), "_state");
  if (pool == 0) return;
  std::vector<std::int32_t> slots(tokens);
  std::iota(slots.rbegin(), slots.rend(), pool - tokens);
  slots.front() = -1;
  draw.list("slots", {tokens}, slots);
}

}  // namespace

void sample_bcnorm_fused(Sampler& draw) {
  const Sizes& size = draw.sizes;
  for (const std::string name : {"b", "c"}) {
    draw.normal(name, BF16, {size["T"], size["K"], size["N"]}, 0, is_harsh(draw) ? 0.03 : 1);
    draw.normal(name + "_weight", F32, {size["N"]}, 1, 0.2);
  }
  draw.scalar("eps", is_harsh(draw) ? 1e-3 : 1e-5);
  draw.scalar("a_floor", is_harsh(draw) ? 0.5 : 1e-4);
  if (!draw.has_optional_tensors()) return;
  draw.normal("dt_raw", BF16, {size["T"], size["H"]}, 0, is_harsh(draw) ? 60 : 1);
  draw.normal("a_raw", BF16, {size["T"], size["H"]}, -0.5, 1.5);
  draw.uniform("dt_bias", F32, {size["H"]}, -8, -2);
}

void sample_ssd_exp_trap(Sampler& draw) { sample_prefill(draw, 1); }

void sample_ssd_mimo_prefill(Sampler& draw) { sample_prefill(draw, kMimoRank); }

void sample_decode_siso(Sampler& draw) { sample_decode(draw, 1); }

void sample_decode_mimo(Sampler& draw) { sample_decode(draw, kMimoRank); }

void sample_sinkhorn_fused(Sampler& draw) {
  draw.normal("logits", F32, {draw.sizes["T"], 4, 4}, is_harsh(draw) ? 100 : 0, is_harsh(draw) ? 40 : 3);
  draw.scalar("iters", draw.sizes["iters"]);
  draw.scalar("eps", is_harsh(draw) ? 1e-3 : 1e-6);
}

void sample_mhc_pre(Sampler& draw) {
  const std::uint64_t width = 4 * draw.sizes["C"];
  draw.normal("residual", BF16, {draw.sizes["T"], 4, draw.sizes["C"]}, 0, is_harsh(draw) ? 0.05 : 1);
  draw.normal("fn", F32, {24, width}, 0, 1 / std::sqrt(width));
  draw.uniform("scale", F32, {3}, 0.5, 1.2);
  draw.normal("base", F32, {24});
  draw.scalar("rms_eps", is_harsh(draw) ? 2e-3 : 1e-6);
  draw.scalar("pre_eps", is_harsh(draw) ? 3e-2 : 1e-6);
  draw.scalar("sinkhorn_eps", is_harsh(draw) ? 1e-2 : 1e-6);
  draw.scalar("post_mult", is_harsh(draw) ? 1 : 2);
  draw.scalar("iters", is_harsh(draw) ? 2 : 20);
}

void sample_mhc_post(Sampler& draw) {
  const Sizes& size = draw.sizes;
  draw.normal("x", BF16, {size["T"], size["C"]});
  draw.normal("residual", BF16, {size["T"], 4, size["C"]});
  draw.uniform("post_mix", F32, {size["T"], 4}, 0, 2);
  draw.uniform("comb_mix", F32, {size["T"], 4, 4}, 0, 0.5);
}

void sample_engram_hash(Sampler& draw) {
  constexpr std::int64_t kVocabulary = 129'280;
  const Sizes& size = draw.sizes;
  const Shape tables{size["L"], size["n"] - 1, size["K"]};
  draw.sequences();
  draw.integers("tokens", S32, {size["T"]}, 0, kVocabulary - 1);
  draw.integers("multipliers", S64, {size["L"], size["n"]}, INT64_MAX / kVocabulary / 2, INT64_MAX / kVocabulary);
  draw.integers("sizes", S32, tables, std::max<std::int64_t>(size["rows"] * 0.99, 1), size["rows"]);
  draw.integers("offsets", S32, tables, 0, INT32_MAX - size["rows"]);
  draw.scalar("pad_id", 2);
  if (!draw.has_optional_tensors()) return;
  draw.integers("history", S32, {size["S"], size["n"] - 1}, -kVocabulary / 2, kVocabulary - 1);
  draw.integers("token_map", S32, {kVocabulary}, 0, kVocabulary - 1);
}

void sample_engram_lookup(Sampler& draw) {
  const Sizes& size = draw.sizes;
  const std::int64_t beyond = is_harsh(draw) ? 3 : 0;
  draw.integers("indices", S32, {size["T"], size["J"]}, -beyond, size["rows"] - 1 + beyond);
  draw.normal("table", BF16, {size["rows"], size["E"]});
}

void sample_oja_update(Sampler& draw) {
  const Sizes& size = draw.sizes;
  const double unit = 1 / std::sqrt(size["D"]);
  draw.normal("x", BF16, {size["T"], size["M"], size["D"]}, unit, unit);
  draw.normal("w", F32, {size["M"], size["D"]}, unit / 2, unit);
  draw.scalar("lr", 0.02);
}

void sample_oja_gated(Sampler& draw) {
  const Sizes& size = draw.sizes;
  const Shape per_head{size["T"], size["H"], size["K"]};
  const double unit = 1 / std::sqrt(size["K"]);
  draw.normal("q", BF16, per_head);
  draw.normal("k", BF16, per_head);
  // Of length about 1, with a share in common.
  draw.normal("v", BF16, per_head, 0.6 * unit, 0.8 * unit);
  draw.uniform("beta", F32, {size["T"], size["H"]}, 0.05, 0.95);
  draw.sequences();
  draw.scalar("scale", unit);
  if (draw.has_optional_tensors()) draw.uniform("g", F32, per_head, is_harsh(draw) ? -30 : -0.05, 0);
  if (size["init"] != 0) draw.normal("state_init", F32, {size["S"], size["H"], size["K"], size["K"]}, 0, 0.3);
}

}  // namespace ptxkit::harness
