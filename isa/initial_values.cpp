#include "ptxkit/isa/initial_values.h"

#include <bit>
#include <charconv>
#include <cstring>

#include "check/constants.h"
#include "ptxkit/support/text.h"

namespace ptxkit::isa {
namespace {

using syntax::Expr;
using syntax::ExprKind;

struct Writer {
  const syntax::Tree& tree;
  const syntax::Variable& written;
  const std::function<std::uint64_t(const Operand&)>& address_of;
  std::span<const Operand> references;

  // Each level of braces fills `bytes` from its start, and leaves the rest zero.
  void fill(const Expr& expr, std::span<std::byte> bytes, std::size_t level) {
    const std::size_t element = bytes_of(written.type);
    const auto put = [&](std::uint64_t bits) {
      std::memcpy(bytes.data(), &bits, std::min(element, sizeof bits));
      bytes = bytes.subspan(element);
    };
    if (expr.kind != ExprKind::Braces) return put(value(expr));

    std::size_t stride = element * written.vector_size;
    const std::span<const Expr> sizes = slice(tree.exprs, written.dimensions);
    for (std::size_t inner = level + 1; inner < sizes.size(); ++inner) stride *= sizes[inner].value();
    for (const Expr& item : tree.children(expr)) {
      if (item.kind == ExprKind::Braces) {
        fill(item, bytes.first(stride), level + 1);
        bytes = bytes.subspan(stride);
      } else if (item.kind == ExprKind::DecimalList) {
        for (const std::string_view digits : split(tree.text(item.span), ", \t\r\n\f")) {
          std::uint64_t number = 0;
          std::from_chars(digits.begin(), digits.end(), number);
          put(number);
        }
      } else {
        put(value(item));
      }
    }
  }

  std::uint64_t value(const Expr& expr) {
    if (expr.kind == ExprKind::Apply && tree.children(expr).front().kind == ExprKind::Integer) {
      const std::uint64_t mask = tree.children(expr).front().value();
      return (value(tree.children(expr).back()) & mask) >> std::countr_zero(mask);
    }
    if (starts_with_name(tree, expr)) {
      const Operand& reference = references.front();
      references = references.subspan(1);
      return address_of(reference) + reference.value;
    }
    const Constant constant = evaluate(tree, expr);
    return constant.is_float() ? constant.float_bits(bits_of(written.type)) : constant.bits;
  }
};

}  // namespace

void write_initial_value(const Module& module, const Variable& variable, std::span<std::byte> bytes,
                         const std::function<std::uint64_t(const Operand&)>& address_of) {
  const syntax::Variable& written = module.syntax_of(variable);
  if (written.initializer == kNone || class_of(variable.type) == TypeClass::Opaque) return;
  Writer{*module.tree, written, address_of, slice(module.operands, variable.references)}.fill(
      module.tree->exprs[written.initializer], bytes, 0);
}

}  // namespace ptxkit::isa
