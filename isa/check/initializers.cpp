// Initial values of variables.
#include <algorithm>
#include <bit>

#include "check/checker.h"

namespace ptxkit::isa {

void Checker::initializer(Variable& variable) {
  const syntax::Variable& written = module_.syntax_of(variable);
  const Expr& value = tree_.exprs[written.initializer];
  if (variable.space != Space::Global && variable.space != Space::Const) {
    throw Problem(value.span, "only .global and .const variables can be initialised");
  }
  if (written.linkage == Linkage::Extern) throw Problem(value.span, "an .extern variable cannot be initialised");
  if (class_of(variable.type) == TypeClass::Opaque) return opaque_initializer(value, variable.type);

  variable.references.first = static_cast<std::uint32_t>(module_.operands.size());
  const std::uint64_t count = initializer_level(value, written, 0);
  variable.references.count = static_cast<std::uint32_t>(module_.operands.size()) - variable.references.first;
  if (variable.size != 0) return;

  if (count == 0) throw Problem(value.span, "an array without a size needs at least one value");
  variable.size = count * bytes_of(written.type) * written.vector_size;
  for (const Expr& size : slice(tree_.exprs, written.dimensions).subspan(1))
    variable.size = array_bytes(variable.size, size.value());
}

// Each dimension, and a vector, is one level of braces. Returns the number of items at this level.
std::uint64_t Checker::initializer_level(const Expr& value, const syntax::Variable& variable, std::size_t level) {
  const std::span<const Expr> sizes = slice(tree_.exprs, variable.dimensions);
  const std::size_t levels = sizes.size() + (variable.vector_size > 1 ? 1 : 0);
  if (level == levels) {
    initial_value(value, variable.type);
    return 1;
  }
  if (value.kind != ExprKind::Braces) throw Problem(value.span, "expected a list of values in braces");
  std::uint64_t count = 0;
  for (const Expr& item : tree_.children(value)) {
    initializer_level(item, variable, level + 1);
    count += item.kind == ExprKind::DecimalList ? item.value() : 1;
  }
  const bool is_vector = level == sizes.size();
  const std::uint64_t room = is_vector ? variable.vector_size : sizes[level].value();
  if (is_vector ? count != room : room != 0 && count > room) {
    throw Problem(value.span, "{} given for {}", counted(count, "value"), counted(room, "element"));
  }
  return count;
}

void Checker::initial_value(const Expr& value, Type type) {
  if (value.kind == ExprKind::Braces) throw Problem(value.span, "expected one value, not a list");
  if (type == Type::F16 || type == Type::F16x2) {
    throw Problem(value.span, "a .{} variable cannot be initialised", name_of(type))
        .with_help(fmt::format("declare it as .b{} and give its bits", bits_of(type)));
  }
  const bool is_float = class_of(type) == TypeClass::Float;
  if (value.kind == ExprKind::Apply && tree_.children(value).front().kind == ExprKind::Integer) {
    // 0xFF00(address) is one byte of the address.
    require("7.1", value.span, "a mask in an initialiser");
    const Expr& mask = tree_.children(value).front();
    const Expr& masked = tree_.children(value).back();
    const int shift = std::countr_zero(mask.value()) & ~7;
    if (mask.value() == 0 || mask.value() >> shift != 0xFF)
      throw Problem(mask.span, "a mask must select one whole byte");
    if (starts_with_name(tree_, masked)) {
      if (class_of(type) != TypeClass::Unsigned)
        throw Problem(value.span, "a byte of an address needs an unsigned variable, not .{}", name_of(type));
      return initial_address(masked);
    }
    require("7.3", masked.span, "a mask of a number");
    split_offset(tree_, masked);
  } else if (starts_with_name(tree_, value)) {
    if (type != Type::U32 && type != Type::U64) {
      throw Problem(value.span, "an address needs a .u32 or .u64 variable, not .{}", name_of(type));
    }
    initial_address(value);
  } else {
    const bool is_real = value.kind != ExprKind::DecimalList && evaluate(tree_, value).is_float();
    if (is_real == is_float || (is_real && class_of(type) == TypeClass::Bits)) return;
    throw Problem(value.span, "a .{} variable needs {}", name_of(type),
                  is_float ? "floating-point values, such as 1.0" : "integer values");
  }
}

void Checker::initial_address(const Expr& value) {
  const auto [base, offset] = split_offset(tree_, value);
  const bool is_generic = base->kind == ExprKind::Apply && tree_.children(*base).front().kind == ExprKind::Name;
  const Expr& name = is_generic ? tree_.children(*base).back() : *base;
  if (name.kind != ExprKind::Name) throw Problem(name.span, "expected the name of a variable or function");
  if (is_generic) require("3.1", base->span, "generic()");

  const Scopes::Found found = resolve(name);
  if (found.symbol->kind == Symbol::Kind::Function) {
    if (&name != &value) throw Problem(value.span, "a function's address takes no offset and no generic()");
    module_.functions[*found.id].is_address_taken = true;
    emit(OperandKind::Function, *found.id, offset, name.span);
    return;
  }
  if (found.symbol->kind != Symbol::Kind::Variable) throw misused(name, *found.symbol, "a variable or function");
  const std::uint32_t id = variable_id(found);
  const Space space = module_.variables[id].space;
  if (space != Space::Global && space != Space::Const) {
    throw Problem(name.span, "the address of a .{} variable is not known when the module loads", name_of(space));
  }
  emit(OperandKind::Variable, id, offset, name.span).flags = is_generic ? Operand::kGeneric : 0;
}

void Checker::opaque_initializer(const Expr& value, Type type) const {
  const std::string fields =
      type == Type::SamplerRef ? "force_unnormalized_coords filter_mode addr_mode_0 addr_mode_1 addr_mode_2"
      : type == Type::SurfRef  ? "width height depth channel_data_type channel_order array_size memory_layout"
                               : "width height depth channel_data_type channel_order normalized_coords filter_mode "
                                 "addr_mode_0 addr_mode_1 addr_mode_2 array_size num_mipmap_levels num_samples";
  const std::vector<std::string_view> known = split(fields, " ");
  if (value.kind != ExprKind::Braces) throw Problem(value.span, "expected {{ field = value, ... }}");
  for (const Expr& item : tree_.children(value)) {
    if (item.kind != ExprKind::Field) throw Problem(item.span, "expected 'field = value'");
    const Span field = tree_.children(item).front().span;
    if (std::ranges::find(known, text(field)) != known.end()) continue;
    throw Problem(field, ".{} has no field {}", name_of(type), quote(text(field)))
        .with_help(did_you_mean(text(field), known));
  }
}

}  // namespace ptxkit::isa
