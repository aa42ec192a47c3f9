// Happens-before over the events of a walk. The agents run until each has exited, blocks for ever or is not followed
// any further, and what each knew at each step is kept.
#pragma once

#include <set>

#include "analysis/hazards.h"
#include "analysis/order/agents.h"
#include "analysis/order/clock.h"
#include "analysis/pending.h"

namespace ptxkit::lint {

/// When one agent's share of an asynchronous operation is over.
struct End {
  std::uint32_t line = kNone;  ///< Of a clock. kNone if it never is.
  std::uint32_t time = 0;
  /// From `time` until this one, it goes on only under `path`.
  std::uint32_t sure_time = 0;
  ConditionId path = kNever;
  StepId last_wait{};  ///< That left it pending.
};

struct MbarrierLife {
  Value address;  ///< Its table is part of its offset.
  Moment start;
  std::optional<Moment> end{};
};

struct Graph {
  enum class Fate : std::uint8_t { Exited, Blocked, Lost };

  struct Line {
    std::vector<std::pair<StepId, SharedClock>> learned;  ///< Each holds after its step.
    Fate fate = Fate::Blocked;
    StepId last_step{};  ///< That it comes to, unless it exits.
  };

  Graph(Walk& walk, const Events& events, const Agents& agents, bool keeps_edges = false);

  [[nodiscard]] bool reaches(Moment moment) const { return moment.step < lines[moment.agent].last_step; }
  [[nodiscard]] const Clock& known_at(Moment moment) const;
  /// For any two threads of the agents, even if those are one.
  [[nodiscard]] bool orders(Moment first, Moment second) const {
    return known_at(second)[first.agent].known > first.step;
  }
  /// For lanes that are trusted to keep in step.
  [[nodiscard]] bool precedes(Moment first, Moment second) const {
    return first.agent == second.agent ? first.step < second.step : orders(first, second);
  }
  /// Of the access's reads or writes.
  [[nodiscard]] End end_of(const MemoryAccess& access, AgentId agent) const;
  [[nodiscard]] End end_of(EventId event, AgentId agent, bool of_writes = false) const;
  [[nodiscard]] bool is_complete() const {
    return std::ranges::all_of(lines, [](const Line& line) { return line.fate == Fate::Exited; });
  }

  const Walk& walk;
  const Events& events;
  const Agents& agents;
  IdVector<AgentId, Line> lines;
  std::vector<MbarrierLife> mbarriers;
  std::vector<Moment> last_frees;  ///< Those that leave their block with no tensor memory.
  std::vector<Hazard> faults;      ///< Those that showed while it ran.
  /// From an event to one that waits for it, if they were asked for.
  std::optional<std::set<std::pair<EventId, EventId>>> edges;
  EventId first_lost{};  ///< Where an agent was first not followed.
  bool has_run_out = false;

  IdVector<EventId, std::uint32_t> first_end;  ///< In `ends`, for an event that starts something.
  std::vector<std::array<End, 2>> ends;        ///< For each agent: of its reads, and of its writes.
};

}  // namespace ptxkit::lint
