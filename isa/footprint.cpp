#include "ptxkit/isa/footprint.h"

#include <fmt/format.h>

#include <algorithm>

#include "ptxkit/diagnostics/limit.h"
#include "ptxkit/isa/adjacency.h"

namespace ptxkit::isa {
namespace {

bool takes_memory_in(Space space, const Module& module, const Operand& reference) {
  return reference.kind == OperandKind::Variable && module.variables[reference.id].space == space &&
         module.variables[reference.id].is_defined;
}

std::uint64_t laid_out(const Module& module, std::vector<std::uint32_t> variables) {
  std::ranges::sort(variables);
  variables.erase(std::unique(variables.begin(), variables.end()), variables.end());
  std::uint64_t bytes = 0;
  for (const std::uint32_t each : variables) {
    const Variable& variable = module.variables[each];
    bytes = (bytes + variable.alignment - 1) / variable.alignment * variable.alignment + variable.size;
  }
  return bytes;
}

}  // namespace

Footprint::Footprint(const Module& module, Space space)
    : module_(module),
      space_(space),
      stand_in_(module.functions.size(), kNone),
      bytes_(module.functions.size()),
      visitor_(module.functions.size(), kNone) {
  std::vector<Adjacency<>::Entry> calls;
  std::vector<std::uint32_t> reaching;  // Each comes after a callee through which it reaches a variable.
  const auto reach = [&](std::uint32_t function) {
    if (std::exchange(stand_in_[function], function) == kNone) reaching.push_back(function);
  };
  for (std::uint32_t id = 0; id < module.functions.size(); ++id) {
    for (const Operand& reference : references_of(id)) {
      if (is_callee(reference)) calls.emplace_back(reference.id, id);
      if (is_counted(reference)) reach(id);
    }
  }
  const Adjacency<> callers(module.functions.size(), calls);
  for (std::size_t next = 0; next < reaching.size();) std::ranges::for_each(callers[reaching[next++]], reach);

  const auto matters = [&](const Operand& each) {
    return is_counted(each) || (is_callee(each) && stand_in_[each.id] != kNone);
  };
  for (const std::uint32_t id : reaching) {
    const Operand& first = *std::ranges::find_if(references_of(id), matters);
    if (is_callee(first) && std::ranges::count_if(references_of(id), matters) == 1) stand_in_[id] = stand_in_[first.id];
  }
}

bool Footprint::is_counted(const Operand& reference) const { return takes_memory_in(space_, module_, reference); }

bool Footprint::is_callee(const Operand& reference) const {
  return reference.kind == OperandKind::Function && !module_.functions[reference.id].is_entry;
}

std::vector<std::uint32_t> Footprint::variables_reached(std::uint32_t function) {
  std::vector<std::uint32_t> variables;
  visitor_[function] = function;
  for (std::vector<std::uint32_t> pending{function}; !pending.empty();) {
    const std::span<const Operand> references = references_of(pending.back());
    pending.pop_back();
    steps_ += references.size();
    for (const Operand& reference : references) {
      if (is_counted(reference)) variables.push_back(reference.id);
      const std::uint32_t callee = is_callee(reference) ? stand_in_[reference.id] : kNone;
      if (callee != kNone && std::exchange(visitor_[callee], function) != function) pending.push_back(callee);
    }
  }
  return variables;
}

std::uint64_t Footprint::of(const Function& function) {
  const std::uint32_t id = stand_in_[&function - module_.functions.data()];
  if (id == kNone) return 0;
  if (bytes_[id]) return *bytes_[id];
  if (steps_ > kMaxSteps) {
    throw LimitExceeded(fmt::format("adding up each function's .{} memory follows more than {} references",
                                    name_of(space_), kMaxSteps));
  }
  return bytes_[id].emplace(laid_out(module_, variables_reached(id)));
}

std::uint64_t Footprint::of_one(const Module& module, Space space, const Function& function) {
  std::vector<std::uint32_t> variables;
  for (const Function* each : module.reachable_functions(function)) {
    for (const Operand& reference : slice(module.references, each->references)) {
      if (takes_memory_in(space, module, reference)) variables.push_back(reference.id);
    }
  }
  return laid_out(module, std::move(variables));
}

}  // namespace ptxkit::isa
