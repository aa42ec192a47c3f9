// The phases of mbarriers. Bytes land as soon as their copy starts; what that hides is found from the clocks.
#include "analysis/order/schedule.h"

namespace ptxkit::lint {

using isa::Effect;

Schedule::Place Schedule::place_of(const Value& address, std::uint32_t thread) const {
  // All dynamic arrays start at one address.
  const bool is_dynamic = address.variable != kNone && !walk_.module.variables[address.variable].is_defined;
  return {is_dynamic ? VariableId() : address.variable, address.symbol, walk_.offset_for(address, thread)};
}

// With the thread that names each.
std::vector<std::pair<Schedule::Place, std::uint32_t>> Schedule::places_for(AgentId agent) const {
  std::vector<std::pair<Place, std::uint32_t>> places;
  const Event& event = event_of(agent);
  for (std::uint32_t lanes = agents_[agent].lanes; lanes != 0; lanes &= lanes - 1) {
    const std::uint32_t thread = agents_[agent].warp * kWarpSize + std::countr_zero(lanes);
    const Place place = place_of(event.signal->address, thread);
    if (places.empty() || places.back().first != place || event.kind == Event::Kind::MbarrierUpdate)
      places.emplace_back(place, thread);
  }
  return places;
}

void Schedule::fail(Mbarrier& mbarrier, Hazard::Kind kind, EventId at, EventId other, std::int64_t have,
                    std::int64_t need) {
  if (!std::exchange(mbarrier.has_fault, true))
    fail(kind, at, other, have, need).variable = events_[mbarrier.init].signal->address.variable;
}

// If the agent's last wait let it through for a phase that it had seen before, that is the cause.
void Schedule::fail_overrun(AgentId agent, Mbarrier& mbarrier) {
  if (mbarrier.has_fault) return;
  std::array<const Mbarrier::Waiter*, 2> last{};
  for (const Mbarrier::Waiter& waiter : mbarrier.waiters) {
    if (waiter.moment.agent == agent) last = {last[1], &waiter};
  }
  const bool is_stale = last[0] != nullptr && last[0]->phase == last[1]->phase &&
                        &walk_.instruction_at(last[0]->moment.step) == &walk_.instruction_at(last[1]->moment.step);
  if (is_stale)
    return fail(mbarrier, Hazard::Kind::MbarrierStale, graph_.events.first_at(last[1]->moment.step),
                runners_[agent].at);
  fail(mbarrier, Hazard::Kind::MbarrierOverrun, runners_[agent].at, mbarrier.init, 0, mbarrier.count);
}

void Schedule::set_up_mbarriers(AgentId agent) {
  const Signal& signal = *event_of(agent).signal;
  for (const auto& [place, thread] : places_for(agent)) {
    if (const auto old = valid_mbarriers_.extract(place)) graph_.mbarriers[old.mapped()->life].end = now(agent);
    if (instruction_of(agent).op != isa::Op::MbarrierInit) continue;
    const std::int64_t count = walk_.offset_for(signal.count, thread);
    valid_mbarriers_[place] = &mbarriers_.emplace_back(
        Mbarrier{next_line_++, static_cast<std::uint32_t>(mbarriers_.size()), runners_[agent].at, count, count});
    Value address = signal.address;
    address.offset = std::get<2>(place);
    address.table = kZeroTable;
    graph_.mbarriers.push_back({address, now(agent)});
  }
}

// A use waits for the init, so that the rest can be followed even if nothing orders the two.
bool Schedule::find_mbarriers(AgentId agent) {
  if (runners_[agent].has_arrived) return true;
  for (const auto& [place, thread] : places_for(agent)) {
    if (block_named_by(std::get<2>(place)) >= walk_.scenario.blocks) return lose(agent);
    const auto found = valid_mbarriers_.find(place);
    if (found == valid_mbarriers_.end()) return false;
    const Moment init = graph_.mbarriers[found->second->life].start;
    if (init.agent != agent && (*runners_[agent].clock)[init.agent].known <= init.step)
      fail(*found->second, Hazard::Kind::MbarrierUnset, runners_[agent].at, found->second->init);
  }
  return runners_[agent].has_arrived = true;
}

std::uint32_t Schedule::phases_known(AgentId agent, const Mbarrier& mbarrier) const {
  std::uint32_t known = (*runners_[agent].clock)[mbarrier.line].known;
  while (mbarrier.phases[known].outcome && mbarrier.phases[known].copies.empty() &&
         knows_arrivals(agent, mbarrier.phases[known]))
    ++known;
  return known;
}

void Schedule::end_phase(Mbarrier& mbarrier) {
  Round& phase = mbarrier.phases.back();
  phase.released.learn(mbarrier.line, mbarrier.phases.size());
  phase.outcome = std::make_shared<Clock>(std::move(phase.released));
  mbarrier.phases.emplace_back();
  mbarrier.pending = mbarrier.count;
  mbarrier.expected_bytes = mbarrier.delivered_bytes = 0;
  mbarrier.expects_unknown = mbarrier.gets_unknown = false;
}

void Schedule::deliver(AgentId agent, Mbarrier& mbarrier, const Value& bytes, std::uint32_t thread) {
  const EventId at = runners_[agent].at;
  const std::uint32_t known = phases_known(agent, mbarrier);
  const bool is_late = known + 1 < mbarrier.phases.size();
  const auto phase =
      static_cast<std::uint32_t>(is_late && mbarrier.phases[known].was_presumed ? known : mbarrier.phases.size() - 1);
  const End end{mbarrier.line, phase + 1, phase + 1};
  ends_of(at, agent) = {end, end};
  mbarrier.phases[phase].copies.push_back(at);
  if (mbarrier.phases[phase].outcome) return;
  release(agent, mbarrier.phases[phase].released);
  if (is_late) fail_overrun(agent, mbarrier);
  mbarrier.gets_unknown |= !bytes.is_known();
  if (bytes.is_known()) mbarrier.delivered_bytes += walk_.offset_for(bytes, thread);
}

void Schedule::update_mbarrier(AgentId agent, Mbarrier& mbarrier, std::uint32_t thread) {
  const EventId at = runners_[agent].at;
  const Signal& signal = *events_[at].signal;
  const isa::Instruction& instruction = instruction_of(agent);
  const bool arrives = instruction.effect == Effect::MbarrierArrive;
  budget_.spend(agents_.size());
  if (!arrives && instruction.op != isa::Op::MbarrierExpectTx) {
    deliver(agent, mbarrier, signal.bytes, thread);
  } else {
    const bool only_holds_back =
        instruction.op == isa::Op::CpAsyncArrive && !instruction.signature->has(isa::Mod::Noinc);
    const std::int64_t count = arrives && !only_holds_back ? walk_.offset_for(signal.count, thread) : 0;
    if (count > mbarrier.pending || phases_known(agent, mbarrier) + 1 < mbarrier.phases.size())
      fail_overrun(agent, mbarrier);
    if (signal.bytes != Value{}) mbarrier.expectation = at;
    mbarrier.expects_unknown |= !signal.bytes.is_known();
    if (signal.bytes.is_known()) mbarrier.expected_bytes += walk_.offset_for(signal.bytes, thread);
    mbarrier.pending = std::max<std::int64_t>(mbarrier.pending - count, 0);
    if (instruction.op == isa::Op::MbarrierArriveDrop) mbarrier.count -= count;

    Round& phase = mbarrier.phases.back();
    const auto time = static_cast<std::uint32_t>(mbarrier.phases.size());
    if (arrives &&
        (phase.arrivals.empty() || phase.arrivals.back().agent != agent || phase.arrivals.back().event != at)) {
      arrive(agent, phase);
      runners_[agent].arrived_in[mbarrier.line] = time - 1;
      if (instruction.effects().is_asynchronous()) end_groups_at(agent, instruction.effects().completion, phase);
    }
  }
  const bool has_its_bytes =
      !mbarrier.expects_unknown && !mbarrier.gets_unknown && mbarrier.expected_bytes == mbarrier.delivered_bytes;
  if (mbarrier.pending == 0 && has_its_bytes) end_phase(mbarrier);
}

// A parity names the last phase that the agent knows to have ended, or else the one after it.
bool Schedule::await_mbarriers(AgentId agent) {
  std::vector<std::pair<Mbarrier*, std::int64_t>> phases;
  for (const auto& [place, thread] : places_for(agent)) {
    const auto found = valid_mbarriers_.find(place);
    if (found == valid_mbarriers_.end()) return lose(agent);
    Mbarrier& mbarrier = *found->second;
    std::int64_t phase = phases_known(agent, mbarrier);
    if (instruction_of(agent).op == isa::Op::MbarrierWaitParity) {
      phase -= (phase ^ walk_.offset_for(event_of(agent).signal->parity, thread)) & 1;
    } else if (const auto own = runners_[agent].arrived_in.find(mbarrier.line);
               own != runners_[agent].arrived_in.end()) {
      phase = own->second;
    } else {
      return lose(agent);
    }
    if (phase >= 0 && !mbarrier.phases[phase].outcome) return false;
    phases.emplace_back(&mbarrier, phase);
  }
  for (const auto& [mbarrier, phase] : phases) {
    mbarrier->waiters.push_back({now(agent), phase});
    if (phase >= 0) acquire(agent, mbarrier->phases[phase]);
  }
  return true;
}

// A tensor copy's size is in its map. Its phase ends once nothing else can move, and so all its copies have started.
bool Schedule::presume_bytes() {
  Mbarrier* oldest = nullptr;
  for (Mbarrier& mbarrier : mbarriers_) {
    const bool may_be_full =
        mbarrier.expects_unknown || (mbarrier.gets_unknown && mbarrier.expected_bytes > mbarrier.delivered_bytes);
    if (mbarrier.pending == 0 && may_be_full && (oldest == nullptr || mbarrier.expectation < oldest->expectation))
      oldest = &mbarrier;
  }
  budget_.spend(mbarriers_.size());
  if (oldest == nullptr) return false;
  oldest->phases.back().was_presumed = true;
  end_phase(*oldest);
  return true;
}

// If the next phase can end before any thread of a wait has passed it, that wait may see either.
void Schedule::check_waiters(Mbarrier& mbarrier) {
  std::map<std::pair<StepId, std::int64_t>, bool> is_heeded;
  for (const auto& [moment, phase] : mbarrier.waiters) {
    const Round& next = mbarrier.phases[phase + 1];
    if (next.outcome) is_heeded[{moment.step, phase}] |= (*next.outcome)[moment.agent].known > moment.step;
  }
  for (const auto& [wait, is_safe] : is_heeded) {
    const std::vector<Round::Arrival>& arrivals = mbarrier.phases[wait.second + 1].arrivals;
    if (is_safe || arrivals.empty()) continue;
    fail(mbarrier, Hazard::Kind::MbarrierOvertaken, graph_.events.first_at(wait.first), arrivals.back().event);
  }
}

bool Schedule::explain_mbarrier(AgentId agent) {
  if (!waits_at(agent, Event::Kind::MbarrierWait) && !waits_at(agent, Event::Kind::MbarrierUpdate)) return false;
  const auto culprit_of = [&](AgentId waiter) -> Mbarrier* {
    const auto found = valid_mbarriers_.find(places_for(waiter).front().first);
    return found == valid_mbarriers_.end() ? nullptr : found->second;
  };
  Mbarrier* const mbarrier = culprit_of(agent);
  const Value& address = event_of(agent).signal->address;
  if (mbarrier == nullptr) {
    const auto is_exact = [&](const MbarrierLife& life) { return life.address.symbol == address.symbol; };
    if (address.variable != kNone && std::ranges::all_of(graph_.mbarriers, is_exact))
      fail(Hazard::Kind::MbarrierUnset, runners_[agent].at).variable = address.variable;
    return true;
  }
  // One that lacks only bytes, or an init, holds up the others.
  const auto is_deeper = [&](AgentId other) {
    return (waits_at(other, Event::Kind::MbarrierWait) || waits_at(other, Event::Kind::MbarrierUpdate)) &&
           (culprit_of(other) == nullptr || culprit_of(other)->pending == 0);
  };
  if (mbarrier->pending > 0 && std::ranges::any_of(agents_.all(), is_deeper)) return false;
  if (mbarrier->pending > 0) {
    fail(*mbarrier, Hazard::Kind::MbarrierArrivals, runners_[agent].at, mbarrier->init,
         mbarrier->count - mbarrier->pending, mbarrier->count);
  } else {
    fail(*mbarrier, Hazard::Kind::MbarrierBytes, runners_[agent].at,
         mbarrier->expected_bytes > 0 ? mbarrier->expectation : EventId(),
         mbarrier->gets_unknown ? -1 : mbarrier->delivered_bytes, mbarrier->expected_bytes);
  }
  return true;
}

}  // namespace ptxkit::lint
