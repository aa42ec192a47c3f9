#include "analysis/definitions.h"

#include <algorithm>

namespace ptxkit::lint {

Definitions::Definitions(const isa::Module& module, const isa::Function& function)
    : module_(module), body_(module.body(function)), sources_(function.registers.count) {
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
  std::vector<RegisterId> copies;
  const isa::Operand* source = &operand;
  while (source->kind == isa::OperandKind::Register && of(*source).size() == 1) {
    const RegisterId copy = register_of(*source);
    // This also ends a cycle of copies.
    if (sources_[copy] != nullptr) {
      source = sources_[copy];
      break;
    }
    const isa::Instruction& writer = body_[of(*source).front()];
    if (writer.op != isa::Op::Mov || writer.operands.count != 2) break;
    source = sources_[copy] = &module_.operand_of(writer, isa::Role::A);
    copies.push_back(copy);
  }
  for (const RegisterId copy : copies) sources_[copy] = source;
  return *source;
}

struct Definitions::Inputs {
  static constexpr std::size_t kMostTraced = 256;

  std::vector<std::tuple<isa::OperandKind, std::uint32_t, std::int64_t>> found;
  std::vector<InstructionId> traced;
  bool is_cut_off = false;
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
  if (std::ranges::count(inputs.traced, writer) > 0) return true;
  if (body_[writer].has_guard) return false;
  inputs.is_cut_off = inputs.traced.size() == Inputs::kMostTraced;
  if (inputs.is_cut_off) return false;
  inputs.traced.push_back(writer);
  if (body_[writer].only_computes())
    return std::ranges::all_of(operands, [&](const isa::Operand& each) { return gather(each, writer, inputs); });
  if (!body_[writer].effects().is_plain(isa::Effect::Load)) return false;
  const isa::Operand& address = module_.operand_of(body_[writer], isa::Role::Address);
  inputs.found.emplace_back(address.kind, address.id, address.value);
  return true;
}

bool Definitions::guard_has_independent_input(InstructionId first, InstructionId second, Cutoffs& cutoffs) const {
  assert(body_[first].has_guard && body_[second].has_guard);
  Inputs own;
  Inputs others;
  const bool is_traced = gather(module_.operands_of(body_[first]).back(), first, own) &&
                         gather(module_.operands_of(body_[second]).back(), second, others);
  if (own.is_cut_off || others.is_cut_off) cutoffs.record(Cutoff::GuardInputs, first);
  return is_traced && std::ranges::any_of(
                          own.found, [&](const auto& input) { return std::ranges::count(others.found, input) == 0; });
}

}  // namespace ptxkit::lint
