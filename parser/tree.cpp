#include "ptxkit/parser/tree.h"

#include "ptxkit/lexer/lexer.h"

namespace ptxkit::syntax {

#define PTXKIT_SPELLING(name, spelling, ...) spelling,

std::string_view name_of(Operator op) {
  static constexpr std::array kSpellings{PTXKIT_OPERATORS(PTXKIT_SPELLING)};
  return kSpellings[static_cast<std::size_t>(op)];
}

std::string_view directive_of(StatementKind kind) {
  static constexpr auto kSpellings = std::to_array<std::string_view>({PTXKIT_STATEMENT_KINDS(PTXKIT_SPELLING)});
  return kSpellings[static_cast<std::size_t>(kind)];
}

#undef PTXKIT_SPELLING

std::string_view name_of(Linkage linkage) {
  static constexpr std::array<std::string_view, 5> kSpellings{"", "visible", "extern", "weak", "common"};
  return kSpellings[static_cast<std::size_t>(linkage)];
}

std::string Tree::mnemonic(const Statement& instruction) const {
  Lexer lexer(*source, StringSyntax::FirstQuote);
  lexer.seek(instruction.head.begin);
  std::string joined;
  for (Token token; lexer.offset() < instruction.head.end;) {
    lexer.next(token);
    joined += text(token.span);
  }
  return joined;
}

}  // namespace ptxkit::syntax
