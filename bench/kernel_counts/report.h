// The bundled kernels' tuning, as far as it can be counted without a GPU.
#pragma once

#include <fmt/format.h>

#include "ptxkit/emulator/options.h"

namespace ptxkit::counts {

/// A launch that the emulator saw.
struct Launched {
  Counters counters;
  std::string_view variant;
};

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

}  // namespace ptxkit::counts
