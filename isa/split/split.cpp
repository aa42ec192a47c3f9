#include "ptxkit/isa/split.h"

#include <fmt/format.h>

#include <algorithm>

#include "ptxkit/diagnostics/limit.h"
#include "ptxkit/support/text.h"
#include "split/debug_lines.h"
#include "split/uses.h"

namespace ptxkit::isa {
namespace {

using syntax::Statement;
using syntax::StatementKind;

constexpr std::size_t kMaxParts = 10000;
// Each part copies what its kernels share, so the parts can be far larger than the whole.
constexpr std::uint64_t kMaxSplitBytes = std::uint64_t{4} << 30;
constexpr std::uint64_t kMaxSplitStatements = 1 << 23;

// Where the text of each top-level statement ends: after the comments on its last line, and that line's break.
std::vector<std::uint32_t> ends_of_statements(const syntax::Tree& tree) {
  const std::string_view text = tree.source->text();
  std::vector<std::uint32_t> ends;
  for (const Statement& statement : tree.top_level) {
    std::size_t end = text.find_first_not_of(" \t\r", statement.span.end);
    for (auto comment = std::ranges::lower_bound(tree.comments, end, {}, &Span::begin);
         comment != tree.comments.end() && comment->begin == end; ++comment) {
      end = text.find_first_not_of(" \t\r", comment->end);
    }
    ends.push_back(end >= text.size() ? text.size() : end + (text[end] == '\n' ? 1 : 0));
  }
  ends.back() = text.size();
  return ends;
}

std::vector<Span> pieces_of(const syntax::Tree& tree, std::vector<std::uint32_t> statements,
                            std::span<const std::uint32_t> ends) {
  DebugLines lines(tree);
  for (const std::uint32_t at : statements) lines.add(tree.top_level[at]);
  std::ranges::copy(lines.take_needed_statements(), std::back_inserter(statements));
  std::ranges::sort(statements);
  std::vector<Span> cuts = lines.cuts();
  std::ranges::sort(cuts, {}, &Span::begin);

  std::vector<Span> pieces;
  auto cut = cuts.begin();
  for (const std::uint32_t at : statements) {
    std::uint32_t begin = at == 0 ? 0 : ends[at - 1];
    for (; cut != cuts.end() && cut->begin < ends[at]; begin = cut++->end) {
      if (begin < cut->begin) pieces.push_back({begin, cut->begin});
    }
    pieces.push_back({begin, ends[at]});
  }
  return pieces;
}

// Compilers keep string literals in .global, and never write to them.
bool is_literal(std::string_view name) { return name.starts_with("$str") || name.starts_with("__unnamed_"); }

void warn_of_changes(const Module& module, const Uses& uses, std::span<const std::size_t> copies,
                     std::vector<Diagnostic>& warnings) {
  const syntax::Tree& tree = *module.tree;
  for (const Variable& variable : module.variables) {
    const Span name = module.syntax_of(variable).name;
    const std::size_t count = copies[uses.statement_at(name)];
    if (variable.space != Space::Global || !variable.is_defined || count < 2 || is_literal(tree.text(name))) continue;
    warnings.push_back(split_warning(
        *tree.source, name,
        fmt::format("{} parts each get their own copy of the writable global {}", count, quote(tree.text(name))),
        "what a kernel or the host writes to one copy, the others do not see; keep those kernels in one part, or pass "
        "a pointer"));
  }
  for (const Function& function : module.functions) {
    const Span name = module.syntax_of(function).name;
    if (!function.is_entry || !function.is_defined || copies[uses.statement_at(name)] < 2) continue;
    warnings.push_back(split_warning(
        *tree.source, name,
        fmt::format("the kernel {} is also copied into the parts that take its address", quote(function.name))));
  }
  const auto dropped = std::ranges::find_if(tree.top_level, [&](const Statement& each) {
    return each.kind == StatementKind::Section && each.items.count > 0 && !DebugLines::is_name_section(tree, each);
  });
  if (dropped == tree.top_level.end()) return;
  warnings.push_back(
      split_warning(*tree.source, dropped->head,
                    "the debug sections describe the whole module, so the parts keep only their line numbers"));
}

}  // namespace

Diagnostic split_warning(const SourceFile& source, Span span, std::string message, std::string help) {
  return {.severity = Severity::Warning,
          .rule = "split",
          .message = std::move(message),
          .file = source.name_at(span),
          .place = source.place(span),
          .help = std::move(help)};
}

Split split_module(const Module& module, std::size_t max_kernels) {
  Split split;
  for (const Function& function : module.functions) {
    if (!function.is_entry || !function.is_defined) continue;
    if (split.parts.empty() || split.parts.back().kernels.size() == max_kernels) split.parts.emplace_back();
    split.parts.back().kernels.push_back(function.name);
  }
  if (split.parts.size() < 2) return {};
  if (split.parts.size() > kMaxParts)
    throw LimitExceeded(fmt::format("a split makes at most {} parts; put more kernels into each", kMaxParts));

  const Uses uses(module);
  const std::vector<std::uint32_t> ends = ends_of_statements(*module.tree);
  std::vector<std::size_t> copies(ends.size());
  std::uint64_t all_statements = 0;
  std::uint64_t all_bytes = 0;
  for (Part& part : split.parts) {
    const std::vector<std::uint32_t> statements = uses.closure(part.kernels);
    for (const std::uint32_t at : statements) ++copies[at];
    part.pieces = pieces_of(*module.tree, statements, ends);
    all_statements += statements.size();
    for (const Span piece : part.pieces) all_bytes += piece.size();
    if (all_statements > kMaxSplitStatements || all_bytes > kMaxSplitBytes) {
      throw LimitExceeded(
          fmt::format("the parts would hold more than {} GiB or {} declarations; put more kernels into each",
                      kMaxSplitBytes >> 30, kMaxSplitStatements));
    }
  }
  warn_of_changes(module, uses, copies, split.warnings);
  return split;
}

}  // namespace ptxkit::isa
