#include "context.h"
#include "rules/registry.h"

namespace ptxkit::lint {
namespace {

void explain(FunctionContext& context, const FrameCause& cause, Finding& finding) {
  finding.span = cause.span;
  finding.instruction = cause.instruction;
  if (cause.kind == FrameCause::Kind::Alloca) {
    finding.message += ": it calls alloca";
    finding.help = "local memory is as slow as global memory; prefer a fixed array with constant indices";
    return;
  }
  const isa::Variable& variable = context.module.variables[cause.variable];
  const std::string name = quote(context.module.name_of(variable));
  finding.notes.push_back({context.module.syntax_of(variable).name, "declared here"});
  std::string_view advice = "drop .volatile, so that it can live in registers";
  if (cause.kind == FrameCause::Kind::RunTimeIndex) {
    finding.message += fmt::format(": {} is indexed at run time", name);
    advice = "use constant indices or loops that unroll, pick with selp, or move it to shared memory";
  } else if (cause.kind == FrameCause::Kind::Escape) {
    finding.message += fmt::format(": the address of {} escapes", name);
    advice = "pass values instead of the address, or inline the callee";
  } else {
    finding.message += fmt::format(": {} is accessed as volatile", name);
  }
  finding.help = fmt::format("local memory is as slow as global memory; {}", advice);
}

void check_local_memory_use(FunctionContext& context) {
  Finding finding{.span = context.name_span(), .is_estimate = context.file.assemblies.empty()};
  const Resources* resources = context.resources(&Resources::stack);
  if (finding.is_estimate ? !context.frame_cause() : resources == nullptr || resources->stack == 0) return;

  finding.message = finding.is_estimate ? fmt::format("{} will likely keep a stack frame (estimate)", context.name())
                                        : fmt::format("{} has a stack frame of {} on {}", context.name(),
                                                      counted(resources->stack, "byte"), resources->gpu);
  if (!finding.is_estimate && resources->frame == 0) {
    finding.message += ": it belongs to the functions that it calls";
    finding.help = "local memory is as slow as global memory; see the findings in its callees";
  } else if (context.frame_cause()) {
    explain(context, *context.frame_cause(), finding);
  } else if (resources->spill_stores > 0) {
    finding.message += ": it holds spilled registers";
    finding.help = "local memory is as slow as global memory; see register-spills";
  } else {
    finding.help =
        "local memory is as slow as global memory; look for a .local array, a parameter whose address is "
        "taken, or arguments too large for registers";
  }
  context.report(std::move(finding));
}

}  // namespace

const Rule kLocalMemoryUse{
    .name = "local-memory-use",
    .summary = "a stack frame that survives assembly",
    .explanation =
        R"(Finds functions that keep a stack frame. With ptxas these are exactly the functions that it names, which
includes those that spill. Without it, the finding is an estimate from the function's use of its `.local` variables.

Local memory lies in device memory, behind the caches. ptxas moves a `.local` array into registers only if it can
compute every index, after unrolling loops with constant bounds, and if the address goes nowhere else.

Found:
```ptx
.visible .entry pick(.param .u64 data) {
    .local .align 4 .u32 table[16];
    .reg .u32 %i, %value;
    .reg .u64 %data;
    ld.param.u64  %data, [data];
    ld.global.u32 %i, [%data];
    st.local.u32  table[%i], 7;
    ld.local.u32  %value, table[3];
    st.global.u32 [%data], %value;
}
```
Better:
```ptx
.visible .entry pick(.param .u64 data) {
    .reg .u32 %i, %value;
    .reg .u64 %data;
    .reg .pred %hit;
    ld.param.u64  %data, [data];
    ld.global.u32 %i, [%data];
    setp.eq.u32   %hit, %i, 3;
    selp.u32      %value, 7, 0, %hit;
    st.global.u32 [%data], %value;
}
```
)",
    .check_function = check_local_memory_use,
};

}  // namespace ptxkit::lint
