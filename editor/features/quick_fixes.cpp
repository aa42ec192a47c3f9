// Edits that do what a diagnostic suggests. They go by the words of `did_you_mean` and of a Gate's complaint.
#include <fmt/format.h>

#include "features/features.h"
#include "ptxkit/lint/rules.h"

namespace ptxkit::editor {
namespace {

// From the end of `start` to the next of `ends`.
std::string_view text_after(std::string_view text, std::string_view start, std::string_view ends) {
  const std::size_t found = text.find(start);
  if (found == std::string_view::npos) return {};
  text.remove_prefix(found + start.size());
  return text.substr(0, text.find_first_of(ends));
}

std::optional<Span> value_of_directive(const WrittenFile& file, std::string_view directive) {
  for (const WrittenStatement& statement : file.statements) {
    if (file.text(statement.first) == directive && statement.code_end > statement.first + 1)
      return file.pieces[statement.first + 1].span;
  }
  return std::nullopt;
}

std::optional<QuickFix> take_suggestion(const IndexedFile& file, const Diagnostic& diagnostic, Span span) {
  const std::string_view name = text_after(diagnostic.help, "did you mean '", "'");
  // The span must be the misspelt word alone.
  const std::string_view old = file.source.text(span);
  if (name.empty() || old.empty() || old.find_first_of(" \t\n([,") != std::string_view::npos) return std::nullopt;
  if (diagnostic.message.find(old) == std::string::npos) return std::nullopt;
  return QuickFix{fmt::format("Change to '{}'", name), {{span, std::string(name)}}};
}

std::optional<QuickFix> raise_header(const WrittenFile& file, const Diagnostic& diagnostic) {
  const std::string_view needs = text_after(diagnostic.message, "needs ", "\n");
  const std::string_view target_name = text_after(needs, ".target ", " ,");
  const std::optional<isa::Target> target = isa::Target::parse(target_name);
  std::optional<isa::Version> version = isa::Version::parse(text_after(needs, ".version ", " ,"));
  const std::optional<Span> version_span = value_of_directive(file, ".version"),
                            target_span = value_of_directive(file, ".target");
  if (!version_span || !target_span || (!version && !target)) return std::nullopt;

  if (target && std::max(version, isa::Version::parse(file.source.text(*version_span))) < target->least_version())
    version = target->least_version();
  QuickFix fix{"Use", {}};
  if (version) {
    fix.title += " .version " + version->name();
    fix.edits.push_back({*version_span, version->name()});
  }
  if (target) {
    fix.title += fmt::format("{} .target {}", version ? " and" : "", target_name);
    fix.edits.push_back({*target_span, std::string(target_name)});
  }
  return fix;
}

std::optional<QuickFix> allow_rule(const WrittenFile& file, const Diagnostic& diagnostic, Span span) {
  const WrittenStatement* statement = file.statement_at(span.begin);
  if (lint::find_rule(diagnostic.rule) == nullptr || statement == nullptr ||
      !file.span_of(*statement).contains(span.begin) || statement->kind == WrittenStatement::Kind::Comment)
    return std::nullopt;
  const std::uint32_t begin = file.span_of(*statement).begin;
  const std::string_view before = file.source.text({file.source.line_span(file.source.line_of(begin)).begin, begin});
  const std::string_view indent = before.substr(0, before.find_first_not_of(" \t"));
  // After other code on the line, the comment would cover that.
  const std::string start = indent.size() == before.size() ? "" : fmt::format("\n{}", indent);
  return QuickFix{fmt::format("Allow {} here", diagnostic.rule),
                  {{{begin, begin}, fmt::format("{}// ptxlint: allow({})\n{}", start, diagnostic.rule, indent)}}};
}

}  // namespace

std::vector<QuickFix> quick_fixes(const IndexedFile& file, const Diagnostic& diagnostic, Span span) {
  std::vector<QuickFix> fixes;
  for (const std::optional<QuickFix>& fix :
       {take_suggestion(file, diagnostic, span), raise_header(file.written, diagnostic),
        allow_rule(file.written, diagnostic, span)}) {
    if (fix) fixes.push_back(*fix);
  }
  return fixes;
}

}  // namespace ptxkit::editor
