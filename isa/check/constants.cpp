#include "check/constants.h"

#include <bit>

#include "check/problem.h"
#include "ptxkit/support/text.h"

namespace ptxkit::isa {
namespace {

using syntax::Expr;
using syntax::ExprKind;
using enum syntax::Operator;

constexpr std::string_view kWarpSizeName = "WARP_SZ";

Constant truth(bool value) { return {Type::S64, value ? 1U : 0U}; }
Constant real(double value) { return {Type::F64, std::bit_cast<std::uint64_t>(value)}; }

template <typename Number>
std::optional<Constant> compare(syntax::Operator op, Number a, Number b) {
  switch (op) {
    case Less: return truth(a < b);
    case Greater: return truth(a > b);
    case LessEqual: return truth(a <= b);
    case GreaterEqual: return truth(a >= b);
    case Equal: return truth(a == b);
    case NotEqual: return truth(a != b);
    default: return std::nullopt;
  }
}

[[noreturn]] void needs_integers(const Expr& expr) {
  throw Problem(expr.span, "'{}' needs integer operands", name_of(expr.op));
}

Constant apply_real(const Expr& expr, double a, double b) {
  if (const auto result = compare(expr.op, a, b)) return *result;
  switch (expr.op) {
    case Add: return real(a + b);
    case Subtract: return real(a - b);
    case Multiply: return real(a * b);
    case Divide:
      if (b == 0) throw Problem(expr.span, "division by zero in a constant expression");
      return real(a / b);
    default: needs_integers(expr);
  }
}

Constant apply_integer(const Expr& expr, Constant left, Constant right) {
  const Type type = left.type == Type::U64 || right.type == Type::U64 ? Type::U64 : Type::S64;
  const std::uint64_t a = left.bits;
  const std::uint64_t b = right.bits;
  const auto signed_a = static_cast<std::int64_t>(a);
  const auto signed_b = static_cast<std::int64_t>(b);
  if (const auto result = type == Type::U64 ? compare(expr.op, a, b) : compare(expr.op, signed_a, signed_b)) {
    return *result;
  }
  if (b == 0 && (expr.op == Divide || expr.op == Remainder)) {
    throw Problem(expr.span, "division by zero in a constant expression");
  }
  switch (expr.op) {
    case Add: return {type, a + b};
    case Subtract: return {type, a - b};
    case Multiply: return {type, a * b};
    case Divide:
      if (type == Type::U64) return {type, a / b};
      return {type, signed_b == -1 ? 0 - a : static_cast<std::uint64_t>(signed_a / signed_b)};
    case Remainder: return {Type::S64, a % b};
    case ShiftLeft: return {left.type, a << (b & 63)};
    case ShiftRight:
      return {left.type, left.type == Type::U64 ? a >> (b & 63) : static_cast<std::uint64_t>(signed_a >> (b & 63))};
    case BitAnd: return {Type::U64, a & b};
    case BitXor: return {Type::U64, a ^ b};
    case BitOr: return {Type::U64, a | b};
    case And: return truth(a != 0 && b != 0);
    default: return truth(a != 0 || b != 0);
  }
}

Constant apply_unary(const Expr& expr, Constant value) {
  if (expr.op == Plus) return value;
  if (expr.op == Negate) return {value.type, value.is_float() ? value.bits ^ std::uint64_t{1} << 63 : 0 - value.bits};
  if (value.is_float()) needs_integers(expr);
  if (expr.op == Not) return truth(value.bits == 0);
  return {expr.op == ToSigned ? Type::S64 : Type::U64, expr.op == Complement ? ~value.bits : value.bits};
}

class Evaluator {
 public:
  /// `base` counts as zero, so that what remains is its offset.
  Evaluator(const syntax::Tree& tree, const Expr* base) : tree_(tree), base_(base) {}

