// Formats only what has no syntax error, puts the fenced parts back, and checks that no token has changed.
#include "ptxkit/editor/format.h"

#include <fmt/format.h>

#include <algorithm>

#include "format/layout.h"
#include "ptxkit/parser/parse.h"
#include "ptxkit/preprocessor/directives.h"
#include "ptxkit/preprocessor/expand.h"

namespace ptxkit::editor {
namespace {

std::vector<Span> unparsed_spans(const syntax::Tree& tree) {
  std::vector<Span> spans;
  for (const auto* list : {&tree.top_level, &tree.statements, &tree.function_directives}) {
    for (const syntax::Statement& statement : *list) {
      if (statement.is_unparsed()) spans.push_back(statement.span);
    }
  }
  std::ranges::sort(spans, {}, &Span::begin);
  return spans;
}

// Braces are left out, since an #if may open a block that another closes.
void check_tokens(Reporter& reporter, const SourceFile& source) {
  using enum TokenKind;
  std::vector<Token> open;
  Lexer lexer(source, StringSyntax::FirstQuote, nullptr, Dialect::Expandable);
  for (Token token{.kind = Dot}; token.kind != End; lexer.next(token)) {
    if (token.kind == Invalid) report_invalid_token(reporter, token);
    if (token.kind == LParen || token.kind == LBracket) open.push_back(token);
    if (token.kind != RParen && token.kind != RBracket) continue;
    if (open.empty() || (open.back().kind == LParen) != (token.kind == RParen))
      return void(reporter.error(token.span, "this closes no bracket of its kind"));
    open.pop_back();
  }
  if (!open.empty()) reporter.error(open.back().span, "this bracket is never closed");
}

// An include cannot be parsed alone, and a file whose includes are missing can still be laid out.
std::vector<Diagnostic> errors_of_expandable(const SourceFile& source) {
  Reporter reporter(source);
  if (check_encoding(reporter)) check_tokens(reporter, source);
  if (reporter.error_count() == 0) preprocessor::check_directives(reporter);
  if (reporter.error_count() > 0 || dialect_of(source) == Dialect::Plain) return reporter.take();

  const preprocessor::Expanded expanded = preprocessor::expand({source.name(), std::string(source.text())});
  Reporter of_output(expanded.source);
  if (expanded.errors.empty()) syntax::parse(of_output);
  return of_output.take();
}

// Both files have the same pieces, since only their white space differs.
std::string with_fences_kept(const WrittenFile& written, const SourceFile& laid_out, std::span<const Span> pieces) {
  std::string text;
  std::uint32_t copied = 0;  // Of `laid_out`, or of the source while the formatter is off.
  bool is_off = false;
  for (std::uint32_t at = 0; at < pieces.size(); ++at) {
    if (!written.pieces[at].is(Piece::Kind::Comment) || fence_in(written.text(at)) != (is_off ? Fence::On : Fence::Off))
      continue;
    const std::uint32_t in_source = written.pieces[at].span.end;
    text += is_off ? written.source.text({copied, in_source}) : laid_out.text({copied, pieces[at].end});
    copied = is_off ? pieces[at].end : in_source;
    is_off = !is_off;
  }
  return text.append((is_off ? written.source : laid_out).text().substr(copied));
}

// Where each piece lies in the new text. Throws if that does not hold the same.
std::vector<Span> places_in(const SourceFile& laid_out, const WrittenFile& written, std::span<const Span> verbatim) {
  std::vector<Span> places, moved_verbatim;
  std::size_t offset = 0;
  for (std::uint32_t at = 0; at + 1 < written.pieces.size(); ++at) {
    offset = std::min(laid_out.text().find_first_not_of(" \t\r\n\f", offset), laid_out.text().size());
    const std::size_t size = written.pieces[at].span.size();
    places.push_back({static_cast<std::uint32_t>(offset), static_cast<std::uint32_t>(offset + size)});
    if (std::ranges::binary_search(verbatim, written.pieces[at].span.begin, {}, &Span::begin))
      moved_verbatim.push_back(places.back());
    offset += size;
  }
  const std::vector<Piece> found = pieces_of(laid_out, written.dialect, moved_verbatim);
  for (std::uint32_t at = 0; at < places.size(); ++at) {
    if (found[at].span.begin == places[at].begin && laid_out.text(found[at].span) == written.text(at)) continue;
    throw Error(fmt::format("cannot format {}: the layout would change how line {} is read", written.source.name(),
                            written.source.line_of(written.pieces[at].span.begin)));
  }
  return places;
}

}  // namespace

Formatted format(const SourceFile& source) {
  std::vector<Span> verbatim;
  Formatted result;
  if (written_dialect_of(source) == Dialect::Expandable) {
    result.errors = errors_of_expandable(source);
  } else {
    Reporter reporter(source);
    verbatim = unparsed_spans(syntax::parse(reporter));
    result.errors = reporter.take();
  }
  if (!result.errors.empty()) return result.text = source.text(), result;

  const WrittenFile written(source, verbatim);
  const bool has_crlf = source.text().substr(0, source.text().find('\n') + 1).ends_with("\r\n");
  const SourceFile laid_out(source.name(), lay_out(written, has_crlf ? "\r\n" : "\n"));
  return {with_fences_kept(written, laid_out, places_in(laid_out, written, verbatim))};
}

}  // namespace ptxkit::editor
