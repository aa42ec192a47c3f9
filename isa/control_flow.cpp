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
  std::vector<bool> starts_block(block_of.size());
  starts_block.front() = starts_block.back() = true;
  for (std::size_t at = 0; at < body.size(); ++at) {
    if (body[at].only_computes()) continue;
    const std::span<const Operand> labels = jump_targets(module, body[at]);
    if (!labels.empty() || leaves_block(module, body[at])) starts_block[at + 1] = true;
    for (const Operand& label : labels) starts_block[label.id] = true;
  }
  for (std::uint32_t at = 0; at < block_of.size(); ++at) {
    if (starts_block[at]) blocks.push_back({at, 0});
    if (at < body.size()) ++blocks.back().count;
    block_of[at] = BlockId(blocks.size() - 1);
  }

  std::vector<Adjacency<BlockId>::Entry> edges;
  for (BlockId block(0); block + 1 < blocks.size(); ++block) {
    const Instruction& last = body[blocks[block].end() - 1];
    for (const Operand& label : jump_targets(module, last)) edges.emplace_back(block, block_of[label.id]);
    if (last.has_guard || !leaves_block(module, last)) edges.emplace_back(block, block.next());
  }
  successors = {blocks.size(), edges};
  for (auto& edge : edges) edge = {edge.second, BlockId(edge.first)};
  predecessors = {blocks.size(), edges};
}

}  // namespace ptxkit::isa
