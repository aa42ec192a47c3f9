// The bundled kernels' tuning, as far as it can be counted without a GPU.
#pragma once

#include <fmt/format.h>

#include "ptxkit/emulator/options.h"
#include "ptxkit/kernels/tuning.h"

namespace ptxkit::counts {

/// A launch that the emulator saw.
struct Launched {
  Counters counters;
  std::string module_hash;
};

/// The modules that a library has loaded, by the names of their kernels.
using Loaded = std::map<std::string, VerifiedModule, std::less<>>;

inline kernels::Library watched_library(const Device& device, bool avoids_hopper, Loaded& loaded) {
  const auto keep = [&](std::string_view kernel, const VerifiedModule& module, bool) {
    loaded.emplace(kernel, module);
  };
  return kernels::tuned_library(device, {.avoids_hopper = avoids_hopper, .on_load = keep});
}

struct Report {
  /// Records a missed target.
  void require(bool holds, std::string_view subject, std::string_view target) {
    if (!holds) misses.push_back(fmt::format("{}: {}", subject, target));
  }

  std::string text;
  std::vector<std::string> misses;
  std::vector<Launched> launches;
};

/// Runs each operation on the emulator, and fills `launches`.
void add_traffic(Report& report);
/// Assembles every variant. Needs ptxas and nvdisasm.
void add_code(Report& report);
/// The least time that each unit of an H100 needs at the benchmarks' sizes. Needs them too.
void add_bounds(Report& report, bool only_with_targets);

}  // namespace ptxkit::counts
