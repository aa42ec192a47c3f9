#pragma once

#include <string>
#include <vector>

#include "ptxkit/diagnostics/reporter.h"
#include "ptxkit/lexer/token.h"

namespace ptxkit {

/// Where a string literal ends.
enum class StringSyntax : std::uint8_t {
  Escapes,     ///< `\"` does not end it, as the token table says.
  FirstQuote,  ///< At the first `"`, as in ptxas.
};

enum class Dialect : std::uint8_t {
  Plain,
  Expandable,  ///< `#word` and `..` are tokens.
};

/// Expandable if the file's first directive is `#pragma expand`.
Dialect dialect_of(const SourceFile& source);

/// Yields one token at a time. The parser pulls from it, so that a large module's tokens are never stored.
class Lexer {
 public:
  /// The spans of comments are appended to `comments`, if given.
  Lexer(const SourceFile& source, StringSyntax strings, std::vector<Span>* comments = nullptr,
        Dialect dialect = Dialect::Plain)
      : text_(source.text()), strings_(strings), dialect_(dialect), comments_(comments) {}

  /// Stores the next token, or End for ever once the text is used up.
  void next(Token& token);

  /// Skips any number of `, 123` and returns how many. Most of a data table is read by this loop alone.
  std::uint32_t skip_decimal_list();

  /// Skips any number of touching `.word`, which is most of an instruction's mnemonic.
  void skip_plain_modifiers();

  [[nodiscard]] std::uint32_t offset() const { return offset_; }
  void seek(std::uint32_t offset) { offset_ = offset; }

 private:
  void record_comment(Span span);

  std::string_view text_;
  StringSyntax strings_;
  Dialect dialect_;
  std::vector<Span>* comments_;
  std::uint32_t offset_ = 0;
};

struct TokenList {
  std::vector<Token> tokens;  ///< Without the End token.
  std::vector<Span> comments;
};

/// All tokens of the reporter's file. Invalid ones are reported and kept.
TokenList tokenize(Reporter& reporter);

/// A token's text; for a string, what stands between the quotes.
std::string_view value_of(const SourceFile& source, Token token);

/// Reports why a token is Invalid.
void report_invalid_token(Reporter& reporter, Token token);

/// Reports a byte-order mark and bytes that PTX does not allow. Returns false if the file is not worth reading on.
bool check_encoding(Reporter& reporter);

}  // namespace ptxkit
