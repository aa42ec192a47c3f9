#include <fmt/ranges.h>

#include <algorithm>

#include "context.h"
#include "rules/registry.h"

namespace ptxkit::lint {
namespace {

// Each once, in the order of the file.
std::string list_unknown_words(const isa::Module& module) {
  constexpr std::size_t kMostNamed = 20;
  std::vector<Span> spans = module.unknown_words;
  std::ranges::sort(spans, {}, &Span::begin);
  std::set<std::string_view> seen;
  std::vector<std::string> names;
  for (const Span span : spans) {
    if (seen.insert(module.tree->text(span)).second && names.size() < kMostNamed)
      names.push_back(quote(module.tree->text(span)));
  }
  if (seen.size() > names.size()) names.push_back(fmt::format("{} more", seen.size() - names.size()));
  return fmt::format("{}", fmt::join(names, ", "));
}

void check_newer_ptx(ModuleContext& context) {
  const isa::Module& module = context.module;
  const isa::Platform& platform = module.platform;
  if (!platform.is_newer()) return;

  const bool is_version = platform.version > isa::kNewestVersion;
  const auto kind = is_version ? syntax::StatementKind::Version : syntax::StatementKind::Target;
  Finding finding{.span = std::ranges::find(module.tree->top_level, kind, &syntax::Statement::kind)->span,
                  .identity = {{.subject = "header"}}};
  if (is_version) {
    finding.message = fmt::format(".version {} is newer than {}, the newest that ptxkit knows", platform.version.name(),
                                  isa::kNewestVersion.name());
  }
  if (!platform.target.is_known())
    finding.message += fmt::format("{}.target {} is new to ptxkit", is_version ? ", and " : "", platform.target.name());

  if (module.unknown_words.empty()) {
    finding.help = "the file was checked all the same, and has nothing else that is new";
  } else if (context.assemblies.empty()) {
    finding.message += "; not checked: " + list_unknown_words(module);
    finding.help = "the rest was checked; update ptxkit, or give it a ptxas that is new enough to check these";
  } else {
    finding.help = "ptxas accepts the file; the rules assume nothing about " + list_unknown_words(module);
  }
  context.report(std::move(finding));
}

}  // namespace

const Rule kNewerPtx{
    .name = "newer-ptx",
    .is_once_a_function = true,
    .is_denied_only_by_name = true,
    .summary = "a .version or .target that is newer than ptxkit",
    .explanation =
        R"(Says that a file's `.version` or `.target` is beyond those that ptxkit knows. The file is checked all the same.

In such a file an instruction, modifier, directive or special register that ptxkit does not know is no error. If ptxas
takes part, it gives the verdict on them; otherwise this warning names them. The other rules assume that an unknown
instruction may do anything: read and write its operands and any memory, synchronise, or jump to a label that it names.

A new CUDA release should not fail a build, so `-D warnings` and `-D all` leave this rule alone. Deny it by name to
insist that all of a file is checked.
)",
    .check_module = check_newer_ptx,
};

}  // namespace ptxkit::lint
