// What may be used only for a time: the bytes of an mbarrier, a block's shared memory, and tensor memory.
#include "analysis/order/inquiry.h"

namespace ptxkit::lint {
namespace {

constexpr std::uint32_t kMbarrierBytes = 8;

// Calls `visit` for the agents that come to a step, until it returns true.
template <typename Visit>
void visit_agents_at(Inquiry& inquiry, StepId step, const Visit& visit) {
  const Graph& graph = inquiry.graph();
  if (inquiry.has_reported(step) || !inquiry.witness.has_all_threads(graph.walk.steps[step].condition)) return;
  for (const AgentId agent : graph.agents.of_blocks(graph.walk.block_at(step))) {
    inquiry.budget.spend(1);
    if (graph.agents[agent].is_among(graph.walk.threads_at(step)) && graph.reaches({agent, step}) &&
        visit(Moment{agent, step}))
      return;
  }
}

void find_overwritten_mbarriers(Inquiry& inquiry) {
  const Graph& graph = inquiry.graph();
  const Walk& walk = graph.walk;
  for (const MemoryAccess& access : walk.accesses) {
    if (!writes(access.mode) || !inquiry.is_in_shared(access) ||
        access.address.dependence != ThreadDependence::Tabulated || inquiry.budget.is_spent())
      continue;
    const Footprint footprint = inquiry.overlaps.footprint_of(access);
    inquiry.budget.spend(graph.mbarriers.size());
    for (const auto& [address, start, end] : graph.mbarriers) {
      if (address.symbol != access.address.symbol ||
          !footprint.intersects({0, address.variable, address.offset, address.offset + kMbarrierBytes}))
        continue;
      const MemoryAccess object{.step = start.step, .bytes = kMbarrierBytes, .address = address};
      const Moment init = start;
      const std::optional<Moment> invalidation = end;
      visit_agents_at(inquiry, access.step, [&](Moment write) {
        if (!graph.precedes(init, write) || (invalidation && graph.precedes(*invalidation, write))) return false;
        const auto pair =
            inquiry.overlaps.find(object, graph.agents[init.agent], access, graph.agents[write.agent],
                                  [&](ThreadPair threads) { return inquiry.witness.admits(access, threads.second); });
        if (pair) inquiry.report(Hazard::Kind::MbarrierOverwritten, access, object, *pair);
        return pair.has_value();
      });
    }
  }
}

// A block lasts until all its threads have exited, so it is enough that one of them knows.
void find_early_exits(Inquiry& inquiry) {
  const Graph& graph = inquiry.graph();
  const Walk& walk = graph.walk;
  std::vector<std::optional<Clock>> at_exit(walk.scenario.blocks, Clock());
  for (const AgentId agent : graph.agents.all()) {
    std::optional<Clock>& clock = at_exit[graph.agents[agent].block];
    if (graph.lines[agent].fate != Graph::Fate::Exited) clock.reset();
    if (clock) clock->join(graph.known_at({agent, StepId()}));
  }
  const auto check = [&](StepId step, const Value& address, const MemoryAccess* access) {
    if (address.space != Space::Shared || address.dependence != ThreadDependence::Tabulated) return;
    visit_agents_at(inquiry, step, [&](Moment use) {
      const Agent& agent = graph.agents[use.agent];
      const std::uint32_t thread = (walk.threads_at(step) & agent.threads()).first();
      const std::int64_t peer = block_named_by(walk.offset_for(address, thread));
      if (peer == agent.block || peer < 0 || peer >= std::ssize(at_exit) || !at_exit[peer]) return false;
      End end{use.agent, step + 1};
      if (access != nullptr && inquiry.effects_of(*access).is_asynchronous()) end = graph.end_of(*access, use.agent);
      if (end.line == kNone || (*at_exit[peer])[end.line].known >= end.time) return false;
      Site site = Site::of(walk, step, access != nullptr ? access->operand : nullptr);
      site.thread = describe_thread(walk, agent.block, thread);
      inquiry.hazards.push_back({.kind = Hazard::Kind::PeerExit,
                                 .site = site,
                                 .have = peer,
                                 .variable = address.variable,
                                 .last_thread = thread});
      return inquiry.reported.insert(site.instruction).second;
    });
  };
  for (const MemoryAccess& access : walk.accesses) {
    if (access.mode != isa::Access::None) check(access.step, access.address, &access);
  }
  for (const Event& event : graph.events.list) {
    if (event.kind == Event::Kind::MbarrierUpdate && !walk.instruction_at(event.step).effects().is_asynchronous())
      check(event.step, event.signal->address, nullptr);
  }
}

// A block's shared memory goes when it exits. A wait on any later path will do.
void find_abandoned_stores(Inquiry& inquiry) {
  const Walk& walk = inquiry.walk;
  if (!walk.function.is_entry || std::ranges::any_of(walk.steps, &Step::is_opaque)) return;
  for (const MemoryAccess& access : walk.accesses) {
    if (access.mode != isa::Access::Read || access.space != Space::Shared ||
        inquiry.effects_of(access).completion != isa::Completion::BulkGroup)
      continue;
    visit_agents_at(inquiry, access.step, [&](Moment start) {
      const End end = inquiry.graph().end_of(access, start.agent);
      if (end.line != kNone || inquiry.graph().lines[start.agent].fate != Graph::Fate::Exited) return false;
      const std::uint32_t thread = (walk.threads_at(access.step) & inquiry.agents()[start.agent].threads()).first();
      Hazard& hazard = inquiry.report(Hazard::Kind::PendingAtExit, access, access, {thread, thread});
      if (end.last_wait != kNone) hazard.last_wait = &walk.instruction_at(end.last_wait);
      return true;
    });
  }
}

void find_early_frees(Inquiry& inquiry) {
  const Graph& graph = inquiry.graph();
  const Walk& walk = graph.walk;
  for (const Moment free : graph.last_frees) {
    for (const Event& event : graph.events.list) {
      if (event.kind != Event::Kind::Start || walk.block_at(event.step) != graph.agents[free.agent].block ||
          inquiry.has_reported(free.step))
        continue;
      const isa::Completion completion = walk.instruction_at(event.step).effects().completion;
      if (completion != isa::Completion::TensorMemoryWait && completion != isa::Completion::TensorMemoryCommit)
        continue;
      visit_agents_at(inquiry, event.step, [&](Moment use) {
        // What comes after may use another allocation.
        if (graph.precedes(use, free) || graph.precedes(free, use)) return false;
        Site other = Site::of(walk, use.step);
        other.thread = describe_thread(walk, graph.agents[use.agent].block, graph.agents[use.agent].first_thread());
        inquiry.hazards.push_back({Hazard::Kind::ColumnsInUse, Site::of(walk, free.step), other});
        return inquiry.reported.insert(&walk.instruction_at(free.step)).second;
      });
    }
  }
}

}  // namespace

void find_untimely_uses(Inquiry& inquiry) {
  if (std::ranges::count(inquiry.events.list, Event::Kind::Start, &Event::kind) > 0) find_abandoned_stores(inquiry);
  if (!inquiry.is_directed) return;
  if (!inquiry.graph().mbarriers.empty()) find_overwritten_mbarriers(inquiry);
  if (inquiry.walk.scenario.cluster_size() > 1) find_early_exits(inquiry);
  find_early_frees(inquiry);
}

}  // namespace ptxkit::lint
