#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ptxkit/lexer/lexer.h"

namespace ptxkit::syntax {

/// Thrown, after the error was reported, to abandon the statement being parsed.
struct SyntaxError {};

/// The parser's view of the tokens: the current one, and the words that ptxas makes of touching ones.
class TokenStream {
 public:
  TokenStream(Reporter& reporter, std::vector<Span>& comments);

  [[nodiscard]] const Token& token() const { return token_; }
  [[nodiscard]] bool at(TokenKind kind) const { return token_.kind == kind; }
  [[nodiscard]] std::string_view text(Span span) const { return {text_ + span.begin, span.size()}; }
  [[nodiscard]] std::uint32_t begin() const { return token_.span.begin; }
  [[nodiscard]] std::uint32_t previous_end() const { return previous_end_; }
  /// From `begin` to the end of the last token taken.
  [[nodiscard]] Span since(std::uint32_t begin) const { return {begin, previous_end_}; }
  [[nodiscard]] bool touches_previous() const { return token_.span.begin == previous_end_; }
  /// The byte right after the current token, which tells `<` from `<<` and `<=`.
  [[nodiscard]] char next_byte() const { return text_[token_.span.end]; }
  [[nodiscard]] bool starts_line() const;

  Span advance() {
    const Span taken = token_.span;
    previous_end_ = taken.end;
    do {
      lexer_.next(token_);
    } while (token_.kind == TokenKind::LineMarker);
    return taken;
  }

  bool accept(TokenKind kind) {
    if (!at(kind)) return false;
    advance();
    return true;
  }

  Span expect(TokenKind kind, std::string_view what) {
    if (!at(kind)) fail_expecting(what);
    return advance();
  }

  /// The word after the current dot, without taking it; empty if there is no dot or nothing touches it.
  [[nodiscard]] std::string_view peek_dot_word() const;
  /// Takes `.word`, `.word::part::part` or `.word::2:4`.
  Span take_dot_word();
  /// Takes the current name, and the modifiers that follow it if they are plain. Returns the name.
  Span take_name_and_modifiers();
  bool accept_dot_word(std::string_view word);

  /// Takes the current decimal and all that follow it in a plain list but the last. Returns their number.
  std::uint32_t take_decimal_list();

  /// Takes all text up to and including `marker`, whether it is made of tokens or not.
  void skip_text_through(std::string_view marker);

  [[noreturn]] void fail(Span span, std::string message, std::string help = {});
  [[noreturn]] void fail_expecting(std::string_view what);
  [[noreturn]] void fail_limit(Span span, std::string message);

 protected:
  [[nodiscard]] Reporter& reporter() const { return reporter_; }

 private:
  Reporter& reporter_;
  const char* text_;
  Lexer lexer_;
  Token token_;
  std::uint32_t previous_end_ = 0;
};

}  // namespace ptxkit::syntax
