// Declarations of registers, variables and parameters.
#include <bit>

#include "check/checker.h"

namespace ptxkit::isa {
namespace {

// Larger than any GPU's memory, and small enough that sums of sizes cannot overflow.
constexpr std::uint64_t kMaxVariableBytes = std::uint64_t{1} << 40;

bool is_opaque(Type type) { return class_of(type) == TypeClass::Opaque; }

}  // namespace

void Checker::variable(VariableDeclarationId declaration, Variable::Role role) {
  const syntax::Variable& written = tree_.variables[declaration];
  Symbol symbol{.kind = written.space == Space::Reg ? Symbol::Kind::Register : Symbol::Kind::Variable,
                .type = written.space == Space::Tex ? Type::TexRef : written.type,
                .vector_size = written.vector_size,
                .name = text(written.name),
                .span = written.name,
                .declaration = declaration,
                .count = written.name_count};
  // The name is declared even if its declaration is faulty, so that its uses are no further errors.
  if (role == Variable::Role::Plain) {
    attempt([&] {
      check_form(written, role);
      check_placement(written, role);
    });
  }
  if (symbol.kind == Symbol::Kind::Register) {
    has_module_registers_ |= function_ == kNone;
    return declare(symbol);
  }
  if (symbol.count != kNone) return declare(symbol);

  // Before PTX 1.4, a kernel declared its parameters in its body.
  const bool is_old_parameter = written.space == Space::Param && platform_.version < Version{1, 4};
  Variable variable = describe(declaration, is_old_parameter ? Variable::Role::KernelParameter : role);
  if (written.initializer != kNone) attempt([&] { initializer(variable); });
  if (variable.size >= kMaxVariableBytes) {
    reporter_.limit_exceeded(written.name, fmt::format("{} is too large; a variable must be smaller than {} TiB",
                                                       quote(symbol.name), kMaxVariableBytes >> 40));
  }
  if (function_ == kNone && merge_redeclaration(variable)) return;
  symbol.id = static_cast<std::uint32_t>(module_.variables.size());
  module_.variables.push_back(variable);
  declare(symbol);
}

// What holds wherever the declaration stands.
void Checker::check_form(const syntax::Variable& variable, Variable::Role role) const {
  const Span name = variable.name;
  for (const std::uint32_t alignment : {variable.alignment, variable.pointee_alignment}) {
    if (alignment != kNone && !std::has_single_bit(alignment)) {
      throw Problem(variable.span, "the alignment {} is not a power of two", alignment);
    }
  }
  if (variable.type == Type::Pred && (variable.space != Space::Reg || variable.vector_size > 1)) {
    throw Problem(name, "a predicate must be a scalar in the .reg space");
  }
  if (variable.vector_size * bits_of(variable.type) > 128) throw Problem(name, "a vector cannot exceed 128 bits");
  if (variable.type == Type::B128) require("8.3/70", name, ".b128");
  if (variable.type == Type::F16x2) require("4.2/53", name, ".f16x2");
  if (variable.space == Space::Reg && variable.dimensions.count > 0) {
    throw Problem(name, "registers cannot form an array").with_help("declare name<N>, or an array in .local");
  }

  const std::span<const Expr> sizes = slice(tree_.exprs, variable.dimensions);
  for (const Expr& size : sizes) {
    const bool is_given_elsewhere = variable.linkage == Linkage::Extern || variable.initializer != kNone;
    if (size.value() != 0 || (&size == sizes.data() && (is_given_elsewhere || role != Variable::Role::Plain))) continue;
    throw Problem(name, "the array {} needs a size", quote(text(name)))
        .with_help(variable.space == Space::Shared ? "dynamic shared memory is declared '.extern .shared'" : "");
  }

  if (is_opaque(variable.type)) {
    require("1.5", name, "an opaque type");
    if (variable.space != Space::Global && role != Variable::Role::KernelParameter) {
      throw Problem(name, ".{} is only for .global variables and kernel parameters", name_of(variable.type));
    }
    if (variable.type == Type::SamplerRef && !platform_.independent_textures) {
      throw Problem(name, ".samplerref needs '.target texmode_independent'");
    }
  }
  if (variable.attributes.managed || variable.attributes.unified.count > 0) {
    require(variable.attributes.managed ? "4.0/30" : "8.0/90", name, "this attribute");
    if (variable.space != Space::Global) throw Problem(name, "only .global variables can have this attribute");
  }
}

void Checker::check_placement(const syntax::Variable& variable, Variable::Role role) const {
  const Span name = variable.name;
  const Space space = variable.space;
  const bool is_module_level = function_ == kNone;
  const bool is_per_call = space == Space::Reg || space == Space::Local || space == Space::Param;
  // Before the ABI, functions passed values in registers and local memory of the module.
  if (is_module_level && is_per_call && (space == Space::Param || platform_.version >= Version{3, 0})) {
    throw Problem(name, ".{} variables must be declared inside a function", name_of(space));
  }
  if (space == Space::Param && role == Variable::Role::Plain && variable.vector_size > 1) {
    throw Problem(name, "a .param variable cannot be a vector").with_help("declare an aligned array of .b8");
  }
  if (space == Space::Param && platform_.version == Version{1, 4}) {
    throw Problem(name, "in PTX 1.4, parameters are declared in the kernel's parameter list");
  }
  if (space == Space::Tex && platform_.version >= Version{1, 5}) {
    throw Problem(name, "the .tex space ended with PTX 1.4").with_help("declare '.global .texref'");
  }
  if (variable.bank != kNone && platform_.version >= Version{2, 2}) {
    throw Problem(name, "constant banks ended with PTX 2.1");
  }

  if (variable.linkage == Linkage::Internal) return;
  if (!is_module_level || is_per_call) {
    throw Problem(name, "only variables of the module can be .{}", name_of(variable.linkage));
  }
  if (variable.linkage == Linkage::Weak) require("3.1", name, ".weak");
  if (variable.linkage == Linkage::Common) {
    require("5.0/20", name, ".common");
    if (space != Space::Global) throw Problem(name, "only .global variables can be .common");
  }
}

void Checker::check_parameter(const syntax::Variable& variable, Variable::Role role) const {
  check_form(variable, role);
  const Span name = variable.name;
  const bool is_kernel = role == Variable::Role::KernelParameter;
  if (variable.space != Space::Param && (is_kernel || variable.space != Space::Reg)) {
    throw Problem(name, "a parameter of a {}", is_kernel ? "kernel must be .param" : "function must be .param or .reg");
  }
  if (variable.space == Space::Param && variable.vector_size > 1) {
    throw Problem(name, "a .param variable cannot be a vector").with_help("declare an aligned array of .b8");
  }
  if (variable.space == Space::Param && variable.type == Type::F16x2 && variable.dimensions.count == 0) {
    throw Problem(name, "a .param variable cannot be .f16x2").with_help("declare it as .b32");
  }
  if (variable.dimensions.count > 1) throw Problem(name, "a parameter has at most one dimension");
  if (variable.space == Space::Param && !is_kernel) require("2.0/20", name, "a .param parameter of a .func");
  if (variable.is_pointer) {
    if (!is_kernel) throw Problem(name, "only a kernel's parameters can be .ptr");
    require("2.2", name, ".ptr");
  }
  if (variable.dimensions.count > 0 && tree_.exprs[variable.dimensions.first].value() == 0) {
    if (role != Variable::Role::Parameter) throw Problem(name, "the array {} needs a size", quote(text(name)));
    require("6.0/30", name, "a parameter without a size");
  }
}

Variable Checker::describe(VariableDeclarationId declaration, Variable::Role role) const {
  const syntax::Variable& written = tree_.variables[declaration];
  const std::uint32_t element = bytes_of(written.type) * written.vector_size;
  Variable variable{.declaration = declaration,
                    .owner = function_,
                    .space = written.space,
                    .type = written.type,
                    .role = role,
                    .is_defined = written.linkage != Linkage::Extern,
                    .alignment = std::has_single_bit(written.alignment) ? written.alignment : element,
                    .size = element};
  for (const Expr& size : slice(tree_.exprs, written.dimensions))
    variable.size = array_bytes(variable.size, size.value());
  return variable;
}

// It stops at a size that is refused, so that no product wraps around to one that is not.
std::uint64_t Checker::array_bytes(std::uint64_t element, std::uint64_t count) {
  std::uint64_t bytes = 0;
  return __builtin_mul_overflow(element, count, &bytes) ? kMaxVariableBytes : std::min(bytes, kMaxVariableBytes);
}

// An .extern declaration may repeat, or go with the definition. Returns whether this is such a case.
bool Checker::merge_redeclaration(const Variable& variable) {
  const syntax::Variable& written = module_.syntax_of(variable);
  const Symbol* earlier = scopes_.find(text(written.name)).symbol;
  if (earlier == nullptr || earlier->kind != Symbol::Kind::Variable || earlier->count != kNone) return false;
  Variable& first = module_.variables[earlier->id];
  if (first.is_defined && variable.is_defined) return false;
  const bool sizes_agree = first.size == variable.size || first.size == 0 || variable.size == 0;
  if (first.space != variable.space || first.type != variable.type || !sizes_agree) {
    throw Problem(written.name, "{} does not match its earlier declaration", quote(text(written.name)))
        .with_note(earlier->span, "first declared here");
  }
  if (written.linkage == Linkage::Internal) {
    throw Problem(written.name, "{} was declared .extern, so its definition must be .visible",
                  quote(text(written.name)))
        .with_note(earlier->span, "first declared here");
  }
  if (variable.is_defined) first = variable;
  return true;
}

bool Checker::is_in_function(const Symbol& symbol) const {
  return function_ != kNone && module_.syntax_of(module_.functions[function_]).span.contains(symbol.span.begin);
}

void Checker::allocate_register(const Scopes::Found& found) {
  if (const Symbol& symbol = *found.symbol; has_module_registers_ && !is_in_function(symbol))
    borrowed_registers_.push_back(std::string(symbol.name) +
                                  (symbol.count == kNone ? "" : std::to_string(found.number)));
  *found.id = static_cast<std::uint32_t>(module_.registers.size()) - first_register_;
  for (unsigned component = 0; component < found.symbol->vector_size; ++component) {
    module_.registers.push_back({found.symbol->type, VariableDeclarationId(found.symbol->declaration)});
  }
}

std::uint32_t Checker::variable_id(const Scopes::Found& found) {
  if (*found.id == kNone) {
    *found.id = static_cast<std::uint32_t>(module_.variables.size());
    Variable& variable = module_.variables.emplace_back(
        describe(VariableDeclarationId(found.symbol->declaration), Variable::Role::Plain));
    if (!is_in_function(*found.symbol)) variable.owner = {};
  }
  return *found.id;
}

}  // namespace ptxkit::isa
