// What the preprocessor moves about: a token or comment, with its text and where it was written.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "ptxkit/diagnostics/diagnostic.h"
#include "ptxkit/lexer/token.h"

namespace ptxkit::preprocessor {

/// What lies before a word.
enum class Gap : std::uint8_t { None, Spaces, Line, BlankLine };

struct Word {
  std::string_view text;
  Span span;                        ///< In the file of `use`. For a word that replaced a name, that of the name.
  std::uint32_t use = 0;            ///< An index into the source map's uses.
  TokenKind kind = TokenKind::End;  ///< End for a comment.
  Gap gap = Gap::None;
  std::uint8_t spaces = 0;
  bool is_substituted : 1 = false;
  bool is_numbered : 1 = false;  ///< A register that an index made, so a list of one rather than a stem.

  [[nodiscard]] bool is(TokenKind other) const { return kind == other; }
  [[nodiscard]] bool is_comment() const { return kind == TokenKind::End; }
  [[nodiscard]] bool starts_line() const { return gap >= Gap::Line; }
  [[nodiscard]] bool is_for_linter() const;
  /// 1 for an opening bracket of any kind, and -1 for a closing one.
  [[nodiscard]] int nesting() const;

  void take_gap_of(const Word& other) {
    gap = other.gap;
    spaces = other.spaces;
  }
};

using Words = std::span<const Word>;

/// Ends the expansion.
struct Mistake {
  Mistake(const Word& word, std::string message, std::string help = {})
      : use(word.use), span(word.span), message(std::move(message)), help(std::move(help)) {}
  static Mistake limit(const Word& word, std::string message);

  std::uint32_t use;
  Span span;
  std::string message;
  std::string help;
  std::string_view rule = kInvalidPtx;
};

/// Whether the word is the name of a modifier or a component, which is never replaced.
bool follows_dot(Words words, std::size_t at);

/// The index of the bracket that closes the one at `open`. Throws a Mistake.
std::size_t closing_bracket(Words words, std::size_t open);

/// The parts between the separators that lie outside brackets. No words have no parts.
std::vector<Words> split_at(Words words, TokenKind separator);

/// Their text, on one line.
std::string spelling_of(Words words);

}  // namespace ptxkit::preprocessor
