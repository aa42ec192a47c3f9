#include <algorithm>
#include <set>

#include "context.h"
#include "names.h"
#include "ptxkit/support/demangle.h"
#include "rules/registry.h"

namespace ptxkit::lint {
namespace {

using isa::Operand;

Finding finding_for(const isa::Module& module, const Operand& use) {
  const Span declaration = use.kind == isa::OperandKind::Function ? module.syntax_of(module.functions[use.id]).name
                                                                  : module.syntax_of(module.variables[use.id]).name;
  const std::string_view name = module.tree->text(declaration);
  return {
      .span = use.span,
      .message = fmt::format("{} is used, but neither this module nor the driver defines it", quote(demangled(name))),
      .help = name.starts_with("__nv_")
                  ? "the module will not load as it is; link libdevice before emitting PTX"
                  : "the module will not load as it is; define the name, or link it with a module that does",
      .notes = {{declaration, "declared here"}},
      .identity = {{.subject = stable_name(name)}}};
}

// One finding for each name in each function, at its first use that no comment allows.
void check_function(FunctionContext& context) {
  const isa::Module& module = context.module;
  const auto is_missing = [&](const Operand& operand) { return is_unresolved(module, operand); };
  if (std::ranges::none_of(slice(module.references, context.function.references), is_missing)) return;

  std::set<std::pair<isa::OperandKind, std::uint32_t>> reported;
  for (const isa::Instruction& instruction : context.body) {
    for (const Operand& operand : module.operands_of(instruction)) {
      for (const Operand& use :
           operand.kind == isa::OperandKind::Targets ? module.targets_of(operand) : std::span(&operand, 1)) {
        if (!is_missing(use) || context.file.is_allowed(use.span) || !reported.emplace(use.kind, use.id).second)
          continue;
        Finding finding = finding_for(module, use);
        finding.instruction = &instruction;
        context.report(std::move(finding));
      }
    }
  }
}

void check_initializers(ModuleContext& context) {
  for (const isa::Variable& variable : context.module.variables) {
    std::set<std::pair<isa::OperandKind, std::uint32_t>> reported;
    for (const Operand& use : slice(context.module.operands, variable.references)) {
      if (is_unresolved(context.module, use) && reported.emplace(use.kind, use.id).second)
        context.report(finding_for(context.module, use));
    }
  }
}

}  // namespace

const Rule kUnresolvedExtern{
    .name = "unresolved-extern",
    .summary = "a use of what nothing defines and the driver does not supply",
    .explanation =
        R"(Finds uses of an `.extern` function or variable that the module does not define. Dynamic shared memory, and
what the driver supplies (`vprintf`, `malloc`, `free`, `__assertfail`), do not count.

This is fine in a module that will be linked, so it is a warning. The driver cannot load such a module alone, so
ptxkit's loader always refuses it.

Found:
```ptx
.extern .func (.reg .f32 %y) __nv_fabsf(.reg .f32 %x);
.func (.reg .f32 %y) magnitude(.reg .f32 %x) {
    call (%y), __nv_fabsf, (%x);
}
```
Better:
```ptx
.func (.reg .f32 %y) magnitude(.reg .f32 %x) {
    abs.f32 %y, %x;
}
```
)",
    .check_function = check_function,
    .check_module = check_initializers,
};

}  // namespace ptxkit::lint
