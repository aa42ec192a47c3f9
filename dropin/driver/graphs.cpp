#include "graphs.h"

#include <algorithm>
#include <set>

#include "calls.h"
#include "table.h"

namespace ptxkit::dropin {
namespace {

Table<Graph, Result::InvalidValue> all_graphs;
Table<Node, Result::InvalidValue> all_nodes;

void add_given(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count, Work work) {
  require(node != nullptr);
  *node = add_node(graph, nodes_in(graph, after, count), std::move(work));
}

// With no room given, only counts. Room that is left over is cleared.
void hand_out(const std::vector<CUgraphNode>& nodes, CUgraphNode* room, size_t* count) {
  const size_t wanted = std::exchange(at(count), nodes.size());
  if (room == nullptr) return;
  *count = std::min(wanted, nodes.size());
  std::fill(std::copy_n(nodes.begin(), *count, room), room + wanted, CUgraphNode{});
}

}  // namespace

Graph& graph_of(CUgraph handle) { return all_graphs[handle]; }

Node& node_of(CUgraphNode handle) { return all_nodes[handle]; }

std::vector<CUgraphNode> nodes_in(CUgraph graph, const CUgraphNode* nodes, size_t count) {
  require(all_graphs.has(graph) && (nodes != nullptr || count == 0));
  std::set<CUgraphNode> seen;
  for (const CUgraphNode node : std::span(nodes, count))
    require(node_of(node).graph == graph && seen.insert(node).second);
  return {nodes, nodes + count};
}

CUgraphNode add_node(CUgraph graph, std::vector<CUgraphNode> after, Work work) {
  std::vector<CUgraphNode>& nodes = graph_of(graph).nodes;
  return nodes.emplace_back(all_nodes.add({{}, graph, std::move(work), std::move(after)})->handle);
}

Plan plan_of(const Graph& graph) {
  struct Progress {
    std::vector<CUgraphNode> followers;
    std::vector<size_t> placed_before;
  };
  std::map<CUgraphNode, Progress> progress;
  Plan plan;
  for (const CUgraphNode handle : graph.nodes) {
    const Node& node = node_of(handle);
    for (const CUgraphNode earlier : node.after) progress[earlier].followers.push_back(handle);
    if (node.after.empty()) plan.steps.push_back({handle, node.work, {}});
  }
  for (size_t index = 0; index < plan.steps.size(); ++index) {
    for (const CUgraphNode handle : progress[plan.steps[index].node].followers) {
      const Node& node = node_of(handle);
      std::vector<size_t>& after = progress[handle].placed_before;
      after.push_back(index);
      if (after.size() == node.after.size()) plan.steps.push_back({handle, node.work, after});
    }
  }
  require(plan.steps.size() == graph.nodes.size());
  for (const auto& [handle, references] : graph.user_objects) plan.user_objects.push_back(references.object);
  return plan;
}

KernelNode launch_of(const KernelNodeV2& node) {
  KernelNode launch = node.launch;
  if (launch.function == CUfunction{}) launch.function = node.kernel;
  return launch;
}

void create_graph(CUgraph* graph, unsigned flags) {
  require(graph != nullptr && flags == 0);
  *graph = all_graphs.add({})->handle;
}

void clone_graph(CUgraph* clone, CUgraph handle) {
  const Graph& original = graph_of(handle);
  create_graph(clone, 0);
  graph_of(*clone).user_objects = original.user_objects;
  std::map<CUgraphNode, CUgraphNode> copies;
  for (const CUgraphNode node : original.nodes)
    copies[node] = add_node(*clone, node_of(node).after, node_of(node).work);
  for (const auto& [node, copy] : copies) {
    for (CUgraphNode& earlier : node_of(copy).after) earlier = copies.at(earlier);
  }
}

void destroy_graph(CUgraph graph) {
  require(!graph_of(graph).is_being_captured, Result::IllegalState);
  for (const CUgraphNode node : graph_of(graph).nodes) all_nodes.erase(node);
  all_graphs.erase(graph);
}

void list_nodes(CUgraph graph, CUgraphNode* nodes, size_t* count) { hand_out(graph_of(graph).nodes, nodes, count); }

void list_roots(CUgraph graph, CUgraphNode* nodes, size_t* count) {
  std::vector<CUgraphNode> roots = graph_of(graph).nodes;
  std::erase_if(roots, [](CUgraphNode node) { return !node_of(node).after.empty(); });
  hand_out(roots, nodes, count);
}

void list_edges(CUgraph graph, CUgraphNode* from, CUgraphNode* to, EdgeData* data, size_t* count) {
  require((from == nullptr) == (to == nullptr));
  std::vector<CUgraphNode> starts;
  std::vector<CUgraphNode> ends;
  for (const CUgraphNode node : graph_of(graph).nodes) {
    starts.insert(starts.end(), node_of(node).after.begin(), node_of(node).after.end());
    ends.resize(starts.size(), node);
  }
  size_t room = at(count);
  if (data != nullptr) std::fill_n(data, room, EdgeData{});
  hand_out(starts, from, &room);
  hand_out(ends, to, count);
}

void list_edges_v1(CUgraph graph, CUgraphNode* from, CUgraphNode* to, size_t* count) {
  list_edges(graph, from, to, nullptr, count);
}

void add_edges(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to, const EdgeData*, size_t count) {
  require(all_graphs.has(graph) && (count == 0 || (from != nullptr && to != nullptr)));
  for (size_t edge = 0; edge < count; ++edge) {
    nodes_in(graph, std::array{from[edge], to[edge]}.data(), 2);
    require(std::ranges::count(node_of(to[edge]).after, from[edge]) == 0);
  }
  for (size_t edge = 0; edge < count; ++edge) node_of(to[edge]).after.push_back(from[edge]);
}

void add_edges_v1(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to, size_t count) {
  add_edges(graph, from, to, nullptr, count);
}

void get_node_type(CUgraphNode node, int* type) { at(type) = static_cast<int>(node_of(node).work.kind); }

void add_empty_node(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count) {
  add_given(node, graph, after, count, {});
}

void add_kernel_node_v1(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                        const KernelNode* launch) {
  add_given(node, graph, after, count, kernel_work(at(launch)));
}

void add_kernel_node(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                     const KernelNodeV2* launch) {
  add_given(node, graph, after, count, kernel_work(launch_of(at(launch))));
}

void add_copy_node(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count, const Copy3D* copy,
                   CUcontext) {
  add_given(node, graph, after, count, copy_work(at(copy)));
}

void add_fill_node(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count, const Fill* fill,
                   CUcontext) {
  add_given(node, graph, after, count, fill_work(at(fill)));
}

void add_host_node(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count, const HostNode* call) {
  add_given(node, graph, after, count, host_work(at(call)));
}

void add_graph_node(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count, CUgraph child) {
  add_given(node, graph, after, count,
            {.kind = Work::Kind::Graph, .plan = std::make_shared<Plan>(plan_of(graph_of(child)))});
}

void add_record_node(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count, CUevent event) {
  add_given(node, graph, after, count, event_work(Work::Kind::Record, event));
}

void add_wait_node(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count, CUevent event) {
  add_given(node, graph, after, count, event_work(Work::Kind::Wait, event));
}

void set_kernel_node_v1(CUgraphNode node, const KernelNode* launch) {
  require(node_of(node).work.kind == Work::Kind::Kernel);
  node_of(node).work = kernel_work(at(launch));
}

void set_kernel_node(CUgraphNode node, const KernelNodeV2* parameters) {
  const KernelNode launch = launch_of(at(parameters));
  set_kernel_node_v1(node, &launch);
}

}  // namespace ptxkit::dropin
