#include "run/deadlock.h"

#include <fmt/format.h>

#include <set>

#include "ptxkit/support/text.h"

namespace ptxkit::emulator {
namespace {

// So many in a row are no coincidence, even in a loop that reads the clock and so never looks stuck.
constexpr u32 kHopelessPolls = 10'000;

bool polls_mbarrier(const Warp& warp) {
  return warp.live != 0 && warp.wait == Wait::None && warp.failed_polls > 1 &&
         warp.block.cluster.mbarriers.contains(warp.polled_mbarrier);
}

bool lacks_registers(const Warp& warp) { return warp.wait == Wait::Registers; }

std::string state_of(const Warp& warp, const Path& path) {
  const Block& block = warp.block;
  switch (warp.wait) {
    case Wait::Barrier: {
      const Barrier& barrier = block.barriers[warp.barrier];
      return fmt::format("waiting at this barrier, number {}, which has {} of {} threads", warp.barrier,
                         barrier.arrivals * kLanes, barrier.needed * kLanes);
    }
    case Wait::ClusterBarrier: {
      const auto missing = std::ranges::count_if(block.cluster.warps, [&](const Warp* each) {
        return each->live != 0 && each->cluster_phase == block.cluster.barrier_phase;
      });
      return fmt::format("waiting at the cluster's barrier, which lacks {}", counted(missing, "warp"));
    }
    case Wait::Warpgroup: return "waiting here for the other warps of the warpgroup";
    case Wait::Registers:
      return fmt::format("waiting here to go from {} to {} registers, with {} to spare in the block", warp.registers,
                         warp.registers_wanted, block.spare_registers);
    case Wait::None: break;
  }
  if (path.is_waiting) return "waiting here for other lanes of the warp";
  if (!polls_mbarrier(warp)) return "polling here for a change that cannot come";
  return "polling here for the mbarrier at " + block.cluster.mbarriers.at(warp.polled_mbarrier).name(warp);
}

StepId step_of(const Warp& warp, const Path& path) {
  const bool is_known = warp.wait != Wait::None || (!path.is_waiting && polls_mbarrier(warp));
  return is_known ? warp.wait_step : path.step;
}

void add_waiters(const Block& block, std::vector<Note>& notes) {
  std::map<std::pair<StepId, std::string>, std::vector<unsigned>> places;
  for (const Warp& warp : block.warps) {
    for (const Path& path : warp.paths) {
      std::vector<unsigned>& threads = places[{step_of(warp, path), state_of(warp, path)}];
      for (const unsigned lane : Each{path.lanes}) threads.push_back(warp.index * kLanes + lane);
    }
  }
  const std::string owner = block.cluster.blocks.size() > 1 ? " of block " + name_position(block.position) : "";
  for (auto& [place, threads] : places) {
    std::ranges::sort(threads);
    notes.push_back(
        note_at(block.program, place.first, fmt::format("{}{}: {}", name_threads(threads), owner, place.second)));
  }
}

void add_mbarriers(const Warp& reported, std::vector<Note>& notes) {
  const Cluster& cluster = reported.block.cluster;
  std::set<u32> polled;
  for (const Warp* warp : cluster.warps) {
    if (polls_mbarrier(*warp)) polled.insert(warp->polled_mbarrier);
  }
  for (const u32 address : polled) notes.push_back(cluster.mbarriers.at(address).describe(reported));
}

Warp* find_warp(const Cluster& cluster, bool (*is_wanted)(const Warp&)) {
  const auto found = std::ranges::find_if(cluster.warps, [&](const Warp* each) { return is_wanted(*each); });
  return found == cluster.warps.end() ? nullptr : *found;
}

[[noreturn]] void fail_in(Warp& warp, Fault fault) {
  for (const Block& block : warp.block.cluster.blocks) add_waiters(block, fault.notes);
  add_mbarriers(warp, fault.notes);
  const unsigned lane = first_lane(warp.live);
  warp.step_index =
      step_of(warp, *std::ranges::find_if(warp.paths, [&](const Path& each) { return has_lane(each.lanes, lane); }));
  fail(warp, lane, std::move(fault));
}

[[noreturn]] void fail_at_limit(const Warp& warp, unsigned lane, Fault fault) {
  add_mbarriers(warp, fault.notes);
  if (polls_mbarrier(warp) && warp.failed_polls > kHopelessPolls) {
    fault.name = kMbarrierMisuse;
    fault.message += ", and waits for an mbarrier";
  }
  fail(warp, lane, std::move(fault));
}

}  // namespace

bool waits_for_mbarrier(const Cluster& cluster) { return find_warp(cluster, polls_mbarrier) != nullptr; }

void fail_waiting(Cluster& cluster, Fault fault) { fail_in(cluster.first_live_warp(), std::move(fault)); }

void fail_deadlock(Cluster& cluster) {
  if (Warp* warp = find_warp(cluster, lacks_registers)) {
    fail_in(*warp, {kRegisterBudget, "deadlock: it waits for registers that no other warp gives back",
                    "ask for no more with 'setmaxnreg.inc' than other warps free with 'setmaxnreg.dec'"});
  }
  if (Warp* warp = find_warp(cluster, polls_mbarrier)) {
    fail_in(*warp, {kMbarrierMisuse, "deadlock: it waits for a phase of an mbarrier that cannot end",
                    "check the parity, the count of arrivals, and the bytes that are expected"});
  }
  fail_waiting(cluster, {kDivergentBarrier, "deadlock: every thread that has not exited waits for another",
                         "all threads that a barrier or a member mask names must reach it, the same number of times"});
}

void fail_step_limit(const Warp& warp, unsigned lane) {
  fail_at_limit(
      warp, lane,
      {kStepLimit, fmt::format("is still running at the limit of {} instructions", warp.block.launch.options.max_steps),
       "look for a loop without an end, or raise the limit with --max-steps"});
}

void fail_effort_limit(const Warp& warp, unsigned lane, std::string_view spender) {
  fail_at_limit(
      warp, lane,
      {kStepLimit,
       fmt::format("is still running after {} instructions, at the default limit on the work of {}",
                   warp.run.steps - warp.steps_excused, spender),
       "look for a loop without an end, or replace the limit with --max-steps, such as --max-steps 1000000000"});
}

}  // namespace ptxkit::emulator
