// The scanner. re2c turns this file into C++ at build time.
#include "ptxkit/lexer/lexer.h"

namespace ptxkit {

/*!re2c
  re2c:define:YYCTYPE = "unsigned char";
  re2c:define:YYCURSOR = cursor;
  re2c:define:YYMARKER = marker;
  re2c:yyfill:enable = 0;

  digit    = [0-9];
  hex      = [0-9a-fA-F];
  follow   = [a-zA-Z0-9_$];
  blank    = [ \t];
  space    = [ \t\r\n\f];
  exponent = [eE] [+-]? digit+;
  fraction = digit+ "." digit* | "." digit+;
  quoted   = ["] [^"\n\x00]* ["];
*/

void Lexer::next(Token& token) {
  using enum TokenKind;
  const auto* const text = reinterpret_cast<const unsigned char*>(text_.data());
  const unsigned char* const end = text + text_.size();
  const unsigned char* cursor = text + offset_;
  const unsigned char* start = nullptr;
  const unsigned char* marker = nullptr;
  const auto span = [&] {
    return Span{static_cast<std::uint32_t>(start - text), static_cast<std::uint32_t>(cursor - text)};
  };
  const auto emit = [&](TokenKind kind) {
    token.kind = kind;
    token.span = span();
    offset_ = token.span.end;
  };
  // The `1.` of `.cta_group::1.sync`, or the `4.` of `.sp::2:4.x1`, is a whole number and the next modifier's dot.
  const auto emit_float = [&](TokenKind kind) {
    const std::size_t dot = text_.substr(span().begin, span().size()).find('.');
    const std::string_view before = text_.substr(0, span().begin);
    const bool follows_ratio = before.size() > 4 && before.ends_with(':') && before.substr(before.size() - 4).starts_with("::");
    const bool in_modifier = dot != 0 && dot != std::string_view::npos && (before.ends_with("::") || follows_ratio);
    if (in_modifier) cursor = start + dot;
    emit(in_modifier ? DecimalInteger : kind);
  };

  for (;;) {
    start = cursor;
    /*!re2c
      space+                  { continue; }
      "//" [^\n\x00]*         { record_comment(span()); continue; }
      "/*" {
        const std::size_t close = text_.find("*/", span().end);
        cursor = close == std::string_view::npos ? end : text + close + 2;
        if (close == std::string_view::npos) return emit(Invalid);
        record_comment(span());
        continue;
      }

      "."  { return emit(Dot); }       ","  { return emit(Comma); }     ";"  { return emit(Semicolon); }
      ":"  { return emit(Colon); }     "::" { return emit(DoubleColon); }
      "("  { return emit(LParen); }    ")"  { return emit(RParen); }
      "["  { return emit(LBracket); }  "]"  { return emit(RBracket); }
      "{"  { return emit(LBrace); }    "}"  { return emit(RBrace); }
      "+"  { return emit(Plus); }      "-"  { return emit(Minus); }     "*"  { return emit(Star); }
      "/"  { return emit(Slash); }     "<"  { return emit(LAngle); }    ">"  { return emit(RAngle); }
      "="  { return emit(Equals); }    "%"  { return emit(Percent); }   "!"  { return emit(Exclaim); }
      "|"  { return emit(Pipe); }      "&"  { return emit(Ampersand); } "^"  { return emit(Caret); }
      "~"  { return emit(Tilde); }     "@"  { return emit(At); }        "?"  { return emit(Question); }

      [a-zA-Z_] follow* | "$" follow+   { return emit(Identifier); }
      "%" follow+                       { return emit(Register); }

      ("0" | [1-9] digit*) "U"?         { return emit(DecimalInteger); }
      '0x' hex+ "U"?                    { return emit(HexInteger); }
      '0b' [01]+ "U"?                   { return emit(BinaryInteger); }
      "0" [0-7]+ "U"?                   { return emit(OctalInteger); }
      fraction                          { return emit_float(Float); }
      (fraction | digit+) exponent      { return emit_float(FloatExponent); }
      '0f' hex{8}                       { return emit(HexFloatSingle); }
      '0d' hex{16}                      { return emit(HexFloatDouble); }

      // A modifier may start with a digit: .2d, .16x64b, .L2::128B. Elsewhere such a word is a broken number.
      "." digit+ [a-zA-Z_]              { cursor = start + 1; return emit(Dot); }
      digit follow* {
        const bool in_modifier = start != text && (start[-1] == '.' || start[-1] == ':');
        return emit(in_modifier ? Identifier : Invalid);
      }

      ".." {
        if (dialect_ == Dialect::Expandable) return emit(DotDot);
        --cursor;
        return emit(Dot);
      }
      ("0" | [1-9] digit*) ".." {
        cursor -= dialect_ == Dialect::Expandable ? 2 : 1;
        return dialect_ == Dialect::Expandable ? emit(DecimalInteger) : emit_float(Float);
      }

      ["] {
        while (cursor != end && *cursor != '"' && *cursor != '\n') {
          const bool escapes = strings_ == StringSyntax::Escapes && *cursor == '\\' && cursor + 1 != end;
          cursor += escapes ? 2 : 1;
        }
        // A string may span lines. But if the next quote seems to open another string, this one was left open.
        if (const std::size_t close = text_.find('"', span().end); *cursor == '\n' && close != std::string_view::npos) {
          if (text_.substr(close + 1, 1).find_first_not_of(" \t\r\n,;") == std::string_view::npos) cursor = text + close;
        }
        if (*cursor != '"') return emit(Invalid);
        ++cursor;
        return emit(StringLiteral);
      }

      "#" blank* ("line" blank+)? digit+ blank+ quoted (blank+ digit+)*  { return emit(LineMarker); }
      "#" blank* [a-z]+ {
        if (dialect_ == Dialect::Expandable) return emit(Directive);
        while (*cursor != '\r' && *cursor != '\n' && *cursor != '\0') ++cursor;
        return emit(Invalid);
      }
      [\x80-\xff]+                      { return emit(Invalid); }
      [\x00] {
        if (start != end) return emit(Invalid);
        cursor = end;
        return emit(End);
      }
      *                                 { return emit(Invalid); }
    */
  }
}

std::uint32_t Lexer::skip_decimal_list() {
  const auto* const text = reinterpret_cast<const unsigned char*>(text_.data());
  const unsigned char* cursor = text + offset_;
  const unsigned char* marker = nullptr;
  for (std::uint32_t count = 0;; ++count) {
    const unsigned char* const start = cursor;
    // Eighteen digits cannot overflow, and the comma that must follow shows that no operator does.
    /*!re2c
      "," space* ("0" | [1-9] digit{0,17}) / ","  { continue; }
      * {
        offset_ = static_cast<std::uint32_t>(start - text);
        return count;
      }
    */
  }
}

void Lexer::skip_plain_modifiers() {
  const auto* const text = reinterpret_cast<const unsigned char*>(text_.data());
  const unsigned char* cursor = text + offset_;
  const unsigned char* marker = nullptr;
  /*!re2c
    ("." [a-zA-Z_] follow*)+ / (space | ";")  { offset_ = static_cast<std::uint32_t>(cursor - text); return; }
    *                                         { return; }
  */
}

}  // namespace ptxkit
