// Graphs that are ready to launch. An update makes a new plan, so launches that are under way keep theirs.
#include <algorithm>

#include "calls.h"
#include "capture.h"
#include "graphs.h"
#include "reports.h"
#include "table.h"

namespace ptxkit::dropin {
namespace {

constexpr uint64_t kLaunchedFromDevice = 4;
constexpr uint64_t kInstanceFlags = 15;

struct Instance {
  CUgraphExec handle{};
  uint64_t flags = 0;
  std::shared_ptr<const Plan> plan;
  TaskPointer last_launch;
};

Table<Instance, Result::InvalidValue> all_instances;

void replace_work(CUgraphExec handle, CUgraphNode node, Work work) {
  Instance& instance = all_instances[handle];
  Plan plan = *instance.plan;
  const auto step = std::ranges::find(plan.steps, node, &Plan::Step::node);
  require(step != plan.steps.end() && step->work.kind == work.kind);
  step->work = std::move(work);
  instance.plan = std::make_shared<Plan>(std::move(plan));
}

}  // namespace

void instantiate(CUgraphExec* instance, CUgraph graph, uint64_t flags) {
  require(instance != nullptr && flags <= kInstanceFlags);
  if ((flags & kLaunchedFromDevice) != 0)
    refuse(Result::NotSupported, "launching a graph from a kernel is not supported on the emulator");
  *instance = all_instances.add({.flags = flags, .plan = std::make_shared<Plan>(plan_of(graph_of(graph)))})->handle;
}

void instantiate_v1(CUgraphExec* instance, CUgraph graph, CUgraphNode* faulty_node, char* log, size_t log_bytes) {
  set_if_asked(faulty_node, CUgraphNode{});
  if (log_bytes > 0) set_if_asked(log, '\0');
  instantiate(instance, graph, 0);
}

void instantiate_with_parameters(CUgraphExec* instance, CUgraph graph, InstantiateParameters* parameters) {
  at(parameters).faulty_node = {};
  parameters->result = 1;
  instantiate(instance, graph, parameters->flags);
  parameters->result = 0;
}

void destroy_instance(CUgraphExec instance) { all_instances.erase(instance); }

void get_instance_flags(CUgraphExec instance, uint64_t* flags) {
  constexpr uint64_t kUploaded = 2;
  at(flags) = all_instances[instance].flags & ~kUploaded;
}

void update_instance(CUgraphExec handle, CUgraph graph, UpdateOutcome* outcome) {
  enum Outcome { Updated, TopologyChanged = 2, KindChanged };
  const auto demand = [&](bool holds, Outcome otherwise, CUgraphNode node) {
    at(outcome) = holds ? UpdateOutcome{Updated, {}, {}} : UpdateOutcome{otherwise, node, {}};
    require(holds, Result::GraphExecUpdateFailure);
  };
  Instance& instance = all_instances[handle];
  Plan plan = plan_of(graph_of(graph));
  demand(plan.steps.size() == instance.plan->steps.size(), TopologyChanged, {});
  for (size_t index = 0; index < plan.steps.size(); ++index) {
    Plan::Step& step = plan.steps[index];
    const Plan::Step& old = instance.plan->steps[index];
    demand(step.after == old.after, TopologyChanged, step.node);
    demand(step.work.kind == old.work.kind, KindChanged, step.node);
    step.node = old.node;
  }
  instance.plan = std::make_shared<Plan>(std::move(plan));
}

void update_instance_v1(CUgraphExec instance, CUgraph graph, CUgraphNode* faulty_node, int* result) {
  UpdateOutcome outcome{};
  const auto tell = [&] {
    set_if_asked(faulty_node, outcome.node);
    set_if_asked(result, outcome.result);
  };
  try {
    update_instance(instance, graph, &outcome);
  } catch (const Refusal&) {
    tell();
    throw;
  }
  tell();
}

void update_kernel_node_v1(CUgraphExec instance, CUgraphNode node, const KernelNode* launch) {
  replace_work(instance, node, kernel_work(at(launch)));
}

void update_kernel_node(CUgraphExec instance, CUgraphNode node, const KernelNodeV2* launch) {
  replace_work(instance, node, kernel_work(launch_of(at(launch))));
}

void update_copy_node(CUgraphExec instance, CUgraphNode node, const Copy3D* copy, CUcontext) {
  replace_work(instance, node, copy_work(at(copy)));
}

void update_fill_node(CUgraphExec instance, CUgraphNode node, const Fill* fill, CUcontext) {
  replace_work(instance, node, fill_work(at(fill)));
}

void update_host_node(CUgraphExec instance, CUgraphNode node, const HostNode* call) {
  replace_work(instance, node, host_work(at(call)));
}

void upload_graph(CUgraphExec instance, CUstream stream) {
  require(all_instances.has(instance));
  stream_of(stream)->context->require_sound();
}

void launch_graph(CUgraphExec handle, CUstream stream_handle) {
  const std::shared_ptr<Instance> instance = all_instances.share(handle);
  const StreamPointer stream = stream_of(stream_handle);
  forbid_outside_capture(*stream);
  instance->last_launch = enqueue(*stream, {.kind = Work::Kind::Graph, .plan = instance->plan}, instance->last_launch);
}

}  // namespace ptxkit::dropin
