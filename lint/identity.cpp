#include "identity.h"

#include <fmt/format.h>

#include <algorithm>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "names.h"

namespace ptxkit::lint {
namespace {

constexpr std::size_t kNeighboursEachSide = 2;
constexpr std::size_t kNeighbourDigits = 6;
constexpr std::size_t kMostOperandsSpelled = 16;

// Compilers number their registers, labels and variables anew each time, so only functions keep their names.
std::string spell_operand(const isa::Module& module, const isa::Operand& operand) {
  std::string spelled = "_";
  switch (operand.kind) {
    case isa::OperandKind::Constant: spelled = fmt::format("{:#x}", static_cast<std::uint64_t>(operand.value)); break;
    case isa::OperandKind::Function: return stable_name(module.functions[operand.id].name);
    case isa::OperandKind::Register:
    case isa::OperandKind::Variable:
      if (operand.has(isa::Operand::kAddress) && operand.value != 0) spelled += fmt::format("{:+}", operand.value);
      break;
    default: break;
  }
  return operand.has(isa::Operand::kAddress) ? fmt::format("[{}]", spelled) : spelled;
}

// Such as "ld.shared.u32 _, [_+4]".
std::string spell_instruction(const isa::Module& module, const isa::Instruction& instruction) {
  std::string spelled = module.tree->mnemonic(module.syntax_of(instruction));
  const std::span<const isa::Operand> operands = module.operands_of(instruction);
  const std::size_t count = std::min(operands.size() - (instruction.has_guard ? 1 : 0), kMostOperandsSpelled);
  for (std::size_t at = 0; at < count; ++at) spelled += (at == 0 ? " " : ", ") + spell_operand(module, operands[at]);
  return spelled;
}

}  // namespace

std::string digest(std::string_view text, std::size_t digits) {
  return fmt::format("{:016x}", XXH64(text.data(), text.size(), 0)).substr(0, digits);
}

detail::Identity identity_of(const isa::Module& module, const isa::Function& function,
                             const isa::Instruction& instruction) {
  const std::span<const isa::Instruction> body = module.body(function);
  const std::size_t index = &instruction - body.data();
  std::string around;
  for (std::size_t at = index - std::min(index, kNeighboursEachSide);
       at <= std::min(index + kNeighboursEachSide, body.size() - 1); ++at)
    around += (at == index ? "" : spell_instruction(module, body[at])) + ";";
  return {spell_instruction(module, instruction), digest(around, kNeighbourDigits)};
}

}  // namespace ptxkit::lint
