#include "analysis/divergence.h"
#include "context.h"
#include "rules/registry.h"

namespace ptxkit::lint {
namespace {

// Named barriers, at which threads from different parts of the code are counted.
void report_miscount(FunctionContext& context, const Hazard& hazard) {
  const std::string name = quote(hazard.site.instruction->signature->mnemonic);
  Finding finding;
  if (hazard.kind == Hazard::Kind::BarrierOverrun) {
    finding = {
        .message = fmt::format("this {} may come before the barrier's last round has ended", name),
        .help = "a barrier only counts arrivals, whoever makes them; wait for the others first, or use another number",
        .notes = {{context.span_of(hazard.other), "nothing orders it after this arrival"}}};
  } else if (hazard.kind == Hazard::Kind::BarrierCounts) {
    finding = {
        .message = fmt::format("this {} counts {} threads, while others are at the same barrier with a count of {}",
                               name, hazard.have, hazard.need),
        .help = "give each group of threads its own number, or the same count",
        .notes = {{context.span_of(hazard.other), "they arrive here"}}};
  } else if (hazard.kind == Hazard::Kind::BarrierHalves) {
    finding = {
        .message = fmt::format(
            "this {} follows no {}", name,
            hazard.site.instruction->effect == isa::Effect::BarrierWait ? "arrival" : "wait for the last arrival"),
        .help = "a thread must arrive at a cluster's barrier and wait for it by turns"};
  } else if (hazard.kind == Hazard::Kind::BarrierDeadlock) {
    finding = {.message = fmt::format("this {} waits for {} threads, but only {} come", name, hazard.need, hazard.have),
               .help = "it never ends; the others have exited, or wait for something else"};
  } else {
    return;
  }
  context.report_hazard(hazard, std::move(finding));
}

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
    } else if (kind == Divergence::Kind::UnequalTrips) {
      finding = {.message = fmt::format("only some of the threads that this {} waits for reach it again: the loop's "
                                        "trips depend on each one's own data",
                                        name),
                 .help = "let all threads make the same trips, as with bar.red.or, and guard the work in them",
                 .notes = context.evidence_for(condition, walk.steps[later_step].condition, "threads part here")};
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
    context.note_assumption(finding, walk.threads.assumption_for(thread));
    context.report_step(step, std::move(finding));
  }
  for (const Hazard& hazard : context.hazards()) report_miscount(context, hazard);
}

}  // namespace

const Rule kDivergentBarrier{
    .name = "divergent-barrier",
    .summary = "a barrier or warp-wide operation that only some of its threads reach",
    .explanation =
        R"(Finds a barrier, a shuffle, a vote or a matrix instruction that some of its threads go round, or reach a different number
of times. It also finds a lane that runs one without being in its mask, and a count that too few threads can reach. Of named
barriers, it finds one that two groups use at once, and an arrival that may overtake the round before.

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
    .prepare = prepare_hazards,
};

}  // namespace ptxkit::lint
