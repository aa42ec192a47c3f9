#include "context.h"
#include "rules/registry.h"

namespace ptxkit::lint {
namespace {

std::string advice_for(const Site& started) {
  switch (started.instruction->effects().completion) {
    case isa::Completion::WgmmaGroup: return "commit it, and wait for its group with wgmma.wait_group";
    case isa::Completion::CopyGroup:
      return "a barrier does not wait for it; use cp.async.wait_all, or commit it and wait for its group";
    case isa::Completion::Mbarrier: return "wait on its mbarrier first";
    case isa::Completion::TensorMemoryCommit: return "wait on the mbarrier of a tcgen05.commit first";
    default:
      return fmt::format("commit it, and wait for its group with cp.async.bulk.wait_group{}",
                         writes(started.mode) ? ", without .read" : ".read");
  }
}

void check_missing_async_wait(FunctionContext& context) {
  for (const Hazard& hazard : context.hazards()) {
    if (hazard.kind != Hazard::Kind::Pending && hazard.kind != Hazard::Kind::PendingAtExit) continue;
    const isa::Instruction& started = *hazard.other.instruction;
    const std::string_view user = started.effects().completion == isa::Completion::WgmmaGroup ? "a wgmma"
                                  : started.effect == isa::Effect::MatrixMultiply             ? "a matrix product"
                                                                                              : "an asynchronous copy";
    Finding finding{.message = fmt::format("{} is {} while {} may still be using it", context.data_of(hazard),
                                           writes(hazard.site.mode) ? "written" : "read", user),
                    .help = advice_for(hazard.other),
                    .notes = context.evidence_for(hazard.branches, "the path that this opens has no wait")};
    const bool is_of_another = hazard.site.thread != hazard.other.thread;
    if (is_of_another && started.effects().completion != isa::Completion::Mbarrier)
      finding.help += "; other threads then need a barrier";
    finding.notes.push_back({context.span_of(started), is_of_another
                                                           ? fmt::format("it starts here, in {}", hazard.other.thread)
                                                           : "it starts here"});
    if (hazard.kind == Hazard::Kind::PendingAtExit) {
      finding.message = "the block can exit while this copy still reads its shared memory";
      finding.notes.clear();
    }
    if (hazard.last_wait != nullptr)
      finding.notes.push_back({context.span_of(*hazard.last_wait), "this leaves it pending"});
    context.report_hazard(hazard, std::move(finding));
  }
}

}  // namespace

const Rule kMissingAsyncWait{
    .name = "missing-async-wait",
    .summary = "data of an asynchronous copy or wgmma that is touched too early",
    .explanation =
        R"(Finds shared memory or registers that are touched while a `cp.async`, a bulk copy or a `wgmma` may still be using them.
It counts groups as `commit_group` and `wait_group` do, across the trips of a loop too, and follows the phases of
mbarriers. One thread's wait serves another only through a barrier. It also finds a bulk store that nothing waits for
before the block exits.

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
    .prepare = prepare_hazards,
};

}  // namespace ptxkit::lint
