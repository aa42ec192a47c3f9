#include "kernel_files.h"
#include "ptxkit/lint/assembler.h"
#include "ptxkit/support/workers.h"
#include "report.h"
#include "sass.h"

namespace ptxkit::counts {
namespace {

constexpr std::array<std::string_view, 3> kGpus{"sm_80", "sm_90", "sm_120"};

// The warp instructions that one chunk may take. Each loop within a chunk makes four trips.
const std::map<std::string_view, std::uint64_t> kChunkBudgets{{"ssd_exp_trap", 8000}, {"ssd_mimo_prefill", 6000}};
constexpr std::uint64_t kInnerTrips = 4;

struct Assembled {
  const EmbeddedModule* source;
  std::array<lint::Assembly, kGpus.size()> on;
};

Assembled assemble_everywhere(const EmbeddedModule& source) {
  const lint::CheckedFile file(SourceFile(std::string(source.file), std::string(source.text)));
  Assembled result{&source};
  for (std::size_t at = 0; at < kGpus.size(); ++at) {
    const isa::Target gpu = *isa::Target::parse(kGpus[at]);
    if (!file.module.platform.target.runs_on(gpu)) continue;
    result.on[at] = lint::assemble(file.module, gpu, {.ptxas = lint::find_toolkit_program("ptxas")}, true);
  }
  return result;
}

void check_clean(const Assembled& variant, Report& report) {
  for (const lint::Assembly& assembly : variant.on) {
    report.require(assembly.outcome != lint::Assembly::Outcome::Rejected, variant.source->file, "ptxas rejects it");
    // Such as a wgmma that is serialised, or a setmaxnreg that is ignored.
    for (const lint::Assembly::Warning& warning : assembly.warnings)
      report.require(false, variant.source->file, warning.message);
    for (const auto& [name, resources] : assembly.functions) {
      const std::string subject = fmt::format("{} {} for {}", name, variant.source->variant, resources.gpu);
      const Sass sass(resources.sass);
      report.require(resources.stack == 0 && resources.spill_stores == 0, subject, "no frame or spill");
      report.require(!sass.has_f64() && !sass.has_call(), subject, "no f64 or call");
    }
  }
}

// On an H100, which hands out registers by eights to the warps of each quarter, and keeps 1 KiB for each block.
std::uint64_t resident_blocks(std::uint64_t warps, std::uint64_t registers, std::uint64_t shared_bytes) {
  const std::uint64_t warps_by_registers = 4 * (512 / ((registers + 7) / 8 * 8));
  return std::min(
      {std::uint64_t{32}, std::min<std::uint64_t>(64, warps_by_registers) / warps, 233472 / (shared_bytes + 1024)});
}

std::string row_for(const Launched& launch, const Assembled& variant, Report& report) {
  const Counters& counters = launch.counters;
  const lint::Resources& hopper = variant.on[1].functions.at(counters.kernel);
  const Sass sass(hopper.sass);
  const std::uint64_t warps = (counters.block_threads + 31) / 32;
  const std::uint64_t shared = hopper.shared + counters.dynamic_shared_bytes;
  const std::uint64_t blocks = resident_blocks(warps, hopper.registers, shared);
  const auto [loads, bytes] = sass.most_in_flight();
  const bool loads_in_bulk = sass.count("UTMALDG") + sass.count("UBLKCP") > 0;
  report.require(loads_in_bulk || loads > 1, counters.kernel, "several loads before the first use");

  std::string chunk;
  if (const auto budget = kChunkBudgets.find(counters.kernel); budget != kChunkBudgets.end()) {
    const std::uint64_t instructions = warps * sass.main_loop_length(kInnerTrips);
    report.require(instructions <= budget->second, counters.kernel, "instructions for a chunk");
    chunk = fmt::format("{} of {}", instructions, budget->second);
  }
  const auto ampere = variant.on[0].functions.find(counters.kernel);
  return fmt::format(
      "| `{}` | {} | {}{} | {:.0f} | {} x {} | {} | {} |\n", counters.kernel, variant.source->variant,
      ampere == variant.on[0].functions.end() ? "" : fmt::format("{}, ", ampere->second.registers), hopper.registers,
      shared / 1024.0, blocks, warps,
      loads_in_bulk ? "bulk |" : fmt::format("{} | {}", loads, bytes * counters.block_threads * blocks / 1024), chunk);
}

}  // namespace

void add_code(Report& report) {
  std::vector<const EmbeddedModule*> sources;
  for (const std::span<const EmbeddedModule> file : kKernelFiles) {
    for (const EmbeddedModule& variant : file) sources.push_back(&variant);
  }
  std::vector<Assembled> variants;
  for_each_in_order(
      sources.size(), core_count(), [&](std::size_t at) { return assemble_everywhere(*sources[at]); },
      [&](Assembled variant) { check_clean(variants.emplace_back(std::move(variant)), report); });

  report.text +=
      "\n| kernel | variant | registers | shared KiB | blocks x warps | loads in flight | KiB in flight | a chunk's "
      "instructions |\n"
      "| --- | --- | --- | --- | --- | --- | --- | --- |\n";
  for (const Launched& launch : report.launches) {
    const auto hash_of = [](const Assembled& variant) { return variant.source->hash; };
    report.text += row_for(launch, *std::ranges::find(variants, launch.module_hash, hash_of), report);
  }
}

}  // namespace ptxkit::counts
