#include "analysis/order/agents.h"

#include <fmt/format.h>

#include <set>

namespace ptxkit::lint {

Agents::Agents(const Walk& walk, const Events& events) : warps_((walk.threads.count + kWarpSize - 1) / kWarpSize) {
  std::vector<std::set<ThreadSetId>> sets(walk.scenario.blocks);
  for (const Event& event : events.list) {
    if (event.kind != Event::Kind::Start && event.kind != Event::Kind::SkipsTrips)
      sets[walk.block_at(event.step)].insert(walk.conditions[walk.steps[event.step].condition].threads);
  }
  for (std::uint32_t block = 0; block < sets.size(); ++block) {
    for (std::uint32_t warp = 0; warp < warps_; ++warp) {
      starts_.push_back(agents_.size());
      agents_.push_back({block, warp, walk.threads.all.lanes_of(warp)});
      for (const ThreadSetId set : sets[block]) {
        const std::uint32_t lanes = walk.conditions.set(set).lanes_of(warp);
        for (AgentId at{starts_.back()}; at < agents_.size(); ++at) {
          const std::uint32_t own = agents_[at].lanes;
          if ((own & lanes) == 0 || (own & ~lanes) == 0) continue;
          agents_[at].lanes &= lanes;
          agents_.push_back({block, warp, own & ~lanes});
        }
      }
    }
  }
  starts_.push_back(agents_.size());
  for (AgentId id{0}; id < agents_.size(); ++id) ids_.push_back(id);
}

AgentId Agents::of_thread(std::uint32_t block, std::uint32_t thread) const {
  return *std::ranges::find_if(of_warp(block, thread / kWarpSize),
                               [&](AgentId id) { return (agents_[id].lanes >> thread % kWarpSize & 1) != 0; });
}

std::string describe_thread(const Walk& walk, std::uint32_t block, std::uint32_t thread) {
  return walk.threads.describe(thread) + (walk.scenario.blocks > 1 ? fmt::format(" of block {}", block) : "");
}

}  // namespace ptxkit::lint
