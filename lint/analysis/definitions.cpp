#include "analysis/definitions.h"

namespace ptxkit::lint {

Definitions::Definitions(const isa::Module& module, const isa::Function& function)
    : module_(module), body_(module.body(function)) {
  std::vector<isa::Adjacency<>::Entry> writes;
  writes.reserve(body_.size());
  for (std::uint32_t at = 0; at < body_.size(); ++at) {
    for (const isa::Operand& operand : module.operands_of(body_[at])) {
      if (operand.writes_register()) writes.emplace_back(operand.id, at);
    }
  }
  writers_ = {function.registers.count, writes};
}

const isa::Operand& Definitions::source_of(const isa::Operand& operand) const {
  constexpr int kLongestChain = 32;  // Copies can form a cycle.
  const isa::Operand* source = &operand;
  for (int step = 0; step < kLongestChain && source->kind == isa::OperandKind::Register; ++step) {
    if (of(source->id).size() != 1) break;
    const isa::Instruction& writer = body_[of(source->id).front()];
    if (writer.op != isa::Op::Mov || writer.operands.count != 2) break;
    source = &module_.operands_of(writer)[1];
  }
  return *source;
}

}  // namespace ptxkit::lint
