// What every walk of a function needs, found once.
#pragma once

#include <map>

#include "analysis/walk/relevance.h"
#include "ptxkit/isa/loops.h"

namespace ptxkit::lint {

/// For each function: whether a call of it may touch shared memory, or order or wait for anything.
using CalleeEffects = IdVector<FunctionId, std::uint8_t>;
CalleeEffects find_callee_effects(const isa::Module& module);

class Outline {
 public:
  Outline(const isa::Module& module, const isa::Function& function)
      : module(module), function(function), flow(module, function) {}

  const isa::Loops& loops() { return loops_ ? *loops_ : loops_.emplace(flow); }
  const IdVector<RegisterId, Relevance>& relevance() {
    return relevance_ ? *relevance_ : relevance_.emplace(find_relevance(module, function));
  }
  /// Whether the block does nothing but end the thread, or fail an assertion.
  [[nodiscard]] bool is_dead_end(BlockId block) const;

  const isa::Module& module;
  const isa::Function& function;
  const isa::ControlFlow flow;

 private:
  std::optional<isa::Loops> loops_;
  std::optional<IdVector<RegisterId, Relevance>> relevance_;
};

/// Those of one function and of what it calls.
class Outlines {
 public:
  Outlines(const isa::Module& module, const CalleeEffects& callee_effects)
      : module(module), callee_effects(callee_effects) {}

  Outline& of(const isa::Function& function) { return known_.try_emplace(&function, module, function).first->second; }

  const isa::Module& module;
  const CalleeEffects& callee_effects;

 private:
  std::map<const isa::Function*, Outline> known_;
};

/// Null for a call through a register.
const isa::Function* callee_of(const isa::Module& module, const isa::Instruction& call);
bool fails_assertion(const isa::Module& module, const isa::Instruction& instruction);

}  // namespace ptxkit::lint
