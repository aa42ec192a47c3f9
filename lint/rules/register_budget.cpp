#include "context.h"
#include "rules/registry.h"

namespace ptxkit::lint {
namespace {

void check_register_budget(FunctionContext& context) {
  for (const Hazard& hazard : context.hazards()) {
    if (hazard.kind == Hazard::Kind::RegistersLacking) {
      context.report_hazard(
          hazard,
          {.message = fmt::format("this waits for ever for {} registers a thread: the block has only {} left for it",
                                  hazard.need, hazard.have),
           .help = "the warpgroups' requests must not add up to more than they start with; give more back, or ask for "
                   "fewer"});
    } else if (hazard.kind == Hazard::Kind::RegistersBackwards) {
      context.report_hazard(hazard, {.message = fmt::format("this asks for {} registers a thread, but the warp has {}",
                                                            hazard.need, hazard.have),
                                     .help = ".inc must not lower the count, nor .dec raise it"});
    }
  }
}

}  // namespace

const Rule kRegisterBudget{
    .name = "register-budget",
    .summary = "setmaxnreg requests that the block's registers can never meet",
    .explanation =
        R"(Finds a `setmaxnreg.inc` that waits for registers which no other warpgroup gives back, and one that goes the wrong way.
A kernel starts with `.maxnreg`, or else with what `.reqntid` or `.maxntid` and `.minnctapersm` leave to a thread.

Found:
```ptx
.visible .entry roles() .reqntid 256 .maxnreg 128 {
    .reg .u32 %i;
    .reg .pred %is_producer;
    mov.u32     %i, %tid.x;
    setp.lt.u32 %is_producer, %i, 128;
    @%is_producer  setmaxnreg.dec.sync.aligned.u32 64;
    @!%is_producer setmaxnreg.inc.sync.aligned.u32 216;
}
```
Better:
```ptx
.visible .entry roles() .reqntid 256 .maxnreg 128 {
    .reg .u32 %i;
    .reg .pred %is_producer;
    mov.u32     %i, %tid.x;
    setp.lt.u32 %is_producer, %i, 128;
    @%is_producer  setmaxnreg.dec.sync.aligned.u32 40;
    @!%is_producer setmaxnreg.inc.sync.aligned.u32 216;
}
```
)",
    .check_function = check_register_budget,
    .prepare = prepare_hazards,
};

}  // namespace ptxkit::lint
