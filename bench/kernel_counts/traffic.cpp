#include "operations/table.h"

#include <fmt/ranges.h>

#include "ptxkit/support/text.h"
#include "report.h"

namespace ptxkit::counts {
namespace {

using harness::Operands;

constexpr double kLeastShare = 0.9;
constexpr double kMostWavefronts = 1.1;
constexpr double kMostProducts = 1.25;
// For rounding, and for the few tokens that a block reads past its own.
constexpr double kSlack = 1.02;

struct Workload {
  std::string_view operation;
  std::string_view sizes;
  std::string_view variant;
  std::string_view large_tensors;
  harness::ByName<double> passes = {};  ///< For the tensors that may be moved more than once.
  std::uint64_t full_tile_products = 0;
};

// Of 16 x 8 x 16: q M, k q, x S and the update for 64 rows; W v, W q, the update and four small ones for 16 tokens.
constexpr std::uint64_t kMambaChunk = 256 + 256 + 128 + 256;
constexpr std::uint64_t kOjaChunk = 3 * 128 + 4 * 16;

// clang-format off
const std::vector<Workload> kWorkloads{
    {"bcnorm_fused", "T=128 K=4 N=128 H=64", "N=128", "b c dt_raw a_raw b_out c_out dt adt"},
    {"ssd_exp_trap", "T=256 S=1 H=64 N=128 A=32", "A=32 N=128", "x z b c y ssm_state", {{"b", 64}, {"c", 64}}, 4 * 64 * kMambaChunk},
    {"ssd_mimo_prefill", "T=128 S=1 H=64 N=128 A=32", "A=32 N=128", "x z b c y ssm_state", {{"b", 64}, {"c", 64}}, 8 * 64 * kMambaChunk},
    {"decode_siso", "T=2 H=64 N=128 A=32", "N=128 R=1", "ssm_state"},
    {"decode_mimo", "T=2 H=64 N=128 A=32", "N=128 R=4", "ssm_state"},
    {"sinkhorn_fused", "T=1024 iters=20", "", "logits matrix"},
    // layer_input also carries the partial sums, which stay in L2.
    {"mhc_pre", "T=256 C=7168", "", "residual fn layer_input", {{"residual", 2}, {"fn", 2}, {"layer_input", 1.1}}},
    {"mhc_post", "T=16 C=7168", "", "x residual out"},
    {"engram_hash", "T=2048 S=2 L=2 n=3 K=8 rows=646400", "COLUMNS=4 ORDER=3", "tokens indices"},
    {"engram_lookup", "T=64 J=16 E=64 rows=1024", "COLUMNS=4 ORDER=3", "indices table out"},
    {"oja_update", "T=64 M=64 D=128", "K=128 THREADS=256", "x w y"},
    {"oja_gated", "T=256 S=1 H=16 K=128", "K=128 THREADS=256", "q k v g o state", {}, 16 * 16 * kOjaChunk},
    {"oja_gated", "T=2 S=2 H=16 K=128 init=1", "K=128 THREADS=256", "state_init state"},
};
// clang-format on

Traffic both_ways(const Counts& counts) { return Traffic(counts.global_loads) += counts.global_stores; }

double share_used(const Traffic& traffic) { return traffic.bytes / (32.0 * traffic.sectors); }

std::string percent(double share) { return fmt::format("{:.0f}%", 100 * share); }

std::string row_for(const Workload& workload, Report& report) {
  Counts total;
  std::map<std::uint64_t, Counts> buffers;
  std::uint64_t products = 0;
  const auto add = [&](const Counters& counters) {
    total += counters.total;
    for (const auto& [address, counts] : counters.buffers) buffers[address] += counts;
    for (const Counters::Line& line : counters.lines)
      products += line.text.starts_with("mma") ? line.counts.warp_instructions : 0;
    report.launches.push_back({counters, workload.variant});
  };
  const Device device = Device::cpu({.sanitize = false, .on_counters = add});
  const harness::Operation& operation = harness::operation_named(workload.operation);
  Operands tensors(device, operation.inputs(workload.sizes));
  operation.bind(tensors)(kernels::Library(device), {});

  const auto require = [&](bool holds, std::string_view target) { report.require(holds, workload.operation, target); };
  Traffic large;
  std::vector<std::string> repeated;
  for (const std::string_view name : split(workload.large_tensors, " ")) {
    const Operands::Operand& tensor = tensors.all().at(std::string(name));
    const Counts& counts = buffers[tensor.first];
    large += both_ways(counts);
    const double passes = 1.0 * std::max(counts.global_loads.bytes, counts.global_stores.bytes) / tensor.bytes;
    const auto allowed = workload.passes.find(name);
    require(passes <= kSlack * (allowed == workload.passes.end() ? 1 : allowed->second),
            fmt::format("passes over {}", name));
    if (passes > kSlack) repeated.push_back(fmt::format("`{}` {:.3g}", name, passes));
  }
  const double wide = 1.0 * large.wide_bytes / large.bytes;
  const double wavefronts = 1.0 * total.shared_wavefronts / std::max<std::uint64_t>(total.ideal_wavefronts, 1);
  const double product_ratio = 1.0 * products / std::max<std::uint64_t>(workload.full_tile_products, 1);
  require(wide >= kLeastShare, "accesses of 16 bytes");
  require(share_used(large) >= kLeastShare, "use of sectors");
  require(wavefronts <= kMostWavefronts, "shared-memory wavefronts");
  require(workload.full_tile_products == 0 || product_ratio <= kMostProducts, "tensor-core products");
  return fmt::format("| `{}` | {} | {} | {} | {} | {} | {} | {} |\n", workload.operation, workload.sizes,
                     repeated.empty() ? "none" : fmt::to_string(fmt::join(repeated, ", ")), percent(wide),
                     percent(share_used(large)), percent(share_used(both_ways(total))),
                     total.shared_wavefronts == 0 ? "" : fmt::format("{:.2f}", wavefronts),
                     workload.full_tile_products == 0 ? "" : fmt::format("{:.2f}", product_ratio));
}

}  // namespace

void add_traffic(Report& report) {
  report.text +=
      "| operation | sizes | moved more than once | in 16 bytes | sectors used | with small tensors | wavefronts | "
      "`mma` |\n"
      "| --- | --- | --- | --- | --- | --- | --- | --- |\n";
  for (const Workload& workload : kWorkloads) report.text += row_for(workload, report);
}

}  // namespace ptxkit::counts
