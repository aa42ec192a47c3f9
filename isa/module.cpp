#include "ptxkit/isa/module.h"

#include <algorithm>
#include <unordered_set>

namespace ptxkit::isa {

std::span<const Operand> Module::operands_at(const Instruction& instruction, std::uint8_t position) const {
  const std::span<const Operand> all = operands_of(instruction);
  const auto first = std::ranges::find(all, position, &Operand::position);
  return {first, std::find_if(first, all.end(), [&](const Operand& each) { return each.position != position; })};
}

const Function* Module::find_function(std::string_view name) const {
  const auto found = std::ranges::find(functions, name, &Function::name);
  return found == functions.end() ? nullptr : &*found;
}

std::vector<const Function*> Module::reachable_functions(const Function& function) const {
  std::unordered_set<const Function*> seen{&function};
  std::vector<const Function*> reached{&function};
  for (std::size_t at = 0; at < reached.size(); ++at) {
    for (const Operand& reference : slice(references, reached[at]->references)) {
      if (reference.kind != OperandKind::Function) continue;
      if (const Function* callee = &functions[reference.id]; !callee->is_entry && seen.insert(callee).second)
        reached.push_back(callee);
    }
  }
  return reached;
}

}  // namespace ptxkit::isa
