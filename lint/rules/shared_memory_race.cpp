#include "context.h"
#include "rules/registry.h"

namespace ptxkit::lint {
namespace {

std::string_view verb_for(const MemoryAccess& access) {
  return access.mode == isa::Access::Read ? "reads" : access.mode == isa::Access::Write ? "writes" : "updates";
}

void check_shared_memory_race(FunctionContext& context) {
  const Walk& walk = context.walk();
  for (const Hazard& hazard : context.hazards()) {
    if (hazard.kind != Hazard::Kind::Race) continue;
    const auto [first, second] = hazard.threads;

    const bool is_same_warp =
        first / kWarpSize == second / kWarpSize && walk.threads.shape_source != Threads::ShapeSource::Sampled;
    const bool is_earlier_trip =
        hazard.earlier_step != hazard.later_step &&
        walk.steps[hazard.earlier_step].instruction() >= walk.steps[hazard.later_step].instruction();
    Finding finding{
        .span = hazard.operand->span,
        .message = fmt::format("{} {} bytes of {} that {} {}, with no barrier between", walk.threads.describe(second),
                               verb_for(*hazard.later), context.name_of(hazard.later->address),
                               walk.threads.describe(first), verb_for(*hazard.earlier)),
        .help = hazard.earlier_step == hazard.later_step
                    ? "which value stays is left to chance; let one thread write, or use an atomic"
                : is_same_warp ? "the lanes of a warp need not run in step; put bar.sync between the two, or "
                                 "bar.warp.sync if no other warp takes part"
                               : "put bar.sync between the two",
        .notes = context.evidence_for(hazard.path, walk.steps[hazard.earlier_step].condition,
                                      "the path that this opens has no barrier")};
    if (hazard.earlier_step != hazard.later_step)
      finding.notes.push_back({hazard.earlier->operand->span,
                               fmt::format("{} {} them here{}", walk.threads.describe(first), verb_for(*hazard.earlier),
                                           is_earlier_trip ? ", on an earlier trip" : "")});
    context.report_step(hazard.later_step, std::move(finding));
  }
}

}  // namespace

const Rule kSharedMemoryRace{
    .name = "shared-memory-race",
    .summary = "two threads at one shared location, one writing, with no barrier between",
    .explanation =
        R"(Finds two threads that touch the same bytes of shared memory, at least one of them writing, with no barrier between: also
from one trip of a loop to the next, and between lanes of one warp. It names the two threads.

Writes of the same bytes are no race, nor are two atomic or volatile accesses. Anything else that might order the threads,
such as an mbarrier, a counted barrier or a call, is taken to do so.

Found:
```ptx
.visible .entry swap(.param .u64 out) .reqntid 64 {
    .shared .u32 ids[64];
    .reg .u32 %i, %other;
    .reg .u64 %at;
    mov.u32       %i, %tid.x;
    st.shared.u32 ids[%i], %i;
    xor.b32       %other, %i, 32;
    ld.shared.u32 %other, ids[%other];
    ld.param.u64  %at, [out];
    red.global.add.u32 [%at], %other;
}
```
Better:
```ptx
.visible .entry swap(.param .u64 out) .reqntid 64 {
    .shared .u32 ids[64];
    .reg .u32 %i, %other;
    .reg .u64 %at;
    mov.u32       %i, %tid.x;
    st.shared.u32 ids[%i], %i;
    bar.sync      0;
    xor.b32       %other, %i, 32;
    ld.shared.u32 %other, ids[%other];
    ld.param.u64  %at, [out];
    red.global.add.u32 [%at], %other;
}
```
)",
    .check_function = check_shared_memory_race,
};

}  // namespace ptxkit::lint
