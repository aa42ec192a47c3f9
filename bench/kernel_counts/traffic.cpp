#include <fmt/ranges.h>

#include "operations/sampler.h"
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

Traffic both_ways(const Counts& counts) { return Traffic(counts.global_loads) += counts.global_stores; }

double share_used(const Traffic& traffic) { return traffic.bytes / (32.0 * traffic.sectors); }

std::string percent(double share) { return fmt::format("{:.0f}%", 100 * share); }

std::string row_for(const kernels::Schema& operation, const kernels::CountedRun& workload, Report& report) {
  Counts total;
  std::map<std::uint64_t, Counts> buffers;
  Loaded loaded;
  const auto add = [&](const Counters& counters) {
    total += counters.total;
    for (const auto& [address, counts] : counters.buffers) buffers[address] += counts;
    report.launches.push_back({counters, loaded.at(counters.kernel).hash()});
  };
  const Device device = Device::cpu({.sanitize = false, .on_counters = add});
  const Operands tensors(operation, device, harness::sample(operation, workload.sizes));
  tensors.launch(watched_library(device, workload.is_for_ampere, loaded));

  const auto require = [&](bool holds, std::string_view target) { report.require(holds, operation.name, target); };
  Traffic large;
  std::vector<std::string> repeated;
  for (const std::string_view name : split(workload.large_tensors, " ")) {
    const Operands::Operand& tensor = tensors.all().at(std::string(name));
    const Counts& counts = buffers[tensor.first];
    large += both_ways(counts);
    const double passes = 1.0 * std::max(counts.global_loads.bytes, counts.global_stores.bytes) / tensor.bytes;
    const auto allowed = std::ranges::find(workload.passes, name, &std::pair<std::string_view, double>::first);
    require(passes <= kSlack * (allowed == workload.passes.end() ? 1 : allowed->second),
            fmt::format("passes over {}", name));
    if (passes > kSlack) repeated.push_back(fmt::format("`{}` {:.3g}", name, passes));
  }
  const double wide = 1.0 * large.wide_bytes / large.bytes;
  const double wavefronts = 1.0 * total.shared_wavefronts / std::max<std::uint64_t>(total.ideal_wavefronts, 1);
  const double product_ratio =
      total.multiply_adds / (16.0 * 8 * 16) / std::max<std::uint64_t>(workload.full_tile_products, 1);
  require(wide >= kLeastShare, "accesses of 16 bytes");
  require(share_used(large) >= kLeastShare, "use of sectors");
  require(wavefronts <= kMostWavefronts, "shared-memory wavefronts");
  require(workload.full_tile_products == 0 || product_ratio <= kMostProducts, "tensor-core products");
  return fmt::format("| `{}`{} | {} | {} | {} | {} | {} | {} | {} |\n", operation.name,
                     workload.is_for_ampere ? ", Ampere" : "", workload.sizes,
                     repeated.empty() ? "none" : fmt::to_string(fmt::join(repeated, ", ")), percent(wide),
                     percent(share_used(large)), percent(share_used(both_ways(total))),
                     total.shared_wavefronts == 0 ? "" : fmt::format("{:.2f}", wavefronts),
                     workload.full_tile_products == 0 ? "" : fmt::format("{:.2f}", product_ratio));
}

}  // namespace

void add_traffic(Report& report) {
  report.text +=
      "| operation | sizes | moved more than once | in 16 bytes | sectors used | with small tensors | wavefronts | "
      "products |\n"
      "| --- | --- | --- | --- | --- | --- | --- | --- |\n";
  for (const kernels::Schema& operation : kernels::all_schemas()) {
    for (const kernels::CountedRun& run : operation.counted_runs) report.text += row_for(operation, run, report);
  }
}

}  // namespace ptxkit::counts
