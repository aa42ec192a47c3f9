#include <cmath>

#include "schemas/builder.h"

namespace ptxkit::kernels {
namespace {

// W v, W q, the update and four small ones, for 16 tokens.
constexpr std::uint64_t kOjaChunkProducts = 3 * 128 + 4 * 16;
// Hopper's kernel also updates a transposed copy of W.
constexpr std::uint64_t kHopperChunkProducts = kOjaChunkProducts + 128;

Schema oja_update() {
  const OjaUpdate given;
  Operation op("oja_update", &Library::oja_update, given, "oja_update.ptx", "Oja's rule, for M units");
  op.size({.name = "T", .most = kMostTokens});
  op.is_one_sequence = true;
  op.size({.name = "D", .most = 4096, .step = 8});
  op.input("x", given.x, "T, M, D").drawn([](const Sizes& size) {
    return normal(1 / std::sqrt(size["D"]), 1 / std::sqrt(size["D"]));
  });
  op.update("w", given.w, "M, D").drawn([](const Sizes& size) {
    return normal(0.5 / std::sqrt(size["D"]), 1 / std::sqrt(size["D"]));
  });
  op.scalar("lr", given.lr).sampled([](const Sizes&) { return 0.02; });
  op.output("y", given.y, "T, M").narrow();
  op.benchmarks = {"T=512 M=4096 D=128"};
  op.counted_runs = {{"T=64 M=64 D=128", "x w y"}};
  return op.finish();
}

Schema oja_gated() {
  const OjaGated given;
  Operation op("oja_gated", &Library::oja_gated, given, "oja_gated.ptx", "the gated rule as a sequence layer");
  op.size({.name = "T", .most = kMostTokens});
  op.size({.name = "H", .least = 1, .most = kMostHeads});
  op.one_of("K", "64, 128");
  op.one_of("V", "K");
  op.input("q", given.q, "T, H, K");
  op.input("k", given.k, "T, H, K");
  // Of length about 1, with a share in common.
  op.input("v", given.v, "T, H, V").drawn([](const Sizes& size) {
    return normal(0.6 / std::sqrt(size["V"]), 0.8 / std::sqrt(size["V"]));
  });
  op.input("beta", given.beta, "T, H").narrow().drawn(uniform(0.05, 0.95));
  op.input("g", given.g, "T, H, V").optional().drawn(uniform(-0.05, 0), uniform(-30, 0));
  op.sequences(given.cu_seqlens, given.batch);
  op.input("state_init", given.state_init, "S, H, K, V").optional("init").drawn(normal(0, 0.3));
  op.scalar("scale", given.scale).sampled([](const Sizes& size) { return 1 / std::sqrt(size["K"]); });
  op.output("o", given.o, "T, H, V");
  op.output("state", given.state, "S, H, K, V").may_replace("state_init");
  op.benchmarks = {"T=128 S=128 H=16 K=128 init=1", "T=16384 S=1 H=16 K=128", "T=16384 S=8 H=16 K=128"};
  op.counted_runs = {{"T=256 S=1 H=16 K=128", "q k v g o state", {}, 16 * 16 * kHopperChunkProducts},
                     {"T=256 S=1 H=16 K=128", "q k v g o state", {}, 16 * 16 * kOjaChunkProducts, true},
                     {"T=2 S=2 H=16 K=128 init=1", "state_init state"}};
  return op.finish();
}

}  // namespace

std::vector<Schema> oja_schemas() { return {oja_update(), oja_gated()}; }

}  // namespace ptxkit::kernels
