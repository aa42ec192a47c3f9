#include "ptxkit/lexer/lexer.h"

#include <fmt/format.h>

#include <array>
#include <cctype>

#include "ptxkit/support/text.h"

namespace ptxkit {

std::string_view name_of(TokenKind kind) {
#define PTXKIT_NAME(name) #name,
  static constexpr std::array kNames{PTXKIT_TOKEN_KINDS(PTXKIT_NAME)};
#undef PTXKIT_NAME
  return kNames[static_cast<std::size_t>(kind)];
}

void Lexer::record_comment(Span span) {
  // The parser looks ahead with a copy of the lexer, so a comment may be met twice.
  if (comments_ != nullptr && (comments_->empty() || comments_->back().begin < span.begin)) comments_->push_back(span);
}

Dialect dialect_of(const SourceFile& source) {
  Lexer lexer(source, StringSyntax::FirstQuote, nullptr, Dialect::Expandable);
  // A byte-order mark is one error, and should not make another of each directive.
  if (source.text().starts_with("\xEF\xBB\xBF")) lexer.seek(3);
  Token token;
  lexer.next(token);
  if (token.kind != TokenKind::Directive || split(source.text(token.span), "# \t").front() != "pragma")
    return Dialect::Plain;
  lexer.next(token);
  return source.text(token.span) == "expand" ? Dialect::Expandable : Dialect::Plain;
}

TokenList tokenize(Reporter& reporter) {
  TokenList list;
  if (!check_encoding(reporter)) return list;
  Lexer lexer(reporter.source(), StringSyntax::Escapes, &list.comments, dialect_of(reporter.source()));
  Token token;
  for (lexer.next(token); token.kind != TokenKind::End; lexer.next(token)) {
    if (token.kind == TokenKind::Invalid) report_invalid_token(reporter, token);
    list.tokens.push_back(token);
  }
  return list;
}

std::string_view value_of(const SourceFile& source, Token token) {
  const std::string_view text = source.text(token.span);
  return token.kind == TokenKind::StringLiteral ? text.substr(1, text.size() - 2) : text;
}

void report_invalid_token(Reporter& reporter, Token token) {
  const std::string_view text = reporter.source().text(token.span);
  const auto first = static_cast<unsigned char>(text.front());
  if (first == 0 || first >= 0x80) return;  // check_encoding has reported it.

  if (text.starts_with("/*")) {
    reporter.error({token.span.begin, token.span.begin + 2}, "this comment is never closed").help("end it with '*/'");
  } else if (first == '"') {
    reporter.error(token.span, "this string is not closed on its line");
  } else if (first == '#' && text.size() > 1) {
    const std::string_view word = split(text.substr(1), " \t<\"(").front();
    reporter
        .error(token.span, fmt::format("{} is a preprocessor directive, and PTX is not preprocessed",
                                       quote(fmt::format("#{}", word))))
        .help("put '#pragma expand' before all other directives, or run the file through 'cpp -P' first");
  } else if (std::isdigit(first) != 0) {
    reporter.error(token.span, fmt::format("malformed number {}", quote(text)))
        .help("numbers look like 42, 42U, 0x2A, 052, 0b101, 1.5, 1e-3, 0f and 8 hex digits, or 0d and 16");
  } else {
    reporter.error(token.span, fmt::format("stray {} in the file", quote(printable(text))));
  }
}

}  // namespace ptxkit
