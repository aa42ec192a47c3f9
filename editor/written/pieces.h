// A file's text in the units that a person sees: `ld.global.f32` is one piece, and so are `<<` and a comment.
#pragma once

#include <span>
#include <vector>

#include "ptxkit/lexer/lexer.h"

namespace ptxkit::editor {

/// What lies before a piece.
enum class Gap : std::uint8_t { None, Spaces, Line, BlankLine };

struct Piece {
  enum class Kind : std::uint8_t {
    Name,     ///< With the modifiers or the component that touch it.
    DotWord,  ///< `.reg`, `.shared::cta`
    Number,
    String,
    Operator,
    Open,  ///< Any bracket.
    Close,
    Comma,
    Semicolon,
    Colon,
    At,
    Directive,  ///< `#define`
    Verbatim,   ///< A line marker, or a statement that is not parsed.
    Comment,
    Invalid,
    End,
  };

  Span span;
  Kind kind = Kind::End;
  Gap gap = Gap::None;

  [[nodiscard]] bool is(Kind other) const { return kind == other; }
  [[nodiscard]] bool starts_line() const { return gap >= Gap::Line; }
};

/// The last is End. `verbatim` is in order, and each of its spans becomes one piece.
std::vector<Piece> pieces_of(const SourceFile& source, Dialect dialect, std::span<const Span> verbatim);

}  // namespace ptxkit::editor
