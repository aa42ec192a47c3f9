#include "context.h"
#include "rules/registry.h"

namespace ptxkit::lint {
namespace {

std::string advice_for(const isa::Instruction& started) {
  switch (started.effects().completion) {
    case isa::Completion::WgmmaGroup: return "commit it, and wait for its group with wgmma.wait_group";
    case isa::Completion::CopyGroup:
      return "a barrier does not wait for it; use cp.async.wait_all, or commit it and wait for its group";
    case isa::Completion::Mbarrier: return "wait on its mbarrier first";
    default: return "commit it, and wait for its group with cp.async.bulk.wait_group.read";
  }
}

void check_missing_async_wait(FunctionContext& context) {
  const Walk& walk = context.walk();
  for (const Hazard& hazard : context.hazards()) {
    if (hazard.kind != Hazard::Kind::PendingCopy && hazard.kind != Hazard::Kind::PendingWgmma) continue;
    const bool is_write = writes(hazard.later != nullptr ? hazard.later->mode : hazard.operand->access);
    const std::string data =
        hazard.later != nullptr ? context.name_of(hazard.later->address) : context.name_of(*hazard.operand);
    Finding finding{
        .span = hazard.operand->span,
        .message = fmt::format("{} is {} while {} may still be using it", data, is_write ? "written" : "read",
                               hazard.kind == Hazard::Kind::PendingCopy ? "an asynchronous copy" : "a wgmma"),
        .help = advice_for(walk.instruction_at(hazard.earlier_step)),
        .notes = context.evidence_for(hazard.path, walk.steps[hazard.earlier_step].condition,
                                      "the path that this opens has no wait")};
    finding.notes.push_back({context.span_of_step(hazard.earlier_step), "it starts here"});
    if (hazard.last_wait != kNone)
      finding.notes.push_back({context.span_of_step(hazard.last_wait), "this leaves it pending"});
    context.report_step(hazard.later_step, std::move(finding));
  }
}

}  // namespace

const Rule kMissingAsyncWait{
    .name = "missing-async-wait",
    .summary = "data of an asynchronous copy or wgmma that is touched too early",
    .explanation =
        R"(Finds shared memory or registers that are touched while a `cp.async`, a bulk copy or a `wgmma` may still be using them.
It counts groups as `commit_group` and `wait_group` do, across the trips of a loop too.

Found:
```ptx
.visible .entry stage(.param .u64 data) .reqntid 1 {
    .shared .align 16 .u32 tile[4];
    .reg .u32 %value;
    .reg .u64 %at;
    ld.param.u64  %at, [data];
    cp.async.cg.shared.global [tile], [%at], 16;
    cp.async.commit_group;
    cp.async.wait_group 1;
    ld.shared.u32 %value, [tile];
    st.global.u32 [%at], %value;
}
```
Better:
```ptx
.visible .entry stage(.param .u64 data) .reqntid 1 {
    .shared .align 16 .u32 tile[4];
    .reg .u32 %value;
    .reg .u64 %at;
    ld.param.u64  %at, [data];
    cp.async.cg.shared.global [tile], [%at], 16;
    cp.async.commit_group;
    cp.async.wait_group 0;
    ld.shared.u32 %value, [tile];
    st.global.u32 [%at], %value;
}
```
)",
    .check_function = check_missing_async_wait,
};

}  // namespace ptxkit::lint
