// Text that is kept as written: sections for other tools, and the directives of a PTX newer than ours.
#include "parser.h"

namespace ptxkit::syntax {

using enum TokenKind;

// unparsed_section = (.metadata_section | .nv_intermediate_source_section) unparsed_block
Statement Parser::unparsed_section(StatementKind kind) {
  const Span head = take_dot_word();
  unparsed_block();
  return {.kind = kind, .span = since(head.begin), .head = head};
}

// unparsed_block = "{" (unparsed_block | .source_begin text .source_end | token)* "}"
void Parser::unparsed_block() {
  const Span opening = expect(LBrace, "'{'");
  for (std::size_t depth = 1; depth > 0;) {
    if (at(End)) fail(opening, "this '{' is never closed");
    if (peek_dot_word() == "source_begin") {
      skip_text_through(".source_end");
      continue;
    }
    if (at(LBrace)) ++depth;
    if (at(RBrace)) --depth;
    advance();
  }
}

bool Parser::at_unknown_directive() const {
  return is_newer_ && !peek_dot_word().empty() && !at_declaration() && !peek_directive();
}

// Each directive so far ends with a ';', with a block of its own, or with its line.
Statement Parser::unknown_directive(Level level) {
  const Span head = take_dot_word();
  const auto starts_statement = [&] {
    if (level == Level::Signature) return at(LBrace) || at(Semicolon) || peek_directive().has_value();
    return at(RBrace) || (at_declaration() && peek_dot_word() != "align");
  };
  while (!at(End) && !starts_statement()) {
    if (at(LBrace) && (level == Level::Module || !starts_line())) {
      unparsed_block();
    } else if (accept(Semicolon) || (starts_line() && text({previous_end() - 1, previous_end()}) != ",")) {
      break;
    } else {
      advance();
    }
  }
  tree_.unknown_words.push_back(head);
  return {.kind = StatementKind::Unknown, .span = since(head.begin), .head = head};
}

// unknown_attributes = dot_word*
void Parser::unknown_attributes(Variable& variable) {
  const std::uint32_t start = begin();
  while (is_newer_ && at(Dot)) {
    tree_.unknown_words.push_back(take_dot_word());
    if (is_integer(token().kind)) advance();
    variable.unknown_attributes = since(start);
  }
}

}  // namespace ptxkit::syntax
