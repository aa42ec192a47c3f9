#include "ptxkit/lexer/lexer.h"

#include "support/helpers.h"

namespace ptxkit::test {
namespace {

std::string kinds_of(const std::string& text) {
  const SourceFile source("t", text);
  Reporter reporter(source);
  std::string kinds;
  for (const Token& token : tokenize(reporter).tokens)
    kinds.append(kinds.empty() ? "" : " ").append(name_of(token.kind));
  return kinds;
}

std::string first_error(const std::string& text) {
  const SourceFile source("t", text);
  Reporter reporter(source);
  tokenize(reporter);
  const std::vector<Diagnostic> errors = reporter.take();
  return errors.empty() ? "" : errors.front().message;
}

}  // namespace

TEST_CASE("each kind of token", "[lexer]") {
  CHECK(kinds_of(". , ; : :: ( ) [ ] { }") ==
        "Dot Comma Semicolon Colon DoubleColon LParen RParen LBracket RBracket LBrace RBrace");
  CHECK(kinds_of("+-*/<>=% !|&^~@?") ==
        "Plus Minus Star Slash LAngle RAngle Equals Percent Exclaim Pipe Ampersand Caret Tilde At Question");
  CHECK(kinds_of("kernel_main _tmp $L__BB0_1 _") == "Identifier Identifier Identifier Identifier");
  CHECK(kinds_of("%r0 %1 %tid.x") == "Register Register Register Dot Identifier");
  CHECK(kinds_of("0 42U 0x2A 0b101U 052") == "DecimalInteger DecimalInteger HexInteger BinaryInteger OctalInteger");
  CHECK(kinds_of("3.14 1. .5 2.5e10 1e-5 .5e1") == "Float Float Float FloatExponent FloatExponent FloatExponent");
  CHECK(kinds_of("0f3F800000 0D3FF0000000000000") == "HexFloatSingle HexFloatDouble");
  CHECK(kinds_of("mov.u32 %r0, 42;") == "Identifier Dot Identifier Register Comma DecimalInteger Semicolon");
  CHECK(kinds_of("#line 3 \"a.cu\"\n# 4 \"b.cu\" 1") == "LineMarker LineMarker");
}

TEST_CASE("modifiers may start with digits", "[lexer]") {
  CHECK(kinds_of(".2d.16x64b") == "Dot Identifier Dot Identifier");
  CHECK(kinds_of(".L2::128B") == "Dot Identifier DoubleColon Identifier");
  CHECK(kinds_of(".cta_group::1.e4m3") == "Dot Identifier DoubleColon DecimalInteger Dot Identifier");
}

TEST_CASE("tokens have spans, and comments are kept apart", "[lexer]") {
  const SourceFile source("t", "a /* b */ \"c\\\"d\" // e");
  Reporter reporter(source);
  const TokenList list = tokenize(reporter);
  REQUIRE(list.tokens.size() == 2);
  CHECK(value_of(source, list.tokens[1]) == "c\\\"d");
  REQUIRE(list.comments.size() == 2);
  CHECK(source.text(list.comments[0]) == "/* b */");
  CHECK(source.text(list.comments[1]) == "// e");
}

TEST_CASE("bad text gets an error that names its cause", "[lexer]") {
  using namespace std::string_literals;
  check_contains(first_error("a # b"), "preprocessor");
  check_contains(first_error("a #"), "stray '#'");
  check_contains(first_error("#include <x>"), "'#include'");
  check_contains(first_error("09"), "malformed number");
  check_contains(first_error("0f3F80"), "malformed number");
  check_contains(first_error("\"open\n"), "not closed");
  check_contains(first_error("/* open"), "never closed");
  check_contains(first_error("\xEF\xBB\xBF.version"), "byte-order mark");
  check_contains(first_error(".\0v\0e\0r"s), "UTF-16");
  check_contains(first_error("// caf\xC3\xA9"), "non-ASCII");
  check_contains(first_error("abc\0def"s), "NUL");
  CHECK(first_error("abc\0\0"s).empty());
}

}  // namespace ptxkit::test
