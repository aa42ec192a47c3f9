// The module, function bodies, instructions, and recovery from errors.
#include <fmt/format.h>

#include <utility>

#include "parser.h"
#include "ptxkit/support/pages.h"

namespace ptxkit::syntax {

using enum TokenKind;

Tree parse(Reporter& reporter) {
  Tree tree{.source = &reporter.source()};
  if (!check_encoding(reporter)) return tree;
  // Reserved pages cost nothing until they are used, and growing would copy the two largest arrays.
  const std::size_t size = std::min<std::size_t>(reporter.source().text().size(), 1 << 27);
  reserve_pages(tree.statements, size / 20);
  reserve_pages(tree.exprs, size / 6);
  Parser(reporter, tree).module();
  return tree;
}

// module = top_level_statement*
void Parser::module() {
  while (!at(End) && !reporter().stopped()) {
    const std::uint32_t start = begin();
    try {
      tree_.top_level.push_back(top_level_statement());
    } catch (const SyntaxError&) {
      tree_.top_level.push_back(recover(start, Level::Module));
    }
    reporter().set_function({});
  }
}

// top_level_statement = declaration | section | unparsed_section
//                     | .version | .target | .address_size | .file | .pragma | .alias
Statement Parser::top_level_statement() {
  if (at_declaration()) return declaration(Level::Module);
  const std::optional<StatementKind> kind = peek_directive();
  switch (kind.value_or(StatementKind::Instruction)) {
    case StatementKind::Section: return section();
    case StatementKind::MetadataSection:
    case StatementKind::SourceSection: return unparsed_section(*kind);
    case StatementKind::Version:
    case StatementKind::Target:
    case StatementKind::AddressSize:
    case StatementKind::File:
    case StatementKind::Pragma:
    case StatementKind::Alias: return directive(*kind);
    default:
      if (at_unknown_directive()) return unknown_directive(Level::Module);
      fail_misplaced_directive("a directive, a variable or a function");
  }
}

// body = "{" (body_statement | body)* "}"
Range Parser::body() {
  const auto first = static_cast<std::uint32_t>(tree_.statements.size());
  std::vector<Span> open{expect(LBrace, "'{'")};
  while (!reporter().stopped()) {
    const std::uint32_t start = begin();
    if (at(LBrace)) {
      if (open.size() > kMaxNesting)
        fail_limit(token().span, fmt::format("blocks are nested more than {} deep", kMaxNesting));
      open.push_back(advance());
      tree_.statements.push_back({.kind = StatementKind::OpenBlock, .span = since(start)});
    } else if (accept(RBrace)) {
      open.pop_back();
      if (open.empty()) break;
      tree_.statements.push_back({.kind = StatementKind::CloseBlock, .span = since(start)});
    } else if (at(End)) {
      const bool already_explained =
          tree_.statements.size() > first && tree_.statements.back().kind == StatementKind::Broken;
      if (!already_explained) reporter().error(open.back(), "this '{' is never closed");
      break;
    } else {
      try {
        tree_.statements.push_back(body_statement());
      } catch (const SyntaxError&) {
        tree_.statements.push_back(recover(start, Level::Body));
      }
    }
  }
  // Keep the blocks balanced for whoever walks a broken tree.
  for (; open.size() > 1; open.pop_back()) {
    tree_.statements.push_back({.kind = StatementKind::CloseBlock, .span = since(previous_end())});
  }
  return {first, static_cast<std::uint32_t>(tree_.statements.size()) - first};
}

// body_statement = guard? instruction | name ":" ... | body_directive
Statement Parser::body_statement() {
  const std::uint32_t start = begin();
  if (is_name(token().kind)) {
    const Span word = take_name_and_modifiers();
    return previous_end() == word.end && accept(Colon) ? labelled_statement(word) : instruction(start, word, false);
  }
  if (!at(At)) return body_directive();
  pending_.push_back(guard());
  return instruction(start, expect(Identifier, "an instruction after the guard"), true);
}

// body_directive = .loc | .loc_intermediate | declaration | .pragma | .target | .alias
Statement Parser::body_directive() {
  if (peek_dot_word() == "loc") return directive(StatementKind::Loc);
  if (at_declaration()) return declaration(Level::Body);
  const std::optional<StatementKind> kind = peek_directive();
  if (kind == StatementKind::Pragma || kind == StatementKind::Target || kind == StatementKind::Alias ||
      kind == StatementKind::LocIntermediate) {
    return directive(*kind);
  }
  if (at_unknown_directive()) return unknown_directive(Level::Body);
  fail_misplaced_directive("an instruction, a label or a declaration");
}

// After name ":" = .callprototype | .branchtargets | .calltargets | nothing
Statement Parser::labelled_statement(Span name) {
  const std::optional<StatementKind> kind = peek_directive();
  if (kind == StatementKind::Prototype) return prototype(name);
  if (kind != StatementKind::BranchTargets && kind != StatementKind::CallTargets) {
    return {.kind = StatementKind::Label, .span = since(name.begin), .head = name};
  }
  Statement targets = directive(*kind);
  targets.span.begin = name.begin;
  targets.head = name;
  return targets;
}

// guard = "@" "!"? name
Expr Parser::guard() {
  advance();
  const std::uint32_t start = begin();
  const bool is_negated = accept(Exclaim);
  const Expr predicate = name("a predicate after '@'");
  return is_negated ? node(ExprKind::Unary, Operator::Not, start, {predicate}) : predicate;
}

// instruction = opcode modifier* (operand ("," operand)*)? ";"
Statement Parser::instruction(std::uint32_t begin, Span opcode, bool has_guard) {
  while (at(Dot)) take_dot_word();
  const Span head = since(opcode.begin);
  if (!at(Semicolon)) {
    do {
      // Most operands are one name, which needs none of the levels of an expression.
      if (is_name(token().kind) && (next_byte() == ',' || next_byte() == ';')) {
        pending_.emplace_back().span = advance();
      } else {
        pending_.push_back(operand());
      }
    } while (accept(Comma));
  }
  expect(Semicolon, "',' or ';'");
  Range operands = commit(0);
  if (has_guard) operands = {operands.first + 1, operands.count - 1};
  return {.has_guard = has_guard, .span = since(begin), .head = head, .items = operands};
}

// Skips to where the next statement most likely starts: after a ';', or at the '}' that ends the block.
Statement Parser::recover(std::uint32_t statement_begin, Level level) {
  unsigned braces = std::exchange(open_braces_, 0);
  pending_.clear();
  bracket_depth_ = 0;
  const auto starts_statement = [&] {
    if (braces > 0 || begin() == statement_begin || !starts_line()) return false;
    if (level != Level::Module) return true;
    // A parameter looks like a declaration, but here it is the rest of a broken function.
    const std::string_view word = peek_dot_word();
    const bool is_parameter = word == "param" || word == "reg";
    const std::optional<StatementKind> kind = peek_directive();
    return (at_declaration() && !is_parameter) || (kind >= StatementKind::Section && kind <= StatementKind::File);
  };
  // In a body only a finished line ends the statement: an operand list may go on after a comma.
  bool may_end = begin() == statement_begin || text({previous_end() - 1, previous_end()}).find_first_of(",(") != 0;
  while (!at(End) && !reporter().stopped() && !(may_end && starts_statement())) {
    const TokenKind kind = token().kind;
    if (kind == RBrace && braces == 0 && level != Level::Module) break;
    advance();
    may_end = level == Level::Module || (kind != Comma && kind != LParen && !at(RParen) && !at(Comma));
    if (kind == LBrace) ++braces;
    if (kind == RBrace && braces > 0) --braces;
    if (kind == Semicolon && (braces == 0 || level != Level::Module)) break;
    if (kind == RBrace && braces == 0 && level == Level::Module && !at(Semicolon) && !at(Comma)) break;
  }
  tree_.has_broken_statements = true;
  return {.kind = StatementKind::Broken, .span = {statement_begin, std::max(statement_begin, previous_end())}};
}

}  // namespace ptxkit::syntax
