#include <algorithm>

#include "context.h"
#include "rules/registry.h"

namespace ptxkit::lint {
namespace {

bool is_for_gpu(const Budget& budget, const std::string& gpu) {
  // sm_90a is the same GPU as sm_90.
  const std::string plain = gpu.substr(0, gpu.find_last_not_of("af") + 1);
  return budget.gpus.empty() || std::ranges::any_of(budget.gpus, [&](const std::string& pattern) {
           return matches(pattern, gpu) || matches(pattern, plain);
         });
}

// Figures go by the GPU that they were compiled for, which a budget may know by the name asked for, or by the file's.
bool is_for_usage(const Budget& budget, const Usage& usage, const ModuleContext& file) {
  const isa::Target own = file.module.platform.target;
  return is_for_gpu(budget, usage.gpu) || (own.reach == isa::Target::Reach::Exact && is_for_gpu(budget, own.name())) ||
         std::ranges::any_of(gpus_for(file.module, file.options), [&](isa::Target gpu) {
           return compilable(gpu).name() == usage.gpu && is_for_gpu(budget, gpu.name());
         });
}

void check_over_budget(FunctionContext& context) {
  if (!context.function.is_entry) return;
  std::vector<const Budget*> budgets;
  for (const Budget& budget : context.file.options.config->budgets) {
    if (context.file.levels.is_in(budget.scope, context.name_span().begin)) budgets.push_back(&budget);
  }
  if (budgets.empty()) return;

  for (const Usage& usage : context.usage()) {
    for (std::size_t at = 0; at < kMeasures.size(); ++at) {
      const Measure& measure = kMeasures[at];
      std::optional<std::uint64_t> most;
      for (const Budget* budget : budgets) {
        if (!budget->most[at] || !is_for_usage(*budget, usage, context.file)) continue;
        most = budget->most[at];
        context.file.levels.used_tables.insert(budget->scope.line);
      }
      const std::uint64_t amount = usage.*measure.amount;
      if (!most || amount <= *most) continue;
      const bool is_estimate = measure.is_guessed_in(usage);
      context.report({.span = context.name_span(),
                      .message = fmt::format("{} {} {} {} on {}{}; its budget is {}", context.name(),
                                             is_estimate ? "will likely need at least" : "needs", amount, measure.unit,
                                             usage.gpu, is_estimate ? " (estimate)" : "", *most),
                      .help = fmt::format("use less, or raise '{}' in ptxlint.toml", measure.key),
                      .is_estimate = is_estimate,
                      .highest_level = is_estimate ? Level::Warn : Level::Forbid,
                      .identity = {{.subject = fmt::format("{} on {}", measure.key, usage.gpu), .amount = amount}}});
    }
  }
}

}  // namespace

const Rule kOverBudget{
    .name = "over-budget",
    .default_level = Level::Deny,
    .needs_ptxas_to_be_sure = true,
    .summary = "a kernel that takes more than ptxlint.toml allows",
    .explanation =
        R"(Finds kernels that need more registers, stack, spills or static shared memory than a `[[budget]]` in
`ptxlint.toml` gives them. The figures come from ptxas, for each `--arch`, and include the functions that the kernel calls.
Without ptxas, or where they depend on what is linked later, only shared memory is known: the others are low estimates,
which never do more than warn.
)",
    .check_function = check_over_budget,
};

}  // namespace ptxkit::lint
