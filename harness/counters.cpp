#include <fmt/format.h>
#include <fmt/ranges.h>

#include "ptxkit/diagnostics/render.h"
#include "ptxkit/harness/call.h"
#include "ptxkit/support/text.h"

namespace ptxkit::harness {
namespace {

constexpr std::uint64_t kSectorBytes = 32;
constexpr std::uint64_t kWavefrontBytes = 128;
constexpr std::size_t kWorstLines = 10;

Traffic global_traffic(const Counts& counts) {
  return {counts.global_loads.bytes + counts.global_stores.bytes,
          counts.global_loads.sectors + counts.global_stores.sectors};
}

// First by the bytes moved in vain, then by all bytes moved, then by instructions.
auto cost_of(const Counters::Line& line) {
  const Counts& counts = line.counts;
  const Traffic traffic = global_traffic(counts);
  const std::uint64_t moved = traffic.sectors * kSectorBytes + counts.shared_wavefronts * kWavefrontBytes;
  return std::tuple(moved - traffic.bytes - counts.ideal_wavefronts * kWavefrontBytes, moved, counts.warp_instructions);
}

std::string describe(const Traffic& traffic) {
  if (traffic.sectors == 0) return "none";
  return fmt::format("{} bytes in {} sectors ({:.1f}% used)", traffic.bytes, traffic.sectors,
                     100.0 * static_cast<double>(traffic.bytes) / static_cast<double>(traffic.sectors * kSectorBytes));
}

}  // namespace

std::string render_counters(const Counters& counters) {
  const Counts& total = counters.total;
  std::string text = fmt::format(
      "counters for {}\n  warp instructions  {}\n  global loads       {}\n  global stores      {}\n"
      "  shared wavefronts  {} (ideal {})\n",
      printable(counters.kernel), total.warp_instructions, describe(total.global_loads), describe(total.global_stores),
      total.shared_wavefronts, total.ideal_wavefronts);
  if (total.multiply_adds > 0) text += fmt::format("  tensor cores       {} multiply-adds\n", total.multiply_adds);
  constexpr std::string_view kRow = "  {:>6} {:>12} {:>12} {:>10} {:>10} {:>10}  {}\n";
  text += fmt::format(kRow, "line", "instructions", "bytes", "sectors", "wavefronts", "ideal", "worst lines");
  std::vector<Counters::Line> lines = counters.lines;
  std::ranges::stable_sort(lines, std::greater{}, cost_of);
  lines.resize(std::min(lines.size(), kWorstLines));
  for (const auto& [number, instruction, counts, file, uses] : lines) {
    const Traffic traffic = global_traffic(counts);
    text +=
        fmt::format(kRow, number, counts.warp_instructions, traffic.bytes, traffic.sectors, counts.shared_wavefronts,
                    counts.ideal_wavefronts, printable(fmt::to_string(fmt::join(split(instruction, " \t\r\n"), " "))));
    if (uses.empty()) continue;
    text += fmt::format("  {:>6} in {}\n", "", printable(file));
    for (const Place::Use& use : uses) text += fmt::format("  {:>6} expanded from {}\n", "", printable(name_of(use)));
  }
  return text;
}

}  // namespace ptxkit::harness
