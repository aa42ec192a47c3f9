// How values enter and leave a callee.
#include "analysis/walk/executor.h"

namespace ptxkit::lint {
namespace {

// Moves what is known of one `.param` variable to another.
void hand_over(BlockState& state, VariableId from, VariableId to) {
  auto& known = state.arguments;
  known.erase(known.lower_bound({to, INT64_MIN}), known.upper_bound({to, INT64_MAX}));
  for (auto each = known.lower_bound({from, INT64_MIN}); each != known.end() && each->first.first == from;) {
    auto moved = known.extract(each++);
    moved.key().first = to;
    known.insert(std::move(moved));
  }
}

}  // namespace

void Executor::give_up() {
  walk_.steps.back().is_opaque = true;
  if (walk_.signals.empty() || walk_.signals.back().step != walk_.steps.last_id())
    walk_.signals.push_back({walk_.steps.last_id()});
}

void Executor::copy_operands(std::span<const isa::Operand> from, Executor& receiver, std::span<const isa::Operand> to) {
  using enum isa::OperandKind;
  for (std::size_t at = 0; at < from.size() && from.size() == to.size(); ++at) {
    if (from[at].kind == Variable && to[at].kind == Variable) {
      if (from[at].id != to[at].id) hand_over(state_, variable_of(from[at]), variable_of(to[at]));
    } else if (from[at].kind != Variable && to[at].kind == Register) {
      registers_.origins = 0;
      const Value value = read(from[at]);
      receiver.registers_.origins = registers_.origins;
      receiver.registers_.write(register_of(to[at]), value, condition_);
    }
  }
}

void Executor::pass_arguments(Executor& callee) {
  copy_operands(module_.operands_at(*instruction_, isa::Operand::kArguments), callee,
                slice(module_.operands, callee.frame_.outline.function.parameters));
}

void Executor::take_results(Executor& callee) {
  callee.condition_ = condition_;
  callee.copy_operands(slice(module_.operands, callee.frame_.outline.function.results), *this,
                       module_.operands_at(*instruction_, isa::Operand::kResults));
}

}  // namespace ptxkit::lint
