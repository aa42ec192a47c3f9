// Shows how an instruction is written, for messages.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "ptxkit/isa/table.h"

namespace ptxkit::isa {

std::string synopsis(const OperandRule& rule, const Signature& signature) {
  std::string parts;
  if (rule.shape == OperandShape::TensorMap || rule.shape == OperandShape::Fabric) {
    for (const OperandRule& part : signature.address_parts) parts += ", " + synopsis(part, signature);
  }
  const std::string vector = fmt::format("{{{} x {}}}", rule.count, name_of(rule.type));
  switch (rule.shape) {
    case OperandShape::Value: break;
    case OperandShape::Address: return "[address]";
    case OperandShape::TensorMemory: return "[tensor memory]";
    case OperandShape::TensorMap: return fmt::format("[tensor map{}, {}]", parts, vector);
    case OperandShape::Fabric: return fmt::format("[endpoint, offset{}]", parts);
    case OperandShape::Texture: return fmt::format("[texture, {}]", vector);
    case OperandShape::Surface: return fmt::format("[surface, {}]", vector);
    case OperandShape::Handle: return "[handle]";
    case OperandShape::Label: return "label";
    case OperandShape::BranchTargets: return "targets";
  }
  if (rule.has(OperandRule::kOnlySink)) return "_";
  if (rule.has(OperandRule::kConstant)) return "constant";
  const std::string value = rule.has(OperandRule::kBraces) ? vector : std::string(name_of(rule.type));
  return rule.has(OperandRule::kMustPair) ? value + "|pred" : value;
}

std::string synopsis(const Signature& signature) {
  std::vector<std::string> operands;
  operands.reserve(signature.operands.size());
  for (const OperandRule& rule : signature.operands) operands.push_back(synopsis(rule, signature));
  return fmt::format("{}{}{}", signature.mnemonic, operands.empty() ? "" : " ", fmt::join(operands, ", "));
}

}  // namespace ptxkit::isa
