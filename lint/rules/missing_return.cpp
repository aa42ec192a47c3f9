#include <algorithm>

#include "context.h"
#include "rules/registry.h"

namespace ptxkit::lint {
namespace {

void check_missing_return(FunctionContext& context) {
  if (context.function.results.count == 0) return;
  const auto use =
      std::ranges::find(context.uninitialized_uses(), UninitializedUse::Sink::Return, &UninitializedUse::sink);
  if (use == context.uninitialized_uses().end()) return;
  const Step& step = context.walk().steps[use->sink_step];
  Finding finding{.span = context.name_span(),
                  .message = fmt::format("{} can return without writing its result", context.name()),
                  .help = "the caller then gets garbage; write the result on this path, or end it with trap",
                  .notes = context.evidence_for(use->condition, kAlways, "the path goes through here")};
  if (step.is_instruction()) {
    finding.instruction = &context.body[step.instruction()];
    finding.notes.push_back({context.span_of(*finding.instruction), "it returns here"});
  } else {
    const std::uint32_t end = context.module.syntax_of(context.function).span.end;
    finding.notes.push_back({{end - 1, end}, "it runs off the end here"});
  }
  context.report(std::move(finding));
}

}  // namespace

const Rule kMissingReturn{
    .name = "missing-return",
    .is_once_a_function = true,
    .summary = "a path that leaves a function without its result",
    .explanation =
        R"(Finds a path to a `ret`, or off the end of the body, on which a function's result was not written. In CUDA C++ that is
a missing `return`.

Found:
```ptx
.func (.reg .u32 %result) half_of(.reg .u32 %n) {
    .reg .pred %is_small;
    setp.lt.u32 %is_small, %n, 2;
    @%is_small ret;
    shr.u32     %result, %n, 1;
    ret;
}
```
Better:
```ptx
.func (.reg .u32 %result) half_of(.reg .u32 %n) {
    .reg .pred %is_small;
    setp.lt.u32 %is_small, %n, 2;
    @%is_small trap;
    shr.u32     %result, %n, 1;
    ret;
}
```
)",
    .check_function = check_missing_return,
};

}  // namespace ptxkit::lint
