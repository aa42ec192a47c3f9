// Variables, parameters and functions.
#include <fmt/format.h>

#include "parser.h"
#include "ptxkit/support/text.h"

namespace ptxkit::syntax {
namespace {

using enum TokenKind;

Linkage linkage_named(std::string_view word) {
  for (const Linkage linkage : {Linkage::Visible, Linkage::Extern, Linkage::Weak, Linkage::Common}) {
    if (name_of(linkage) == word) return linkage;
  }
  return Linkage::Internal;
}

}  // namespace

bool Parser::at_declaration() const {
  const std::string_view word = peek_dot_word();
  return !word.empty() && (space_named(word) != Space::Generic || linkage_named(word) != Linkage::Internal ||
                           word == "entry" || word == "func" || word == "align");
}

// declaration = linkage? (function | variable_prefix declarator ("," declarator)* ";")
// declarator  = name ("<" integer ">" | dimensions) ("=" initializer)?
Statement Parser::declaration(Level level) {
  const std::uint32_t start = begin();
  const Linkage linkage = linkage_named(peek_dot_word());
  if (linkage != Linkage::Internal) take_dot_word();
  if (peek_dot_word() == "entry" || peek_dot_word() == "func") return function(start, linkage, level);

  Variable prefix = variable_prefix(start);
  prefix.linkage = linkage;
  unknown_attributes(prefix);
  const auto first = static_cast<std::uint32_t>(tree_.variables.size());
  do {
    Variable variable = prefix;
    variable.name = declared_name();
    if (accept(LAngle)) {
      const Expr count = integer("a count");
      if (count.value() > kMaxRangeNames)
        fail_limit(count.span, fmt::format("a range declares at most {} names", kMaxRangeNames));
      variable.name_count = static_cast<std::uint32_t>(count.value());
      expect(RAngle, "'>'");
    } else {
      variable.dimensions = dimensions();
    }
    if (variable.name_count == kNone && accept(Equals)) {
      pending_.push_back(initializer());
      variable.initializer = commit(0).first;
    }
    variable.span.end = previous_end();
    tree_.variables.push_back(variable);
  } while (accept(Comma));
  expect(Semicolon, "',' or ';'");
  return {.kind = StatementKind::Variables,
          .span = since(start),
          .items = {first, static_cast<std::uint32_t>(tree_.variables.size()) - first}};
}

// function = (.entry | .func attributes? parameter_list?) name parameter_list? function_directives (body | ";"?)
Statement Parser::function(std::uint32_t begin, Linkage linkage, Level level) {
  Function function{.linkage = linkage, .is_entry = text(take_dot_word()) == ".entry"};
  if (!function.is_entry && peek_dot_word() == "attribute") function.attributes = attributes();
  if (!function.is_entry && at(LParen)) function.results = parameter_list(false);
  function.name = declared_name();
  if (level == Level::Module) reporter().set_function(text(function.name));
  function.has_parameter_list = at(LParen);
  if (function.has_parameter_list) function.parameters = parameter_list(false);
  function.directives = function_directives(function.is_entry);

  function.has_body = at(LBrace);
  if (function.has_body && level != Level::Module) {
    fail(function.name, "a function cannot be defined inside another", "is a '}' missing above?");
  }
  if (function.has_body) {
    function.body = body();
  } else if (!accept(Semicolon) && !at(End) && !at_declaration() && !peek_directive()) {
    fail_misplaced_directive("the function's body");
  }
  function.span = since(begin);
  tree_.functions.push_back(function);
  return {.kind = StatementKind::Function,
          .span = function.span,
          .head = function.name,
          .items = {static_cast<std::uint32_t>(tree_.functions.size() - 1), 1}};
}

// prototype = .callprototype parameter_list? "_" parameter_list? function_directives ";"
Statement Parser::prototype(Span name) {
  take_dot_word();
  Function function{.name = name};
  if (at(LParen)) function.results = parameter_list(true);
  if (text(token().span) != "_") fail_expecting("'_' in place of the function's name");
  advance();
  function.has_parameter_list = at(LParen);
  if (function.has_parameter_list) function.parameters = parameter_list(true);
  function.directives = function_directives(false);
  expect(Semicolon, "';'");
  function.span = since(name.begin);
  tree_.functions.push_back(function);
  return {.kind = StatementKind::Prototype,
          .span = function.span,
          .head = name,
          .items = {static_cast<std::uint32_t>(tree_.functions.size() - 1), 1}};
}

// parameter_list = "(" (parameter ("," parameter)*)? ")"
// parameter      = variable_prefix pointer_attributes name dimensions
Range Parser::parameter_list(bool names_are_optional) {
  advance();
  const auto first = static_cast<std::uint32_t>(tree_.variables.size());
  if (!at(RParen)) {
    do {
      Variable parameter = variable_prefix(begin());
      pointer_attributes(parameter);
      unknown_attributes(parameter);
      parameter.name = names_are_optional ? name("a name or '_'").span : declared_name();
      parameter.dimensions = dimensions();
      parameter.span.end = previous_end();
      tree_.variables.push_back(parameter);
    } while (accept(Comma));
  }
  expect(RParen, "',' or ')'");
  return {first, static_cast<std::uint32_t>(tree_.variables.size()) - first};
}

// variable_prefix = alignment* space ("[" bank "]")? (alignment | attributes)* variable_type
Variable Parser::variable_prefix(std::uint32_t begin) {
  Variable variable{.span = {begin, begin}};
  while (accept_dot_word("align")) variable.alignment = small_integer("an alignment");
  variable.space = space_named(peek_dot_word());
  if (variable.space == Space::Generic) fail_expecting("a state space such as .reg, .param or .global");
  accept_dot_word(name_of(variable.space));
  if (variable.space == Space::Const && accept(LBracket)) {
    variable.bank = small_integer("a bank number");
    expect(RBracket, "']'");
  }
  for (;;) {
    if (accept_dot_word("align")) {
      variable.alignment = small_integer("an alignment");
    } else if (peek_dot_word() == "attribute") {
      variable.attributes = attributes();
    } else {
      break;
    }
  }
  variable_type(variable);
  return variable;
}

// variable_type = (.v2 | .v4)? type
void Parser::variable_type(Variable& variable) {
  if (accept_dot_word("v2")) {
    variable.vector_size = 2;
  } else if (accept_dot_word("v4")) {
    variable.vector_size = 4;
  }
  if (!at(Dot)) fail_expecting("a type such as .b32");
  const Span word = take_dot_word();
  variable.type = type_named(text(word).substr(1));
  if (variable.type == Type::None) {
    fail(word, fmt::format("expected a type such as .b32, found {}", quote(text(word))),
         text(word).starts_with(".v") ? "a variable can be a .v2 or a .v4 vector" : "");
  }
  if (class_of(variable.type) == TypeClass::Format) {
    fail(word, fmt::format("{} is a type of instructions, not of variables", quote(text(word))),
         fmt::format("declare it as .b{}", 8 * bytes_of(variable.type)));
  }
}

// pointer_attributes = (.ptr space?)? alignment?
void Parser::pointer_attributes(Variable& variable) {
  variable.is_pointer = accept_dot_word("ptr");
  if (variable.is_pointer) {
    variable.pointee_space = space_named(peek_dot_word());
    const Space space = variable.pointee_space;
    if (space == Space::Reg || space == Space::Param || space == Space::Tex)
      fail_expecting(".global, .shared, .const or .local");
    if (space != Space::Generic) take_dot_word();
  }
  if (accept_dot_word("align")) variable.pointee_alignment = small_integer("an alignment");
}

// dimensions = ("[" integer? "]")*
Range Parser::dimensions() {
  for (unsigned count = 1; accept(LBracket); ++count) {
    if (count > kMaxNesting) fail_limit(token().span, fmt::format("an array has more than {} dimensions", kMaxNesting));
    pending_.push_back(at(RBracket) ? Expr{.kind = ExprKind::Integer, .span = since(previous_end())}
                                    : integer("an array size"));
    expect(RBracket, "']' after a plain number");
  }
  return commit(0);
}

// attributes = .attribute "(" attribute ("," attribute)* ")"
// attribute  = .managed | .unified "(" integer "," integer ")"
Attributes Parser::attributes() {
  Attributes result;
  take_dot_word();
  expect(LParen, "'('");
  do {
    if (accept_dot_word("managed")) {
      result.managed = true;
      continue;
    }
    if (!accept_dot_word("unified")) fail_expecting(".managed or .unified");
    expect(LParen, "'('");
    pending_.push_back(integer("half of a UUID"));
    expect(Comma, "','");
    pending_.push_back(integer("half of a UUID"));
    expect(RParen, "')'");
    result.unified = commit(0);
  } while (accept(Comma));
  expect(RParen, "')'");
  return result;
}

// initializer = expression | name "=" expression | "{" (initializer ("," initializer)*)? "}"
Expr Parser::initializer() {
  const std::uint32_t start = begin();
  if (!at(LBrace)) {
    const Expr value = operand();
    const bool is_field = open_braces_ > 0 && value.kind == ExprKind::Name && accept(Equals);
    return is_field ? node(ExprKind::Field, Operator::None, start, {value, operand()}) : value;
  }
  open_bracket();
  ++open_braces_;
  const std::size_t mark = pending_.size();
  if (!at(RBrace)) {
    do {
      const std::uint32_t item_begin = begin();
      if (at(DecimalInteger) && next_byte() == ',' && token().span.size() <= 18 && text(token().span).back() != 'U') {
        Expr decimals{.kind = ExprKind::DecimalList};
        decimals.set_value(take_decimal_list());
        decimals.span = since(item_begin);
        pending_.push_back(decimals);
      } else {
        const Expr item = initializer();
        pending_.push_back(item);
      }
    } while (accept(Comma));
  }
  expect(RBrace, "',' or '}'");
  --open_braces_;
  close_bracket();
  return {.kind = ExprKind::Braces, .span = since(start), .children = commit(mark)};
}

Span Parser::declared_name() {
  const Span span = name("a name").span;
  const std::string_view word = text(span);
  if (word == "_" || word == "WARP_SZ" || word == "function_name" || word == "inlined_at") {
    fail(span, fmt::format("{} is reserved and cannot be declared", quote(word)));
  }
  return span;
}

std::uint32_t Parser::small_integer(std::string_view what) {
  const Expr number = integer(what);
  if (number.value() >= kNone) fail(number.span, fmt::format("this is too large for {}", what));
  return static_cast<std::uint32_t>(number.value());
}

}  // namespace ptxkit::syntax
