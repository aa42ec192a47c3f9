// Finding a module's kernels and variables, and checking them against their C++ types.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "backend.h"
#include "ptxkit/support/demangle.h"
#include "ptxkit/support/text.h"

namespace ptxkit {
namespace {

using detail::ParameterType;
using Kind = ParameterType::Kind;

constexpr std::string_view kSignatureRule = "signature-mismatch";

std::string describe(ParameterType type) {
  switch (type.kind) {
    case Kind::Integer: return fmt::format("an integer of {}", counted(type.bytes, "byte"));
    case Kind::Float: return type.bytes == sizeof(float) ? "a float" : "a double";
    case Kind::Pointer: return "a pointer";
    case Kind::Aggregate: break;
  }
  return fmt::format("a struct of {}", counted(type.bytes, "byte"));
}

// Compilers declare signed integers and pointers as unsigned, and structs as bytes, so those cannot be told apart.
bool fits(ParameterType type, const isa::Variable& parameter, const syntax::Variable& written) {
  if (type.bytes != parameter.size) return false;
  if (written.is_pointer) return type.kind == Kind::Pointer;
  if (type.kind == Kind::Aggregate || class_of(parameter.type) == TypeClass::Bits) return true;
  return (type.kind == Kind::Float) == (class_of(parameter.type) == TypeClass::Float);
}

std::string suggestion(std::string_view name, std::span<const std::string_view> known) {
  constexpr std::size_t kMostListed = 8;
  for (const std::string_view candidate : known) {
    if (demangled(candidate) == name) return fmt::format("; its name in the PTX is {}", quote(candidate));
  }
  if (const std::string near = did_you_mean(name, known); !near.empty()) return "; " + near;
  return known.empty() || known.size() > kMostListed ? "" : fmt::format("; it has {}", fmt::join(known, ", "));
}

}  // namespace

Error detail::error_at(const lint::CheckedFile& file, Span span, const std::string& message, std::string_view rule,
                       std::string label) {
  return Error(message, {{.rule = std::string(rule),
                          .message = std::move(label),
                          .file = file.source.name_at(span),
                          .place = file.source.place(span)}});
}

void detail::check_target(const lint::CheckedFile& file, const DeviceInfo& device) {
  const isa::Target target = file.module.platform.target;
  if (target.runs_on({device.compute_capability})) return;
  throw error_at(file, file.tree.top_level[1].span,
                 fmt::format("cannot load {} on {}", file.source.name(), device.name), "unsupported-platform",
                 fmt::format("code for {} does not run on sm_{}", target.name(), device.compute_capability));
}

const isa::Function& detail::kernel_named(const lint::CheckedFile& file, std::string_view name) {
  const isa::Module& module = file.module;
  const isa::Function* function = module.find_function(name);
  if (function == nullptr || !function->is_entry || !function->is_defined) {
    std::vector<std::string_view> kernels;
    for (const isa::Function& each : module.functions) {
      if (each.is_entry && each.is_defined) kernels.push_back(each.name);
    }
    throw Error(fmt::format("{} has no kernel {}{}", file.source.name(), quote(name), suggestion(name, kernels)));
  }
  return *function;
}

const JitReport& Module::jit_report() const { return module_->report; }

UntypedKernel Module::untyped_kernel(std::string_view name) const {
  return UntypedKernel(module_->kernel(detail::kernel_named(*module_->file, name)));
}

std::shared_ptr<detail::LoadedKernel> Module::find_kernel(std::string_view name,
                                                          std::span<const ParameterType> types) const {
  const lint::CheckedFile& file = *module_->file;
  const isa::Module& module = file.module;
  const isa::Function& function = detail::kernel_named(file, name);
  const std::string heading = fmt::format("the C++ signature does not match the kernel {}", quote(name));
  const std::span<const isa::Operand> parameters = slice(module.operands, function.parameters);
  if (parameters.size() != types.size()) {
    throw detail::error_at(
        file, module.syntax_of(function).name, heading, kSignatureRule,
        fmt::format("the kernel has {}, and the signature {}", counted(parameters.size(), "parameter"), types.size()));
  }
  for (std::size_t at = 0; at < types.size(); ++at) {
    const isa::Variable& parameter = module.variables[parameters[at].id];
    const syntax::Variable& written = module.syntax_of(parameter);
    if (fits(types[at], parameter, written)) continue;
    throw detail::error_at(
        file, written.span, heading, kSignatureRule,
        fmt::format("parameter {} is {} of .{}{}, but the signature has {}", at + 1, counted(parameter.size, "byte"),
                    name_of(parameter.type), written.is_pointer ? " .ptr" : "", describe(types[at])));
  }
  return module_->kernel(function);
}

detail::Memory Module::find_global(std::string_view name, std::size_t element_bytes) const {
  const isa::Module& module = module_->file->module;
  std::vector<std::string_view> known;
  for (const isa::Variable& variable : module.variables) {
    if (variable.owner != kNone || !variable.is_defined ||
        (variable.space != Space::Global && variable.space != Space::Const))
      continue;
    known.push_back(module.name_of(variable));
    if (known.back() != name) continue;
    if (variable.size % element_bytes != 0) {
      throw Error(fmt::format("{} has {}, which is no whole number of {}-byte elements", quote(name),
                              counted(variable.size, "byte"), element_bytes));
    }
    return module_->global(variable);
  }
  throw Error(fmt::format("{} has no .global or .const variable {}{}", module_->file->source.name(), quote(name),
                          suggestion(name, known)));
}

}  // namespace ptxkit
