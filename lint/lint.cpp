#include "ptxkit/lint/lint.h"

#include <algorithm>

#include "context.h"
#include "ptxas/verdicts.h"
#include "ptxkit/diagnostics/limit.h"
#include "ptxkit/isa/check.h"
#include "ptxkit/parser/parse.h"
#include "rules/registry.h"

namespace ptxkit::lint {
namespace {

// An error in inline assembly is best mended where it was written.
void add_sources(const isa::Module& module, std::span<Diagnostic> errors) {
  if (errors.empty() || module.source_files.empty()) return;
  const isa::SourceLines lines(module);
  for (Diagnostic& error : errors) {
    if (error.rule == kInvalidPtx) error.source = lines.at(error.place.offset);
  }
}

void run_rules(ModuleContext& context, std::vector<Usage>& usage) {
  std::vector<const Rule*> rules(all_rules().begin(), all_rules().end());
  std::erase_if(rules, [&](const Rule* rule) { return !context.is_enabled(*rule); });
  for (const isa::Function& function : context.module.functions) {
    if (!function.is_defined) continue;
    FunctionContext function_context(context, function);
    for (const Rule* rule : rules) {
      context.set_rule(*rule);
      if (rule->check_function != nullptr) rule->check_function(function_context);
    }
    if (context.options.records_usage && function.is_entry)
      std::ranges::move(function_context.usage(), std::back_inserter(usage));
  }
  for (const Rule* rule : rules) {
    context.set_rule(*rule);
    if (rule->check_module != nullptr) rule->check_module(context);
  }
}

}  // namespace

CheckedFile::CheckedFile(preprocessor::Expanded file, std::span<const isa::Target> gpus)
    : source(std::move(file.source)), errors(std::move(file.errors)) {
  tree.source = &source;
  module.tree = &tree;
  if (!errors.empty()) return;
  Reporter reporter(source);
  tree = syntax::parse(reporter);
  module = isa::check(tree, reporter, gpus);
  errors = reporter.take();
}

Result lint(const CheckedFile& file, const Options& options) {
  validate(options.levels);
  Result result{file.errors};
  add_sources(file.module, result.diagnostics);
  if (!file.errors.empty()) return result;

  LevelMap levels(file.module, options, result.diagnostics);
  std::vector<Assembly> assemblies;
  if (options.ptxas) assemblies = assemble_for_gpus(file.module, options, levels, result);
  add_sources(file.module, result.diagnostics);
  if (std::ranges::find(result.diagnostics, kInvalidPtx, &Diagnostic::rule) == result.diagnostics.end()) {
    ModuleContext context(file.module, levels, options, assemblies, result.diagnostics);
    try {
      run_rules(context, result.usage);
      result.rules_ran = true;
      result.used_tables = std::move(levels.used_tables);
    } catch (const LimitExceeded& limit) {
      Reporter reporter(file.source);
      reporter.limit_exceeded({}, fmt::format("{}: {}", context.rule().name, limit.reason()));
      return {reporter.take(), result.ptxas_took_part};
    }
  }
  sort_by_place(result.diagnostics);
  return result;
}

}  // namespace ptxkit::lint
