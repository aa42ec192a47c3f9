#include "split/debug_lines.h"

namespace ptxkit::isa {

using syntax::Expr;
using syntax::Statement;
using syntax::StatementKind;

bool DebugLines::is_name_section(const syntax::Tree& tree, const Statement& statement) {
  return statement.kind == StatementKind::Section && tree.text(statement.head).ends_with("debug_str");
}

void DebugLines::add(const Statement& statement) {
  if (statement.kind == StatementKind::Loc) add_loc(statement);
  if (statement.kind == StatementKind::Function) {
    for (const Statement& each : slice(tree_.statements, tree_.functions[statement.items.first].body)) add(each);
  }
  if (statement.kind != StatementKind::Target) return;
  // ptxas wants the sections wherever the target says `debug`.
  const std::span<const Expr> names = tree_.arguments(statement);
  for (std::size_t at = 1; at < names.size(); ++at) {
    if (tree_.text(names[at].span) == "debug") cuts_.push_back({names[at - 1].span.end, names[at].span.end});
  }
}

void DebugLines::add_loc(const Statement& loc) {
  const std::span<const Expr> arguments = tree_.arguments(loc);
  const auto position = [&](std::size_t at) {
    return std::array{arguments[at].value(), arguments[at + 1].value(), arguments[at + 2].value()};
  };
  files_.insert(arguments[0].value());
  positions_.insert(position(0));
  if (arguments.size() == 3) return;
  // `inlined_at` must name an earlier .loc, which may lie in another part.
  if (!positions_.contains(position(4))) return cuts_.push_back({arguments[2].span.end, loc.span.end});
  const std::string_view label = *labels_.insert(tree_.text(arguments[3].span)).first;
  has_offsets_ |= arguments[3].kind != syntax::ExprKind::Name || label.starts_with('.');
}

std::vector<std::uint32_t> DebugLines::take_needed_statements() {
  std::vector<std::uint32_t> needed;
  for (std::uint32_t at = 0; at < tree_.top_level.size(); ++at) {
    const Statement& statement = tree_.top_level[at];
    if (statement.kind == StatementKind::File && files_.contains(tree_.arguments(statement)[0].value()))
      needed.push_back(at);
    if (labels_.empty() || !is_name_section(tree_, statement)) continue;
    needed.push_back(at);
    if (!has_offsets_) cut_unused_names(statement);
  }
  return needed;
}

void DebugLines::cut_unused_names(const Statement& section) {
  const std::span<const Statement> lines = slice(tree_.statements, section.items);
  bool is_used = false;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    const bool follows_label = at > 0 && lines[at - 1].kind == StatementKind::Label;
    if (lines[at].kind == StatementKind::Label)
      is_used = (is_used && follows_label) || labels_.contains(tree_.text(lines[at].head));
    if (!is_used)
      cuts_.push_back({lines[at].span.begin, at + 1 < lines.size() ? lines[at + 1].span.begin : lines[at].span.end});
  }
}

}  // namespace ptxkit::isa
