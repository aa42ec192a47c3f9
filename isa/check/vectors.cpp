// Operands that are vectors: lists in braces, and vector registers.
#include <algorithm>
#include <bit>

#include "check/checker.h"
#include "table/row.h"

namespace ptxkit::isa {
namespace {

Type as_bits(Type type) { return static_cast<Type>(static_cast<int>(Type::B8) + std::countr_zero(bytes_of(type))); }

// ptxas gives a list one type: that of its registers if they agree, and else the bits of their size.
class CommonType {
 public:
  void add(Type type, bool is_constant, Span span) {
    has_integer_ |= is_integer(type);
    has_float_ |= class_of(type) == TypeClass::Float;
    if (has_integer_ && has_float_) throw Problem(span, "a vector cannot mix integer and floating-point elements");
    if (is_constant) return;
    if (common_ == Type::None) {
      first_ = span;
    } else if (bits_of(type) != bits_of(common_)) {
      throw Problem(span, "the elements of a vector must have one size")
          .with_note(first_, fmt::format("this one has {} bits", bits_of(common_)));
    }
    common_ = common_ == Type::None || common_ == type ? type : as_bits(type);
  }

  /// None if there were only constants.
  [[nodiscard]] Type type() const { return common_; }

 private:
  Type common_ = Type::None;
  Span first_;
  bool has_integer_ = false;
  bool has_float_ = false;
};

}  // namespace

void Checker::check_length(const Expr& expr, const OperandRule& rule) const {
  const Op op = signature_->op;
  const bool takes_one_in_braces = rule.has(OperandRule::kWider)
                                       ? op != Op::Cvt && op != Op::CvtPack
                                       : op == Op::Mov && signature_->operands[1 - position_].count == 1;
  if (!rule.has(OperandRule::kBraces) && !takes_one_in_braces) {
    throw Problem(expr.span, "'{}' takes a scalar here, not a vector", signature_->mnemonic);
  }
  if (!rule.takes_count(expr.children.count)) {
    throw Problem(expr.span, "'{}' needs {} here, not {}", signature_->mnemonic, counted(rule.count, "element"),
                  expr.children.count);
  }
}

void Checker::vector(const Expr& expr, const OperandRule& rule) {
  check_length(expr, rule);
  static const std::uint64_t any_data = register_types_for(Type::B8, OperandRule::kWider);
  OperandRule each = rule;
  each.flags &= ~(OperandRule::kVariable | OperandRule::kFunction);
  each.flags |= writes(rule.access) ? OperandRule::kSink : OperandRule::kSpecial;
  // A 256-bit store may leave elements out.
  if (signature_->op == Op::St && rule.count * bits_of(rule.type) == 256) each.flags |= OperandRule::kSink;
  each.register_types |= any_data;
  if (rule.access == Access::ReadWrite) each.flags &= ~OperandRule::kSink;

  std::span<const Expr> elements = tree_.children(expr);
  if (rule.has(OperandRule::kIndexFirst)) {
    scalar(elements.front(), rule_for(Type::U32));
    elements = elements.subspan(1);
  }
  CommonType common;
  const Expr* first_register = nullptr;
  bool is_all_sinks = true;
  const auto is_named = [&](const Expr& element) { return starts_with_name(tree_, element); };
  for (const Expr& element : elements) {
    // Beside a register, a constant takes that register's type.
    const bool is_padding = reads(rule.access) && !is_named(element) && std::ranges::any_of(elements, is_named);
    const Type type = is_padding ? padding(element, rule) : scalar(element, each);
    const OperandKind kind = module_.operands.back().kind;
    if (kind == OperandKind::Sink) continue;
    is_all_sinks = false;
    common.add(type, kind == OperandKind::Constant, element.span);
    if (first_register == nullptr && kind != OperandKind::Constant) first_register = &element;
  }
  if (is_all_sinks) throw Problem(expr.span, "at least one element must be a register");
  // ptxas gives a fragment of nothing but constants the type of the last.
  const std::string_view last = text(elements.back().span);
  if (first_register == nullptr && rule.type == Type::F32 && signature_->shape.m != 0 &&
      last.find("0f") == std::string_view::npos && last.find("0F") == std::string_view::npos) {
    throw Problem(elements.back().span, "this constant is a double, but '{}' needs .f32 here", signature_->mnemonic)
        .with_help("write its bits, as in 0f3F800000");
  }
  const bool passes_as_bits =
      is_integer(common.type()) && class_of(rule.type) == TypeClass::Float && !rule.has(OperandRule::kExact);
  if (first_register == nullptr || rule.takes(passes_as_bits ? as_bits(common.type()) : common.type())) return;
  while (!first_register->is_leaf()) first_register = tree_.children(*first_register).data();
  throw wrong_type(first_register->span, *resolve(*first_register).symbol, rule);
}

Type Checker::padding(const Expr& expr, const OperandRule& rule) {
  const bool is_real = evaluate(tree_, expr).is_float();
  OperandRule fitting = rule_for(!is_real ? Type::U64 : bits_of(rule.type) == 64 ? Type::F64 : Type::F32, rule.access);
  fitting.values = rule.values;
  return constant(expr, fitting);
}

void Checker::whole_vector(const Expr& expr, const OperandRule& rule) {
  const Symbol* symbol = expr.kind == ExprKind::Name && text(expr.span) != "_" ? resolve(expr).symbol : nullptr;
  if (symbol == nullptr || symbol->vector_size == 1 || symbol->kind == Symbol::Kind::Variable ||
      !rule.takes_count(symbol->vector_size)) {
    const bool is_coordinate = rule.count == 1 && rule.has(OperandRule::kMayBeBare);
    if (is_coordinate || (rule.has(OperandRule::kSink) && text(expr.span) == "_")) {
      scalar(expr, rule);
      return;
    }
    throw Problem(expr.span, "'{}' needs a vector of {} here", signature_->mnemonic, counted(rule.count, "element"))
        .with_help(rule.count == 1 ? "write it in braces" : "write them in braces: {a, b, ...}");
  }
  for (std::uint32_t component = 0; component < symbol->vector_size; ++component) {
    named(expr, rule, component);
    module_.operands.back().flags |= Operand::kWholeVector;
  }
}

}  // namespace ptxkit::isa
