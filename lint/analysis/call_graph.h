#pragma once

#include <string>

#include "ptxkit/isa/adjacency.h"
#include "ptxkit/isa/module.h"

namespace ptxkit::lint {

/// Who calls whom, by name or through a list of targets. Functions are given by their index in the module.
class CallGraph {
 public:
  struct Call {
    std::uint32_t callee = kNone;  ///< kNone for a call through a prototype, which may go anywhere.
    const isa::Instruction* instruction = nullptr;
  };

  static constexpr std::uint32_t kKeptAtEachEnd = 7;

  explicit CallGraph(const isa::Module& module);

  [[nodiscard]] std::span<const Call> calls_of(std::uint32_t function) const { return calls_[function]; }

  /// The function that stands for all those that can call this one and be called by it: the first to be reached.
  [[nodiscard]] std::uint32_t cycle_head(std::uint32_t function) const { return cycle_head_[function]; }

  /// The shortest chain of calls from a kernel, ending with the function. If none calls it, the function alone.
  /// A long chain lacks its middle.
  [[nodiscard]] std::vector<std::uint32_t> chain_to(std::uint32_t function) const;
  /// The shortest chain between two functions of one cycle, with both ends.
  [[nodiscard]] std::vector<std::uint32_t> chain_within_cycle(std::uint32_t from, std::uint32_t to) const;

 private:
  void find_cycles(std::span<const std::uint32_t> roots);

  isa::Adjacency<Call> calls_;
  std::vector<std::uint32_t> cycle_head_;
  struct Route {
    std::uint32_t caller = kNone;
    std::uint32_t depth = 0;
    std::uint32_t end_of_start = kNone;  // The last of the functions that are kept at the kernel's end of the chain.
  };
  std::vector<Route> routes_;
};

/// Whether the driver defines this name when it loads a module.
bool is_supplied_by_driver(std::string_view name);
/// Whether the operand names a function or variable that only linking could supply.
bool is_unresolved(const isa::Module& module, const isa::Operand& operand);

}  // namespace ptxkit::lint
