#include "analysis/call_graph.h"

#include <algorithm>
#include <unordered_map>

namespace ptxkit::lint {
namespace {

using isa::Operand;
using isa::OperandKind;

// The operands among which a call's possible callees are.
std::span<const Operand> candidates_of(const isa::Module& module, const isa::Instruction& call) {
  const std::span<const Operand> last = module.operands_at(call, Operand::kCandidates);
  if (last.empty()) return module.operands_at(call, Operand::kCallee);
  if (last.front().kind == OperandKind::Targets) return module.targets_of(last.front());
  if (last.front().kind == OperandKind::Variable)
    return slice(module.operands, module.variables[last.front().id].references);
  return last;
}

}  // namespace

CallGraph::CallGraph(const isa::Module& module) : scc_root_(module.functions.size()), routes_(module.functions.size()) {
  std::vector<isa::Adjacency<Call>::Entry> calls;
  std::vector<FunctionId> order;
  for (FunctionId id{0}; id < module.functions.size(); ++id) {
    if (module.functions[id].is_entry) order.push_back(id);
    for (const isa::Instruction& instruction : module.body(module.functions[id])) {
      if (instruction.op != isa::Op::Call) continue;
      for (const Operand& callee : candidates_of(module, instruction)) {
        if (callee.kind == OperandKind::Prototype) calls.push_back({id, {FunctionId(), &instruction}});
        if (callee.kind != OperandKind::Function) continue;
        const std::uint32_t original = module.functions[callee.id].alias_of;
        calls.push_back({id, {FunctionId(original == kNone ? callee.id : original), &instruction}});
      }
    }
  }
  calls_ = {module.functions.size(), calls};

  // Breadth first from the kernels.
  for (std::size_t next = 0; next < order.size(); ++next) {
    for (const Call& call : calls_[order[next]]) {
      if (call.callee == kNone || routes_[call.callee].caller != kNone || module.functions[call.callee].is_entry)
        continue;
      const Route& before = routes_[order[next]];
      routes_[call.callee] = {order[next], before.depth + 1,
                              before.depth < kKeptAtEachEnd ? order[next] : before.end_of_start};
      order.push_back(call.callee);
    }
  }
  for (FunctionId id{0}; id < module.functions.size(); ++id) order.push_back(id);
  find_sccs(order);
}

// Tarjan's strongly connected components, with an explicit stack since a chain of calls can be very long.
void CallGraph::find_sccs(std::span<const FunctionId> roots) {
  IdVector<FunctionId, std::uint32_t> number(scc_root_.size(), kNone);
  IdVector<FunctionId, std::uint32_t> lowest(scc_root_.size());
  std::vector<FunctionId> unassigned;
  std::vector<std::pair<FunctionId, std::size_t>> path;  // A function and its next call.
  std::uint32_t count = 0;
  const auto enter = [&](FunctionId function) {
    number[function] = lowest[function] = count++;
    unassigned.push_back(function);
    path.emplace_back(function, 0);
  };

  for (const FunctionId root : roots) {
    if (number[root] == kNone) enter(root);
    while (!path.empty()) {
      const FunctionId function = path.back().first;
      if (path.back().second < calls_[function].size()) {
        const FunctionId callee = calls_[function][path.back().second++].callee;
        if (callee == kNone || scc_root_[callee] != kNone) continue;
        lowest[function] = std::min(lowest[function], number[callee]);
        if (number[callee] == kNone) enter(callee);
        continue;
      }
      path.pop_back();
      if (!path.empty()) lowest[path.back().first] = std::min(lowest[path.back().first], lowest[function]);
      for (; lowest[function] == number[function] && scc_root_[function] == kNone; unassigned.pop_back()) {
        scc_root_[unassigned.back()] = function;
      }
    }
  }
}

std::vector<FunctionId> CallGraph::chain_to(FunctionId function) const {
  std::vector<FunctionId> chain;
  while (function != kNone) {
    chain.push_back(function);
    function = chain.size() < kKeptAtEachEnd ? routes_[function].caller : routes_[function].end_of_start;
  }
  std::reverse(chain.begin(), chain.end());
  return chain;
}

std::vector<FunctionId> CallGraph::chain_within_cycle(FunctionId from, FunctionId to) const {
  assert(scc_root_[from] == scc_root_[to]);
  std::unordered_map<std::uint32_t, FunctionId> caller{{from, FunctionId()}};
  std::vector<FunctionId> queue{from};
  for (std::size_t next = 0; next < queue.size() && !caller.contains(to); ++next) {
    for (const Call& call : calls_[queue[next]]) {
      const bool is_in_cycle = call.callee != kNone && scc_root_[call.callee] == scc_root_[from];
      if (is_in_cycle && caller.emplace(call.callee, queue[next]).second) queue.push_back(call.callee);
    }
  }
  std::vector<FunctionId> chain;
  for (FunctionId function = to; function != kNone; function = caller.at(function)) chain.push_back(function);
  std::reverse(chain.begin(), chain.end());
  return chain;
}

bool is_supplied_by_driver(std::string_view name) {
  // ptxas treats these as system calls; the cnp ones launch kernels from the device.
  static constexpr auto kSystemCalls =
      std::to_array<std::string_view>({"vprintf", "vfprintf", "malloc", "free", "__assertfail", "__profile",
                                       "cudaGraphLaunch", "cudaGraphSetConditional"});
  const bool is_device_launch = name.size() > 3 && name.starts_with("cnp") && name[3] >= 'A' && name[3] <= 'Z';
  return std::ranges::find(kSystemCalls, name) != kSystemCalls.end() || is_device_launch ||
         name.starts_with("__cuda_syscall");
}

bool is_unresolved(const isa::Module& module, const Operand& operand) {
  if (operand.kind == OperandKind::Variable) {
    // Dynamic shared memory is .extern too, and the launch supplies it.
    return !module.variables[operand.id].is_defined && module.variables[operand.id].space != Space::Shared;
  }
  if (operand.kind != OperandKind::Function) return false;
  const isa::Function& function = module.functions[operand.id];
  return !function.is_defined && !function.is_broken && function.alias_of == kNone &&
         !is_supplied_by_driver(function.name);
}

}  // namespace ptxkit::lint
