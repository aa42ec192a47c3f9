#include "context.h"
#include "rules/registry.h"

namespace ptxkit::lint {
namespace {

void check_missing_fence(FunctionContext& context) {
  for (const Hazard& hazard : context.hazards()) {
    Finding finding;
    if (hazard.kind == Hazard::Kind::UnfencedMemory) {
      finding.message =
          fmt::format("this reads {} through the asynchronous proxy, with no proxy fence since it was stored",
                      context.data_of(hazard));
      finding.help = "it may see the old bytes; each thread that stores needs fence.proxy.async before the barrier";
    } else if (hazard.kind == Hazard::Kind::UnfencedRegister) {
      finding.message =
          fmt::format("this wgmma uses {}, with no wgmma.fence since it was written", context.data_of(hazard));
      finding.help = "put wgmma.fence after the last write of its accumulators and of an A in registers";
    } else if (hazard.kind == Hazard::Kind::UnfencedMap) {
      finding.message = "this copy uses a tensor map that the kernel has changed, with no fence since";
      finding.help = "it may get the old map; put fence.proxy.tensormap::generic.acquire before it";
    } else {
      continue;
    }
    finding.notes = context.evidence_for(hazard.branches, "the path that this opens has no fence");
    finding.notes.push_back({context.span_of(*hazard.other.instruction), "it is written here"});
    context.report_hazard(hazard, std::move(finding));
  }
}

}  // namespace

const Rule kMissingFence{
    .name = "missing-fence",
    .summary = "an asynchronous read of what was written with no fence between",
    .explanation =
        R"(Finds a bulk copy or a `wgmma` that reads shared memory after ordinary stores to it, with no `fence.proxy.async` on some
path between; a barrier is not enough. It also finds a `wgmma` whose registers were written after the last `wgmma.fence`,
and a tensor copy whose map the kernel has changed and not acquired.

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
    .prepare = prepare_hazards,
};

}  // namespace ptxkit::lint
