#include "analysis/walk/relevance.h"

#include "analysis/walk/arithmetic.h"

namespace ptxkit::lint {
namespace {

// How much an instruction's plain operands matter.
Relevance relevance_of_inputs(const isa::Instruction& instruction, Relevance of_results) {
  using isa::Op;
  const Op op = instruction.op;
  const isa::Signature& signature = *instruction.signature;
  if (is_arithmetic(op) || op == Op::Isspacep)
    return of_results == Relevance::AddressOrControl || op == Op::Mov || is_scalar_integer(signature.type())
               ? of_results
               : Relevance::None;
  if (op == Op::St)
    return signature.space() == Space::Shared || signature.space() == Space::Generic ? Relevance::Stored
                                                                                     : Relevance::None;
  const bool takes_data_only =
      op == Op::Atom || op == Op::Red || op == Op::Call || (op >= Op::Ldmatrix && op <= Op::WmmaMma);
  return takes_data_only ? Relevance::None : Relevance::AddressOrControl;
}

// A shuffle's or a product's data is no more relevant than its result.
bool is_data(const isa::Instruction& instruction, const isa::Operand& operand) {
  return (instruction.op >= isa::Op::Shfl && instruction.op <= isa::Op::Redux && operand.position == 1) ||
         (instruction.op == isa::Op::WgmmaMma && operand.position == 0);
}

}  // namespace

IdVector<RegisterId, Relevance> find_relevance(const isa::Module& module, const isa::Function& function) {
  // The second sweep, from the last loop's end, follows values round loops. What it still misses is unknown to the
  // walk, which is safe.
  IdVector<RegisterId, Relevance> relevance(function.registers.count);
  const std::span<const isa::Instruction> body = module.body(function);
  auto from = body.rbegin();
  for (int sweep = 0; sweep < 2; ++sweep) {
    for (auto instruction = std::exchange(from, body.rend()); instruction != body.rend(); ++instruction) {
      const std::span<const isa::Operand> operands = module.operands_of(*instruction);
      const bool ends_last_loop = from == body.rend() && instruction->op == isa::Op::Bra &&
                                  operands.front().id < static_cast<std::uint32_t>(body.rend() - instruction);
      if (ends_last_loop) from = instruction;
      Relevance of_results = Relevance::None;
      for (std::size_t at = 0; at < operands.size() && operands[at].position == 0; ++at) {
        if (operands[at].writes_register()) of_results = std::max(of_results, relevance[register_of(operands[at])]);
      }
      if (of_results == Relevance::None && is_arithmetic(instruction->op) && !instruction->has_guard) continue;
      const Relevance of_inputs = relevance_of_inputs(*instruction, of_results);
      for (const isa::Operand& operand : operands) {
        if (operand.kind != isa::OperandKind::Register) continue;
        const bool is_address_or_control = operand.has(isa::Operand::kAddress) || operand.has(isa::Operand::kIndex) ||
                                           operand.position == isa::Operand::kGuard;
        if (!is_address_or_control && !reads(operand.access)) continue;
        const Relevance needed = is_address_or_control            ? Relevance::AddressOrControl
                                 : is_data(*instruction, operand) ? std::min(of_results, Relevance::Stored)
                                                                  : of_inputs;
        relevance[register_of(operand)] = std::max(relevance[register_of(operand)], needed);
      }
    }
  }
  return relevance;
}

}  // namespace ptxkit::lint
