#include "token_stream.h"

#include <fmt/format.h>

#include <cctype>

#include "ptxkit/support/text.h"

namespace ptxkit::syntax {

using enum TokenKind;

TokenStream::TokenStream(Reporter& reporter, std::vector<Span>& comments)
    : reporter_(reporter),
      text_(reporter.source().text().data()),
      lexer_(reporter.source(), StringSyntax::FirstQuote, &comments) {
  advance();
}

bool TokenStream::starts_line() const { return text({previous_end_, begin()}).find('\n') != std::string_view::npos; }

std::string_view TokenStream::peek_dot_word() const {
  if (!at(Dot)) return {};
  Token word;
  Lexer(lexer_).next(word);
  return word.kind == Identifier && word.span.begin == token_.span.end ? text(word.span) : std::string_view{};
}

Span TokenStream::take_dot_word() {
  const Span dot = expect(Dot, "'.'");
  if (!at(Identifier) || !touches_previous()) {
    fail(dot, "a name must follow this dot directly", at(Identifier) ? "remove the space after the dot" : "");
  }
  advance();
  while (at(DoubleColon) && touches_previous()) {
    const Span colons = advance();
    if (!(at(Identifier) || is_integer(token_.kind)) || !touches_previous()) fail(colons, "a name must follow '::'");
    const bool is_ratio = at(DecimalInteger) && next_byte() == ':' &&
                          std::isdigit(static_cast<unsigned char>(text_[token_.span.end + 1])) != 0;
    advance();
    if (is_ratio && accept(Colon)) advance();
  }
  return since(dot.begin);
}

Span TokenStream::take_name_and_modifiers() {
  const Span name = token_.span;
  lexer_.skip_plain_modifiers();
  token_.span.end = lexer_.offset();
  advance();
  return name;
}

bool TokenStream::accept_dot_word(std::string_view word) {
  if (peek_dot_word() != word) return false;
  advance();
  advance();
  return true;
}

std::uint32_t TokenStream::take_decimal_list() {
  const std::uint32_t count = 1 + lexer_.skip_decimal_list();
  token_.span.end = lexer_.offset();
  advance();
  return count;
}

void TokenStream::skip_text_through(std::string_view marker) {
  const std::size_t found = reporter_.source().text().find(marker, begin());
  if (found == std::string_view::npos) fail(token_.span, fmt::format("this text has no {}", marker));
  token_.span.end = found + marker.size();
  lexer_.seek(token_.span.end);
  advance();
}

void TokenStream::fail(Span span, std::string message, std::string help) {
  reporter_.error(span, std::move(message)).help(std::move(help));
  throw SyntaxError{};
}

void TokenStream::fail_expecting(std::string_view what) {
  if (at(Invalid)) {
    report_invalid_token(reporter_, token_);
    throw SyntaxError{};
  }
  const Span after_previous{previous_end_, previous_end_};
  if (at(End)) fail(after_previous, fmt::format("expected {}, but the file ends", what));
  Span found = token_.span;
  found.end += peek_dot_word().size();
  // What is missing at the end of a line belongs to that line.
  const bool is_unfinished_line = starts_line() && what.find("';'") != std::string_view::npos;
  fail(is_unfinished_line ? after_previous : found, fmt::format("expected {}, found {}", what, quote(text(found))));
}

void TokenStream::fail_limit(Span span, std::string message) {
  reporter_.limit_exceeded(span, std::move(message));
  throw SyntaxError{};
}

}  // namespace ptxkit::syntax
