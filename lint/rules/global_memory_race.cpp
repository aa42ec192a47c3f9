#include "rules/races.h"
#include "rules/registry.h"

namespace ptxkit::lint {
namespace {

void check_global_memory_race(FunctionContext& context) {
  for (const Hazard& hazard : context.hazards()) {
    if (hazard.kind == Hazard::Kind::GlobalRace) report_race(context, hazard);
  }
}

}  // namespace

const Rule kGlobalMemoryRace{
    .name = "global-memory-race",
    .summary = "two threads at one global location, one writing, with nothing to order them",
    .explanation =
        R"(Finds two threads of a block that touch the same bytes of global memory, at least one of them writing, with no barrier
between. Between blocks, it finds data that is handed over by a flag or a counter, with no release and acquire of enough
scope, or before all its writers have met. Different pointer parameters are taken not to overlap.

Found:
```ptx
.visible .entry read_back(.param .u64 data) .reqntid 64 {
    .reg .u32 %i, %value;
    .reg .u64 %base, %at;
    ld.param.u64  %base, [data];
    mov.u32       %i, %tid.x;
    mad.wide.u32  %at, %i, 4, %base;
    st.global.u32 [%at], %i;
    ld.global.u32 %value, [%base+252];
    st.global.u32 [%at+256], %value;
}
```
Better:
```ptx
.visible .entry read_back(.param .u64 data) .reqntid 64 {
    .reg .u32 %i, %value;
    .reg .u64 %base, %at;
    ld.param.u64  %base, [data];
    mov.u32       %i, %tid.x;
    mad.wide.u32  %at, %i, 4, %base;
    st.global.u32 [%at], %i;
    bar.sync      0;
    ld.global.u32 %value, [%base+252];
    st.global.u32 [%at+256], %value;
}
```
)",
    .check_function = check_global_memory_race,
    .prepare = prepare_hazards,
};

}  // namespace ptxkit::lint
