#include "ptxkit/harness/call.h"

#include <fmt/format.h>

#include <deque>

#include "element_types.h"
#include "ptxkit/diagnostics/limit.h"
#include "ptxkit/emulator/formats.h"
#include "ptxkit/loader/internals.h"
#include "ptxkit/support/text.h"
#include "values/numbers.h"

namespace ptxkit::harness {
namespace {

// A struct is declared as an array. An array of just its size stands for it, unless that could be a pointer.
bool is_passed_by_value(const Value& value, const isa::Module& module, const isa::Variable& parameter) {
  const syntax::Variable& written = module.syntax_of(parameter);
  const bool is_aggregate =
      written.dimensions.count > 0 || parameter.size > bytes_of(parameter.type) || parameter.type == Type::B128;
  if (value.map) return false;
  return value.kind == Value::Kind::Scalar || (is_aggregate && parameter.size != sizeof(std::uint64_t) &&
                                               value.array.bytes.size() == parameter.size && !value.is_output);
}

bool fits(const Value& value, const isa::Module& module, const isa::Variable& parameter) {
  if (value.map && parameter.size == sizeof(TensorMap)) return true;
  const bool is_direct = is_passed_by_value(value, module, parameter);
  if (parameter.size != (is_direct ? value.array.bytes.size() : sizeof(std::uint64_t))) return false;
  const bool is_float = is_direct && emulator::is_float_format(value.array.type);
  return class_of(parameter.type) == TypeClass::Bits || is_float == (class_of(parameter.type) == TypeClass::Float);
}

std::vector<const isa::Variable*> checked_parameters(const lint::CheckedFile& file, const isa::Function& kernel,
                                                     std::span<const Value> arguments) {
  const isa::Module& module = file.module;
  const auto mismatch = [&](Span span, std::string label) {
    return detail::error_at(file, span, fmt::format("the arguments do not match the kernel {}", quote(kernel.name)),
                            "signature-mismatch", std::move(label));
  };
  if (kernel.parameters.count != arguments.size()) {
    throw mismatch(module.syntax_of(kernel).name,
                   fmt::format("the kernel has {}, but is given {}", counted(kernel.parameters.count, "parameter"),
                               counted(arguments.size(), "value")));
  }
  std::vector<const isa::Variable*> parameters;
  for (const isa::Operand& name : slice(module.operands, kernel.parameters)) {
    const isa::Variable& parameter = module.variables[name.id];
    const Value& value = arguments[parameters.size()];
    if (!fits(value, module, parameter)) {
      throw mismatch(module.syntax_of(parameter).span,
                     fmt::format("this is {} of .{}, but argument {} is {} {}", counted(parameter.size, "byte"),
                                 name_of(parameter.type), parameters.size(),
                                 value.kind == Value::Kind::Scalar ? "a scalar of type"
                                 : value.map                       ? "a tensor map of"
                                                                   : "a pointer to",
                                 value.array.describe()));
    }
    parameters.push_back(&parameter);
  }
  return parameters;
}

TensorMap make_map(const Device& device, const Buffer<std::byte>& buffer, const Value& value,
                   std::size_t position) try {
  return device.tensor_map(buffer, value.map.value_or(WrittenMap{}).settings_for(value.array));
} catch (const DriverError&) {
  throw;
} catch (const Error& error) {
  throw Error(fmt::format("argument {}: {}", position, error.what()));
}

}  // namespace

void fill_arguments(Call& call, bool is_for_emulator) {
  // The emulator holds a copy of each array, and as much again to track what has been written.
  const std::uint64_t most_gib = is_for_emulator ? 4 : 64;
  std::uint64_t bytes = 0;
  // A file shows its size only when it is read, so files come first.
  for (std::size_t at = 0; at < call.arguments.size(); ++at) {
    Value& value = call.arguments[at];
    if (value.kind == Value::Kind::File) value.fill(at);
    bytes += Array::bytes_for(value.array.type, value.array.shape);
    if (bytes > most_gib << 30) {
      throw LimitExceeded(fmt::format("the arguments of one launch may take at most {} GiB on {}", most_gib,
                                      is_for_emulator ? "the emulator" : "a GPU"));
    }
  }
  for (std::size_t at = 0; at < call.arguments.size(); ++at) {
    if (call.arguments[at].kind != Value::Kind::File) call.arguments[at].fill(at);
  }
}

const isa::Function& choose_kernel(const lint::CheckedFile& file, std::string_view name) {
  const auto is_kernel = [](const isa::Function& each) { return each.is_entry && each.is_defined; };
  const std::vector<isa::Function>& functions = file.module.functions;
  if (!name.empty()) return detail::kernel_named(file, name);
  const auto count = std::ranges::count_if(functions, is_kernel);
  if (count != 1)
    throw Error(fmt::format("{} has {}{}", file.source.name(), counted(count, "kernel"),
                            count > 1 ? "; name the entry to run" : ""));
  return *std::ranges::find_if(functions, is_kernel);
}

void run_call(const Device& device, const VerifiedModule& module, Call& call) {
  const lint::CheckedFile& file = detail::Internals::file_of(module);
  const isa::Function& kernel = *call.kernel;
  const std::vector<const isa::Variable*> parameters = checked_parameters(file, kernel, call.arguments);
  if (call.on_warning) std::ranges::for_each(check_element_types(file, kernel, call.arguments), call.on_warning);

  std::map<std::size_t, Buffer<std::byte>> buffers;
  std::deque<TensorMap> maps;
  std::vector<Buffer<TensorMap>> uploaded_maps;  // For parameters that are pointers.
  std::vector<std::uint64_t> addresses(parameters.size());
  std::vector<const void*> arguments;
  for (std::size_t at = 0; at < parameters.size(); ++at) {
    const Value& value = call.arguments[at];
    const bool is_direct = is_passed_by_value(value, file.module, *parameters[at]);
    arguments.push_back(is_direct ? static_cast<const void*>(value.array.bytes.data()) : &addresses[at]);
    if (is_direct) continue;
    Buffer<std::byte>& buffer = buffers.emplace(at, device.allocate<std::byte>(value.array.bytes.size())).first->second;
    addresses[at] = buffer.data().address();
    if (value.kind != Value::Kind::Unwritten || !device.info().is_emulator) buffer.upload(value.array.bytes);
    if (!value.map) continue;
    const TensorMap& map = maps.emplace_back(make_map(device, buffer, value, at));
    if (parameters[at]->size == sizeof map) {
      arguments.back() = &map;
    } else {
      addresses[at] = uploaded_maps.emplace_back(device.upload(std::span(&map, 1))).data().address();
    }
  }
  const std::shared_ptr<detail::LoadedKernel> loaded = detail::Internals::load_kernel(device, module, kernel);
  detail::launch(*loaded, call.config, arguments);
  device.synchronize();
  for (const auto& [at, buffer] : buffers) buffer.download(call.arguments[at].array.bytes);
}

Dim3 parse_extent(std::string_view text) {
  std::array<std::uint64_t, 3> sizes{1, 1, 1};
  const std::vector<std::string_view> parts = split(text, ",");
  const bool has_one_to_three = std::ssize(parts) == std::ranges::count(text, ',') + 1 && parts.size() <= sizes.size();
  for (std::size_t axis = 0; axis < std::max<std::size_t>(parts.size(), 1); ++axis) {
    const std::optional<std::uint64_t> size = has_one_to_three ? parse_number(parts[axis], Type::U32) : std::nullopt;
    if (!size) throw Error(fmt::format("{} is no size; write X, X,Y or X,Y,Z", quote(text)));
    sizes[axis] = *size;
  }
  return {sizes[0], sizes[1], sizes[2]};
}

}  // namespace ptxkit::harness
