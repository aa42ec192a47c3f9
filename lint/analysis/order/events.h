// The steps of a walk that order threads, in the graph's terms.
#pragma once

#include "analysis/walk/walk.h"

namespace ptxkit::lint {

using EventId = Id<struct EventTag>;

struct Event {
  enum class Kind : std::uint8_t {
    BlockMeeting,  ///< A barrier whose threads all come by this one step.
    WarpMeeting,
    Barrier,  ///< One that pairs up with others by its number.
    ClusterArrive,
    ClusterWait,
    MbarrierSetUp,
    MbarrierUpdate,  ///< An arrival, an expectation, or a copy that will deliver bytes.
    MbarrierWait,
    Start,  ///< Of an asynchronous operation that joins a group.
    Commit,
    Wait,
    SkipsTrips,
    ProxyFence,
    Fence,
    Flag,  ///< A strong access, through which threads may synchronise.
    Registers,
    Columns,  ///< Of tensor memory, taken or freed.
    /// It may order anything. In a directed walk, its threads are not followed past it.
    Unknown,
  };

  Kind kind;
  StepId step;
  const Signal* signal = nullptr;
  const Collective* collective = nullptr;
};

struct Events {
  explicit Events(const Walk& walk);

  /// Whether it is a load or an atomic that the thread acts on.
  [[nodiscard]] static bool reads_flag(const Event& event) {
    return event.kind == Event::Kind::Flag && event.signal->is_tested;
  }
  /// At the step or after it.
  [[nodiscard]] EventId first_at(StepId step) const {
    return EventId(std::ranges::lower_bound(list, step, {}, &Event::step) - list.begin());
  }

  IdVector<EventId, Event> list;  ///< In the order of their steps.
  /// Roles wait for each other in ways that only a directed walk can follow. In any other walk those steps are Unknown.
  bool has_roles = false;
  bool has_flags = false;  ///< Some thread acts on what a strong access reads.
  /// One of those has a single place for the whole block, so that a directed walk can follow it.
  bool has_shared_flag = false, has_global_flag = false;
  bool has_flag_arrays = false;  ///< One has not. Which thread waits for which then depends on data.
  bool uses_cluster = false;
};

}  // namespace ptxkit::lint
