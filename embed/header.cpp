#include "header.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "identifiers.h"
#include "ptxkit/loader/internals.h"
#include "ptxkit/support/text.h"

namespace ptxkit::embed {
namespace {

// With a line of C++ for each line of the text. Octal escapes end by themselves, unlike hexadecimal ones.
std::string literal_for(std::string_view text) {
  std::string literal = "\"";
  for (const unsigned char byte : text) {
    const bool is_plain = std::isprint(byte) != 0 && byte != '"' && byte != '\\' && byte != '?';
    literal += is_plain ? std::string(1, byte) : byte == '\n' ? "\\n\"\n\"" : fmt::format("\\{:03o}", byte);
  }
  return literal + '"';
}

std::string type_for(const isa::Module& module, const isa::Variable& parameter) {
  if (module.syntax_of(parameter).is_pointer) return "const void*";
  if (parameter.size == bytes_of(parameter.type)) {
    if (parameter.type == Type::F32) return "float";
    if (parameter.type == Type::F64) return "double";
    if (parameter.type == Type::U64) return "::ptxkit::detail::IntegerOrPointer";
    if (parameter.type == Type::B32) return "::ptxkit::detail::Bits32";
    if (parameter.type == Type::B64) return "::ptxkit::detail::Bits64";
    if (class_of(parameter.type) != TypeClass::Float && parameter.size <= sizeof(std::uint64_t))
      return fmt::format("::std::{}int{}_t", class_of(parameter.type) == TypeClass::Signed ? "" : "u",
                         8 * parameter.size);
  }
  return fmt::format("::std::array<::std::byte, {}>", parameter.size);
}

std::string kernels_in(const VerifiedModule& verified) {
  const isa::Module& module = detail::Internals::file_of(verified).module;
  std::string text;
  std::map<std::string, std::string_view> names;
  for (const isa::Function& function : module.functions) {
    if (!function.is_entry || !function.is_defined) continue;
    const auto& [identifier, first] = *names.emplace(identifier_for(function.name), function.name).first;
    if (first != function.name) {
      throw Error(fmt::format("{}: the kernels {} and {} would both be {} in C++", verified.name(), quote(first),
                              quote(function.name), quote(identifier)));
    }
    std::vector<std::string> parameters;
    for (const isa::Operand& name : slice(module.operands, function.parameters)) {
      const isa::Variable& parameter = module.variables[name.id];
      parameters.push_back(fmt::format("\n    {} /*{}*/", type_for(module, parameter), module.name_of(parameter)));
    }
    text += fmt::format("inline constexpr ::ptxkit::EmbeddedKernel<void({})> {}{{{}, kVariants}};\n\n",
                        fmt::join(parameters, ","), identifier, literal_for(function.name));
  }
  return text;
}

}  // namespace

std::string header_for(const std::filesystem::path& name, std::span<const VerifiedVariant> variants) {
  const std::string kernels = kernels_in(variants.front().module);
  std::string table;
  for (const auto& [variant, module] : variants) {
    if (kernels_in(module) != kernels)
      throw Error(fmt::format("{}: a variant may not change a kernel's parameters", module.name()));
    // The text's size is given, because a compiler gives up counting after 256 KiB.
    table += fmt::format("{{{}, {}, {},\n{{{}, {}}}}},\n", literal_for(name.string()), literal_for(variant),
                         literal_for(module.hash()), literal_for(module.text()), module.text().size());
  }
  // Two libraries of one program may each have a file of this name, which the linker must not merge.
  const std::string contents = fmt::format("contents_{:016x}", std::hash<std::string>()(table));
  return fmt::format(
      "{}\n#pragma once\n\n#include <ptxkit/loader/embedded.h>\n\n"
      "namespace {} {{\ninline namespace {} {{\n\n"
      "inline constexpr ::ptxkit::EmbeddedModule kVariants[] = {{\n{}}};\n\n{}}}\n}}\n",
      kHeaderStart, namespace_for(name), contents, table, kernels);
}

}  // namespace ptxkit::embed
