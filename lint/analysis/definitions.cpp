#include "analysis/definitions.h"

#include <algorithm>

namespace ptxkit::lint {

Definitions::Definitions(const isa::Module& module, const isa::Function& function)
    : module_(module), body_(module.body(function)) {
  std::vector<isa::Adjacency<InstructionId>::Entry> writes;
  writes.reserve(body_.size());
  for (InstructionId at{0}; at < body_.size(); ++at) {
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
    if (of(*source).size() != 1) break;
    const isa::Instruction& writer = body_[of(*source).front()];
    if (writer.op != isa::Op::Mov || writer.operands.count != 2) break;
    source = &module_.operands_of(writer)[1];
  }
  return *source;
}

struct Definitions::Inputs {
  std::vector<std::tuple<isa::OperandKind, std::uint32_t, std::int64_t>> found;
  int steps_left = 64;
};

// Takes the last write in written order for the one that reaches. Returns false if it loses the trail.
bool Definitions::gather(const isa::Operand& operand, InstructionId at, Inputs& inputs) const {
  if (!operand.reads_register()) return true;
  const std::span<const InstructionId> writers = of(operand);
  const auto after = std::ranges::lower_bound(writers, at);
  if (after == writers.begin()) {
    inputs.found.emplace_back(operand.kind, operand.id, 0);
    return true;
  }
  const InstructionId writer = *(after - 1);
  const std::span<const isa::Operand> operands = module_.operands_of(body_[writer]);
  if (body_[writer].has_guard || --inputs.steps_left < 0) return false;
  if (is_arithmetic(body_[writer].op))
    return std::ranges::all_of(operands, [&](const isa::Operand& each) { return gather(each, writer, inputs); });
  if (body_[writer].op != isa::Op::Ld) return false;
  const isa::Operand& address = module_.operands_at(body_[writer], 1).front();
  inputs.found.emplace_back(address.kind, address.id, address.value);
  return true;
}

bool Definitions::guard_has_independent_input(InstructionId first, InstructionId second) const {
  assert(body_[first].has_guard && body_[second].has_guard);
  Inputs own;
  Inputs others;
  return gather(module_.operands_of(body_[first]).back(), first, own) &&
         gather(module_.operands_of(body_[second]).back(), second, others) &&
         std::ranges::any_of(own.found,
                             [&](const auto& input) { return std::ranges::count(others.found, input) == 0; });
}

}  // namespace ptxkit::lint
