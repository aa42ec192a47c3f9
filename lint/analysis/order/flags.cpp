// Release and acquire through memory. Values are not followed: a read waits until all else stands still, and then sees
// every write so far. So each block is taken to draw the last ticket, and a lock passes from one holder to the next.
#include "analysis/order/schedule.h"

namespace ptxkit::lint {
namespace {

using Time = Clock::Time;

bool is_exact(const Value& address) { return address.is_uniform(); }

bool may_alias(const Value& a, const Value& b) {
  if (a.variable != b.variable) return (a.variable == kNone && !is_exact(a)) || (b.variable == kNone && !is_exact(b));
  return !is_exact(a) || !is_exact(b) || (a.symbol == b.symbol && a.offset == b.offset) ||
         (a.variable != kNone && a.symbol != b.symbol);
}

bool reaches_other_blocks(const isa::Effects& effects, const Scenario& scenario) {
  const bool is_one_cluster = scenario.cluster_size() > 1;
  return effects.scope != isa::Scope::Cta && (effects.scope != isa::Scope::Cluster || is_one_cluster);
}

}  // namespace

void Schedule::fence(AgentId agent) {
  const isa::Effects& effects = instruction_of(agent).effects();
  if (!reaches_other_blocks(effects, walk_.scenario)) return;
  Clock clock = *runners_[agent].clock;
  if (effects.acquires()) clock.take(&Time::known, clock, &Time::observed);
  Clock released;
  if (effects.releases()) clock.take(&Time::fenced, release(agent, released = clock), &Time::known);
  acquire(agent, std::make_shared<Clock>(std::move(clock)));
}

bool Schedule::use_flag(AgentId agent, const Event& event) {
  Runner& runner = runners_[agent];
  const isa::Instruction& instruction = instruction_of(agent);
  if (runner.has_arrived) return std::ranges::count(flag_readers_, agent) == 0;
  if (instruction.effect != isa::Effect::Load) {
    const Value& address = event.signal->address;
    const auto is_it = [&](const Flag& flag) {
      return is_exact(address) ? flag.address == address
                               : !is_exact(flag.address) && flag.address.variable == address.variable;
    };
    auto flag = std::ranges::find_if(flags_, is_it);
    if (flag == flags_.end()) flag = flags_.insert(flag, {address, std::vector<Clock>(walk_.scenario.blocks)});
    budget_.spend(8 * (flags_.size() + agents_.size()));
    flag->writes.push_back({agent, runner.at});
    Clock own;
    flag->within_block[agents_[agent].block].join(release(agent, own));
    if (address.space != Space::Shared && reaches_other_blocks(instruction.effects(), walk_.scenario))
      flag->released.take(&Time::known, own, instruction.effects().releases() ? &Time::known : &Time::fenced);
  }
  if (!Events::reads_flag(event)) return true;
  // Which of its lanes wins a lock is not followed.
  if (instruction.effect == isa::Effect::Atomic && !std::has_single_bit(agents_[agent].lanes)) return lose(agent);
  runner.has_arrived = true;
  flag_readers_.push_back(agent);
  return false;
}

std::size_t Schedule::writes_by_others(AgentId agent) {
  std::size_t count = 0;
  for (const Flag& flag : flags_) {
    budget_.spend(4 + flag.writes.size());
    if (may_alias(flag.address, event_of(agent).signal->address))
      count += std::ranges::count_if(flag.writes, [&](const Round::Arrival& write) { return write.agent != agent; });
  }
  return count;
}

bool Schedule::read_one_flag() {
  if (flag_readers_.empty()) return false;
  budget_.spend(4 * flags_.size() * agents_.size());
  auto reader =
      std::ranges::find_if(flag_readers_, [&](AgentId each) { return writes_by_others(each) > writes_seen_[each]; });
  if (reader == flag_readers_.end())
    reader = std::ranges::find_if(flag_readers_, [&](AgentId each) { return writes_by_others(each) > 0; });
  if (reader == flag_readers_.end()) reader = flag_readers_.begin();
  const AgentId agent = *reader;
  flag_readers_.erase(reader);
  // What it waits for is written in a way that was not seen.
  if ((writes_seen_[agent] = writes_by_others(agent)) == 0 || graph_.first_lost != kNone) return !lose(agent);

  const isa::Effects& effects = instruction_of(agent).effects();
  Clock clock;
  for (const Flag& flag : flags_) {
    if (!may_alias(flag.address, event_of(agent).signal->address)) continue;
    clock.join(flag.within_block[agents_[agent].block]);
    if (reaches_other_blocks(effects, walk_.scenario))
      clock.take(effects.acquires() ? &Time::known : &Time::observed, flag.released, &Time::known);
    for (const Round::Arrival& write : flag.writes) add_edge(write.event, agent);
  }
  acquire(agent, std::make_shared<Clock>(std::move(clock)));
  return true;
}

}  // namespace ptxkit::lint
