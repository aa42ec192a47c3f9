#include <cmath>

#include "schemas/builder.h"

namespace ptxkit::kernels {
namespace {

// 132 SMs make 16 a cycle at 1.98 GHz.
constexpr double kH100ReciprocalsPerSecond = 132 * 16 * 1.98e9;

void add_channels(SchemaBuilder& op) {
  op.size({.name = "C", .most = 1 << 28, .step = 64});
  op.benchmarks = {"T=1 C=7168", "T=64 C=7168", "T=8192 C=4096", "T=8192 C=7168"};
}

Schema sinkhorn_fused() {
  const SinkhornFused given;
  Operation op("sinkhorn_fused", &Library::sinkhorn_fused, given, "sinkhorn_fused.ptx", "Sinkhorn normalisation");
  op.input("logits", given.logits, "T, 4, 4").drawn(normal(0, 3), normal(100, 40));
  op.scalar("iters", given.iters).at_least(1);
  op.scalar("eps", given.eps).harsh(1e-3);
  op.output("matrix", given.matrix, "T, 4, 4").may_replace("logits");
  op.benchmarks = {"T=8192 iters=20", "T=1048576 iters=20"};
  op.arithmetic_seconds = [](const Sizes& size) { return 8.0 * size["iters"] * size["T"] / kH100ReciprocalsPerSecond; };
  op.counted_runs = {{"T=1024 iters=20", "logits matrix"}};
  return op.finish();
}

Schema mhc_pre() {
  const MhcPre given;
  Operation op("mhc_pre", &Library::mhc_pre, given, "mhc_kernels.ptx", "mHC's mixing before a block");
  add_channels(op);
  op.input("residual", given.residual, "T, 4, C").drawn(normal(0, 1), normal(0, 0.05));
  op.input("fn", given.fn, "24, 4 C").drawn([](const Sizes& size) { return normal(0, 1 / std::sqrt(4 * size["C"])); });
  op.input("scale", given.scale, "3").narrow().drawn(uniform(0.5, 1.2));
  op.input("base", given.base, "24").narrow();
  op.scalar("rms_eps", given.rms_eps).harsh(2e-3);
  op.scalar("pre_eps", given.pre_eps).harsh(3e-2);
  op.scalar("sinkhorn_eps", given.sinkhorn_eps).harsh(1e-2);
  op.scalar("post_mult", given.post_mult).harsh(1);
  op.scalar("iters", given.iters).at_least(1).harsh(2);
  op.output("layer_input", given.layer_input, "T, C");
  op.output("post_mix", given.post_mix, "T, 4").narrow();
  op.output("comb_mix", given.comb_mix, "T, 4, 4").narrow();
  // On Ampere, layer_input also carries the partial sums, which stay in L2.
  op.counted_runs = {
      {"T=48 C=7168", "residual fn layer_input", {{"fn", 2}}},
      {"T=256 C=7168", "residual fn layer_input", {{"residual", 2}, {"fn", 2}, {"layer_input", 1.1}}, 0, true}};
  return op.finish();
}

Schema mhc_post() {
  const MhcPost given;
  Operation op("mhc_post", &Library::mhc_post, given, "mhc_post.ptx", "mHC's mixing after a block");
  add_channels(op);
  op.input("x", given.x, "T, C");
  op.input("residual", given.residual, "T, 4, C");
  op.input("post_mix", given.post_mix, "T, 4").drawn(uniform(0, 2));
  op.input("comb_mix", given.comb_mix, "T, 4, 4").drawn(uniform(0, 0.5));
  op.output("out", given.out, "T, 4, C").may_replace("residual");
  op.counted_runs = {{"T=16 C=7168", "x residual out"}};
  return op.finish();
}

}  // namespace

std::vector<Schema> mhc_schemas() { return {sinkhorn_fused(), mhc_pre(), mhc_post()}; }

}  // namespace ptxkit::kernels
