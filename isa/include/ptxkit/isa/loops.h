#pragma once

#include "ptxkit/isa/control_flow.h"

namespace ptxkit::isa {

/// The loops of a function, each named by its first block. A loop with several entries is named by the first found.
struct Loops {
  explicit Loops(const ControlFlow& flow);

  [[nodiscard]] bool contains(BlockId header, BlockId block) const {
    return rank[block] != kNone && rank[block] >= rank[header] && rank[block] < end[header];
  }

  /// The reachable blocks. Each comes after all that lead to it other than by a back edge, and loops are contiguous.
  std::vector<BlockId> order;
  std::vector<std::uint32_t> rank;  ///< A block's place in `order`, or kNone.
  std::vector<BlockId> innermost;   ///< The header of a block's innermost loop, or kNone.
  std::vector<std::uint32_t> end;   ///< For a header, the rank after its loop's last block.
};

}  // namespace ptxkit::isa
