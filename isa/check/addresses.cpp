// Operands in square brackets: memory, tensor maps, textures and surfaces.
#include <algorithm>

#include "check/checker.h"

namespace ptxkit::isa {
namespace {

bool has_generic_address(Space space) {
  return space == Space::Global || space == Space::Shared || space == Space::Local;
}

}  // namespace

std::span<const Expr> Checker::bracketed(const Expr& expr, std::size_t least, std::size_t most,
                                         std::string_view form) const {
  if (expr.kind != ExprKind::Brackets || expr.children.count < least || expr.children.count > most) {
    throw Problem(expr.span, "'{}' needs {} here", signature_->mnemonic, form);
  }
  return tree_.children(expr);
}

void Checker::address(const Expr& expr, const OperandRule& rule) {
  const std::size_t base = module_.operands.size();
  if (expr.kind == ExprKind::Index) {
    if (signature_->op != Op::Ld && signature_->op != Op::Ldu && signature_->op != Op::St)
      throw Problem(expr.span, "'{}' needs an address in brackets, not an array's element", signature_->mnemonic);
    array_element(expr, rule);
  } else if (expr.kind == ExprKind::Member && tree_.selector(expr) == "unified" && rule.has(OperandRule::kUnified)) {
    require("8.0/90", expr.span, ".unified");
    if (rule.space != Space::Global && rule.space != Space::Generic)
      throw Problem(expr.span, ".unified is for global memory");
    address(tree_.children(expr).front(), rule);
  } else if (expr.kind == ExprKind::Name && rule.has(OperandRule::kMayBeBare)) {
    address_base(expr, rule);
  } else {
    address_base(bracketed(expr, 1, 1, "an address in brackets").front(), rule);
  }
  module_.operands[base].flags |= Operand::kAddress;
  module_.operands[base].span = expr.span;
}

void Checker::address_base(const Expr& inside, const OperandRule& rule) {
  const auto [base, offset] = inside.kind == ExprKind::Name && starts_with_name(tree_, inside)
                                  ? OffsetName{&inside, 0}
                                  : split_offset(tree_, inside);
  if (base == nullptr) {
    if (rule.space != Space::Local) throw Problem(inside.span, "only local memory can be addressed by a bare number");
    emit(OperandKind::Constant, 0, offset, inside.span);
    return;
  }
  if (base->kind != ExprKind::Name) throw Problem(base->span, "an address starts with a scalar register or a variable");

  const Scopes::Found found = resolve(*base);
  const Symbol& symbol = *found.symbol;
  if (symbol.kind == Symbol::Kind::Variable) {
    variable_address(*base, found, rule);
    module_.operands.back().value = offset;
    return;
  }
  if (symbol.kind != Symbol::Kind::Register && symbol.kind != Symbol::Kind::Special) {
    throw misused(*base, symbol, "a register or a variable");
  }
  const bool is_whole = is_integer(symbol.type) || class_of(symbol.type) == TypeClass::Bits;
  if (!is_whole || bits_of(symbol.type) > 64 || symbol.vector_size > 1) {
    throw Problem(base->span, "{} is .{}, but an address must be an integer", quote(text(base->span)),
                  name_of(symbol.type))
        .with_note(symbol.span, "declared here");
  }
  const bool is_too_narrow = rule.has(OperandRule::kWidened) ? bits_of(symbol.type) < 32 : bits_of(symbol.type) == 32;
  if (is_too_narrow && (rule.space == Space::Global || rule.space == Space::Generic)) {
    throw Problem(base->span, "{} has {} bits, but a {} address has 64", quote(text(base->span)), bits_of(symbol.type),
                  name_of(rule.space))
        .with_note(symbol.span, "declared here")
        .with_help(rule.space == Space::Generic ? "if it is an offset in shared memory, add .shared"
                                                : "32-bit addressing is no longer supported");
  }
  if (symbol.kind == Symbol::Kind::Special) {
    emit(OperandKind::Special, symbol.declaration, found.number, base->span);
  } else {
    emit(OperandKind::Register, register_id(found), offset, base->span);
  }
}

// A variable as the base of an access, or as the value of `mov` and `cvta`.
void Checker::variable_address(const Expr& name, const Scopes::Found& found, const OperandRule& rule) {
  const std::uint32_t id = variable_id(found);
  const Variable& variable = module_.variables[id];
  const auto problem = [&](std::string_view what) {
    return Problem(name.span, "{} {}", quote(text(name.span)), what).with_note(found.symbol->span, "declared here");
  };
  const bool is_access = rule.shape != OperandShape::Value;

  const bool space_fits = rule.space == Space::Generic ? !is_access || has_generic_address(variable.space) ||
                                                             rule.shape == OperandShape::TensorMap
                                                       : rule.space == variable.space;
  if (!space_fits) {
    throw problem(fmt::format("is in .{} memory, but '{}' takes a {} address", name_of(variable.space),
                              signature_->mnemonic, name_of(rule.space)));
  }
  const bool is_for_shared =
      signature_->mnemonic.starts_with("mbarrier") || signature_->mnemonic.starts_with("getctarank");
  if (is_for_shared && variable.space != Space::Shared) throw problem("is not in shared memory");
  if (is_access && class_of(variable.type) == TypeClass::Opaque) throw problem("is opaque, and cannot be accessed");

  if (!is_access && variable.space == Space::Global && bits_of(rule.type) == 32 &&
      class_of(variable.type) != TypeClass::Opaque) {
    throw problem("is in global memory, so its address has 64 bits");
  }

  if (variable.space == Space::Param) {
    const bool is_input =
        variable.role == Variable::Role::KernelParameter || variable.role == Variable::Role::Parameter;
    if (is_access && writes(rule.access) && is_input) throw problem("is an input parameter, which is read-only");
    if (is_access && reads(rule.access) && variable.role == Variable::Role::Result)
      throw problem("is a result, which is write-only");
    if (variable.role == Variable::Role::Plain && !is_access) throw problem("is passed to a call, and has no address");
    if (variable.role == Variable::Role::Plain && is_guarded_)
      throw problem("is passed to a call, so its access cannot be guarded");
  }
  mention(emit(OperandKind::Variable, id, 0, name.span));
}

// array[index], where the index counts elements.
void Checker::array_element(const Expr& expr, const OperandRule& rule) {
  const Expr& name = tree_.children(expr).front();
  const Scopes::Found found = resolve(name);
  if (found.symbol->kind != Symbol::Kind::Variable ||
      tree_.variables[found.symbol->declaration].dimensions.count == 0) {
    throw misused(name, *found.symbol, "an array");
  }
  // ptxas counts in scalars, even in an array of vectors.
  const std::uint64_t element = bytes_of(found.symbol->type);
  const auto [index, offset] = split_offset(tree_, tree_.children(expr).back());
  variable_address(name, found, rule);
  module_.operands.back().value = static_cast<std::int64_t>(static_cast<std::uint64_t>(offset) * element);
  if (index == nullptr) return;

  OperandRule any_integer = rule_for(Type::U8, Access::Read, OperandRule::kWider | OperandRule::kRegister);
  scalar(*index, any_integer);
  module_.operands.back().flags |= Operand::kIndex;
  module_.operands.back().value = static_cast<std::int64_t>(element);
}

void Checker::tensor_memory_address(const Expr& expr) {
  const auto [base, offset] = split_offset(tree_, bracketed(expr, 1, 1, "a tensor-memory address in brackets").front());
  if (base == nullptr || base->kind != ExprKind::Name)
    throw Problem(expr.span, "a tensor-memory address needs a register");
  named(*base, rule_for(Type::U32, Access::Read, OperandRule::kFixedType));
  module_.operands.back().value = offset;
}

void Checker::tensor_map(const Expr& expr, const OperandRule& rule) {
  const std::size_t count = 2 + signature_->address_parts.size();
  const std::span<const Expr> parts =
      bracketed(expr, count, count, count == 2 ? "[tensor map, {coordinates}]" : synopsis(rule, *signature_));
  const std::size_t base = module_.operands.size();
  address_base(parts[0], {.shape = OperandShape::TensorMap, .flags = OperandRule::kWidened});
  module_.operands[base].flags |= Operand::kAddress;
  address_parts(parts.subspan(1));
  coordinates(parts.back(), rule);
}

void Checker::fabric_address(const Expr& expr) {
  const std::size_t count = 2 + signature_->address_parts.size();
  const std::span<const Expr> parts =
      bracketed(expr, count, count, count == 2 ? "[endpoint, offset]" : "[endpoint, offset, counter's offset]");
  scalar(parts[0], rule_for(Type::U32, Access::Read, OperandRule::kRegister | OperandRule::kExact));
  scalar(parts[1], rule_for(Type::U64, Access::Read, OperandRule::kRegister | OperandRule::kExact));
  address_parts(parts.subspan(2));
}

void Checker::address_parts(std::span<const Expr> parts) {
  for (std::size_t at = 0; at < signature_->address_parts.size(); ++at) value(parts[at], signature_->address_parts[at]);
}

void Checker::image(const Expr& expr, const OperandRule& rule) {
  if (rule.shape == OperandShape::Handle) {
    const Expr& name = bracketed(expr, 1, 1, "a texture, sampler or surface in brackets").front();
    if (signature_->op == Op::Suq) {
      handle(name, {Type::SurfRef});
    } else {
      handle(name, {Type::TexRef, Type::SamplerRef});
    }
    return;
  }
  const bool is_texture = rule.shape == OperandShape::Texture;
  const bool needs_sampler = is_texture && platform_.independent_textures;
  const std::span<const Expr> parts = bracketed(expr, needs_sampler ? 3 : 2, is_texture ? 3 : 2,
                                                needs_sampler ? "[texture, sampler, {coordinates}]"
                                                : is_texture  ? "[texture, {coordinates}]"
                                                              : "[surface, {coordinates}]");
  handle(parts[0], {is_texture ? Type::TexRef : Type::SurfRef});
  if (parts.size() == 3) handle(parts[1], {Type::SamplerRef});
  coordinates(parts.back(), rule);
}

// An opaque variable of one of the types, or a 64-bit register that holds its handle.
Type Checker::handle(const Expr& expr, std::initializer_list<Type> types) {
  if (expr.kind != ExprKind::Name)
    throw Problem(expr.span, "expected a .{} or a 64-bit register", name_of(*types.begin()));
  const Scopes::Found found = resolve(expr);
  if (found.symbol->kind != Symbol::Kind::Variable) {
    require("3.1/20", expr.span, "a handle in a register");
    return named(expr, rule_for(Type::U64));
  }
  if (std::ranges::find(types, found.symbol->type) == types.end()) {
    throw misused(expr, *found.symbol, fmt::format("a .{}", name_of(*types.begin())));
  }
  mention(emit(OperandKind::Variable, variable_id(found), 0, expr.span));
  return found.symbol->type;
}

void Checker::coordinates(const Expr& expr, const OperandRule& rule) {
  OperandRule each = rule_for(rule.type, Access::Read, rule.flags | OperandRule::kBraces);
  if (rule.shape != OperandShape::TensorMap) each.flags |= OperandRule::kMayBeBare;
  each.count = rule.count;
  each.max_count = rule.max_count;
  value(expr, each);
}

}  // namespace ptxkit::isa
