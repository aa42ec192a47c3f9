#include "analysis/divergence.h"
#include "context.h"
#include "rules/registry.h"

namespace ptxkit::lint {
namespace {

void check_divergent_barrier(FunctionContext& context) {
  const Walk& walk = context.walk();
  for (const auto& [kind, step, later_step, thread, arriving] : find_divergence(walk)) {
    const std::string name = quote(walk.instruction_at(step).signature->mnemonic);
    const ConditionId condition = walk.steps[step].condition;
    Finding finding;
    if (kind == Divergence::Kind::NotInMask) {
      finding = {.message = fmt::format("{} runs this {}, but its lane is not in the mask",
                                        walk.threads.describe(thread), name),
                 .help = "every lane that runs it must be named"};
    } else if (kind == Divergence::Kind::TooFew) {
      finding = {.message = fmt::format("this {} waits for more threads than the {} that can reach it", name, arriving),
                 .help = "it never ends; count the threads that take part, in whole warps",
                 .notes = context.evidence_for(condition, kAlways, "this lets only some through")};
    } else {
      finding = {.message = fmt::format("only some of the threads that this {} waits for reach it", name),
                 .help =
                     "it may hang, or pair up with another one; move it out of the branch, make the condition uniform, "
                     "or name only the threads that take part",
                 .notes = context.evidence_for(condition, walk.steps[later_step].condition, "threads part here")};
      finding.notes.push_back({context.span_of_step(later_step),
                               thread == kNone
                                   ? "the others go on to here"
                                   : fmt::format("{} goes on to here without it", walk.threads.describe(thread))});
    }
    context.report_step(step, std::move(finding));
  }
}

}  // namespace

const Rule kDivergentBarrier{
    .name = "divergent-barrier",
    .summary = "a barrier or warp-wide operation that only some of its threads reach",
    .explanation =
        R"(Finds a barrier, a shuffle, a vote or a matrix instruction that some of its threads go round, or reach a different number
of times. It also finds a lane that runs one without being in its mask, and a count that too few threads can reach.

Threads that exit count as having arrived. Whole warps may each have a `bar.sync` of their own.

Found:
```ptx
.visible .entry phases() {
    .reg .u32 %i;
    .reg .pred %is_first;
    mov.u32     %i, %tid.x;
    setp.lt.u32 %is_first, %i, 16;
    @%is_first bar.sync 0;
    bar.sync    0;
}
```
Better:
```ptx
.visible .entry phases() {
    .reg .u32 %i;
    .reg .pred %is_first;
    mov.u32     %i, %ctaid.x;
    setp.lt.u32 %is_first, %i, 16;
    @%is_first bar.sync 0;
    bar.sync    0;
}
```
)",
    .check_function = check_divergent_barrier,
};

}  // namespace ptxkit::lint
