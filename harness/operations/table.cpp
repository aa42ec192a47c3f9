#include "operations/table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "operations/samples.h"
#include "ptxkit/support/text.h"

namespace ptxkit::harness {
namespace {

// An H100 SXM: 132 SMs make 16 reciprocals a cycle at 1.98 GHz.
constexpr double kReciprocalsPerSecond = 132 * 16 * 1.98e9;
constexpr double kTensorFlopsPerSecond = 989e12;

// With full tiles of 64 rows, and P = 64.
template <int kRank>
double prefill_seconds(const Sizes& size) {
  const double rows = 1.0 * kRank * size["T"] * size["H"];
  return rows * (4 * 64 * size["N"] + 128 * (size["N"] + 64)) / kTensorFlopsPerSecond;
}

double sinkhorn_seconds(const Sizes& size) { return 8.0 * size["iters"] * size["T"] / kReciprocalsPerSecond; }

}  // namespace

const std::vector<Operation>& all_operations() {
  // clang-format off
  static const std::vector<Operation> operations{
      {"bcnorm_fused", bind_bcnorm_fused, sample_bcnorm_fused, {"T=16384 K=1 N=128 H=64", "T=16384 K=4 N=128 H=64"}},
      {"ssd_exp_trap", bind_ssd_exp_trap, sample_ssd_exp_trap,
       {"T=16384 S=1 H=64 N=128 A=32", "T=16384 S=8 H=64 N=128 A=32"}, prefill_seconds<1>},
      {"ssd_mimo_prefill", bind_ssd_mimo_prefill, sample_ssd_mimo_prefill,
       {"T=16384 S=1 H=64 N=128 A=32", "T=16384 S=8 H=64 N=128 A=32"}, prefill_seconds<4>},
      {"decode_siso", bind_decode_siso, sample_decode_siso, {"T=1 H=64 N=128 A=32", "T=128 H=64 N=128 A=32"}},
      {"decode_mimo", bind_decode_mimo, sample_decode_mimo, {"T=1 H=64 N=128 A=32", "T=128 H=64 N=128 A=32"}},
      {"sinkhorn_fused", bind_sinkhorn_fused, sample_sinkhorn_fused, {"T=8192 iters=20", "T=1048576 iters=20"},
       sinkhorn_seconds},
      {"mhc_pre", bind_mhc_pre, sample_mhc_pre, {"T=1 C=7168", "T=64 C=7168", "T=8192 C=4096", "T=8192 C=7168"}},
      {"mhc_post", bind_mhc_post, sample_mhc_post, {"T=1 C=7168", "T=64 C=7168", "T=8192 C=4096", "T=8192 C=7168"}},
      {"engram_hash", bind_engram_hash, sample_engram_hash,
       {"T=16384 S=8 L=2 n=3 K=8 rows=646400", "T=1048576 S=512 L=2 n=3 K=8 rows=646400"}},
      {"engram_lookup", bind_engram_lookup, sample_engram_lookup,
       {"T=16384 J=16 E=64 rows=8000000", "T=16384 J=24 E=256 rows=4000000"}},
      {"oja_update", bind_oja_update, sample_oja_update, {"T=512 M=4096 D=128"}},
      {"oja_gated", bind_oja_gated, sample_oja_gated,
       {"T=128 S=128 H=16 K=128 init=1", "T=16384 S=1 H=16 K=128", "T=16384 S=8 H=16 K=128"}},
  };
  // clang-format on
  return operations;
}

Source Operation::inputs(std::string_view sizes) const {
  Sampler draw(sizes);
  sample(draw);
  return draw.take();
}

const Operation& operation_named(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Operation& operation : all_operations()) {
    if (operation.name == name) return operation;
    names.push_back(operation.name);
  }
  const std::string near = did_you_mean(name, names);
  throw Error(fmt::format("there is no operation {}; {}", quote(name),
                          near.empty() ? fmt::format("there are {}", fmt::join(names, ", ")) : near));
}

}  // namespace ptxkit::harness
