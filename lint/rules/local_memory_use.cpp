#include "context.h"
#include "rules/registry.h"

namespace ptxkit::lint {
namespace {

struct Explanation {
  std::string_view what;  // Of the variable.
  std::string_view advice;
};

// Indexed by FrameCause::Kind.
constexpr std::array<Explanation, 6> kExplanations{{
    {"{} is indexed at run time",
     "use constant indices or loops that unroll, pick with selp, or move it to shared memory"},
    {"the address of {} escapes", "pass values instead of the address, or inline the callee"},
    {"{} is accessed as volatile", "drop .volatile, so that it can live in registers"},
    {"{} is accessed in units that are neither 16 nor 32 bits", "access it as 32-bit words"},
    {"ptxas takes this generic access to reach {}", "name the state space in each load and store"},
    {"cp.async keeps ptxas from moving {} into registers", "declare its elements as registers"},
}};

void explain(FunctionContext& context, const FrameCause& cause, Finding& finding) {
  const isa::Variable& variable = context.module.variables[cause.variable];
  const Explanation& explanation = kExplanations[static_cast<std::size_t>(cause.kind)];
  finding.span = cause.span;
  finding.instruction = cause.instruction;
  finding.notes.push_back({context.module.syntax_of(variable).name, "declared here"});
  finding.message += ": " + fmt::format(fmt::runtime(explanation.what), quote(context.module.name_of(variable)));
  finding.help = fmt::format("local memory is as slow as global memory; {}", explanation.advice);
}

void check_local_memory_use(FunctionContext& context) {
  Finding finding{.span = context.name_span(), .is_estimate = context.file.assemblies.empty()};
  const Resources* resources = context.resources(&Resources::stack);
  const bool spills =
      finding.is_estimate ? context.will_likely_spill() : resources != nullptr && resources->spill_stores > 0;
  const auto call = [&] { return context.file.call_to_frame(context.function); };
  if (finding.is_estimate ? !context.frame_cause() && !spills && call() == nullptr
                          : resources == nullptr || resources->stack == 0)
    return;

  finding.message = finding.is_estimate ? fmt::format("{} will likely keep a stack frame (estimate)", context.name())
                                        : fmt::format("{} has a stack frame of {} on {}", context.name(),
                                                      counted(resources->stack, "byte"), resources->gpu);
  if (finding.is_estimate ? !context.frame_cause() && !spills : resources->frame == 0) {
    finding.message += ": it belongs to the functions that it calls";
    finding.help = "local memory is as slow as global memory; see the findings in its callees";
    if (call() != nullptr) finding.notes.push_back({context.span_of(*call()), "by this call"});
  } else if (context.frame_cause()) {
    explain(context, *context.frame_cause(), finding);
  } else if (spills) {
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
    .is_once_a_function = true,
    .needs_ptxas_to_be_sure = true,
    .summary = "a stack frame that survives assembly",
    .explanation =
        R"(Finds functions that keep a stack frame. With ptxas these are exactly the functions that it names, which
includes those that spill. Without it, the finding is an estimate from the function's use of its `.local` variables.

Local memory lies in device memory, behind the caches. ptxas moves a `.local` array into registers only if its address
goes nowhere else, it is accessed in units of 16 or 32 bits, and the function has no `cp.async` and no generic access
of unknown space. Indices must be constants once loops with constant bounds are unrolled; only a small array may have
a few that are not.

Found:
```ptx
.visible .entry pick(.param .u64 data) {
    .local .align 4 .u32 table[128];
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
    .prepare =
        [](FunctionContext& context) {
          if (context.file.assemblies.empty()) context.frame_cause();
        },
};

}  // namespace ptxkit::lint
