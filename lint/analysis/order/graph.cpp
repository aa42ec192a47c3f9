#include "analysis/order/schedule.h"

namespace ptxkit::lint {

Graph::Graph(Walk& walk, const Events& events, const Agents& agents, bool keeps_edges)
    : walk(walk), events(events), agents(agents), lines(agents.size()), first_end(events.list.size(), kNone) {
  if (keeps_edges) edges.emplace();
  Schedule(*this, walk).run();
}

const Clock& Graph::known_at(Moment moment) const {
  static const Clock nothing;
  const auto& learned = lines[moment.agent].learned;
  const auto later = std::ranges::lower_bound(learned, moment.step, {}, [](const auto& each) { return each.first; });
  return later == learned.begin() ? nothing : *(later - 1)->second;
}

End Graph::end_of(EventId event, AgentId agent, bool of_writes) const {
  if (first_end[event] == kNone) return {};
  return ends[first_end[event] + agent - agents.of_blocks(agents[agent].block).front()][of_writes ? 1 : 0];
}

End Graph::end_of(const MemoryAccess& access, AgentId agent) const {
  const bool is_write = writes(access.mode);
  for (EventId id = events.first_at(access.step); id < events.list.size() && events.list[id].step == access.step;
       ++id) {
    const Event& event = events.list[id];
    // A multicast has an event for each block.
    const bool is_for_it = event.kind != Event::Kind::MbarrierUpdate || !is_write ||
                           block_named_by(event.signal->address.offset) == block_named_by(access.address.offset);
    if (first_end[id] != kNone && is_for_it) return end_of(id, agent, is_write);
  }
  return {};
}

}  // namespace ptxkit::lint
