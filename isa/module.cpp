#include "ptxkit/isa/module.h"

#include <algorithm>
#include <cmath>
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

std::uint32_t LaunchBounds::register_budget() const {
  constexpr std::uint32_t kMost = 255;
  constexpr std::uint32_t kLeast = 24;
  constexpr double kRegisterFile = 65536;
  if (max_registers) return std::clamp(*max_registers, kLeast, kMost);
  const std::optional<Extent> block = required_block ? required_block : max_block;
  if (!block) return kMost;
  // Warps are spread over four schedulers, each with a quarter of the file, and get registers eight at a time.
  const double warps = std::ceil(1.0 * (*block)[0] * (*block)[1] * (*block)[2] / 32) * min_blocks_per_sm.value_or(1);
  const auto budget = static_cast<std::uint32_t>(kRegisterFile / (std::ceil(warps / 4) * 4 * 32)) / 8 * 8;
  return std::clamp(budget, kLeast, kMost);
}

}  // namespace ptxkit::isa
