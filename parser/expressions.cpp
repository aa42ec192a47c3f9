// Operands and constant expressions share one grammar. The checker says which shapes may stand where.
#include <fmt/format.h>

#include <bit>
#include <charconv>

#include "parser.h"
#include "ptxkit/support/text.h"

namespace ptxkit::syntax {
namespace {

using enum TokenKind;

int strength_of(Operator op) {
#define PTXKIT_STRENGTH(name, spelling, strength) strength,
  static constexpr std::array kStrengths{PTXKIT_OPERATORS(PTXKIT_STRENGTH)};
#undef PTXKIT_STRENGTH
  return kStrengths[static_cast<std::size_t>(op)];
}

Operator unary_operator(TokenKind kind) {
  switch (kind) {
    case Plus: return Operator::Plus;
    case Minus: return Operator::Negate;
    case Exclaim: return Operator::Not;
    case Tilde: return Operator::Complement;
    default: return Operator::None;
  }
}

// Like ptxas, keeps the low 64 bits of a longer number.
std::uint64_t wrapped_value(std::string_view digits, unsigned base) {
  std::uint64_t value = 0;
  for (const char digit : digits) value = value * base + (digit <= '9' ? digit - '0' : (digit | 0x20) - 'a' + 10);
  return value;
}

}  // namespace

Expr Parser::operand() {
  operator_count_ = 0;
  return expression();
}

// expression = unary (binary_operator unary)* ("?" expression ":" expression)?
Expr Parser::expression() {
  const Expr condition = binary_tail(unary(), 1);
  if (!accept(Question)) return condition;
  count_operator();
  const Expr if_true = expression();
  expect(Colon, "':'");
  return node(ExprKind::Conditional, Operator::None, condition.span.begin, {condition, if_true, expression()});
}

Expr Parser::binary_tail(Expr left, int weakest) {
  for (Operator op = peek_binary_operator(); strength_of(op) >= weakest; op = peek_binary_operator()) {
    count_operator();
    for (std::size_t i = 0; i < name_of(op).size(); ++i) advance();
    const Expr right = binary_tail(unary(), strength_of(op) + 1);
    left = node(ExprKind::Binary, op, left.span.begin, {left, right});
  }
  return left;
}

Operator Parser::peek_binary_operator() const {
  using enum Operator;
  const char second = next_byte();
  switch (token().kind) {
    case Star: return Multiply;
    case Slash: return Divide;
    case Percent: return Remainder;
    case TokenKind::Plus: return Add;
    case Minus: return Subtract;
    case Caret: return BitXor;
    case LAngle: return second == '<' ? ShiftLeft : second == '=' ? LessEqual : Less;
    case RAngle: return second == '>' ? ShiftRight : second == '=' ? GreaterEqual : Greater;
    case Equals: return second == '=' ? Equal : None;
    case Exclaim: return second == '=' ? NotEqual : None;
    case Ampersand: return second == '&' ? And : BitAnd;
    case Pipe: return second == '|' ? Or : BitOr;
    default: return None;
  }
}

// unary = ("+" | "-" | "!" | "~") unary | postfix
Expr Parser::unary() {
  const Operator op = unary_operator(token().kind);
  if (op == Operator::None) return postfix(primary());
  count_operator();
  const std::uint32_t start = advance().begin;
  return node(ExprKind::Unary, op, start, {unary()});
}

// postfix = name "[" expression "]" | (name | integer) "(" expression ")" | (name | brackets) dot_word | primary
Expr Parser::postfix(Expr base) {
  const bool is_named = base.kind == ExprKind::Name;
  // A directive on the next line means that a ';' is missing; it is no selector.
  if (at(Dot) && (is_named || base.kind == ExprKind::Brackets) && !starts_line()) {
    take_dot_word();
    return node(ExprKind::Member, Operator::None, base.span.begin, {base});
  }
  const bool is_index = is_named && at(LBracket);
  const bool is_apply = at(LParen) && (base.kind == ExprKind::Integer || (is_named && text(base.span) == "generic"));
  if (!is_index && !is_apply) return base;
  open_bracket();
  const Expr inner = expression();
  expect(is_index ? RBracket : RParen, is_index ? "']'" : "')'");
  close_bracket();
  return node(is_index ? ExprKind::Index : ExprKind::Apply, Operator::None, base.span.begin, {base, inner});
}

// primary = name | number | "(" (.s64 | .u64) ")" unary | "(" list ")" | "[" list "]" | "{" list "}"
Expr Parser::primary() {
  switch (token().kind) {
    case Identifier:
    case Register: return {.span = advance()};
    case Float:
    case FloatExponent:
    case HexFloatSingle:
    case HexFloatDouble: return floating();
    case LParen: return list(ExprKind::Parens, RParen, "',' or ')'");
    case LBracket: return list(ExprKind::Brackets, RBracket, "']'");
    case LBrace: return list(ExprKind::Braces, RBrace, "',' or '}'");
    default: return integer("an operand");
  }
}

// list = (expression ("," expression)*)?
Expr Parser::list(ExprKind kind, TokenKind closer, std::string_view expected) {
  const std::uint32_t start = begin();
  open_bracket();
  if (kind == ExprKind::Parens && at(Dot)) {
    const bool is_signed = accept_dot_word("s64");
    if (!is_signed && !accept_dot_word("u64")) fail_expecting(".s64 or .u64 in a cast");
    expect(RParen, "')'");
    close_bracket();
    count_operator();
    return node(ExprKind::Unary, is_signed ? Operator::ToSigned : Operator::ToUnsigned, start, {unary()});
  }
  if (kind == ExprKind::Braces) ++open_braces_;
  const std::size_t mark = pending_.size();
  if (kind != ExprKind::Parens || !at(RParen)) {
    do {
      const Expr item = expression();
      pending_.push_back(item);
    } while (accept(Comma));
  }
  expect(closer, expected);
  if (kind == ExprKind::Braces) --open_braces_;
  close_bracket();
  return {.kind = kind, .span = since(start), .children = commit(mark)};
}

Expr Parser::name(std::string_view what) {
  if (!is_name(token().kind)) fail_expecting(what);
  return {.span = advance()};
}

Expr Parser::string() { return {.kind = ExprKind::String, .span = expect(StringLiteral, "a string")}; }

Expr Parser::integer(std::string_view what) {
  const TokenKind kind = token().kind;
  if (!is_integer(kind)) fail_expecting(what);
  Expr number{.kind = ExprKind::Integer, .span = advance()};
  std::string_view digits = text(number.span);
  number.is_unsigned = digits.back() == 'U';
  if (number.is_unsigned) digits.remove_suffix(1);

  constexpr std::string_view kLargest = "18446744073709551615";
  if (kind == DecimalInteger && std::pair(digits.size(), digits) > std::pair(kLargest.size(), kLargest)) {
    fail(number.span, "this number does not fit in 64 bits");
  }
  number.set_value(kind == DecimalInteger ? wrapped_value(digits, 10)
                   : kind == OctalInteger ? wrapped_value(digits, 8)
                                          : wrapped_value(digits.substr(2), kind == HexInteger ? 16 : 2));
  number.is_unsigned |= number.value() > INT64_MAX;
  return number;
}

Expr Parser::floating() {
  const TokenKind kind = token().kind;
  Expr number{.kind = kind == HexFloatSingle ? ExprKind::Float32 : ExprKind::Float64, .span = advance()};
  const std::string_view digits = text(number.span);
  if (kind == HexFloatSingle || kind == HexFloatDouble) {
    number.set_value(wrapped_value(digits.substr(2), 16));
    return number;
  }
  double value = 0;
  if (std::from_chars(digits.begin(), digits.end(), value).ec != std::errc{}) {
    fail(number.span, "this number is out of the range of .f64");
  }
  number.set_value(std::bit_cast<std::uint64_t>(value));
  return number;
}

Expr Parser::node(ExprKind kind, Operator op, std::uint32_t begin, std::initializer_list<Expr> children) {
  const Range range{static_cast<std::uint32_t>(tree_.exprs.size()), static_cast<std::uint32_t>(children.size())};
  for (const Expr& child : children) tree_.exprs.push_back(child);
  return {.kind = kind, .op = op, .span = since(begin), .children = range};
}

void Parser::count_operator() {
  if (++operator_count_ > kMaxOperators) {
    fail_limit(token().span, fmt::format("an expression has more than {} operators", kMaxOperators));
  }
}

void Parser::open_bracket() {
  if (++bracket_depth_ > kMaxNesting)
    fail_limit(token().span, fmt::format("brackets are nested more than {} deep", kMaxNesting));
  advance();
}

}  // namespace ptxkit::syntax
