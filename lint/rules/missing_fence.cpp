#include "context.h"
#include "rules/registry.h"

namespace ptxkit::lint {
namespace {

void check_missing_fence(FunctionContext& context) {
  const Walk& walk = context.walk();
  for (const Hazard& hazard : context.hazards()) {
    Finding finding{.span = hazard.operand->span};
    if (hazard.kind == Hazard::Kind::UnfencedMemory) {
      finding.message =
          fmt::format("this reads {} through the asynchronous proxy, with no proxy fence since it was stored",
                      context.name_of(hazard.later->address));
      finding.help = "it may see the old bytes; each thread that stores needs fence.proxy.async before the barrier";
    } else if (hazard.kind == Hazard::Kind::UnfencedRegister) {
      finding.message =
          fmt::format("this wgmma uses {}, with no wgmma.fence since it was written", context.name_of(*hazard.operand));
      finding.help = "put wgmma.fence after the last write of its accumulators and of an A in registers";
    } else {
      continue;
    }
    finding.notes = context.evidence_for(hazard.path, walk.steps[hazard.earlier_step].condition,
                                         "the path that this opens has no fence");
    finding.notes.push_back({context.span_of_step(hazard.earlier_step), "it is written here"});
    context.report_step(hazard.later_step, std::move(finding));
  }
}

}  // namespace

const Rule kMissingFence{
    .name = "missing-fence",
    .summary = "an asynchronous read of what was written with no fence between",
    .explanation =
        R"(Finds a bulk copy or a `wgmma` that reads shared memory after ordinary stores to it, with no `fence.proxy.async` on some
path between; a barrier is not enough. It also finds a `wgmma` whose registers were written after the last `wgmma.fence`.

Found:
```ptx
.visible .entry publish(.param .u64 out) .reqntid 1 {
    .shared .align 16 .u32 tile[4];
    .reg .u64 %at;
    ld.param.u64     %at, [out];
    st.shared.v4.u32 [tile], {1, 2, 3, 4};
    cp.async.bulk.global.shared::cta.bulk_group [%at], [tile], 16;
    cp.async.bulk.commit_group;
    cp.async.bulk.wait_group 0;
}
```
Better:
```ptx
.visible .entry publish(.param .u64 out) .reqntid 1 {
    .shared .align 16 .u32 tile[4];
    .reg .u64 %at;
    ld.param.u64     %at, [out];
    st.shared.v4.u32 [tile], {1, 2, 3, 4};
    fence.proxy.async;
    cp.async.bulk.global.shared::cta.bulk_group [%at], [tile], 16;
    cp.async.bulk.commit_group;
    cp.async.bulk.wait_group 0;
}
```
)",
    .check_function = check_missing_fence,
};

}  // namespace ptxkit::lint
