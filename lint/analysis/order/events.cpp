#include "analysis/order/events.h"

#include <algorithm>

namespace ptxkit::lint {
namespace {

using isa::Effect;
using Kind = Event::Kind;

// Those that need numbers, and so a directed walk.
bool is_of_protocol(Kind kind) {
  return kind == Kind::Barrier || kind == Kind::ClusterArrive || kind == Kind::ClusterWait ||
         kind == Kind::MbarrierSetUp || kind == Kind::MbarrierUpdate || kind == Kind::MbarrierWait ||
         kind == Kind::Registers || kind == Kind::Columns;
}

std::optional<Kind> kind_of_signal(const isa::Instruction& instruction) {
  const isa::Effects& effects = instruction.effects();
  switch (effects.kind) {
    case Effect::MbarrierSetUp: return Kind::MbarrierSetUp;
    case Effect::MbarrierWait: return Kind::MbarrierWait;
    case Effect::BarrierArrive: return Kind::ClusterArrive;
    case Effect::BarrierWait: return Kind::ClusterWait;
    case Effect::Commit: return Kind::Commit;
    case Effect::Wait: return Kind::Wait;
    case Effect::Allocate: return instruction.op == isa::Op::SetMaxNReg ? Kind::Registers : Kind::Columns;
    case Effect::Fence:
      if (effects.proxy == isa::Proxy::Async && instruction.signature->space() != Space::Global)
        return Kind::ProxyFence;
      return effects.proxy == isa::Proxy::Generic && effects.is_strong() ? std::optional(Kind::Fence) : std::nullopt;
    default:
      if (instruction.signature->has(isa::Role::Mbarrier)) return Kind::MbarrierUpdate;
      return effects.is_asynchronous() && effects.completion != isa::Completion::Never ? Kind::Start : Kind::Flag;
  }
}

class EventFinder {
 public:
  EventFinder(const Walk& walk, Events& events)
      : walk_(walk), events_(events), is_directed_(walk.scenario.guess.has_value()) {
    for (const Signal& signal : walk.signals) {
      const isa::Effects& effects = walk.instruction_at(signal.step).effects();
      events.has_flags |= signal.is_tested;
      const bool is_shared = signal.address.space == Space::Shared ||
                             (signal.is_tested && walk.instruction_at(signal.step).signature->space() == Space::Shared);
      (is_shared ? events.has_shared_flag : events.has_global_flag) |= signal.is_tested && signal.address.is_uniform();
      events.has_flag_arrays |= signal.is_tested && !signal.address.is_uniform();
      has_fences_ |= effects.proxy == isa::Proxy::Generic && effects.kind == Effect::Fence && effects.is_strong();
    }
  }

  void run() {
    auto collective = walk_.collectives.begin();
    auto signal = walk_.signals.begin();
    for (StepId step{0}; step < walk_.steps.size(); ++step) {
      if (walk_.steps[step].kind == Step::Kind::BackEdge) add_back_edge(step);
      if (collective != walk_.collectives.end() && collective->step == step) add_collective(*collective++);
      while (signal != walk_.signals.end() && signal->step == step) add_signal(*signal++);
    }
  }

 private:
  [[nodiscard]] bool is_certain(StepId step) const {
    return walk_.steps[step].kind == Step::Kind::Certain &&
           walk_.conditions[walk_.steps[step].condition].last_fact == kNever;
  }

  void add(Event event, bool has_numbers = true) {
    if (is_of_protocol(event.kind)) {
      events_.has_roles = true;
      last_of_protocol_ = event.step;
      if (!is_directed_ || !has_numbers || !is_certain(event.step)) event.kind = Kind::Unknown;
    }
    events_.list.push_back(event);
  }

  void add_back_edge(StepId step) {
    const bool skips_protocol = last_of_protocol_ != kNone && last_of_protocol_ >= walk_.steps[step].loop_start();
    if (is_directed_ && skips_protocol) return add({Kind::Unknown, step});
    if (has_started_) add({Kind::SkipsTrips, step});
  }

  void add_collective(const Collective& collective) {
    const StepId step = collective.step;
    const ThreadSet& threads = walk_.threads_at(step);
    if (!collective.barrier) return add_warp_meeting(collective);
    const bool is_whole = !collective.members && (!is_directed_ || threads == walk_.threads.all);
    if (!is_whole) {
      const bool has_numbers =
          collective.barrier->is_known() && (!collective.members || collective.members->is_known());
      return add({Kind::Barrier, step, nullptr, &collective}, has_numbers);
    }
    // Two roles that each have a barrier of their own.
    at_every_barrier_ = at_every_barrier_ & threads;
    events_.has_roles |= at_every_barrier_.none();
    add({Kind::BlockMeeting, step, nullptr, &collective});
  }

  // Lanes that have just met are trusted to stay in step, though only bar.warp.sync promises it.
  void add_warp_meeting(const Collective& collective) {
    const StepId step = collective.step;
    const auto is_shared_or_global = [](const MemoryAccess& each) {
      return each.space != Space::Param && each.space != Space::Local;
    };
    const Kind kind =
        walk_.threads.shape_source == Threads::ShapeSource::Sampled ? Kind::BlockMeeting : Kind::WarpMeeting;
    bool has_accessed = false;
    for (; next_access_ < walk_.accesses.size() && walk_.accesses[next_access_].step <= step; ++next_access_)
      has_accessed |= is_shared_or_global(walk_.accesses[next_access_]);
    const Event* last = events_.list.empty() ? nullptr : &events_.list.back();
    if (!has_accessed && last != nullptr && last->kind == kind &&
        walk_.steps[last->step].condition == walk_.steps[step].condition &&
        last->collective->members == collective.members && walk_.block_at(last->step) == walk_.block_at(step))
      return;
    add({kind, step, nullptr, &collective});
  }

  void add_signal(const Signal& signal) {
    const StepId step = signal.step;
    if (walk_.steps[step].is_opaque) return add({Kind::Unknown, step, &signal});
    const isa::Instruction& instruction = walk_.instruction_at(step);
    const std::optional<Kind> kind = kind_of_signal(instruction);
    if (!kind || ((kind == Kind::Flag || kind == Kind::Fence) && !events_.has_flags)) return;
    events_.uses_cluster |= kind == Kind::ClusterArrive || instruction.signature->has(isa::Role::MulticastMask);
    has_started_ |= kind == Kind::Start;
    if (kind == Kind::Flag && !is_directed_) {
      // A relaxed atomic with no fence anywhere only counts.
      const bool orders =
          instruction.effect != Effect::Atomic || instruction.effects().order != isa::Order::Relaxed || has_fences_;
      if (!orders || (!signal.is_tested && instruction.effect == Effect::Load)) return;
      return add({Kind::Unknown, step, &signal});
    }
    add({*kind, step, &signal}, signal.count.is_known() && signal.parity.is_known());
  }

  const Walk& walk_;
  Events& events_;
  const bool is_directed_;
  bool has_fences_ = false;
  bool has_started_ = false;
  std::size_t next_access_ = 0;
  StepId last_of_protocol_;
  ThreadSet at_every_barrier_ = walk_.threads.all;
};

}  // namespace

Events::Events(const Walk& walk) {
  if (!walk.collectives.empty() || !walk.signals.empty()) EventFinder(walk, *this).run();
}

}  // namespace ptxkit::lint
