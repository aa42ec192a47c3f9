// Runs the agents to make a Graph. Each kind of event has a file: barriers, mbarriers, flags and resources.
#pragma once

#include <deque>
#include <map>

#include "analysis/order/graph.h"

namespace ptxkit::lint {

/// One round of a barrier, or one phase of an mbarrier.
struct Round {
  struct Arrival {
    AgentId agent;
    EventId event;
  };

  Clock released;
  std::vector<Arrival> arrivals;
  std::vector<EventId> copies;  ///< That it also waits for.
  SharedClock outcome;          ///< Once it has ended.
};

class Schedule {
 public:
  Schedule(Graph& graph, Walk& walk);
  void run();

 private:
  struct Runner {
    EventId at{0};
    bool is_done = false;
    bool has_arrived = false;  // At its present event.
    SharedClock clock;
    std::shared_ptr<Round> awaited{}, cluster_round{};
    std::map<std::pair<isa::Completion, bool>, PendingList> groups{};  // The reads and writes of each kind.
    std::map<isa::Completion, std::uint32_t> lines_of_ends{};          // For what its asynchronous arrivals wait for.
    std::map<std::uint32_t, std::uint32_t> arrived_in{};               // By mbarrier, the phase of its last arrival.
  };

  struct Barrier {
    std::shared_ptr<Round> open = std::make_shared<Round>(), last{};
    std::int64_t threads = 0;  // That it counts; 0 for all.
    bool has_fault = false;
  };

  struct Mbarrier {
    struct Phase : Round {
      bool was_presumed = false;  // To have got its bytes, which were not known.
    };
    struct Waiter {
      Moment moment;
      std::int64_t phase;
    };

    std::uint32_t line;
    std::uint32_t life;  // In the graph's list.
    EventId init;
    std::int64_t count, pending;
    std::int64_t expected_bytes = 0, delivered_bytes = 0;
    bool expects_unknown = false, gets_unknown = false, has_fault = false;
    EventId expectation{};
    std::deque<Phase> phases{1};  // The last is open.
    std::vector<Waiter> waiters{};
  };

  struct Flag {
    Value address;
    std::vector<Clock> within_block;  // What its writers knew, by block.
    Clock released;
    std::vector<Round::Arrival> writes;
  };

  struct Resources {
    std::vector<std::pair<std::int64_t, EventId>> warps;  // Registers, and the last event that the warp made.
    std::int64_t spare_registers = 0, columns = 0;
    EventId last_allocation{};
  };

  // schedule.cpp. Whatever returns a bool says whether the agent gets past its event.
  bool advance(AgentId agent);
  bool attempt(AgentId agent, const Event& event);
  bool resolve_standstill();
  void finish(AgentId agent, Graph::Fate fate);
  bool lose(AgentId agent);
  [[nodiscard]] const Event& event_of(AgentId agent) const { return events_[runners_[agent].at]; }
  [[nodiscard]] Moment now(AgentId agent) const { return {agent, event_of(agent).step}; }
  [[nodiscard]] const isa::Instruction& instruction_of(AgentId agent) const {
    return walk_.instruction_at(event_of(agent).step);
  }
  [[nodiscard]] bool is_live(AgentId agent) const { return graph_.lines[agent].fate != Graph::Fate::Exited; }
  [[nodiscard]] bool waits_at(AgentId agent, Event::Kind kind) const {
    return !runners_[agent].is_done && event_of(agent).kind == kind;
  }
  [[nodiscard]] std::int64_t number_for(AgentId agent, const Value& value) const {
    return walk_.offset_for(value, agents_[agent].first_thread());
  }
  [[nodiscard]] bool knows_arrivals(AgentId agent, const Round& round) const;
  Clock& release(AgentId agent, Clock& into) const;
  void arrive(AgentId agent, Round& round) const;
  void acquire(AgentId agent, SharedClock clock);
  void acquire(AgentId agent, const Round& round);
  void add_edge(EventId from, AgentId to);
  Hazard& fail(Hazard::Kind kind, EventId at, EventId other = {}, std::int64_t have = 0, std::int64_t need = 0);

  // groups.cpp
  std::array<End, 2>& ends_of(EventId event, AgentId agent);
  void use_groups(AgentId agent, const Event& event);
  void end_groups_at(AgentId agent, isa::Completion completion, Round& round);
  void keep_end(AgentId agent, const Pending& pending, bool of_writes, StepId ended_at);

  // barriers.cpp
  bool meet_block(AgentId agent);
  bool meet_warp(AgentId agent, bool is_forced);
  bool use_barrier(AgentId agent, const Collective& collective);
  void check_arrival(AgentId agent, Barrier& barrier, std::int64_t threads);
  [[nodiscard]] std::int64_t arrived_threads(const Barrier& barrier, std::span<const AgentId> among) const;
  void try_to_end(Barrier& barrier, std::span<const AgentId> among);
  bool use_cluster_barrier(AgentId agent, bool waits);
  bool explain_barrier(AgentId agent);

  // mbarriers.cpp
  using Place = std::tuple<VariableId, std::uint64_t, std::int64_t>;
  [[nodiscard]] Place place_of(const Value& address, std::uint32_t thread) const;
  [[nodiscard]] std::vector<std::pair<Place, std::uint32_t>> places_for(AgentId agent) const;
  void set_up_mbarriers(AgentId agent);
  bool find_mbarriers(AgentId agent);
  [[nodiscard]] std::uint32_t phases_known(AgentId agent, const Mbarrier& mbarrier) const;
  void update_mbarrier(AgentId agent, Mbarrier& mbarrier, std::uint32_t thread);
  void deliver(AgentId agent, Mbarrier& mbarrier, const Value& bytes, std::uint32_t thread);
  bool await_mbarriers(AgentId agent);
  static void end_phase(Mbarrier& mbarrier);
  bool presume_bytes();
  void fail(Mbarrier& mbarrier, Hazard::Kind kind, EventId at, EventId other, std::int64_t have = 0,
            std::int64_t need = 0);
  void fail_overrun(AgentId agent, Mbarrier& mbarrier);
  void check_waiters(Mbarrier& mbarrier);
  bool explain_mbarrier(AgentId agent);

  // flags.cpp
  void fence(AgentId agent);
  bool use_flag(AgentId agent, const Event& event);
  [[nodiscard]] std::size_t writes_by_others(AgentId agent);
  bool read_one_flag();

  // resources.cpp
  bool use_resources(AgentId agent, const Event& event);
  bool explain_resources(AgentId agent);
  void check_columns();

  Graph& graph_;
  Walk& walk_;
  const IdVector<EventId, Event>& events_;
  const Agents& agents_;
  WorkBudget budget_;
  IdVector<AgentId, Runner> runners_;
  std::map<EventId, std::pair<Round, std::size_t>> meetings_;           // With the agents that have yet to leave.
  std::map<std::pair<std::uint32_t, std::int64_t>, Barrier> barriers_;  // By block and number.
  Barrier cluster_barrier_;
  std::deque<Mbarrier> mbarriers_;
  std::uint32_t next_line_ = agents_.size();
  std::map<Place, Mbarrier*> valid_mbarriers_;
  std::vector<Flag> flags_;
  std::deque<AgentId> flag_readers_;
  std::map<AgentId, std::size_t> writes_seen_;
  std::vector<Resources> resources_;
};

}  // namespace ptxkit::lint
