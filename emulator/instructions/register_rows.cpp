#include "instructions/register_rows.h"

#include <utility>

namespace ptxkit::emulator {
namespace {

struct Lifetime {
  u32 first = kNone;  // Instructions.
  u32 last = 0;
  bool can_share = false;  // All its lanes are written before they are read, within one block.
};

std::vector<Lifetime> lifetimes_in(const isa::Module& module, const isa::Function& function,
                                   const isa::ControlFlow& flow) {
  const std::span<const isa::Instruction> body = module.body(function);
  std::vector<Lifetime> lives(function.registers.count);
  for (u32 at = 0; at < body.size(); ++at) {
    // A wgmma goes on using its registers, and the sanitizer knows them by their rows.
    if (body[at].effects().completion == isa::Completion::WgmmaGroup) return std::vector<Lifetime>(lives.size());
    for (const isa::Operand& operand : module.operands_of(body[at])) {
      if (operand.kind != isa::OperandKind::Register) continue;
      Lifetime& life = lives[operand.id];
      if (life.first == kNone) life = {at, at, !body[at].has_guard && body[at].op != isa::Op::Call};
      life.last = at;
      life.can_share &= at == life.first ? !operand.reads_register() : flow.block_of[at] == flow.block_of[life.first];
    }
  }
  for (const Range& names : {function.parameters, function.results}) {
    for (const isa::Operand& name : slice(module.operands, names)) {
      if (name.kind == isa::OperandKind::Register) lives[name.id].can_share = false;
    }
  }
  return lives;
}

}  // namespace

std::vector<u32> assign_rows(const isa::Module& module, const isa::Function& function, const isa::ControlFlow& flow,
                             u32& end) {
  const std::span<const isa::Register> registers = slice(module.registers, function.registers);
  const auto width_of = [&](u32 id) { return (bits_of(registers[id].type) + 31) / 32; };
  std::vector<Lifetime> lives = lifetimes_in(module, function, flow);
  std::vector<u32> rows(registers.size(), kNone);
  for (u32 id = 0; id < rows.size(); ++id) {
    if (!lives[id].can_share) rows[id] = std::exchange(end, end + width_of(id));
  }
  std::array<std::vector<u32>, 5> vacant;  // By width.
  const std::span<const isa::Instruction> body = module.body(function);
  for (u32 at = 0; at < body.size(); ++at) {
    const std::span<const isa::Operand> operands = module.operands_of(body[at]);
    for (const isa::Operand& operand : operands) {
      if (operand.kind != isa::OperandKind::Register || rows[operand.id] != kNone) continue;
      std::vector<u32>& fitting = vacant[width_of(operand.id)];
      if (fitting.empty()) fitting.push_back(std::exchange(end, end + width_of(operand.id)));
      rows[operand.id] = fitting.back();
      fitting.pop_back();
    }
    // Only now, so that no result takes the place of an operand of its own instruction.
    for (const isa::Operand& operand : operands) {
      const bool ends = operand.kind == isa::OperandKind::Register && lives[operand.id].last == at;
      if (ends && std::exchange(lives[operand.id].can_share, false))
        vacant[width_of(operand.id)].push_back(rows[operand.id]);
    }
  }
  return rows;
}

}  // namespace ptxkit::emulator
