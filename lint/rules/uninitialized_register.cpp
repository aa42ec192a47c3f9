#include <algorithm>

#include "context.h"
#include "rules/registry.h"

namespace ptxkit::lint {
namespace {

std::string_view describe(UninitializedUse::Sink sink) {
  return sink == UninitializedUse::Sink::Store     ? "is stored"
         : sink == UninitializedUse::Sink::Address ? "is an address"
                                                   : "decides what runs";
}

void check_uninitialized_register(FunctionContext& context) {
  for (const UninitializedUse& use : context.uninitialized_uses()) {
    if (use.sink == UninitializedUse::Sink::Return) continue;
    const std::span<const InstructionId> writers = context.definitions().of(*use.read);
    const std::string name = context.name_of(*use.read);
    Finding finding{
        .span = use.read->span,
        .message = name + (writers.empty() ? " is read, but never written" : " may be read before it is written"),
        .help = "its value is whatever the register held before; give it one on every path",
        .notes = context.evidence_for(use.condition, context.walk().steps[use.read_step].condition,
                                      "the path that this opens has no write")};
    const auto elsewhere = std::ranges::find_if(
        writers, [&](InstructionId at) { return at != context.walk().steps[use.read_step].instruction(); });
    if (finding.notes.empty() && elsewhere != writers.end())
      finding.notes.push_back({context.span_of(context.body[*elsewhere]), "this write is not on the way"});
    if (use.sink_step != use.read_step)
      finding.notes.push_back(
          {context.span_of_step(use.sink_step), fmt::format("the result {} here", describe(use.sink))});
    context.report_step(use.read_step, std::move(finding));
  }
}

}  // namespace

const Rule kUninitializedRegister{
    .name = "uninitialized-register",
    .summary = "a register that is read before it is written",
    .explanation =
        R"(Finds a read that no write reaches on some path that can be taken, when the value goes on to a store, an address or a
branch. The accumulators of `mma` and `wgmma` are reads too.

Compilers leave values undefined on purpose, so a use under the same guard as the write is not reported, nor a value that
`selp`, a mask or packing may drop.

Found:
```ptx
.visible .entry copy(.param .u64 data, .param .u32 count) {
    .reg .u32 %i, %count, %value;
    .reg .u64 %at;
    .reg .pred %exists;
    mov.u32       %i, %tid.x;
    ld.param.u32  %count, [count];
    ld.param.u64  %at, [data];
    mad.wide.u32  %at, %i, 8, %at;
    setp.lt.u32   %exists, %i, %count;
    @%exists ld.global.u32 %value, [%at];
    st.global.u32 [%at+4], %value;
}
```
Better:
```ptx
.visible .entry copy(.param .u64 data, .param .u32 count) {
    .reg .u32 %i, %count, %value;
    .reg .u64 %at;
    .reg .pred %exists;
    mov.u32       %i, %tid.x;
    ld.param.u32  %count, [count];
    ld.param.u64  %at, [data];
    mad.wide.u32  %at, %i, 8, %at;
    setp.lt.u32   %exists, %i, %count;
    @%exists ld.global.u32 %value, [%at];
    @%exists st.global.u32 [%at+4], %value;
}
```
)",
    .check_function = check_uninitialized_register,
    .prepare = [](FunctionContext& context) { context.uninitialized_uses(); },
};

}  // namespace ptxkit::lint
