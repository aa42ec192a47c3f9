#include "context.h"
#include "rules/registry.h"

namespace ptxkit::lint {
namespace {

// Overrides and budgets are judged once all files are linted.
void note_what_is_unknown(FunctionContext& context) {
  if (context.file.assemblies.empty()) context.file.levels.assume_findings_of_ptxas(context.name_span().begin);
}

void check_unused_suppression(ModuleContext& context) {
  for (const Directive* directive : context.levels.unused_suppressions()) {
    const Rule* rule = directive->setting.named;
    const bool may_need_ptxas = rule == nullptr || rule->needs_ptxas_to_be_sure;
    if (rule == &kUnusedSuppression || (may_need_ptxas && context.assemblies.empty())) continue;
    const std::string_view name = rule != nullptr ? rule->name : directive->setting.is_all ? "all" : "warnings";
    context.report({.span = directive->comment,
                    .message = fmt::format("allow({}) suppresses nothing", name),
                    .help = "remove it, or move it to the statement or function that it is meant for",
                    .identity = {{.subject = fmt::format("allow({})", name)}}});
  }
}

}  // namespace

const Rule kUnusedSuppression{
    .name = "unused-suppression",
    .default_level = Level::Allow,
    .summary = "an allow comment, override or budget that has no effect",
    .explanation =
        R"(Finds `// ptxlint: allow(...)` comments under which the rule finds nothing. They would hide a later fault. Without
ptxas, those for `all`, `warnings` and the rules that only ptxas can decide are left alone.

In `ptxlint.toml` it likewise finds an `[[override]]` that allows nothing, and a `[[budget]]` that applies to no kernel, as
after a typo. They are judged by the files of one run, so use this rule where the whole project is linted.

Found:
```ptx
// ptxlint: allow(double-precision-use)
.func (.reg .f32 %y) tenth(.reg .f32 %x) {
    mul.f32 %y, %x, 0.1;
}
```
Better:
```ptx
.func (.reg .f32 %y) tenth(.reg .f32 %x) {
    mul.f32 %y, %x, 0.1;
}
```
)",
    .check_function = note_what_is_unknown,
    .check_module = check_unused_suppression,
};

}  // namespace ptxkit::lint
