#pragma once

#include <string_view>

#include "analysis/ids.h"
#include "ptxkit/isa/adjacency.h"

namespace ptxkit::lint {

/// Who calls whom, by name or through a list of targets.
class CallGraph {
 public:
  struct Call {
    FunctionId callee;  ///< kNone for a call through a prototype, which may go anywhere.
    const isa::Instruction* instruction = nullptr;
  };

  static constexpr std::uint32_t kKeptAtEachEnd = 7;

  explicit CallGraph(const isa::Module& module);

  [[nodiscard]] std::span<const Call> calls_of(FunctionId function) const { return calls_[function]; }

  /// The first function to be reached of this one's strongly connected component.
  [[nodiscard]] FunctionId scc_root(FunctionId function) const { return scc_root_[function]; }

  /// The shortest chain of calls from a kernel, ending with the function. If none calls it, the function alone.
  /// A long chain lacks its middle.
  [[nodiscard]] std::vector<FunctionId> chain_to(FunctionId function) const;
  /// The shortest chain between two functions of one cycle, with both ends.
  [[nodiscard]] std::vector<FunctionId> chain_within_cycle(FunctionId from, FunctionId to) const;

 private:
  void find_sccs(std::span<const FunctionId> roots);

  isa::Adjacency<Call> calls_;
  IdVector<FunctionId, FunctionId> scc_root_;
  struct Route {
    FunctionId caller;
    std::uint32_t depth = 0;
    FunctionId end_of_start;  // The last of the functions that are kept at the kernel's end of the chain.
  };
  IdVector<FunctionId, Route> routes_;
};

/// Whether the driver defines this name when it loads a module.
bool is_supplied_by_driver(std::string_view name);
/// Whether the operand names a function or variable that only linking could supply.
bool is_unresolved(const isa::Module& module, const isa::Operand& operand);

}  // namespace ptxkit::lint
