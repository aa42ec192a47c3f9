#include <algorithm>
#include <utility>

#include "features/features.h"
#include "fuzz/places.h"
#include "ptxkit/editor/format.h"
#include "ptxkit/parser/parse.h"
#include "ptxkit/parser/print.h"

namespace ptxkit::fuzz {
namespace {

std::string printed_tree(const SourceFile& source) {
  Reporter reporter(source);
  return syntax::print_ptx(syntax::parse(reporter));
}

void try_formatter(const SourceFile& source) {
  const editor::Formatted once = editor::format(source);
  if (!once.errors.empty()) return require(once.text == source.text(), "a file with errors is left alone");
  const SourceFile formatted(source.name(), once.text);
  require(editor::format(formatted).text == once.text, "a second run changes nothing");
  if (editor::written_dialect_of(source) == Dialect::Plain)
    require(printed_tree(formatted) == printed_tree(source), "the tree stays the same");
}

void try_place(const editor::View& view, std::uint32_t offset) {
  const std::string_view text = view.file().source.text();
  require_inside(text, editor::completions_at(view, offset).replaced);
  if (const auto hover = editor::hover_at(view, offset)) require_inside(text, hover->span);
  try {
    for (const editor::Edit& edit : editor::rename(view, offset, "%renamed")) require_inside(text, edit.span);
  } catch (const Error& refusal) {
    require(*refusal.what() != 0, "a refusal has a reason");
  }
}

}  // namespace

void try_editor(std::string_view input) {
  if (input.find("include") != std::string_view::npos) return;
  const auto file = std::make_shared<const editor::IndexedFile>(input.size() % 3 == 0 ? "input.ptx.inc" : "input.ptx",
                                                                std::string(input));
  try {
    try_formatter(file->source);
  } catch (const Error&) {
    // No parser has seen an include, so it may hold tokens that no layout keeps apart. It is then left alone.
    require(file->source.name().ends_with(".inc"), "what parses can be formatted");
  }

  const editor::View view({file}, 0, {});
  std::uint32_t end = 0;
  for (const editor::Highlight& each : editor::highlights_of(view)) {
    require_inside(input, each.span);
    require(std::exchange(end, each.span.end) <= each.span.begin, "highlights are in order");
  }
  // Half of the time at the end, where a file that was cut short is being typed.
  try_place(view, std::min(std::hash<std::string_view>{}(input) % (2 * input.size() + 1), input.size()));
}

}  // namespace ptxkit::fuzz
