// What the runs of ptxas mean for a file, and for a gate that relied on them.
#include "ptxas/verdicts.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "rules/registry.h"

namespace ptxkit::lint {
namespace {

bool has_budget_for_ptxas(const isa::Module& module, const Config& config, LevelMap& levels) {
  return std::ranges::any_of(config.budgets, [&](const Budget& budget) {
    bool needs_ptxas = false;
    for (std::size_t at = 0; at < kMeasures.size(); ++at)
      needs_ptxas |= budget.most[at] && kMeasures[at].is_guessed_in({.is_estimate = true});
    return needs_ptxas && std::ranges::any_of(module.functions, [&](const isa::Function& function) {
             return function.is_entry && levels.is_in(budget.scope, module.syntax_of(function).name.begin);
           });
  });
}

// A ptxas that broke fails the gate. One that is too old does not, or each new compiler would fail every project's.
void weigh_failure(const isa::Module& module, const Options& options, LevelMap& levels, bool is_too_old,
                   Diagnostic& failure) {
  std::vector<std::string_view> unchecked;
  for (const Rule* rule : all_rules()) {
    if (rule->needs_ptxas_to_be_sure && levels.may_deny(*rule) &&
        (rule != &kOverBudget || has_budget_for_ptxas(module, *options.config, levels)))
      unchecked.push_back(rule->name);
  }
  if (unchecked.empty()) return;
  failure.severity = is_too_old ? Severity::Warning : Severity::Error;
  failure.message += fmt::format(", so {} could not be checked", fmt::join(unchecked, ", "));
  failure.help = is_too_old ? "resource figures are only estimates; use the ptxas of the compiler that wrote this file"
                            : "this is no fault of the file's; run again, or settle for estimates with --ptxas off";
}

}  // namespace

std::vector<Assembly> assemble_for_gpus(const isa::Module& module, const Options& options, LevelMap& levels,
                                        Result& result) {
  std::vector<Assembly> assemblies;
  std::set<std::pair<std::uint32_t, std::string>> said;  // Several GPUs often give the same error.
  for (const isa::Target gpu : gpus_for(module, options)) {
    Assembly assembly = assemble(module, gpu, options, levels.is_enabled(kDumpAssembly));
    if (assembly.outcome == Assembly::Outcome::Failed) {
      (assembly.is_too_old ? result.ptxas_was_too_old : result.ptxas_broke) = true;
      weigh_failure(module, options, levels, assembly.is_too_old, assembly.diagnostics.front());
    } else {
      result.ptxas_took_part = true;
    }
    for (Diagnostic& diagnostic : assembly.diagnostics) {
      if (said.emplace(diagnostic.place.line, diagnostic.message).second)
        result.diagnostics.push_back(std::move(diagnostic));
    }
    if (assembly.outcome == Assembly::Outcome::Assembled) assemblies.push_back(std::move(assembly));
  }
  return assemblies;
}

}  // namespace ptxkit::lint
