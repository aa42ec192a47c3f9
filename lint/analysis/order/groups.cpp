// When asynchronous operations end.
#include "analysis/order/schedule.h"

namespace ptxkit::lint {

std::array<End, 2>& Schedule::ends_of(EventId event, AgentId agent) {
  const std::span<const AgentId> block = agents_.of_blocks(agents_[agent].block);
  if (graph_.first_end[event] == kNone) {
    graph_.first_end[event] = graph_.ends.size();
    graph_.ends.resize(graph_.ends.size() + block.size());
    budget_.spend(4 * block.size());
  }
  return graph_.ends[graph_.first_end[event] + agent - block.front()];
}

void Schedule::keep_end(AgentId agent, const Pending& pending, bool of_writes, StepId ended_at) {
  const auto time_of = [](StepId step) { return step == kNone ? UINT32_MAX : step + 1; };
  const StepId first = std::min(ended_at, pending.first_bypassed);
  const End end{first == kNone ? kNone : std::uint32_t{agent}, time_of(first), time_of(ended_at), pending.condition,
                pending.last_wait};
  std::array<End, 2>& ends = ends_of(EventId(pending.tag), agent);
  ends[of_writes ? 1 : 0] = end;
  if (walk_.instruction_at(pending.step).effects().completion != isa::Completion::BulkGroup) ends[1] = end;
  if (ended_at != kNone && event_of(agent).kind == Event::Kind::Wait) add_edge(EventId(pending.tag), agent);
}

// Only a bulk copy's writes can end later than its reads.
void Schedule::use_groups(AgentId agent, const Event& event) {
  auto& groups = runners_[agent].groups;
  if (event.kind == Event::Kind::SkipsTrips) {
    for (auto& [kind, group] : groups) {
      for (const Pending& pending : group.drop_at_back_edge(walk_.steps[event.step]))
        keep_end(agent, pending, kind.second, event.step);
    }
    return;
  }
  const isa::Instruction& instruction = instruction_of(agent);
  const isa::Completion completion = instruction.effects().completion;
  for (const bool of_writes : {false, true}) {
    if (of_writes && (completion != isa::Completion::BulkGroup || instruction.signature->has(isa::Mod::Read))) return;
    PendingList& group = groups.try_emplace({completion, of_writes}, walk_, budget_).first->second;
    if (event.kind == Event::Kind::Start)
      group.add({event.step, walk_.steps[event.step].condition, runners_[agent].at});
    if (event.kind == Event::Kind::Commit) group.commit(event.step);
    if (event.kind != Event::Kind::Wait) continue;
    const std::span<const isa::Operand> left = walk_.module.operands_of(instruction, isa::Role::PendingGroups);
    if (const auto line = runners_[agent].lines_of_ends.find(completion); line != runners_[agent].lines_of_ends.end()) {
      const auto ended = std::make_shared<Clock>();
      ended->learn(line->second, event.step);
      acquire(agent, ended);
    }
    for (const Pending& pending : group.wait(event.step, left.empty() ? -1 : left.front().value))
      keep_end(agent, pending, of_writes, event.step);
  }
}

// For an arrival that comes once the agent's earlier operations have ended.
void Schedule::end_groups_at(AgentId agent, isa::Completion completion, Round& round) {
  const auto [line, is_new] = runners_[agent].lines_of_ends.try_emplace(completion, next_line_);
  next_line_ += is_new ? 1 : 0;
  const std::uint32_t time = event_of(agent).step + 1;
  const End end{line->second, time, time};
  round.released.learn(end.line, time);
  round.copies.push_back(runners_[agent].at);
  const auto group = runners_[agent].groups.find({completion, false});
  if (group == runners_[agent].groups.end()) return;
  for (const Pending& pending : group->second.end_all()) {
    ends_of(EventId(pending.tag), agent) = {end, end};
    round.copies.emplace_back(pending.tag);
  }
}

}  // namespace ptxkit::lint
