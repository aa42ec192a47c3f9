// Operands that are values: registers, constants, vectors of them, and addresses taken as numbers.
#include <algorithm>
#include <bit>

#include "check/checker.h"
#include "table/row.h"

namespace ptxkit::isa {
namespace {

using Selector = OperandRule::Selector;
using syntax::Operator;

std::uint32_t component_named(std::string_view selector) {
  const std::size_t at = selector.size() == 1 ? std::string_view("xyzwrgba").find(selector) : std::string_view::npos;
  return at == std::string_view::npos ? kNone : at % 4;
}

bool is_video_selector(std::string_view text, Selector kind) {
  const std::string_view digits = text.substr(1);
  const auto has = [&](char letter, char highest) {
    return text.front() == letter && !digits.empty() &&
           std::ranges::all_of(digits, [&](char digit) { return digit >= '0' && digit <= highest; });
  };
  const bool descends = std::ranges::adjacent_find(digits, std::less_equal{}) == digits.end();
  switch (kind) {
    case Selector::Scalar: return digits.size() == 1 && (has('b', '3') || has('h', '1'));
    case Selector::HalfMask: return has('h', '1') && descends;
    case Selector::Halves: return has('h', '3') && digits.size() == 2;
    case Selector::ByteMask: return has('b', '3') && descends;
    case Selector::Bytes: return has('b', '7') && digits.size() == 4;
    case Selector::None: break;
  }
  return false;
}

std::string describe_values(std::string_view values) {
  std::vector<std::string> parts;
  for (const std::string_view part : split(values, "|")) {
    const std::vector<std::string_view> numbers = split(part, ".%^");
    const std::string_view kind = part.ends_with('^') ? "a power of two " : "";
    parts.push_back(numbers.size() == 1 ? std::string(part)
                    : numbers.size() == 2
                        ? fmt::format("{}from {} to {}", kind, numbers[0], numbers[1])
                        : fmt::format("a multiple of {} from {} to {}", numbers[2], numbers[0], numbers[1]));
  }
  return one_of(parts);
}

}  // namespace

OperandRule Checker::rule_for(Type type, Access access, std::uint32_t flags) {
  return {.access = access, .type = type, .flags = flags, .register_types = register_types_for(type, flags)};
}

void Checker::value(const Expr& expr, const OperandRule& rule) {
  const bool is_pair = expr.op == Operator::BitOr && writes(rule.access);
  if (is_pair || rule.has(OperandRule::kMustPair)) return pair(expr, rule);
  if (expr.kind == ExprKind::Braces) return vector(expr, rule);
  if (rule.has(OperandRule::kBraces)) return whole_vector(expr, rule);
  scalar(expr, rule);
}

void Checker::pair(const Expr& expr, const OperandRule& rule) {
  if (expr.op != Operator::BitOr) throw Problem(expr.span, "'{}' has two results, written 'd|p'", signature_->mnemonic);
  if (!rule.has(OperandRule::kMayPair)) throw Problem(expr.span, "'{}' has only one result", signature_->mnemonic);
  OperandRule first = rule;
  first.flags &= ~(OperandRule::kMayPair | OperandRule::kMustPair);
  const std::span<const Expr> parts = tree_.children(expr);
  value(parts[0], first);
  const bool may_drop_second =
      rule.has(OperandRule::kSink) && (rule.type == Type::Pred || !rule.has(OperandRule::kMustPair));
  scalar(parts[1], rule_for(Type::Pred, Access::Write, may_drop_second ? OperandRule::kSink : OperandRule::kNoFlags));
  module_.operands.back().flags |= Operand::kSecond;
  if (rule.count > 1) require("7.1/60", parts[1].span, "a predicate result");
}

// Emits one operand and returns its type.
Type Checker::scalar(const Expr& expr, const OperandRule& rule) {
  switch (expr.kind) {
    case ExprKind::Name: return named(expr, rule);
    case ExprKind::Member: return member(expr, rule);
    case ExprKind::Index:
      if (!rule.has(OperandRule::kVariable)) throw Problem(expr.span, "an array's element must be loaded with 'ld'");
      array_element(expr, rule);
      return rule.type;
    case ExprKind::Brackets: throw Problem(expr.span, "'{}' takes a value here, not an address", signature_->mnemonic);
    case ExprKind::Unary: {
      const Expr& inner = tree_.children(expr).front();
      if (inner.kind != ExprKind::Member && !(inner.kind == ExprKind::Name && starts_with_name(tree_, inner))) break;
      const bool is_allowed = expr.op == Operator::Not ? rule.type == Type::Pred && !writes(rule.access)
                                                       : expr.op == Operator::Negate && rule.has(OperandRule::kMinus);
      if (!is_allowed) throw Problem(expr.span, "'{}' cannot be applied to this operand", name_of(expr.op));
      const Type type = scalar(inner, rule);
      module_.operands.back().flags |= Operand::kNegated;
      return type;
    }
    case ExprKind::Binary: {
      if (!starts_with_name(tree_, expr)) break;
      const auto [base, offset] = split_offset(tree_, expr);
      if (base->kind != ExprKind::Name || writes(rule.access))
        throw Problem(expr.span, "this operand cannot have an offset");
      // ptxas takes the sum for a constant, and does not look at the register's type.
      OperandRule with_offset = rule;
      if (!rule.has(OperandRule::kBraces))
        with_offset.register_types |= register_types_for(Type::B8, OperandRule::kWider);
      if (rule.has(OperandRule::kExact) || (rule.has(OperandRule::kFixedType) && bits_of(rule.type) != 32))
        throw Problem(expr.span, "expected a register");
      if (signature_->op != Op::CvtaTo) with_offset.flags |= OperandRule::kVariable;
      const Type type = named(*base, with_offset);
      if (module_.operands.back().kind == OperandKind::Function)
        throw Problem(expr.span, "a function's address takes no offset");
      module_.operands.back().value += offset;
      return type;
    }
    default: break;
  }
  return constant(expr, rule);
}

Type Checker::named(const Expr& name, const OperandRule& rule, std::uint32_t component) {
  const std::string_view spelling = text(name.span);
  const Scopes::Found found = scopes_.find(spelling);
  if (found.symbol == nullptr) {
    if (!starts_with_name(tree_, name)) return constant(name, rule);
    if (spelling != "_") throw undeclared(name.span);
    if (!rule.has(OperandRule::kSink)) throw Problem(name.span, "'_' cannot stand for this operand");
    if (signature_->mnemonic.starts_with("mbarrier")) require("7.1", name.span, "'_' here");
    emit(OperandKind::Sink, 0, 0, name.span, Access::None);
    return Type::None;
  }
  const Symbol& symbol = *found.symbol;
  if (rule.has(OperandRule::kConstant)) throw misused(name, symbol, "a constant");
  if (rule.has(OperandRule::kOnlySink)) throw misused(name, symbol, "'_', as there is no result");
  if (symbol.kind != Symbol::Kind::Register && symbol.kind != Symbol::Kind::Special) {
    if (component != kNone) throw misused(name, symbol, "a vector register");
    return address_value(name, found, rule);
  }
  if (component == kNone ? symbol.vector_size > 1 : component >= symbol.vector_size || symbol.vector_size == 1) {
    if (component == kNone) throw Problem(name.span, "{} is a vector; choose a component such as .x", quote(spelling));
    throw Problem(name.span, "{} has no such component", quote(spelling)).with_note(symbol.span, "declared here");
  }
  if (symbol.kind == Symbol::Kind::Special) return special(name, found, rule, component);
  if (!rule.takes(symbol.type)) throw wrong_type(name.span, symbol, rule);
  emit(OperandKind::Register, register_id(found) + (component == kNone ? 0 : component), 0, name.span, rule.access);
  return symbol.type;
}

Type Checker::member(const Expr& expr, const OperandRule& rule) {
  const Expr& base = tree_.children(expr).front();
  const std::string_view selector = tree_.selector(expr);
  const std::uint32_t component = component_named(selector);
  if (base.kind != ExprKind::Name || (component == kNone && !is_video_selector(selector, rule.selector))) {
    throw Problem(expr.span, "this operand cannot have the selector {}", quote(fmt::format(".{}", selector)));
  }
  const Type type = named(base, rule, component);
  Operand& operand = module_.operands.back();
  operand.span = expr.span;
  if (component == kNone) {
    Selection selection{.bits = selector.front() == 'b' ? std::uint16_t{8} : std::uint16_t{16}};
    for (const char digit : selector.substr(1)) {
      selection.parts = selection.parts << 4 | (digit - '0');
      ++selection.count;
    }
    operand.flags |= Operand::kSelected;
    operand.value = std::bit_cast<std::int64_t>(selection);
  }
  return type;
}

Type Checker::special(const Expr& name, const Scopes::Found& found, const OperandRule& rule, std::uint32_t component) {
  const Symbol& symbol = *found.symbol;
  if (writes(rule.access)) throw Problem(name.span, "the special register {} is read-only", quote(text(name.span)));
  if (!rule.has(OperandRule::kSpecial)) {
    throw Problem(name.span, "'{}' cannot read the special register {}", signature_->mnemonic, quote(text(name.span)))
        .with_help("copy it to a register with 'mov' first");
  }
  const std::uint32_t id = symbol.declaration;
  if (!special_is_admitted_[id]) require(special_registers()[id].gate, name.span, text(name.span));
  special_is_admitted_[id] = true;
  // The oldest of them were narrower once, and can still be read so.
  const bool may_be_narrowed = static_cast<Special>(id) <= Special::GridId && is_integer_or_bits(rule.type) &&
                               bits_of(rule.type) >= 16 && bits_of(rule.type) < bits_of(symbol.type);
  if (!rule.takes(symbol.type) && !may_be_narrowed) throw wrong_type(name.span, symbol, rule);
  emit(OperandKind::Special, id, component == kNone ? found.number : component, name.span);
  return symbol.type;
}

Type Checker::address_value(const Expr& name, const Scopes::Found& found, const OperandRule& rule) {
  const Symbol& symbol = *found.symbol;
  const bool is_function = symbol.kind == Symbol::Kind::Function;
  const bool is_allowed = is_function ? rule.has(OperandRule::kFunction)
                                      : symbol.kind == Symbol::Kind::Variable && rule.has(OperandRule::kVariable);
  if (!is_allowed || writes(rule.access)) {
    throw misused(name, symbol, writes(rule.access) ? "a register" : "a register or a constant")
        .with_help(symbol.kind == Symbol::Kind::Variable ? "'ld' reads a variable, and 'mov' takes its address" : "");
  }
  if (!is_integer_or_bits(rule.type) || bits_of(rule.type) > 64) {
    throw Problem(name.span, "the address of {} is an integer, not .{}", quote(symbol.name), name_of(rule.type));
  }
  if (is_function) {
    Function& function = module_.functions[symbol.id];
    if (function.is_entry) require("3.1/35", name.span, "the address of a kernel");
    function.is_address_taken = true;
    mention(emit(OperandKind::Function, symbol.id, 0, name.span));
  } else {
    variable_address(name, found, rule);
  }
  return rule.type;
}

Type Checker::constant(const Expr& expr, const OperandRule& rule) {
  if (writes(rule.access) || rule.has(OperandRule::kRegister)) throw Problem(expr.span, "expected a register");
  const Constant value = evaluate(tree_, expr);
  const Type type = rule.type;
  const bool is_real = type == Type::F32 || type == Type::F64;
  if (!is_real && !is_integer_or_bits(type) && type != Type::Pred) {
    throw Problem(expr.span, "a .{} operand cannot be a constant", name_of(type))
        .with_help(fmt::format("put its bits in a register with 'mov.b{}'", std::max(16U, bits_of(type))));
  }
  const bool fits_bits = class_of(type) == TypeClass::Bits && bits_of(type) == bits_of(value.type);
  if (value.is_float() ? !is_real && !fits_bits : is_real) {
    throw Problem(expr.span, "this .{} operand needs {} constant", name_of(type),
                  is_real ? "a floating-point" : "an integer")
        .with_help(is_real ? "write it with a decimal point, or as 0f and 8 hex digits" : "");
  }
  const auto bits = static_cast<std::int64_t>(value.is_float() ? value.float_bits(bits_of(type)) : value.bits);
  if (!rule.values.empty() && !is_among(rule.values, bits)) {
    throw Problem(expr.span, "this operand must be {}, not {}", describe_values(rule.values), bits);
  }
  emit(OperandKind::Constant, 0, bits, expr.span);
  return value.type;
}

Problem Checker::wrong_type(Span span, const Symbol& symbol, const OperandRule& rule) const {
  std::vector<std::string> fitting;
  const std::uint64_t exact = rule.register_types & register_types_for(rule.type, OperandRule::kExact);
  for (unsigned type = 0; type < kTypeInfo.size(); ++type) {
    if ((exact >> type & 1) != 0) fitting.push_back(fmt::format(".{}", kTypeInfo[type].spelling));
  }
  const std::string user = position_ == Operand::kGuard ? "a guard" : fmt::format("'{}'", signature_->mnemonic);
  return Problem(span, "{} is .{}, but {} needs .{} here", quote(text(span)), name_of(symbol.type), user,
                 name_of(rule.type))
      .with_note(symbol.span, "declared here")
      .with_help(fmt::format("use a register of type {}", one_of(fitting)));
}

}  // namespace ptxkit::isa
