// Havlak's method: collapse loops from the inside out, in reverse depth-first order.
#include "ptxkit/isa/loops.h"

namespace ptxkit::isa {
namespace {

struct DepthFirst {
  explicit DepthFirst(const ControlFlow& flow) : entered(flow.blocks.size(), kNone), left(flow.blocks.size()) {
    std::vector<std::pair<BlockId, std::size_t>> stack;
    const auto enter = [&](BlockId block) {
      entered[block] = static_cast<std::uint32_t>(preorder.size());
      preorder.push_back(block);
      stack.emplace_back(block, flow.successors[block].size());
    };
    enter(BlockId(0));
    while (!stack.empty()) {
      auto& [block, remaining] = stack.back();
      if (remaining == 0) {
        left[block] = static_cast<std::uint32_t>(preorder.size());
        postorder.push_back(block);
        stack.pop_back();
      } else if (const auto all = flow.successors[block]; entered[all[all.size() - remaining]] == kNone) {
        enter(all[all.size() - remaining--]);
      } else {
        --remaining;
      }
    }
  }

  [[nodiscard]] bool is_below(BlockId block, BlockId ancestor) const {
    return entered[block] >= entered[ancestor] && entered[block] < left[ancestor];
  }

  std::vector<BlockId> preorder;
  std::vector<BlockId> postorder;
  std::vector<std::uint32_t> entered;
  std::vector<std::uint32_t> left;
};

// Returns the header of the loop around each block, not counting a header's own. Marks headers in `innermost`.
std::vector<BlockId> nest(const ControlFlow& flow, const DepthFirst& search, std::vector<BlockId>& innermost) {
  std::vector<BlockId> parent(flow.blocks.size());
  std::vector<BlockId> collapsed(flow.blocks.size());
  std::iota(collapsed.begin(), collapsed.end(), BlockId(0));
  const auto outermost = [&](BlockId block) {
    while (collapsed[block] != block) block = collapsed[block] = collapsed[collapsed[block]];
    return block;
  };
  for (auto header = search.preorder.rbegin(); header != search.preorder.rend(); ++header) {
    for (std::vector<BlockId> pending{*header}; !pending.empty();) {
      const BlockId block = pending.back();
      pending.pop_back();
      for (const BlockId predecessor : flow.predecessors[block]) {
        if (!search.is_below(predecessor, *header)) continue;
        innermost[*header] = *header;
        const BlockId member = outermost(predecessor);
        if (member == *header) continue;
        parent[member] = collapsed[member] = *header;
        pending.push_back(member);
      }
    }
  }
  return parent;
}

}  // namespace

Loops::Loops(const ControlFlow& flow)
    : rank(flow.blocks.size(), kNone), innermost(flow.blocks.size()), end(flow.blocks.size()) {
  const DepthFirst search(flow);
  const std::vector<BlockId> parent = nest(flow, search, innermost);
  std::vector<std::uint32_t> size(flow.blocks.size(), 1);
  for (const BlockId block : search.postorder) {
    if (parent[block] != kNone) size[parent[block]] += size[block];
    if (innermost[block] == kNone) innermost[block] = parent[block];
  }
  // `end` is the next free rank of each loop, until its last member has been placed.
  std::uint32_t next_outside = 0;
  order.resize(search.postorder.size());
  for (auto block = search.postorder.rbegin(); block != search.postorder.rend(); ++block) {
    std::uint32_t& next = parent[*block] == kNone ? next_outside : end[parent[*block]];
    rank[*block] = next;
    order[next] = *block;
    end[*block] = next + 1;
    next += size[*block];
  }
}

}  // namespace ptxkit::isa
