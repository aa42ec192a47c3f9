#include "analysis/walk/relevance.h"

#include "analysis/walk/arithmetic.h"

namespace ptxkit::lint {
namespace {

// How much an instruction's plain operands matter.
Relevance relevance_of_inputs(const isa::Instruction& instruction, Relevance of_results) {
  using isa::Effect;
  const isa::Signature& signature = *instruction.signature;
  if (instruction.only_computes() || instruction.op == isa::Op::Isspacep)
    return of_results == Relevance::AddressOrControl || instruction.op == isa::Op::Mov ||
                   is_scalar_integer(signature.type())
               ? of_results
               : Relevance::None;
  if (signature.effects.is_plain(Effect::Store))
    return signature.space() == Space::Shared || signature.space() == Space::Generic ||
                   signature.space() == Space::Param
               ? Relevance::Stored
               : Relevance::None;
  if (signature.effects.is_opaque()) return Relevance::Stored;
  const bool takes_data_only =
      (signature.effects.participants == isa::Participants::Warp && instruction.effect != Effect::Allocate) ||
      instruction.effect == Effect::Atomic;
  return takes_data_only ? Relevance::None : Relevance::AddressOrControl;
}

// A shuffle's or a product's data is no more relevant than its result.
bool is_data(const isa::Instruction& instruction, const isa::Operand& operand) {
  if (instruction.effect == isa::Effect::MatrixMultiply) return instruction.role_of(operand) == isa::Role::Destination;
  return instruction.effects().participants == isa::Participants::Lanes && instruction.role_of(operand) == isa::Role::A;
}

}  // namespace

IdVector<RegisterId, Relevance> find_relevance(const isa::Module& module, const isa::Function& function) {
  constexpr std::uint8_t kMostSweeps = 8;
  IdVector<RegisterId, Relevance> relevance(function.registers.count);
  IdVector<RegisterId, std::uint8_t> last_written_in(relevance.size());
  const std::span<const isa::Instruction> body = module.body(function);
  for (const isa::Operand& result : slice(module.operands, function.results)) {
    if (result.kind == isa::OperandKind::Register) relevance[register_of(result)] = Relevance::Stored;
  }
  // Sweeps go backwards. One more, from the last loop's end, is needed if a register gains after a write was passed.
  std::optional<std::size_t> loops_end;
  bool is_settled = false;
  for (std::uint8_t sweep = 1; !std::exchange(is_settled, true); ++sweep) {
    // To follow all registers is only slower.
    if (sweep > kMostSweeps) return IdVector<RegisterId, Relevance>(relevance.size(), Relevance::AddressOrControl);
    for (std::size_t at = loops_end.value_or(body.size()); at-- > 0;) {
      const isa::Instruction& instruction = body[at];
      const std::span<const isa::Operand> operands = module.operands_of(instruction);
      if (!loops_end && instruction.op == isa::Op::Bra && operands.front().id <= at) loops_end = at + 1;
      Relevance of_results = Relevance::None;
      for (std::size_t each = 0; each < operands.size() && operands[each].access != isa::Access::Read; ++each) {
        if (!operands[each].writes_register()) continue;
        of_results = std::max(of_results, relevance[register_of(operands[each])]);
        if (loops_end) last_written_in[register_of(operands[each])] = sweep;
      }
      if (of_results == Relevance::None && instruction.only_computes() && !instruction.has_guard) continue;
      const Relevance of_inputs = relevance_of_inputs(instruction, of_results);
      for (const isa::Operand& operand : operands) {
        if (operand.kind != isa::OperandKind::Register) continue;
        const bool is_address_or_control = operand.has(isa::Operand::kAddress) || operand.has(isa::Operand::kIndex) ||
                                           operand.position == isa::Operand::kGuard;
        if (!is_address_or_control && !reads(operand.access)) continue;
        const Relevance needed = is_address_or_control           ? Relevance::AddressOrControl
                                 : is_data(instruction, operand) ? std::min(of_results, Relevance::Stored)
                                                                 : of_inputs;
        if (needed <= relevance[register_of(operand)]) continue;
        relevance[register_of(operand)] = needed;
        is_settled &= last_written_in[register_of(operand)] != sweep;
      }
    }
  }
  return relevance;
}

}  // namespace ptxkit::lint
