#include "context.h"
#include "rules/registry.h"

namespace ptxkit::lint {
namespace {

void check_cluster_exit(FunctionContext& context) {
  for (const Hazard& hazard : context.hazards()) {
    if (hazard.kind != Hazard::Kind::PeerExit) continue;
    context.report_hazard(
        hazard,
        {.message = fmt::format("{} uses the shared memory of block {}, which may have exited by then",
                                hazard.site.thread, hazard.have),
         .help = "end the kernel with barrier.cluster, or let that block wait on an mbarrier for what is sent to it"});
  }
}

}  // namespace

const Rule kClusterExit{
    .name = "cluster-exit",
    .summary = "a block that can exit while a peer still uses its shared memory",
    .explanation =
        R"(Finds a load, a store, a copy or an arrival that reaches into another block of the cluster, when no thread of that block
waits for it before it exits. A block's shared memory goes with its last thread.

Found:
```ptx
.visible .entry greet() .reqntid 1 .reqnctapercluster 2 {
    .shared .u32 inbox;
    .reg .u32 %peer, %at;
    barrier.cluster.arrive;
    barrier.cluster.wait;
    mov.u32 %peer, %cluster_ctarank;
    xor.b32 %peer, %peer, 1;
    mapa.shared::cluster.u32 %at, inbox, %peer;
    st.shared::cluster.u32   [%at], 1;
}
```
Better:
```ptx
.visible .entry greet() .reqntid 1 .reqnctapercluster 2 {
    .shared .u32 inbox;
    .reg .u32 %peer, %at;
    barrier.cluster.arrive;
    barrier.cluster.wait;
    mov.u32 %peer, %cluster_ctarank;
    xor.b32 %peer, %peer, 1;
    mapa.shared::cluster.u32 %at, inbox, %peer;
    st.shared::cluster.u32   [%at], 1;
    barrier.cluster.arrive;
    barrier.cluster.wait;
}
```
)",
    .check_function = check_cluster_exit,
    .prepare = prepare_hazards,
};

}  // namespace ptxkit::lint
