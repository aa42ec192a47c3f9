#pragma once

#include <cstdint>
#include <string_view>

#include "ptxkit/diagnostics/source.h"

namespace ptxkit {

// clang-format off
#define PTXKIT_TOKEN_KINDS(X)                                                                                  \
  X(Dot) X(Comma) X(Semicolon) X(Colon) X(DoubleColon)                                                         \
  X(LParen) X(RParen) X(LBracket) X(RBracket) X(LBrace) X(RBrace)                                              \
  X(Plus) X(Minus) X(Star) X(Slash) X(LAngle) X(RAngle) X(Equals) X(Percent) X(Exclaim) X(Pipe) X(Ampersand)   \
  X(Caret) X(Tilde) X(At) X(Question)                                                                          \
  X(Identifier) X(Register)                                                                                    \
  X(DecimalInteger) X(HexInteger) X(BinaryInteger) X(OctalInteger)                                             \
  X(Float) X(FloatExponent) X(HexFloatSingle) X(HexFloatDouble)                                                \
  X(StringLiteral) X(LineMarker) X(Directive) X(DotDot) X(Invalid) X(End)
// clang-format on

enum class TokenKind : std::uint8_t {
#define PTXKIT_ENUMERATOR(name) name,
  PTXKIT_TOKEN_KINDS(PTXKIT_ENUMERATOR)
#undef PTXKIT_ENUMERATOR
};

std::string_view name_of(TokenKind kind);

constexpr bool is_integer(TokenKind kind) {
  return kind >= TokenKind::DecimalInteger && kind <= TokenKind::OctalInteger;
}

/// PTX makes no difference between names with and without `%`.
constexpr bool is_name(TokenKind kind) { return kind == TokenKind::Identifier || kind == TokenKind::Register; }

struct Token {
  TokenKind kind = TokenKind::End;
  Span span;
};

}  // namespace ptxkit
