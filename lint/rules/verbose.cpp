#include "context.h"
#include "rules/registry.h"

namespace ptxkit::lint {
namespace {

void check_verbose(FunctionContext& context) {
  const isa::Module& module = context.module;
  const isa::Function& function = context.function;
  const std::uint64_t constant = context.file.reachable_bytes(function, Space::Const);
  bool has_figures = false;
  for (const Assembly& assembly : context.file.assemblies) {
    const auto found = assembly.functions.find(function.name);
    if (found == assembly.functions.end()) continue;
    const Resources& used = found->second;
    has_figures = true;
    // ptxas counts the registers and shared memory of a .func with the kernel that calls it.
    context.report(
        {.span = context.name_span(),
         .message = fmt::format(
             "{} on {}: {}{} bytes stack, {} bytes spill stores, {} bytes spill loads, {} bytes "
             "shared, {} bytes constant",
             context.name(), used.gpu, function.is_entry ? counted(used.registers, "register") + ", " : "", used.frame,
             used.spill_stores, used.spill_loads,
             function.is_entry ? used.shared : context.file.reachable_bytes(function, Space::Shared), constant)});
  }
  if (has_figures) return;

  const std::uint32_t peak = context.pressure().peak;
  const std::uint32_t budget = raised_register_budget(module, function);
  context.report(
      {.span = context.name_span(),
       .message = fmt::format(
           "{} (estimate): about {} live of {}, {} bytes stack, {} spills, {} bytes shared, {} bytes constant",
           context.name(), counted(peak, "register"), budget,
           context.frame_cause() ? context.file.reachable_bytes(function, Space::Local) : 0,
           context.will_likely_spill() ? "likely" : "no", context.file.reachable_bytes(function, Space::Shared),
           constant),
       .is_estimate = true});
}

}  // namespace

const Rule kVerbose{
    .name = "verbose",
    .default_level = Level::Allow,
    .is_informational = true,
    .summary = "each function's registers, stack, spills, shared and constant memory",
    .explanation =
        R"(Gives a note for each function with its registers, stack frame, spills, static shared memory and the constant
variables that it reaches. The figures come from ptxas, for each `--arch`. Without ptxas they are estimates.
)",
    .check_function = check_verbose,
};

}  // namespace ptxkit::lint
