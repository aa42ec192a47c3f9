// Graphs as programs build them. An edge always makes a node wait for the whole of another, which is as strict as
// any edge data can ask for.
#pragma once

#include "work.h"

namespace ptxkit::dropin {

struct Node {
  CUgraphNode handle{};
  CUgraph graph{};
  Work work;
  std::vector<CUgraphNode> after;
};

struct Graph {
  struct References {
    std::shared_ptr<void> object;
    uint64_t count = 0;
  };

  CUgraph handle{};
  std::vector<CUgraphNode> nodes;
  std::map<CUuserObject, References> user_objects;
  bool is_being_captured = false;
};

Graph& graph_of(CUgraph handle);
Node& node_of(CUgraphNode handle);
/// Checks that they are distinct nodes of this graph.
std::vector<CUgraphNode> nodes_in(CUgraph graph, const CUgraphNode* nodes, size_t count);
CUgraphNode add_node(CUgraph graph, std::vector<CUgraphNode> after, Work work);
/// Refuses a cycle.
Plan plan_of(const Graph& graph);
KernelNode launch_of(const KernelNodeV2& node);

}  // namespace ptxkit::dropin
