#include "ptxkit/lint/lint.h"

#include <algorithm>

#include "context.h"
#include "ptxas/verdicts.h"
#include "ptxkit/diagnostics/limit.h"
#include "ptxkit/isa/check.h"
#include "ptxkit/parser/parse.h"
#include "ptxkit/support/workers.h"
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

// The analyses of several functions run at once. The rules then report on one function at a time, in order.
void check_functions(ModuleContext& context, std::span<const Rule* const> rules, std::vector<Usage>& usage) {
  struct Prepared {
    std::unique_ptr<FunctionContext> function;
    std::exception_ptr failure;
  };
  std::vector<std::pair<const isa::Function*, KnownLaunch>> functions;
  for (const isa::Function& function : context.module.functions) {
    if (function.is_defined) functions.emplace_back(&function, context.launch_of(function));
  }
  std::exception_ptr failure;
  std::atomic<bool> has_failed = false;
  const auto has_ended = [&] { return has_failed || (context.options.stop != nullptr && *context.options.stop); };
  const auto prepare = [&](std::size_t at) -> Prepared {
    try {
      auto function = std::make_unique<FunctionContext>(context, *functions[at].first, functions[at].second);
      for (const Rule* rule : rules) {
        if (rule->prepare != nullptr && !has_ended()) rule->prepare(*function);
      }
      return {std::move(function), nullptr};
    } catch (...) {
      return {nullptr, std::current_exception()};
    }
  };
  for_each_in_order(functions.size(), context.options.jobs, prepare, [&](Prepared prepared) {
    if (has_failed) return;
    try {
      if (prepared.failure) std::rethrow_exception(prepared.failure);
      for (const Rule* rule : rules) {
        context.set_rule(*rule);
        if (rule->check_function != nullptr && !has_ended()) rule->check_function(*prepared.function);
      }
      if (context.options.records_usage && prepared.function->function.is_entry)
        std::ranges::move(prepared.function->usage(), std::back_inserter(usage));
    } catch (...) {
      failure = std::current_exception();
      has_failed = true;
    }
  });
  if (failure) std::rethrow_exception(failure);
}

void run_rules(ModuleContext& context, bool has_errors, std::vector<Usage>& usage) {
  std::vector<const Rule*> rules(all_rules().begin(), all_rules().end());
  context.set_rule(*rules.front());
  std::erase_if(rules, [&](const Rule* rule) {
    // What a comment suppresses may lie in a broken function.
    return !context.is_enabled(*rule) || (has_errors && rule == &kUnusedSuppression);
  });
  check_functions(context, rules, usage);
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
  // What is left of a broken body would mislead the rules, so the function counts as only declared.
  for (isa::Function& each : module.functions) {
    if (each.is_broken)
      each = {.name = each.name, .declaration = each.declaration, .is_entry = each.is_entry, .is_broken = true};
  }
}

Result lint(const CheckedFile& file, const Options& options) {
  validate(options.levels);
  Result result{file.errors};
  add_sources(file.module, result.diagnostics);
  const bool has_errors = !file.errors.empty();
  const bool is_cut_short = std::ranges::find(file.errors, kLimitExceeded, &Diagnostic::rule) != file.errors.end();
  if (has_errors && (is_cut_short || !file.module.has_sound_header)) return result;

  LevelMap levels(file.module, options, result.diagnostics);
  std::vector<Assembly> assemblies;
  if (options.ptxas && !has_errors) assemblies = assemble_for_gpus(file.module, options, levels, result);
  add_sources(file.module, result.diagnostics);
  if (has_errors || std::ranges::find(result.diagnostics, kInvalidPtx, &Diagnostic::rule) == result.diagnostics.end()) {
    ModuleContext context(file.module, levels, options, assemblies, result.diagnostics);
    try {
      run_rules(context, has_errors, result.usage);
      result.rules_ran = !has_errors;
      result.used_tables = std::move(levels.used_tables);
    } catch (const LimitExceeded& limit) {
      Reporter reporter(file.source);
      reporter.limit_exceeded({}, fmt::format("{}: {}", context.rule().name, limit.reason()));
      return {has_errors ? file.errors : reporter.take(), result.ptxas_took_part};
    }
  }
  sort_by_place(result.diagnostics);
  return result;
}

}  // namespace ptxkit::lint
