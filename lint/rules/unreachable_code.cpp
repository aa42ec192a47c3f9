#include "context.h"
#include "rules/registry.h"

namespace ptxkit::lint {
namespace {

// Compilers close blocks with these, wherever they stand. A trap is lost only if something other than a trap comes
// first.
bool is_filler(std::span<const isa::Instruction> body, InstructionId at) {
  if (body[at].op == isa::Op::Trap) return body[at - 1].op == isa::Op::Trap || body[at - 1].effect == isa::Effect::Call;
  return body[at].effects().transfers_control() && body[at].effect != isa::Effect::Call;
}

void check_unreachable_code(FunctionContext& context) {
  const isa::ControlFlow& flow = context.control_flow();
  InstructionId last_reached{0};
  bool is_reported = false;
  for (InstructionId at{0}; at < context.body.size(); ++at) {
    if (context.loops().rank[flow.block_of[at]] != kNone) {
      last_reached = at;
      is_reported = false;
    } else if (!is_filler(context.body, at) && !std::exchange(is_reported, true)) {
      context.report({.span = context.span_of(context.body[at]),
                      .message = "no path leads to this instruction",
                      .help = "remove it, or fix the branch that should lead here",
                      .notes = {{context.span_of(context.body[last_reached]), "nothing goes past this"}},
                      .instruction = &context.body[at]});
    }
  }
}

}  // namespace

const Rule kUnreachableCode{
    .name = "unreachable-code",
    .default_level = Level::Allow,
    .summary = "instructions that no path leads to",
    .explanation =
        R"(Finds instructions that no path from the function's start leads to, once for each run of them. A lone `ret`, `exit` or
`bra` is not reported, since compilers leave those behind.

Found:
```ptx
.visible .entry fail() {
    exit;
    trap;
}
```
Better:
```ptx
.visible .entry fail() {
    trap;
    exit;
}
```
)",
    .check_function = check_unreachable_code,
};

}  // namespace ptxkit::lint
