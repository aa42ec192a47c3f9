// docs/kernel-performance.md names the sources of the rates.
#include <fmt/ranges.h>

#include <cmath>

#include "operations/floor.h"
#include "operations/sampler.h"
#include "ptxkit/loader/internals.h"
#include "report.h"
#include "traced_code.h"

namespace ptxkit::counts {
namespace {

using Sample = emulator::Survey::Sample;

constexpr double kMultiprocessors = 132;
constexpr double kCyclesPerSecond = 1.98e9;
constexpr double kIssuesPerCycle = 4;
constexpr double kSpecialWarpsPerCycle = 0.5;
constexpr double kMultiplyAddsPerSecond = 989e12 / 2 / kMultiprocessors;  // Of bf16. Those of tf32 take twice as long.
constexpr double kL2BytesPerCycle = 5120;
constexpr std::uint64_t kSampledClusters = 2;

enum Unit : std::uint8_t { kIssue, kTensor, kSpecial, kShared, kL2, kMemory };
constexpr auto kUnitNames = std::to_array<std::string_view>({"issue", "tensor", "special", "shared", "L2", "memory"});
using Seconds = std::array<double, kUnitNames.size()>;

// The scans' targets. The last of their benchmarks has 8 sequences, and the one before it 1.
struct Target {
  double most_floors;
  double tokens_of_a_chunk = 0;
  double chunk_instructions = 0;
};
const std::map<std::string_view, Target> kTargets{
    {"ssd_exp_trap", {1.25, 64, 5000}}, {"ssd_mimo_prefill", {1.6, 16, 3500}}, {"oja_gated", {1.6}}};
constexpr double kMostForOneSequence = 1.6;

struct Bound {
  Seconds seconds{};
  double floor = 0;
  double waves = 0;
  double instructions = 0;  ///< Of warps, in the whole grid.

  [[nodiscard]] auto largest() const { return std::ranges::max_element(seconds); }
};

double tensor_work(const Counters& counters) {
  double sum = 0;
  for (const Counters::Line& line : counters.lines)
    sum += line.counts.multiply_adds * (line.text.find(".tf32") == std::string::npos ? 1 : 2);
  return sum;
}

// On a GPU, try_wait sleeps. The emulator polls, so it and its branch count only as often as the line before them.
Counters without_polling(Counters counters) {
  std::vector<Counters::Line>& lines = counters.lines;
  for (std::size_t at = 1; at + 1 < lines.size(); ++at) {
    if (!lines[at].text.starts_with("mbarrier.try_wait")) continue;
    const std::uint64_t waits = lines[at - 1].counts.warp_instructions;
    counters.total.shared_wavefronts -= lines[at].counts.shared_wavefronts - waits;
    lines[at].counts.warp_instructions = lines[at + 1].counts.warp_instructions = waits;
  }
  return counters;
}

// The busiest multiprocessor has a block of each wave. No block of a cluster does more than its first.
void add_launch(Bound& bound, const Sample& sample, const TracedCode& code) {
  const double waves = std::ceil(sample.clusters * sample.blocks_of_a_cluster / kMultiprocessors);
  const double busiest = waves / sample.clusters_run;
  const double grid = 1.0 * sample.clusters / sample.clusters_run;
  const TracedCode::Issued issued = code.issued(sample.leaders);
  const std::uint64_t sectors = sample.all.total.global_loads.sectors + sample.all.total.global_stores.sectors;
  bound.seconds[kIssue] += busiest * issued.all / kIssuesPerCycle / kCyclesPerSecond;
  bound.seconds[kTensor] += busiest * tensor_work(sample.leaders) / kMultiplyAddsPerSecond;
  bound.seconds[kSpecial] += busiest * issued.special / kSpecialWarpsPerCycle / kCyclesPerSecond;
  bound.seconds[kShared] += busiest * sample.leaders.total.shared_wavefronts / kCyclesPerSecond;
  bound.seconds[kL2] += grid * sectors * 32 / kL2BytesPerCycle / kCyclesPerSecond;
  bound.waves += waves;
  bound.instructions += grid * code.issued(sample.all).all;
}

Bound bound_of(const kernels::Schema& operation, std::string_view sizes, std::map<std::string, TracedCode>& codes) {
  Bound bound;
  Loaded loaded;
  const auto add = [&](Sample sample) {
    sample.all = without_polling(sample.all);
    sample.leaders = without_polling(sample.leaders);
    const VerifiedModule& module = loaded.at(sample.all.kernel);
    add_launch(bound, sample, codes.try_emplace(module.hash(), module).first->second);
  };
  const Device device = detail::Internals::surveying_cpu({kSampledClusters, add});
  const harness::Operands tensors(operation, device, harness::sample(operation, sizes));
  tensors.launch(watched_library(device, false, loaded));
  bound.seconds[kMemory] = harness::least_bytes(tensors) / harness::kH100BytesPerSecond;
  bound.floor = harness::floor_seconds(operation, sizes, tensors);
  return bound;
}

std::string row_for(const kernels::Schema& operation, std::string_view sizes, const Bound& bound) {
  std::vector<std::string> cells;
  for (const double seconds : bound.seconds)
    cells.push_back(fmt::format("{:.{}f}", seconds * 1e6, seconds < 1e-5 ? 1 : 0));
  return fmt::format("| `{}` | {} | {} | {} | {} | {:.2f} |\n", operation.name, sizes, bound.waves,
                     fmt::join(cells, " | "), kUnitNames.at(bound.largest() - bound.seconds.begin()),
                     *bound.largest() / bound.floor);
}

// Returns a sentence, or nothing.
std::string check_targets(const kernels::Schema& operation, const std::vector<Bound>& bounds, Report& report) {
  if (!kTargets.contains(operation.name)) return "";
  const Target& target = kTargets.at(operation.name);
  const Bound &eight = bounds.back(), &one = bounds.at(bounds.size() - 2);
  report.require(*eight.largest() <= target.most_floors * eight.floor, operation.name, "the bound for 8 sequences");
  report.require(*one.largest() <= kMostForOneSequence * *eight.largest(), operation.name, "the bound for 1 sequence");
  if (target.tokens_of_a_chunk == 0) return "";
  const kernels::Sizes size = operation.sample_sizes(operation.benchmarks.back());
  const double each = eight.instructions / (size["T"] / target.tokens_of_a_chunk * size["H"]);
  report.require(each <= target.chunk_instructions, operation.name, "instructions for a chunk");
  return fmt::format("A chunk of `{}` takes {:.0f} of {} warp instructions.\n", operation.name, each,
                     target.chunk_instructions);
}

}  // namespace

void add_bounds(Report& report, bool only_with_targets) {
  report.text +=
      fmt::format("\n| operation | sizes | waves | {} | largest | over the floor |\n", fmt::join(kUnitNames, " | "));
  report.text += "| --- | --- | --- | --- | --- | --- | --- | --- | --- | --- | --- |\n";
  std::map<std::string, TracedCode> codes;
  std::string chunks;
  for (const kernels::Schema& operation : kernels::all_schemas()) {
    if (only_with_targets && !kTargets.contains(operation.name)) continue;
    std::vector<Bound> bounds;
    for (const std::string_view sizes : operation.benchmarks)
      report.text += row_for(operation, sizes, bounds.emplace_back(bound_of(operation, sizes, codes)));
    chunks += check_targets(operation, bounds, report);
  }
  report.text += "\n" + chunks;
}

}  // namespace ptxkit::counts
