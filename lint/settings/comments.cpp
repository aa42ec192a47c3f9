// `// ptxlint: allow(rule, rule)` and what it covers.
#include "settings/comments.h"

#include <fmt/format.h>

#include <algorithm>

#include "ptxkit/support/text.h"

namespace ptxkit::lint {
namespace {

using syntax::Statement;
using syntax::StatementKind;

constexpr std::string_view kPrefix = "ptxlint:";

// What follows "ptxlint:", if the comment starts so.
std::optional<std::string_view> directive_in(std::string_view comment) {
  comment.remove_prefix(std::min(comment.find_first_not_of("/* \t"), comment.size()));
  return comment.starts_with(kPrefix) ? std::optional(comment.substr(kPrefix.size())) : std::nullopt;
}

// Reads "allow(a, b) deny(c)". Any text after the last list is the author's reason.
std::vector<LevelSetting> read_settings(std::string_view text) {
  std::vector<LevelSetting> settings;
  for (;;) {
    const std::size_t open = text.find('(');
    const std::size_t close = text.find(')', open);
    if (close == std::string_view::npos || text.find('(', open + 1) < close) break;
    const std::vector<std::string_view> words = split(text.substr(0, open), ",; \t\r\n\v\f");
    const std::optional<Level> level = words.size() == 1 ? level_named(words.front()) : std::nullopt;
    if (!level) break;
    for (const std::string_view rule : split(text.substr(open + 1, close - open - 1), ", \t\r\n"))
      settings.push_back({std::string(rule), *level});
    text.remove_prefix(close + 1);
  }
  if (settings.empty()) throw Error("expected allow(rule), warn(rule), deny(rule) or forbid(rule) after 'ptxlint:'");
  return settings;
}

// The statement that a comment is about: the one that it is inside or ends the line of, else the next.
std::optional<Span> subject_among(const syntax::Tree& tree, std::span<const Statement> statements, Span comment) {
  auto next =
      std::ranges::upper_bound(statements, comment.begin, {}, [](const Statement& each) { return each.span.begin; });
  const auto is_marker = [](const Statement& each) {
    return each.kind == StatementKind::Loc || each.kind == StatementKind::LocIntermediate ||
           each.kind == StatementKind::Label;
  };
  if (next != statements.begin()) {
    const Statement& previous = *(next - 1);
    if (previous.kind == StatementKind::Function && previous.span.contains(comment.begin)) {
      const std::span<const Statement> body = slice(tree.statements, tree.functions[previous.items.first].body);
      const std::size_t brace = tree.text({0, body.empty() ? previous.span.end : body.front().span.begin}).rfind('{');
      const bool is_in_header = body.empty() || tree.source->line_of(comment.begin) <= tree.source->line_of(brace);
      const bool follows_code = !body.empty() && body.front().span.begin < comment.begin;
      return is_in_header && !follows_code ? previous.span : subject_among(tree, body, comment);
    }
    const bool is_on_its_line = tree.source->line_of(previous.span.end) >= tree.source->line_of(comment.begin);
    if (is_on_its_line && !is_marker(previous)) --next;
  }
  next = std::find_if_not(next, statements.end(), is_marker);
  if (next == statements.end() || next->kind == StatementKind::CloseBlock) return std::nullopt;

  // A block is one statement.
  auto last = next;
  for (int depth = 0; (depth += last->kind == StatementKind::OpenBlock    ? 1
                                : last->kind == StatementKind::CloseBlock ? -1
                                                                          : 0) > 0;)
    ++last;
  return Span{next->span.begin, last->span.end};
}

}  // namespace

Diagnostic invalid_comment(const SourceFile& source, Span comment, std::string message) {
  return {.rule = std::string(kInvalidLintComment),
          .message = std::move(message),
          .file = source.name_at(comment),
          .place = source.place(comment)};
}

std::vector<Setting> settings_on_line(std::string_view line) {
  const std::size_t at = line.find(kPrefix);
  if (at == std::string_view::npos) return {};
  const std::string_view before = line.substr(0, line.substr(0, at).find_last_not_of(" \t") + 1);
  if (!before.ends_with("//") && !before.ends_with("/*") && !before.ends_with('#')) return {};
  std::vector<Setting> settings;
  for (const LevelSetting& setting : read_settings(line.substr(at + kPrefix.size()))) settings.emplace_back(setting);
  return settings;
}

std::vector<Directive> read_directives(const syntax::Tree& tree, std::vector<Diagnostic>& diagnostics) {
  std::vector<Directive> directives;
  for (const Span comment : tree.comments) {
    const std::optional<std::string_view> text = directive_in(tree.text(comment));
    if (!text) continue;
    const bool is_for_file = tree.top_level.empty() || comment.begin < tree.top_level.front().span.begin;
    const std::optional<Span> subject = is_for_file ? kWholeFile : subject_among(tree, tree.top_level, comment);
    try {
      if (!subject) throw Error("this comment is not above or beside a statement, so it covers nothing");
      for (const LevelSetting& setting : read_settings(*text))
        directives.push_back({Setting(setting), comment, *subject});
    } catch (const Error& error) {
      diagnostics.push_back(invalid_comment(*tree.source, comment, error.what()));
    }
  }
  std::ranges::stable_sort(directives, {},
                           [](const Directive& each) { return std::pair(each.subject.begin, ~each.subject.end); });
  return directives;
}

}  // namespace ptxkit::lint
