#pragma once

#include <optional>

#include "ptxkit/parser/parse.h"
#include "token_stream.h"

namespace ptxkit::syntax {

/// One function for each production; the grammar stands above each definition.
class Parser : TokenStream {
 public:
  Parser(Reporter& reporter, Tree& tree) : TokenStream(reporter, tree.comments), tree_(tree) {}

  void module();

 private:
  enum class Level : std::uint8_t { Module, Signature, Body, Section };

  // statements.cpp
  Statement top_level_statement();
  Range body();
  Statement body_statement();
  Statement body_directive();
  Statement labelled_statement(Span name);
  Statement instruction(std::uint32_t begin, Span opcode, bool has_guard);
  Expr guard();
  Statement recover(std::uint32_t statement_begin, Level level);

  // directives.cpp
  [[nodiscard]] std::optional<StatementKind> peek_directive() const;
  Statement directive(StatementKind kind);
  void directive_arguments(StatementKind kind);
  void position();
  void loc_arguments();
  Range function_directives(bool is_entry);
  Statement section();
  Statement section_line();
  Expr section_value();
  [[noreturn]] void fail_misplaced_directive(std::string_view expected);

  // unparsed.cpp
  Statement unparsed_section(StatementKind kind);
  void unparsed_block();
  [[nodiscard]] bool at_unknown_directive() const;
  Statement unknown_directive(Level level);
  void unknown_attributes(Variable& variable);

  // declarations.cpp
  [[nodiscard]] bool at_declaration() const;
  Statement declaration(Level level);
  Statement function(std::uint32_t begin, Linkage linkage, Level level);
  Statement prototype(Span name);
  Range parameter_list(bool names_are_optional);
  Variable variable_prefix(std::uint32_t begin);
  void variable_type(Variable& variable);
  void pointer_attributes(Variable& variable);
  Range dimensions();
  Attributes attributes();
  Expr initializer();
  Span declared_name();
  std::uint32_t small_integer(std::string_view what);

  // expressions.cpp
  Expr operand();
  Expr expression();
  Expr binary_tail(Expr left, int weakest);
  [[nodiscard]] Operator peek_binary_operator() const;
  Expr unary();
  Expr postfix(Expr base);
  Expr primary();
  Expr list(ExprKind kind, TokenKind closer, std::string_view expected);
  Expr name(std::string_view what);
  Expr integer(std::string_view what);
  Expr floating();
  Expr string();
  Expr node(ExprKind kind, Operator op, std::uint32_t begin, std::initializer_list<Expr> children);
  void count_operator();

  /// Moves the expressions pushed on `pending_` since `mark` into the tree, where siblings lie side by side.
  Range commit(std::size_t mark) {
    const Range range{static_cast<std::uint32_t>(tree_.exprs.size()),
                      static_cast<std::uint32_t>(pending_.size() - mark)};
    for (std::size_t at = mark; at < pending_.size(); ++at) tree_.exprs.push_back(pending_[at]);
    pending_.resize(mark);
    return range;
  }

  void open_bracket();
  void close_bracket() { --bracket_depth_; }

  Tree& tree_;
  std::vector<Expr> pending_;
  bool is_newer_ = false;  // Than kNewestVersion.
  unsigned bracket_depth_ = 0;
  unsigned open_braces_ = 0;  // Of the current statement, so that recovery can tell them from a block's.
  unsigned operator_count_ = 0;
};

}  // namespace ptxkit::syntax
