// The barriers of warps, blocks and clusters.
#include "analysis/order/schedule.h"

namespace ptxkit::lint {
namespace {

void end_round(Round& round) { round.outcome = std::make_shared<Clock>(std::move(round.released)); }

}  // namespace

bool Schedule::meet_block(AgentId agent) {
  Runner& runner = runners_[agent];
  const auto [meeting, is_new] = meetings_.try_emplace(runner.at);
  auto& [round, staying] = meeting->second;
  const std::span<const AgentId> block = agents_.of_blocks(agents_[agent].block);
  if (is_new)
    staying = std::ranges::count_if(
        block, [&](AgentId each) { return agents_[each].is_among(walk_.threads_at(event_of(agent).step)); });
  if (!std::exchange(runner.has_arrived, true)) arrive(agent, round);
  if (!round.outcome && round.arrivals.size() == staying) {
    for (const AgentId each : block) {
      if (!is_live(each)) release(each, round.released);
    }
    end_round(round);
  }
  if (!round.outcome) return false;
  acquire(agent, round.outcome);
  if (--staying == 0) meetings_.erase(meeting);
  return true;
}

// The two sides of a branch may each have their own.
bool Schedule::meet_warp(AgentId agent, bool is_forced) {
  Runner& runner = runners_[agent];
  runner.has_arrived = true;
  if (!runner.awaited) {
    const std::optional<Value>& mask = event_of(agent).collective->members;
    std::uint32_t lanes = walk_.threads_at(event_of(agent).step).lanes_of(agents_[agent].warp);
    const bool is_certain =
        walk_.scenario.guess && walk_.conditions[walk_.steps[event_of(agent).step].condition].last_fact == kNever;
    if (is_certain && mask && mask->is_known()) lanes |= static_cast<std::uint32_t>(number_for(agent, *mask));
    std::vector<AgentId> present;
    for (const AgentId each : agents_.of_warp(agents_[agent].block, agents_[agent].warp)) {
      if ((agents_[each].lanes & lanes) == 0 || !is_live(each)) continue;
      const bool is_in_step = agents_[each].is_among(walk_.threads_at(event_of(agent).step));
      const bool is_there = waits_at(each, Event::Kind::WarpMeeting) && runners_[each].has_arrived &&
                            !runners_[each].awaited && (!is_in_step || runners_[each].at == runner.at);
      if (!is_there && !is_forced) return false;
      if (is_there) present.push_back(each);
    }
    const auto round = std::make_shared<Round>();
    for (const AgentId each : present) {
      arrive(each, *round);
      runners_[each].awaited = round;
    }
    budget_.spend(4 * round->released.size());
    end_round(*round);
  }
  if (!is_forced) acquire(agent, *std::exchange(runner.awaited, nullptr));
  return true;
}

// A warp counts once all its lanes have come.
std::int64_t Schedule::arrived_threads(const Barrier& barrier, std::span<const AgentId> among) const {
  std::vector<std::uint32_t> arrivals(agents_.size());
  for (const Round::Arrival& arrival : barrier.open->arrivals) ++arrivals[arrival.agent];
  std::int64_t threads = 0;
  for (const AgentId first : among) {
    const std::span<const AgentId> warp = agents_.of_warp(agents_[first].block, agents_[first].warp);
    if (warp.front() != first) continue;
    std::uint32_t times = UINT32_MAX;
    for (const AgentId each : warp) {
      if (is_live(each) || arrivals[each] > 0) times = std::min(times, arrivals[each]);
    }
    if (times == 0 && barrier.threads == 0) return 0;
    if (times != UINT32_MAX) threads += std::int64_t{times} * kWarpSize;
  }
  return threads;
}

void Schedule::try_to_end(Barrier& barrier, std::span<const AgentId> among) {
  budget_.spend(agents_.size());
  if (arrived_threads(barrier, among) < std::max<std::int64_t>(barrier.threads, 1)) return;
  for (const AgentId each : among) {
    if (!is_live(each) && barrier.threads == 0) release(each, barrier.open->released);
  }
  end_round(*barrier.open);
  barrier.last = std::exchange(barrier.open, std::make_shared<Round>());
}

// A barrier only counts, so an arrival that is not ordered after the last round might have been taken for one of it.
void Schedule::check_arrival(AgentId agent, Barrier& barrier, std::int64_t threads) {
  const EventId at = runners_[agent].at;
  const std::vector<Round::Arrival>& arrivals = barrier.open->arrivals;
  const auto own = std::ranges::find(arrivals, agent, &Round::Arrival::agent);
  const std::int64_t whole = std::int64_t{agents_.warps_of_a_block()} * kWarpSize;
  const auto or_all = [&](std::int64_t count) { return count == 0 ? whole : count; };
  if (barrier.has_fault) return;
  if (!arrivals.empty() && or_all(threads) != or_all(barrier.threads)) {
    fail(Hazard::Kind::BarrierCounts, at, arrivals.front().event, or_all(threads), or_all(barrier.threads));
  } else if (own != arrivals.end() && instruction_of(agent).effect == isa::Effect::BarrierArrive) {
    fail(Hazard::Kind::BarrierOverrun, at, own->event);
  } else if (barrier.last && !knows_arrivals(agent, *barrier.last) &&
             std::ranges::none_of(barrier.last->arrivals, [&](const Round::Arrival& each) {
               return each.agent == agent && instruction_of(agent).effect != isa::Effect::BarrierArrive;
             })) {
    fail(Hazard::Kind::BarrierOverrun, at, barrier.last->arrivals.back().event);
  } else {
    return;
  }
  barrier.has_fault = true;
}

bool Schedule::use_barrier(AgentId agent, const Collective& collective) {
  Runner& runner = runners_[agent];
  Barrier& barrier = barriers_[{agents_[agent].block, number_for(agent, *collective.barrier)}];
  if (!std::exchange(runner.has_arrived, true)) {
    const std::int64_t threads = collective.members ? number_for(agent, *collective.members) : 0;
    check_arrival(agent, barrier, threads);
    barrier.threads = threads;
    runner.awaited = barrier.open;
    arrive(agent, *barrier.open);
  }
  if (!runner.awaited->outcome) try_to_end(barrier, agents_.of_blocks(agents_[agent].block));
  if (instruction_of(agent).effect != isa::Effect::BarrierArrive) {
    if (!runner.awaited->outcome) return false;
    acquire(agent, *runner.awaited);
  }
  runner.awaited = nullptr;
  return true;
}

bool Schedule::use_cluster_barrier(AgentId agent, bool waits) {
  std::shared_ptr<Round>& round = runners_[agent].cluster_round;
  if (walk_.scenario.cluster_size() != walk_.scenario.blocks) return lose(agent);
  if (waits == (round == nullptr)) {
    if (!std::exchange(cluster_barrier_.has_fault, true)) fail(Hazard::Kind::BarrierHalves, runners_[agent].at);
    return lose(agent);
  }
  if (!waits) {
    round = cluster_barrier_.open;
    arrive(agent, *round);
    return true;
  }
  if (!round->outcome) try_to_end(cluster_barrier_, agents_.all());
  if (!round->outcome) return false;
  acquire(agent, *std::exchange(round, nullptr));
  return true;
}

// Where a barrier for all has lost some to another, either may be the one at fault.
bool Schedule::explain_barrier(AgentId agent) {
  const std::span<const AgentId> block = agents_.of_blocks(agents_[agent].block);
  const auto has_count = [&](AgentId each) {
    return waits_at(each, Event::Kind::Barrier) && event_of(each).collective->members;
  };
  if (!waits_at(agent, Event::Kind::Barrier) || (!has_count(agent) && std::ranges::any_of(block, has_count)))
    return false;
  Barrier barrier = barriers_[{agents_[agent].block, number_for(agent, *event_of(agent).collective->barrier)}];
  const std::int64_t needed = barrier.threads != 0 ? barrier.threads : agents_.warps_of_a_block() * kWarpSize;
  barrier.threads = needed;
  const std::int64_t arrived = arrived_threads(barrier, block);
  if (arrived > 0) fail(Hazard::Kind::BarrierDeadlock, runners_[agent].at, {}, arrived, needed);
  return arrived > 0;
}

}  // namespace ptxkit::lint
