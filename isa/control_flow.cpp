#include "ptxkit/isa/control_flow.h"

#include <algorithm>

namespace ptxkit::isa {
namespace {

std::span<const Operand> jump_targets(const Module& module, const Instruction& instruction) {
  if (instruction.effect == Effect::Anything) {
    const std::span<const Operand> operands = module.operands_of(instruction);
    const auto label = std::ranges::find(operands, OperandKind::Label, &Operand::kind);
    return {label, label == operands.end() ? 0U : 1U};
  }
  const std::span<const Operand> target = module.operands_of(instruction, Role::Target);
  return !target.empty() && target.front().kind == OperandKind::Targets ? module.targets_of(target.front()) : target;
}

}  // namespace

bool leaves_block(const Module& module, const Instruction& instruction) {
  if (instruction.effect != Effect::Call) return instruction.effects().transfers_control();
  const Operand& callee = module.operands_at(instruction, Operand::kCallee).front();
  return callee.kind == OperandKind::Function && module.functions[callee.id].never_returns;
}

ControlFlow::ControlFlow(const Module& module, const Function& function) : block_of(function.instructions.count + 1) {
  const std::span<const Instruction> body = module.body(function);
  // block_of first marks the instructions that start a block.
  block_of.front() = block_of.back() = 1;
  for (std::size_t at = 0; at < body.size(); ++at) {
    if (body[at].only_computes() || (!leaves_block(module, body[at]) && jump_targets(module, body[at]).empty()))
      continue;
    block_of[at + 1] = 1;
    for (const Operand& label : jump_targets(module, body[at])) block_of[label.id] = 1;
  }
  for (std::uint32_t at = 0; at < block_of.size(); ++at) {
    if (block_of[at] != 0) blocks.push_back({at, 0});
    if (at < body.size()) ++blocks.back().count;
    block_of[at] = static_cast<std::uint32_t>(blocks.size() - 1);
  }

  std::vector<Adjacency<>::Entry> edges;
  for (std::uint32_t block = 0; block + 1 < blocks.size(); ++block) {
    const Instruction& last = body[blocks[block].end() - 1];
    for (const Operand& label : jump_targets(module, last)) edges.emplace_back(block, block_of[label.id]);
    if (last.has_guard || !leaves_block(module, last)) edges.emplace_back(block, block + 1);
  }
  successors = {blocks.size(), edges};
  for (auto& [from, to] : edges) std::swap(from, to);
  predecessors = {blocks.size(), edges};
}

}  // namespace ptxkit::isa
