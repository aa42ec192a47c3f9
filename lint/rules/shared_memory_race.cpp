#include "rules/races.h"
#include "rules/registry.h"

namespace ptxkit::lint {
namespace {

void check_shared_memory_race(FunctionContext& context) {
  for (const Hazard& hazard : context.hazards()) {
    if (hazard.kind == Hazard::Kind::SharedRace) report_race(context, hazard);
  }
}

}  // namespace

const Rule kSharedMemoryRace{
    .name = "shared-memory-race",
    .summary = "two threads at one shared location, one writing, with no barrier between",
    .explanation =
        R"(Finds two threads that touch the same bytes of shared memory, at least one of them writing, with no barrier between: also
from one trip of a loop to the next, and between lanes of one warp. It names the two threads.

Writes of the same bytes are no race, nor are two atomic or volatile accesses. It follows calls, named barriers, mbarriers
and the barriers of clusters. A race that needs a size larger than the arrays are laid out for is not reported.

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
    .prepare = prepare_hazards,
};

}  // namespace ptxkit::lint
