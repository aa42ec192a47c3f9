#include "analysis/order/schedule.h"

namespace ptxkit::lint {
namespace {

using Kind = Event::Kind;
using Fate = Graph::Fate;

// In times of a clock that are joined or kept, mostly. It bounds the memory too.
constexpr std::int64_t kMostWork = 1 << 25;
constexpr std::size_t kWorkToKeep = 4;

}  // namespace

Schedule::Schedule(Graph& graph, Walk& walk)
    : graph_(graph),
      walk_(walk),
      events_(graph.events.list),
      agents_(graph.agents),
      budget_(kMostWork),
      runners_(agents_.size()),
      resources_(walk.scenario.blocks) {
  const SharedClock nothing = std::make_shared<Clock>();
  for (const AgentId agent : agents_.all()) {
    runners_[agent].clock = nothing;
    runners_[agent].at = graph.events.first_at(walk.first_steps[agents_[agent].block]);
  }
}

void Schedule::run() {
  for (bool has_moved = true; has_moved && !budget_.is_spent();) {
    has_moved = false;
    budget_.spend(agents_.size());
    for (const AgentId agent : agents_.all()) has_moved |= advance(agent);
    has_moved = has_moved || resolve_standstill();
  }
  graph_.has_run_out = budget_.is_spent();

  // The first cause that applies is the deepest. One agent that is not followed might have freed them all.
  const auto is_blocked = [&](AgentId agent) { return !runners_[agent].is_done; };
  if (graph_.first_lost == kNone && !graph_.has_run_out && walk_.scenario.guess &&
      std::ranges::none_of(graph_.faults, &Hazard::is_of_protocol)) {
    for (const auto explain : {&Schedule::explain_resources, &Schedule::explain_mbarrier, &Schedule::explain_barrier}) {
      if (std::ranges::any_of(agents_.all(),
                              [&](AgentId agent) { return is_blocked(agent) && (this->*explain)(agent); }))
        break;
    }
  }
  for (const AgentId agent : agents_.all()) {
    if (is_blocked(agent)) finish(agent, Fate::Blocked);
  }
  for (Mbarrier& mbarrier : mbarriers_) check_waiters(mbarrier);
  if (graph_.is_complete()) check_columns();
}

bool Schedule::advance(AgentId agent) {
  Runner& runner = runners_[agent];
  const std::uint32_t block = agents_[agent].block;
  const StepId end = block + 1 < walk_.first_steps.size() ? walk_.first_steps[block + 1] : StepId();
  bool has_moved = false;
  for (; !runner.is_done; ++runner.at, has_moved = true) {
    if (runner.at == events_.size() || event_of(agent).step >= end) {
      finish(agent, Fate::Exited);
      return true;
    }
    budget_.spend(1);
    if (!agents_[agent].is_among(walk_.threads_at(event_of(agent).step))) continue;
    const bool had_arrived = runner.has_arrived;
    if (budget_.is_spent() || !attempt(agent, event_of(agent)))
      return has_moved || runner.is_done || runner.has_arrived != had_arrived;
    runner.has_arrived = false;
  }
  return has_moved;
}

bool Schedule::attempt(AgentId agent, const Event& event) {
  // On every path at once, the order of the steps says who has met, and the graph only counts groups.
  const bool is_meeting =
      event.kind == Kind::BlockMeeting || event.kind == Kind::WarpMeeting || event.kind == Kind::Unknown;
  if (is_meeting && !walk_.scenario.guess) return true;
  switch (event.kind) {
    case Kind::BlockMeeting: return meet_block(agent);
    case Kind::WarpMeeting: return meet_warp(agent, false);
    case Kind::Barrier: return use_barrier(agent, *event.collective);
    case Kind::ClusterArrive: return use_cluster_barrier(agent, false);
    case Kind::ClusterWait: return use_cluster_barrier(agent, true);
    case Kind::MbarrierSetUp: set_up_mbarriers(agent); return true;
    case Kind::MbarrierUpdate:
      if (!find_mbarriers(agent)) return false;
      for (const auto& [place, thread] : places_for(agent)) update_mbarrier(agent, *valid_mbarriers_.at(place), thread);
      return true;
    case Kind::MbarrierWait: return find_mbarriers(agent) && await_mbarriers(agent);
    case Kind::Start:
    case Kind::Commit:
    case Kind::Wait:
    case Kind::SkipsTrips: use_groups(agent, event); return true;
    case Kind::ProxyFence: return true;
    case Kind::Fence: fence(agent); return true;
    case Kind::Flag: return use_flag(agent, event);
    case Kind::Registers:
    case Kind::Columns: return use_resources(agent, event);
    case Kind::Unknown: return lose(agent);
  }
  return true;
}

// What depends on timing happens as late as it can.
bool Schedule::resolve_standstill() {
  if (presume_bytes() || read_one_flag()) return true;
  if (graph_.first_lost != kNone) return false;
  // Lanes that a mask names in vain are another rule's concern.
  return std::ranges::any_of(agents_.all(), [&](AgentId agent) {
    return waits_at(agent, Kind::WarpMeeting) && !runners_[agent].awaited && meet_warp(agent, true);
  });
}

void Schedule::finish(AgentId agent, Fate fate) {
  Runner& runner = runners_[agent];
  runner.is_done = true;
  graph_.lines[agent].fate = fate;
  if (fate != Fate::Exited)
    graph_.lines[agent].last_step = runner.at < events_.size() ? event_of(agent).step : StepId(0);
  for (auto& [kind, group] : runner.groups) {
    for (const Pending& pending : group.end_all()) keep_end(agent, pending, kind.second, {});
  }
}

bool Schedule::lose(AgentId agent) {
  if (graph_.first_lost == kNone) graph_.first_lost = runners_[agent].at;
  finish(agent, Fate::Lost);
  return false;
}

bool Schedule::knows_arrivals(AgentId agent, const Round& round) const {
  const Clock& known = *runners_[agent].clock;
  return std::ranges::all_of(round.arrivals, [&](const Round::Arrival& each) {
    return each.agent == agent ? each.event < runners_[agent].at : known[each.agent].known > events_[each.event].step;
  });
}

Clock& Schedule::release(AgentId agent, Clock& into) const {
  into.join(*runners_[agent].clock);
  into.learn(agent, is_live(agent) ? event_of(agent).step + 1 : UINT32_MAX);
  return into;
}

void Schedule::arrive(AgentId agent, Round& round) const {
  release(agent, round.released);
  round.arrivals.push_back({agent, runners_[agent].at});
}

void Schedule::acquire(AgentId agent, SharedClock clock) {
  SharedClock& own = runners_[agent].clock;
  Clock joined = *clock;
  joined.join(*own);
  budget_.spend(joined.size());
  if (joined == *own) return;
  if (joined != *clock) budget_.spend(kWorkToKeep * joined.size());
  own = joined == *clock ? std::move(clock) : std::make_shared<Clock>(std::move(joined));
  graph_.lines[agent].learned.emplace_back(event_of(agent).step, own);
}

void Schedule::acquire(AgentId agent, const Round& round) {
  acquire(agent, round.outcome);
  if (!graph_.edges) return;
  for (const Round::Arrival& arrival : round.arrivals) add_edge(arrival.event, agent);
  for (const EventId copy : round.copies) add_edge(copy, agent);
}

void Schedule::add_edge(EventId from, AgentId to) {
  if (graph_.edges && from != runners_[to].at) graph_.edges->emplace(from, runners_[to].at);
}

Hazard& Schedule::fail(Hazard::Kind kind, EventId at, EventId other, std::int64_t have, std::int64_t need) {
  return graph_.faults.emplace_back(Hazard{kind, Site::of(walk_, events_[at].step),
                                           other == kNone ? Site() : Site::of(walk_, events_[other].step), have, need});
}

}  // namespace ptxkit::lint
