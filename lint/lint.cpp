#include "ptxkit/lint/lint.h"

#include <algorithm>

#include "context.h"
#include "ptxkit/diagnostics/limit.h"
#include "ptxkit/isa/check.h"
#include "ptxkit/parser/parse.h"
#include "rules/registry.h"

namespace ptxkit::lint {
namespace {

// Whether a diagnostic with this line and text is there already, as when several GPUs give the same error.
bool repeats(std::span<const Diagnostic> earlier, const Diagnostic& next) {
  return std::ranges::any_of(earlier, [&](const Diagnostic& each) {
    return each.place.line == next.place.line && each.message == next.message;
  });
}

// Runs ptxas for each GPU. Returns the runs that succeeded, and adds to `result` what the others had to say.
std::vector<Assembly> assemble_for_gpus(const isa::Module& module, const Options& options, bool disassembles,
                                        Result& result) {
  std::vector<Assembly> assemblies;
  for (const isa::Target gpu : gpus_for(module, options)) {
    Assembly assembly = assemble(module, gpu, options, disassembles);
    result.ptxas_took_part |= assembly.outcome != Assembly::Outcome::Failed;
    for (Diagnostic& diagnostic : assembly.diagnostics) {
      if (!repeats(result.diagnostics, diagnostic)) result.diagnostics.push_back(std::move(diagnostic));
    }
    if (assembly.outcome == Assembly::Outcome::Assembled) assemblies.push_back(std::move(assembly));
  }
  return assemblies;
}

// An error in inline assembly is best mended where it was written.
void add_sources(const isa::Module& module, std::span<Diagnostic> errors) {
  if (errors.empty() || module.source_files.empty()) return;
  const isa::SourceLines lines(module);
  for (Diagnostic& error : errors) {
    if (error.rule == kInvalidPtx)
      error.source = lines.at(module.tree->source->line_span(error.place.line).begin + error.place.column - 1);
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

CheckedFile::CheckedFile(SourceFile file, std::span<const isa::Target> gpus) : source(std::move(file)) {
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
  if (options.ptxas) assemblies = assemble_for_gpus(file.module, options, levels.is_enabled(kDumpAssembly), result);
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
