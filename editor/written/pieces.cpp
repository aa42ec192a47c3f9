#include "written/pieces.h"

#include <algorithm>
#include <array>
#include <cctype>

namespace ptxkit::editor {
namespace {

Piece::Kind kind_of(TokenKind token) {
  using enum TokenKind;
  using Kind = Piece::Kind;
  switch (token) {
    case Identifier:
    case Register: return Kind::Name;
    case Dot: return Kind::DotWord;
    case Float:
    case FloatExponent:
    case HexFloatSingle:
    case HexFloatDouble: return Kind::Number;
    case StringLiteral: return Kind::String;
    case LParen:
    case LBracket:
    case LBrace: return Kind::Open;
    case RParen:
    case RBracket:
    case RBrace: return Kind::Close;
    case Comma: return Kind::Comma;
    case Semicolon: return Kind::Semicolon;
    case Colon: return Kind::Colon;
    case At: return Kind::At;
    case Directive: return Kind::Directive;
    case LineMarker: return Kind::Verbatim;
    case Invalid: return Kind::Invalid;
    case End: return Kind::End;
    default: return is_integer(token) ? Kind::Number : Kind::Operator;
  }
}

// Whether a token that touches a piece is more of it.
bool extends(const SourceFile& source, const Piece& piece, Token token) {
  constexpr auto kPairs = std::to_array<std::string_view>({"<<", ">>", "<=", ">=", "==", "!=", "&&", "||"});
  const std::string_view text = source.text(piece.span);
  if (token.kind == TokenKind::End) return false;
  if (piece.is(Piece::Kind::Operator))
    return std::ranges::count(kPairs, source.text({piece.span.begin, token.span.end})) > 0;
  if (!piece.is(Piece::Kind::Name) && !piece.is(Piece::Kind::DotWord)) return false;
  if (text.ends_with('.') || text.ends_with(':')) return token.kind == TokenKind::Identifier || is_integer(token.kind);
  if (token.kind == TokenKind::Dot) return piece.is(Piece::Kind::Name);
  // As in `.sp::2:4`.
  const bool is_ratio = token.kind == TokenKind::Colon && text.find("::") != std::string_view::npos &&
                        std::isdigit(static_cast<unsigned char>(source.text().data()[token.span.end])) != 0;
  return token.kind == TokenKind::DoubleColon || is_ratio;
}

}  // namespace

std::vector<Piece> pieces_of(const SourceFile& source, Dialect dialect, std::span<const Span> verbatim) {
  std::vector<Piece> pieces;
  const auto add = [&](Piece::Kind kind, Span span) {
    const std::string_view between = source.text({pieces.empty() ? 0 : pieces.back().span.end, span.begin});
    const auto lines = pieces.empty() ? 1 : std::ranges::count(between, '\n');
    pieces.push_back({span, kind,
                      lines > 1         ? Gap::BlankLine
                      : lines > 0       ? Gap::Line
                      : between.empty() ? Gap::None
                                        : Gap::Spaces});
  };
  std::vector<Span> comments;
  Lexer lexer(source, StringSyntax::FirstQuote, &comments, dialect);
  for (Token token{.kind = TokenKind::Invalid}; token.kind != TokenKind::End; comments.clear()) {
    lexer.next(token);
    for (Span comment : comments) {
      while (source.text(comment).ends_with('\r')) --comment.end;
      add(Piece::Kind::Comment, comment);
    }
    if (!verbatim.empty() && verbatim.front().begin == token.span.begin) {
      add(Piece::Kind::Verbatim, verbatim.front());
      lexer.seek(verbatim.front().end);
      verbatim = verbatim.subspan(1);
    } else if (!pieces.empty() && pieces.back().span.end == token.span.begin && extends(source, pieces.back(), token)) {
      pieces.back().span.end = token.span.end;
    } else {
      add(kind_of(token.kind), token.span);
    }
  }
  return pieces;
}

}  // namespace ptxkit::editor
