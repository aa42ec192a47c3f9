#include "context.h"
#include "rules/registry.h"

namespace ptxkit::lint {
namespace {

// Whether a thread that the walk has at this step is sure to get there, for some input.
bool surely_reaches(const Walk& walk, const MemoryAccess& access, std::uint32_t thread) {
  const Step& step = walk.steps[access.step];
  const Conditions::Node& condition = walk.conditions[step.condition];
  if (step.kind != Step::Kind::Certain || step.is_in_callee() ||
      condition.worst > (access.address.table == 0 ? Uniformity::Bound : Uniformity::GridBound))
    return false;
  // Unrolled loops test for indices that their counts never reach.
  if (access.address.table == 0 && condition.has_uniform_bound) return false;
  // `.maxntid` is only a bound, and an array that ends with a power of two of the threads shows the real size.
  if (walk.threads.shape_source == Threads::ShapeSource::Maxntid && thread >= 2 * kWarpSize &&
      std::has_single_bit(thread) && thread <= walk.threads.count / 4 && condition.threads == kAllThreads &&
      walk.threads.differ(access.address.table, walk.threads.all, true))
    return false;
  if (walk.threads.shape_source <= Threads::ShapeSource::Maxntid || thread == 0) return true;
  // With no declared size, a guard on the thread's index tells which threads are expected.
  const ThreadSet& active = walk.threads_at(access.step);
  return walk.threads.shape_source == Threads::ShapeSource::Guessed && condition.last_fact == kNever &&
         active.end() <= walk.threads.count / 2;
}

void check_out_of_bounds_access(FunctionContext& context) {
  const Walk& walk = context.walk();
  for (const MemoryAccess& access : walk.accesses) {
    const std::optional<std::uint32_t> thread = first_thread_out_of_bounds(walk, access);
    if (!thread || !surely_reaches(walk, access, *thread)) continue;
    const isa::Variable& variable = context.module.variables[access.address.variable];
    Finding finding{.span = access.operand->span,
                    .message = fmt::format("{} {} {} at offset {} of {}, which has {}", walk.threads.describe(*thread),
                                           writes(access.mode) ? "writes" : "reads", counted(access.bytes, "byte"),
                                           walk.offset_for(access.address, *thread), context.name_of(access.address),
                                           counted(walk.size_of(access.address.variable), "byte")),
                    .help = "guard the access, or make the array larger",
                    .notes = context.evidence_for(walk.steps[access.step].condition, kAlways, "this lets it through")};
    finding.notes.push_back({context.module.syntax_of(variable).name, "declared here"});
    context.note_assumption(finding, walk.threads.assumption_for(*thread));
    context.report_step(access.step, std::move(finding));
  }
}

}  // namespace

const Rule kOutOfBoundsAccess{
    .name = "out-of-bounds-access",
    .summary = "an access past the end of a declared array",
    .explanation =
        R"(Finds an access outside a declared array, by a thread that can reach it. The offset must follow from constants, the
thread's index and counted loops. The threads are those of `.reqntid` or `.maxntid`; with neither, thread 0 and those that a
guard names.

Found:
```ptx
.visible .entry fill() .reqntid 64 {
    .shared .u32 tile[64];
    .reg .u32 %i;
    mov.u32       %i, %tid.x;
    st.shared.u32 tile[%i+1], %i;
}
```
Better:
```ptx
.visible .entry fill() .reqntid 64 {
    .shared .u32 tile[65];
    .reg .u32 %i;
    mov.u32       %i, %tid.x;
    st.shared.u32 tile[%i+1], %i;
}
```
)",
    .check_function = check_out_of_bounds_access,
};

}  // namespace ptxkit::lint
