#include <algorithm>

#include <fmt/ranges.h>

#include <cctype>

#include "context.h"
#include "rules/registry.h"

namespace ptxkit::lint {
namespace {

// ptxas's code for the warning, such as C7517, or else its words without numbers and names.
std::string subject_of_warning(const Assembly::Warning& warning) {
  std::vector<std::string_view> words = split(warning.message, " '\",;:()");
  if (warning.message.starts_with("(C")) return std::string(words.front());
  std::erase_if(words, [&](std::string_view word) {
    return (warning.function != nullptr && word == warning.function->name) ||
           std::isdigit(static_cast<unsigned char>(word.front())) != 0;
  });
  return fmt::format("{}", fmt::join(words, " "));
}

void check_ptxas_warning(ModuleContext& context) {
  std::set<std::pair<std::uint32_t, std::string_view>> reported;
  for (const Assembly& assembly : context.assemblies) {
    for (const Assembly::Warning& warning : assembly.warnings) {
      if (!reported.emplace(warning.span.begin, warning.message).second) continue;
      context.report({.span = warning.span,
                      .message = fmt::format("ptxas: {}", warning.message),
                      .identity = {{.subject = subject_of_warning(warning)}}},
                     warning.function);
    }
  }
}

}  // namespace

const Rule kPtxasWarning{
    .name = "ptxas-warning",
    .needs_ptxas_to_be_sure = true,
    .summary = "a warning from ptxas itself",
    .explanation =
        R"(Passes on what ptxas warns of: a directive that it ignores, a wait for `wgmma` that it had to insert (C7517),
`wgmma` instructions that it serialises, an ignored `setmaxnreg`, and the like. It prints several of those as `info`, where
they are easily missed. Its warnings on spills, local memory and stack size are left to the rules for those. Without ptxas
this rule finds nothing.
)",
    .check_module = check_ptxas_warning,
};

}  // namespace ptxkit::lint
