// Chooses the walks that a function needs, and keeps the hazards that hold for every plausible launch.
#pragma once

#include "analysis/hazards.h"

namespace ptxkit::lint {

/// How a kernel is launched, as far as the configuration says.
struct KnownLaunch {
  std::optional<isa::Extent> block, cluster;
  std::optional<std::uint64_t> shared_bytes;
};

/// That of the walk which takes every path.
inline Scenario undirected(const KnownLaunch& launch) { return {launch.block, launch.shared_bytes}; }

std::vector<Hazard> find_hazards(Outlines& outlines, Walk& every_path, const KnownLaunch& launch);

/// The one that shows most of how the function's threads wait for each other.
Scenario plainest_scenario(Outlines& outlines, Walk& every_path, const KnownLaunch& launch);

/// "blocks of 64 threads in clusters of 2"
std::string describe_launch(const Walk& walk, bool with_block, bool with_cluster);

}  // namespace ptxkit::lint
