#include "context.h"
#include "rules/registry.h"

namespace ptxkit::lint {
namespace {

std::string advice(const isa::Function& function) {
  const isa::LaunchBounds& bounds = function.bounds;
  const std::string_view limit = bounds.max_registers       ? "raise .maxnreg, or "
                                 : bounds.min_blocks_per_sm ? "lower .minnctapersm or the block size, or "
                                 : bounds.max_block || bounds.required_block ? "use a smaller block, or "
                                                                             : "";
  return fmt::format("each spill is a store and a load of local memory; {}keep fewer values live at once", limit);
}

void check_register_spills(FunctionContext& context) {
  Finding finding{.span = context.name_span(), .is_estimate = context.file.assemblies.empty()};
  const Resources* resources = context.resources(&Resources::spill_stores);
  if (finding.is_estimate ? !context.will_likely_spill()
                          : resources == nullptr || resources->spill_stores + resources->spill_loads == 0) {
    return;
  }
  finding.message = finding.is_estimate
                        ? fmt::format("{} will likely spill registers (estimate)", context.name())
                        : fmt::format("{} spills registers on {}: {} bytes of stores, {} of loads", context.name(),
                                      resources->gpu, resources->spill_stores, resources->spill_loads);
  finding.help = advice(context.function);

  const Pressure& pressure = context.pressure();
  const std::uint32_t budget = raised_register_budget(context.module, context.function);
  if (!context.function.is_entry && pressure.peak <= budget) {
    finding.help =
        "a .func saves the registers that its caller needs, and has only those that the kernel leaves it; "
        "inline it, or relax the kernel's limit";
  } else if (pressure.instruction != kNone) {
    finding.instruction = &context.body[pressure.instruction];
    finding.span = context.span_of(*finding.instruction);
    finding.message += fmt::format("; pressure peaks here, with about {} live", counted(pressure.peak, "register"));
    if (context.function.is_entry)
      finding.notes.push_back({context.name_span(), fmt::format("may use {} registers", budget)});
  }
  context.report(std::move(finding));
}

}  // namespace

const Rule kRegisterSpills{
    .name = "register-spills",
    .is_once_a_function = true,
    .needs_ptxas_to_be_sure = true,
    .summary = "registers spilled to local memory",
    .explanation =
        R"(Finds functions whose values do not fit in their registers. With ptxas the finding is exact. Without it, it
is an estimate that compares the live values with the limit that `.maxnreg`, `.maxntid`, `.reqntid` and
`.minnctapersm` set. Either way it points at the instruction where most values are live.

Each spill is a store and a later load of local memory. Shorten live ranges, use smaller tiles, or relax the limit.
)",
    .check_function = check_register_spills,
    .prepare =
        [](FunctionContext& context) {
          if (context.file.assemblies.empty()) context.will_likely_spill();
        },
};

}  // namespace ptxkit::lint
