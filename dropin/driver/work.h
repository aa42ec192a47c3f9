// One operation of a stream, or one node of a graph.
#pragma once

#include "contexts.h"

namespace ptxkit::dropin {

struct Event;
struct Plan;

struct Work {
  /// As CUgraphNodeType.
  enum class Kind : int { Kernel, Copy, Fill, Host, Graph, Empty, Wait, Record, Allocate = 10, Free };

  Kind kind = Kind::Empty;
  /// Starts under the lock. What it throws becomes the context's sticky error.
  std::function<void()> run = {};
  bool runs_after_error = false;
  std::shared_ptr<Event> event = {};      ///< Of Wait and Record.
  std::shared_ptr<const Plan> plan = {};  ///< Of Graph.
};

/// A graph as it was at one moment, with each step after those that it follows.
struct Plan {
  struct Step {
    CUgraphNode node;
    Work work;
    std::vector<size_t> after;
  };

  std::vector<Step> steps;
  std::vector<std::shared_ptr<void>> user_objects;
};

struct Event {
  CUevent handle{};
  ContextPointer context;
  bool is_timed = true;
  TaskPointer task;  ///< Of its last record.
  /// If that was captured: the capture's number, and the nodes before it.
  uint64_t capture = 0;
  std::vector<CUgraphNode> frontier;
};

/// Returns the task with which it ends.
TaskPointer start(const Work& work, const ContextPointer& context, Tasks after);

/// The work that nodes of each kind stand for. Each checks what it is given.
Work kernel_work(const KernelNode& launch);
Work copy_work(const Copy3D& copy);
Work fill_work(const Fill& fill);
Work host_work(const HostNode& call);
Work event_work(Work::Kind kind, CUevent event);

}  // namespace ptxkit::dropin