  Constant value(const Expr& expr) const {
    if (&expr == base_) return {};
    switch (expr.kind) {
      case ExprKind::Integer: return {expr.is_unsigned ? Type::U64 : Type::S64, expr.value()};
      case ExprKind::Float32: return {Type::F32, expr.value()};
      case ExprKind::Float64: return {Type::F64, expr.value()};
      case ExprKind::Unary: return apply_unary(expr, operand(expr, 0));
      case ExprKind::Binary: return binary(expr);
      case ExprKind::Conditional: return conditional(expr);
      case ExprKind::Parens:
        if (expr.children.count == 1) return value(tree_.children(expr).front());
        break;
      default:
        if (tree_.text(expr.span) == kWarpSizeName) return {Type::S64, 32};
    }
    throw Problem(expr.span, "{} is not a constant", quote(tree_.text(expr.span)))
        .with_help("only constants can be computed with; a name may be followed by '+ constant', as in [%rd1+-4]");
  }

 private:
  [[nodiscard]] Constant operand(const Expr& parent, std::size_t index) const {
    const Expr& child = tree_.children(parent)[index];
    const Constant result = value(child);
    if (result.type == Type::F32) {
      throw Problem(child.span, "a 0f literal is exact and cannot be part of an expression")
          .with_help("write the bits of the result, or use a decimal number");
    }
    return result;
  }

  [[nodiscard]] Constant binary(const Expr& expr) const {
    const Constant left = operand(expr, 0);
    const Constant right = operand(expr, 1);
    if (left.is_float() != right.is_float())
      throw Problem(expr.span, "this mixes an integer and a floating-point number");
    if (!left.is_float()) return apply_integer(expr, left, right);
    return apply_real(expr, std::bit_cast<double>(left.bits), std::bit_cast<double>(right.bits));
  }

  [[nodiscard]] Constant conditional(const Expr& expr) const {
    const std::array parts{operand(expr, 0), operand(expr, 1), operand(expr, 2)};
    if (parts[0].is_float() || parts[1].is_float() != parts[2].is_float()) {
      throw Problem(expr.span, "'?:' needs an integer condition and two values of one kind");
    }
    return parts[parts[0].bits != 0 ? 1 : 2];
  }

  const syntax::Tree& tree_;
  const Expr* base_;
};

// The leftmost operand of a chain of operators, and the operator that follows it.
std::pair<const Expr*, const Expr*> leftmost(const syntax::Tree& tree, const Expr& expr) {
  const Expr* parent = nullptr;
  const Expr* first = &expr;
  while (first->kind == ExprKind::Binary || first->kind == ExprKind::Conditional) {
    parent = first;
    first = tree.children(*first).data();
  }
  return {first, parent};
}

bool is_name(const syntax::Tree& tree, const Expr& expr) {
  if (expr.kind == ExprKind::Name) return tree.text(expr.span) != kWarpSizeName;
  return expr.kind == ExprKind::Member || expr.kind == ExprKind::Index || expr.kind == ExprKind::Apply;
}

}  // namespace

std::uint64_t Constant::float_bits(unsigned width) const {
  if (width == bits_of(type)) return bits;
  if (width == 32) return std::bit_cast<std::uint32_t>(static_cast<float>(std::bit_cast<double>(bits)));
  return std::bit_cast<std::uint64_t>(static_cast<double>(std::bit_cast<float>(static_cast<std::uint32_t>(bits))));
}

Constant evaluate(const syntax::Tree& tree, const Expr& expr) { return Evaluator(tree, nullptr).value(expr); }

bool starts_with_name(const syntax::Tree& tree, const Expr& expr) { return is_name(tree, *leftmost(tree, expr).first); }

OffsetName split_offset(const syntax::Tree& tree, const Expr& expr) {
  const auto [first, parent] = leftmost(tree, expr);
  const Expr* base = is_name(tree, *first) ? first : nullptr;
  if (base == &expr) return {base, 0};
  if (base != nullptr && parent->op != Add) {
    throw Problem(expr.span, "a name can only be followed by '+ constant'")
        .with_help(parent->op == Subtract ? "write a negative offset as '+-4'" : "");
  }
  const Constant offset = Evaluator(tree, base).value(expr);
  if (offset.is_float()) throw Problem(expr.span, "an address must be an integer");
  return {base, static_cast<std::int64_t>(offset.bits)};
}

}  // namespace ptxkit::isa
