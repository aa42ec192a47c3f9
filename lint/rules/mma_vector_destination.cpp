#include "context.h"
#include "rules/registry.h"

namespace ptxkit::lint {
namespace {

void check_mma_vector_destination(FunctionContext& context) {
  for (const isa::Instruction& instruction : context.body) {
    if (instruction.op != isa::Op::Mma) continue;
    const isa::Operand& destination = context.module.operands_of(instruction).front();
    if (!destination.has(isa::Operand::kWholeVector)) continue;
    context.report({.span = destination.span,
                    .message = "ptxas mishandles a bare vector register as the destination of mma",
                    .help = fmt::format("name its components, as in {{{0}.x, {0}.y, ...}}",
                                        printable(context.module.tree->text(destination.span))),
                    .instruction = &instruction});
  }
}

}  // namespace

const Rule kMmaVectorDestination{
    .name = "mma-vector-destination",
    .summary = "a bare vector register as the destination of mma",
    .explanation =
        R"(Finds an `mma` whose destination is a vector register that is named as a whole. ptxas 13.0 accepts it and silently
drops the instruction; with all four operands so, it hangs or crashes.

Found:
```ptx
.visible .entry product(.param .u64 data) {
    .reg .v4 .f32 %d;
    .reg .f32 %c;
    .reg .b32 %a;
    .reg .u64 %at;
    ld.param.u64     %at, [data];
    ld.global.v2.b32 {%a, %c}, [%at];
    mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 %d, {%a, %a}, {%a}, {%c, %c, %c, %c};
    st.global.v4.f32 [%at], %d;
}
```
Better:
```ptx
.visible .entry product(.param .u64 data) {
    .reg .v4 .f32 %d;
    .reg .f32 %c;
    .reg .b32 %a;
    .reg .u64 %at;
    ld.param.u64     %at, [data];
    ld.global.v2.b32 {%a, %c}, [%at];
    mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%d.x, %d.y, %d.z, %d.w}, {%a, %a}, {%a}, {%c, %c, %c, %c};
    st.global.v4.f32 [%at], %d;
}
```
)",
    .check_function = check_mma_vector_destination,
};

}  // namespace ptxkit::lint
