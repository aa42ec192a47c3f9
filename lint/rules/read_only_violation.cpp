#include "context.h"
#include "rules/registry.h"

namespace ptxkit::lint {
namespace {

void check_read_only_violation(FunctionContext& context) {
  for (const Hazard& hazard : context.hazards()) {
    if (hazard.kind != Hazard::Kind::ReadOnlyWritten) continue;
    context.report_hazard(
        hazard, {.message = fmt::format("{} reads through the read-only cache bytes of {} that {} wrote",
                                        hazard.site.thread, context.data_of(hazard), hazard.other.thread),
                 .help = "no barrier or fence updates that cache; drop the .nc (in CUDA, __ldg or const __restrict__)",
                 .notes = {{context.span_of(hazard.other), "they are written here"}}});
  }
}

}  // namespace

const Rule kReadOnlyViolation{
    .name = "read-only-violation",
    .summary = "a load through the read-only cache of bytes that the kernel wrote",
    .explanation =
        R"(Finds an `ld.global.nc` of bytes that a thread of the block stored earlier. The read-only cache is not kept coherent, so
the load may get the old bytes even after a barrier.

Found:
```ptx
.visible .entry read_back(.param .u64 data) .reqntid 64 {
    .reg .u32 %i, %value;
    .reg .u64 %base, %at;
    ld.param.u64  %base, [data];
    mov.u32       %i, %tid.x;
    mad.wide.u32  %at, %i, 4, %base;
    st.global.u32 [%at], %i;
    bar.sync      0;
    ld.global.nc.u32 %value, [%base+252];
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
    .check_function = check_read_only_violation,
    .prepare = prepare_hazards,
};

}  // namespace ptxkit::lint
