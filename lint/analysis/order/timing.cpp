#include "analysis/order/timing.h"

namespace ptxkit::lint {
namespace {

constexpr int kIndependentLanesFrom = 70;
constexpr std::uint32_t kWarpsOfGroup = 4;
constexpr std::size_t kWorkPerAgent = 16;

}  // namespace

using isa::Completion;

bool Timing::find_common_knowledge(const MemoryAccess& access) {
  const Graph& graph = inquiry_.graph();
  std::vector<const Clock*> clocks;
  for (const AgentId agent : graph.agents.of_blocks(access.block)) {
    if (!graph.agents[agent].is_among(walk_.threads_at(access.step)) || !graph.reaches({agent, access.step})) continue;
    const Clock* clock = &graph.known_at({agent, access.step});
    if (clocks.empty() || clocks.back() != clock) clocks.push_back(clock);
  }
  if (clocks.empty() || clocks == common_clocks_) return !clocks.empty();
  inquiry_.budget.spend(clocks.size() * graph.agents.size());
  common_times_.assign(graph.agents.size(), UINT32_MAX);
  for (const Clock* clock : clocks) {
    for (const AgentId agent : graph.agents.all())
      common_times_[agent] = std::min(common_times_[agent], (*clock)[agent].known);
  }
  common_clocks_ = std::move(clocks);
  return true;
}

bool Timing::is_commonly_known(const MemoryAccess& access) {
  const ThreadSet& threads = walk_.threads_at(access.step);
  const Agents& agents = inquiry_.agents();
  return std::ranges::all_of(agents.of_blocks(access.block), [&](AgentId agent) {
    return common_times_[agent] > access.step || !agents[agent].is_among(threads);
  });
}

bool Timing::is_asynchronous(const MemoryAccess& access) const {
  return inquiry_.effects_of(access).is_asynchronous() &&
         (access.address.space == Space::Shared || writes(access.mode));
}

ConditionId Timing::goes_on_under(const Side& side, Moment moment, bool is_own) {
  const ConditionId always = walk_.steps[side.access.step].condition;
  const Agents& agents = inquiry_.agents();
  const Agent& agent = agents[side.agent];
  if (!is_asynchronous(side.access)) {
    const bool is_one_warp = agent.block == agents[moment.agent].block && agent.warp == agents[moment.agent].warp;
    const bool is_in_step = is_one_warp && (is_own || walk_.module.platform.target.sm < kIndependentLanesFrom);
    const std::uint32_t time = is_in_step             ? moment.step
                               : inquiry_.is_directed ? time_of(side.agent, moment, false)
                               : is_one_warp          ? warps_met_at_
                                                      : 0;
    return time > side.access.step || (is_in_step && time == side.access.step && is_own) ? kNever : always;
  }
  const auto by_end_of = [&](AgentId waiter, bool is_same) {
    const End end = inquiry_.graph().end_of(side.access, waiter);
    const std::uint32_t time = end.line == kNone ? 0 : time_of(end.line, moment, is_same);
    return end.line == kNone || time < end.time ? always : time < end.sure_time ? end.path : kNever;
  };
  if (inquiry_.effects_of(side.access).participants != isa::Participants::Warpgroup)
    return by_end_of(side.agent, is_own);
  // The wait of any warp is taken to end the work of its warpgroup.
  const std::uint32_t first = agent.warp / kWarpsOfGroup * kWarpsOfGroup;
  const ConditionId own = by_end_of(side.agent, true);
  for (std::uint32_t warp = first; own != kNever && warp < std::min(first + kWarpsOfGroup, agents.warps_of_a_block());
       ++warp) {
    for (const AgentId waiter : agents.of_warp(agent.block, warp)) {
      if (const ConditionId path = by_end_of(waiter, true); path != always) return path;
    }
  }
  return own;
}

bool Timing::has_ended_by(const MemoryAccess& access, StepId meeting) {
  inquiry_.budget.spend(kWorkPerAgent * inquiry_.agents().size());
  return std::ranges::all_of(inquiry_.agents().all(), [&](AgentId agent) {
    if (!inquiry_.agents()[agent].is_among(walk_.threads_at(access.step))) return true;
    return goes_on_under({access, agent}, {agent, StepId(meeting + 1)}, true) == kNever;
  });
}

bool Timing::is_handed_over(const MemoryAccess& write, const MemoryAccess& read) {
  if (write.mode != isa::Access::Write || read.mode != isa::Access::Read) return false;
  const auto has_facts = [&](const MemoryAccess& access) {
    return walk_.conditions[walk_.steps[access.step].condition].last_fact != kNever;
  };
  bool is_announced = false, is_awaited = false, acquires = false, releases = false;
  inquiry_.budget.spend(inquiry_.events.list.size());
  for (const Event& event : inquiry_.events.list) {
    if (event.kind == Event::Kind::Flag || event.kind == Event::Kind::Fence) {
      const isa::Effects& effects = walk_.instruction_at(event.step).effects();
      acquires |= effects.acquires() && effects.scope != isa::Scope::Cta;
      releases |= effects.releases() && effects.scope != isa::Scope::Cta;
    }
    if (event.kind != Event::Kind::Flag || event.signal->address.space == Space::Shared) continue;
    const std::uint32_t block = walk_.block_at(event.step);
    is_announced |=
        block == write.block && event.step > write.step && walk_.instruction_at(event.step).effect != isa::Effect::Load;
    is_awaited |= block == read.block && event.step < read.step && Events::reads_flag(event);
  }
  // Blocks that run one load and store of a place take turns under a lock. Whose turn it is lies in values.
  const auto is_own_store = [&](const MemoryAccess& each) {
    return each.block == read.block && each.step > read.step && each.operand == write.operand &&
           each.address == read.address;
  };
  inquiry_.budget.spend(walk_.accesses.size());
  if (acquires && releases && std::ranges::any_of(walk_.accesses, is_own_store)) return false;
  return is_announced && is_awaited && !(has_facts(write) && has_facts(read));
}

bool Timing::sees_without_acquire(const Side& write, const Side& read) {
  const isa::Instruction& load = walk_.instruction_at(read.access.step);
  return read.access.mode == isa::Access::Read && (is_atomic(load) || load.signature->has(isa::Mod::Uncached)) &&
         inquiry_.graph().known_at(read.start())[write.agent].observed > write.access.step;
}

bool Timing::has_landed(const Side& copy, const Side& other) {
  if (inquiry_.effects_of(copy.access).completion != Completion::CopyGroup) return false;
  const End end = inquiry_.graph().end_of(copy.access, copy.agent);
  return end.line == copy.agent && end.sure_time <= other.access.step;
}

bool Timing::lacks_wait(const Side& started, const Side& user) {
  if (!is_asynchronous(started.access) || has_landed(started, user)) return false;
  const Graph& graph = inquiry_.graph();
  if (graph.precedes(started.start(), user.start())) return true;
  if (inquiry_.effects_of(started.access).completion != Completion::Mbarrier)
    return started.access.step < user.access.step &&
           (!inquiry_.is_directed ||
            !(walk_.threads_at(started.access.step) & walk_.threads_at(user.access.step)).none());
  // One that has waited for the mbarrier before means the data of that phase.
  return writes(started.access.mode) && !writes(user.access.mode) &&
         graph.known_at(user.start())[graph.end_of(started.access, started.agent).line].known == 0;
}

std::uint32_t Timing::time_of(std::uint32_t line, Moment moment, bool is_own) {
  if (is_own && line == moment.agent) return moment.step;
  if (inquiry_.is_directed) return inquiry_.graph().known_at(moment)[line].known;
  const bool is_one_warp = inquiry_.agents()[AgentId(line)].warp == inquiry_.agents()[moment.agent].warp;
  return std::max(block_met_at_, is_one_warp ? warps_met_at_ : 0);
}

}  // namespace ptxkit::lint
