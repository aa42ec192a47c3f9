#include "analysis/walk/outline.h"

#include <algorithm>

#include "analysis/call_graph.h"

namespace ptxkit::lint {
namespace {

using isa::Effect;

bool concerns_other_threads(const isa::Module& module, const isa::Instruction& instruction) {
  const isa::Effects& effects = instruction.effects();
  if (effects.kind == Effect::Call) return callee_of(module, instruction) == nullptr;
  if (effects.is_plain_access()) {
    const Space space = instruction.signature->space();
    return space == Space::Shared || space == Space::Generic || effects.order != isa::Order::Weak;
  }
  return !instruction.only_computes() && !effects.transfers_control() && effects.kind != Effect::Query &&
         effects.kind != Effect::Hint;
}

}  // namespace

const isa::Function* callee_of(const isa::Module& module, const isa::Instruction& call) {
  const isa::Operand& callee = module.operands_at(call, isa::Operand::kCallee).front();
  return callee.kind == isa::OperandKind::Function ? &module.functions[callee.id] : nullptr;
}

bool fails_assertion(const isa::Module& module, const isa::Instruction& instruction) {
  const isa::Function* callee = instruction.effect == Effect::Call ? callee_of(module, instruction) : nullptr;
  return callee != nullptr && callee->name == "__assertfail";
}

CalleeEffects find_callee_effects(const isa::Module& module) {
  CalleeEffects has_effects(module.functions.size());
  std::vector<isa::Adjacency<FunctionId>::Entry> uses;
  std::vector<FunctionId> news;
  for (const isa::Function& function : module.functions) {
    if (function.is_entry) continue;
    const FunctionId id = id_of(module, function);
    for (const isa::Operand& mention : slice(module.references, function.references)) {
      if (mention.kind == isa::OperandKind::Function) uses.emplace_back(mention.id, id);
    }
    const auto concerns = [&](const isa::Instruction& each) { return concerns_other_threads(module, each); };
    if (function.is_defined ? std::ranges::any_of(module.body(function), concerns)
                            : !is_supplied_by_driver(function.name))
      news.push_back(id);
  }
  const isa::Adjacency<FunctionId> callers(module.functions.size(), uses);
  while (!news.empty()) {
    const FunctionId function = news.back();
    news.pop_back();
    if (std::exchange(has_effects[function], 1) == 0) std::ranges::copy(callers[function], std::back_inserter(news));
  }
  return has_effects;
}

bool Outline::is_dead_end(BlockId block) const {
  constexpr int kMostBlocks = 4;
  for (int seen = 0; seen < kMostBlocks; ++seen) {
    const Range range = flow.blocks[block];
    for (const isa::Instruction& instruction : module.body(function).subspan(range.first, range.count)) {
      if (fails_assertion(module, instruction)) return true;
      if (!instruction.only_computes() && instruction.signature->space() != Space::Param &&
          (instruction.effect == Effect::Call || !instruction.effects().transfers_control()))
        return false;
    }
    if (flow.successors[block].size() != 1) return flow.successors[block].empty();
    block = flow.successors[block].front();
  }
  return false;
}

}  // namespace ptxkit::lint
