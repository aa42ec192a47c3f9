#include "ptxkit/parser/print.h"

#include "context.h"
#include "rules/registry.h"

namespace ptxkit::lint {
namespace {

void check_dump_assembly(FunctionContext& context) {
  const isa::Module& module = context.module;
  if (context.file.is_allowed(context.name_span())) return;
  context.report({.span = context.name_span(),
                  .message = fmt::format("PTX of {}\n{}", context.name(),
                                         syntax::print_ptx(*module.tree, module.syntax_of(context.function)))});
  for (const Assembly& assembly : context.file.assemblies) {
    const auto found = assembly.functions.find(context.function.name);
    if (found == assembly.functions.end() || found->second.sass.empty()) continue;
    context.report(
        {.span = context.name_span(),
         .message = fmt::format("SASS of {} on {}\n{}", context.name(), found->second.gpu, found->second.sass)});
  }
}

}  // namespace

const Rule kDumpAssembly{
    .name = "dump-assembly",
    .default_level = Level::Allow,
    .is_informational = true,
    .summary = "the PTX as checked, and the SASS where a disassembler is found",
    .explanation =
        R"(Gives a note with each function's PTX, printed from the tree that was checked. With ptxas and nvdisasm, a
second note holds its machine code; that of a `.func` is usually part of the kernel that calls it.
)",
    .check_function = check_dump_assembly,
};

}  // namespace ptxkit::lint
