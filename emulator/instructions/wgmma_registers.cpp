#include "instructions/wgmma_registers.h"

#include "instructions/lowering.h"
#include "ptxkit/isa/adjacency.h"

namespace ptxkit::emulator {
namespace {

bool is_matrix(Role role) { return role == Role::Destination || role == Role::A; }

void announce_registers(Warp& warp, const Step& step, Mask lanes) {
  warp.observer->access(warp, lanes, step.get<RegisterUse>());
}

}  // namespace

std::vector<bool> find_wgmma_registers(const isa::Module& module, const isa::Function& function) {
  const std::span<const isa::Instruction> body = module.body(function);
  if (std::ranges::count(body, Op::WgmmaMma, &isa::Instruction::op) == 0) return {};
  std::vector<isa::Adjacency<>::Entry> copies;
  std::vector<u32> pending;
  for (const isa::Instruction& instruction : body) {
    for (const isa::Operand& operand : module.operands_of(instruction)) {
      if (operand.kind != isa::OperandKind::Register || !is_matrix(instruction.role_of(operand))) continue;
      if (instruction.op == Op::WgmmaMma) pending.push_back(operand.id);
      if (instruction.op != Op::Mov || !operand.reads_register()) continue;
      for (const isa::Operand& result : module.operands_of(instruction, Role::Destination)) {
        if (result.writes_register()) copies.insert(copies.end(), {{operand.id, result.id}, {result.id, operand.id}});
      }
    }
  }
  const isa::Adjacency<> partners(function.registers.count, copies);
  std::vector<bool> found(function.registers.count);
  while (!pending.empty()) {
    const u32 id = pending.back();
    pending.pop_back();
    if (!found[id]) pending.insert(pending.end(), partners[id].begin(), partners[id].end());
    found[id] = true;
  }
  return found;
}

void announce_wgmma_registers(ProgramDraft& draft, FunctionDraft& function, u32 instruction) {
  if (function.is_for_wgmma.empty()) return;
  const isa::Module& module = draft.image.module;
  const isa::Instruction& own = module.instructions[instruction];
  RegisterUse use;
  for (const isa::Operand& operand : module.operands_of(own)) {
    if (operand.kind != isa::OperandKind::Register || !function.is_for_wgmma[operand.id]) continue;
    if (own.op == Op::WgmmaMma && !is_matrix(own.role_of(operand))) continue;
    if (operand.writes_register()) use.writes.push_back(function.rows[operand.id]);
    if (!operand.writes_register()) use.reads.push_back(function.rows[operand.id]);
  }
  if (use.reads.empty() && use.writes.empty()) return;
  Lowering to(draft, function, instruction);
  to.emit(announce_registers, {}, {}).effort = kVectorEffort;
  to.attach(std::move(use));
}

}  // namespace ptxkit::emulator
