#include <algorithm>

#include "context.h"
#include "rules/registry.h"

namespace ptxkit::lint {
namespace {

// Whether leaving it out would change nothing but its registers.
bool has_no_other_effect(const isa::Instruction& instruction) {
  const isa::Signature& signature = *instruction.signature;
  const isa::Effects& effects = signature.effects;
  if (effects.is_plain(isa::Effect::Load))
    return effects.order == isa::Order::Weak && signature.space() != Space::Param;
  if (effects.kind == isa::Effect::MatrixMultiply) return !effects.is_asynchronous();
  return instruction.only_computes() && !signature.has(isa::Mod::Cc);
}

void check_unused_value(FunctionContext& context) {
  const IdVector<InstructionId, std::uint32_t> unread =
      count_unread_results(context.module, context.function, context.control_flow(), context.cutoffs);
  for (InstructionId at{0}; at < unread.size(); ++at) {
    const isa::Instruction& instruction = context.body[at];
    const std::span<const isa::Operand> operands = context.module.operands_of(instruction);
    if (unread[at] == 0 || unread[at] < std::ranges::count_if(operands, &isa::Operand::writes_register) ||
        !has_no_other_effect(instruction))
      continue;
    const Span span = std::ranges::find_if(operands, &isa::Operand::writes_register)->span;
    context.report({.span = span,
                    .message = fmt::format("this value of {} is never read", quote(context.module.tree->text(span))),
                    .help = "a later instruction may name the wrong register; if not, remove this one",
                    .instruction = &instruction});
  }
}

}  // namespace

const Rule kUnusedValue{
    .name = "unused-value",
    .default_level = Level::Allow,
    .summary = "a result that nothing reads",
    .explanation =
        R"(Finds an instruction whose only effect is on registers that no path reads before they are written again. It often shows
a misnumbered operand in inline assembly. Compilers leave many, so it is for hand-written code.

Found:
```ptx
.visible .entry flag(.param .u64 data) {
    .reg .u32 %word, %bit;
    .reg .u64 %at;
    ld.param.u64  %at, [data];
    ld.global.u32 %word, [%at];
    and.b32       %bit, %word, 1;
    st.global.u32 [%at], %word;
}
```
Better:
```ptx
.visible .entry flag(.param .u64 data) {
    .reg .u32 %word, %bit;
    .reg .u64 %at;
    ld.param.u64  %at, [data];
    ld.global.u32 %word, [%at];
    and.b32       %bit, %word, 1;
    st.global.u32 [%at], %bit;
}
```
)",
    .check_function = check_unused_value,
};

}  // namespace ptxkit::lint
