#include "fuzz/places.h"
#include "ptxkit/isa/check.h"
#include "ptxkit/isa/split.h"
#include "ptxkit/lexer/lexer.h"
#include "ptxkit/lint/lint.h"
#include "ptxkit/parser/parse.h"
#include "ptxkit/parser/print.h"

namespace ptxkit::fuzz {
namespace {

void try_lexer(const SourceFile& source) {
  Reporter reporter(source);
  std::uint32_t end = 0;
  for (const Token& token : tokenize(reporter).tokens) {
    require_inside(source.text(), token.span);
    require(!token.span.empty() && token.span.begin >= end, "tokens are in order");
    end = token.span.end;
  }
  require_sound(source, reporter.take());
}

void try_valid_module(const lint::CheckedFile& file, const std::string& printed) {
  const lint::CheckedFile again(SourceFile("printed", printed));
  require(again.errors.empty(), "a valid module is valid when printed");
  require(syntax::print_ptx(again.tree) == printed, "printing is stable");

  const isa::Split split = isa::split_module(file.module, 1);
  require_sound(file.source, split.warnings);
  for (const isa::Part& part : split.parts) {
    for (const Span piece : part.pieces) require_inside(file.source.text(), piece);
  }
}

}  // namespace

void try_ptx(std::string_view input) {
  const lint::CheckedFile file(preprocessor::Expanded{SourceFile("input", std::string(input))});
  require_sound(file.source, lint::lint(file, {.levels = {{"all", Level::Warn}}, .records_usage = true}).diagnostics);

  const std::string printed = syntax::print_ptx(file.tree);
  Reporter of_checker(file.source);
  lint::control_flow_graphviz(isa::check(file.tree, of_checker));
  if (file.errors.empty()) try_valid_module(file, printed);

  // These would take most of the time, and a short file shows them all that a long one does.
  constexpr std::size_t kLongestDumped = 2048;
  if (input.size() > kLongestDumped) return;
  try_lexer(file.source);
  syntax::dump_outline(file.tree);
  syntax::dump_json(file.tree);
}

}  // namespace ptxkit::fuzz
