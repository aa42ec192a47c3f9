#include "operations/operands.h"

#include <fmt/format.h>

#include <cfloat>
#include <cmath>

#include "ptxkit/support/text.h"

namespace ptxkit::harness {
namespace {

// NumPy has no bf16, so files hold it as f32.
Array narrowed(const std::string& name, const Array& wide) {
  Array narrow{Type::BF16, wide.shape};
  narrow.bytes.reserve(wide.bytes.size() / 2);
  for (std::size_t at = 0; at < wide.size(); ++at) {
    const auto bits = static_cast<std::uint32_t>(wide.bits_at(at));
    const auto value = std::bit_cast<float>(bits);
    if ((bits & 0xFFFF) != 0 && !std::isnan(value))
      throw Error(fmt::format("{} must hold bf16 values, but element {} is {}; round it first", name, at, value));
    narrow.append(kernels::Bf16::from(value).bits);
  }
  return narrow;
}

Array as_type(const std::string& name, Array array, const kernels::TensorSchema& tensor) {
  const Type type = tensor.type;
  if (array.shape.empty() || array.shape.size() > kernels::Shape::kMaxRank)
    throw Error(fmt::format("{} has {} axes, which no tensor of an operation has", name, array.shape.size()));
  if (type == Type::BF16 && array.type == Type::F32) return narrowed(name, array);
  if (array.type == Type::B16 && tensor.takes(Type::BF16)) array.type = Type::BF16;  // As ml_dtypes saves it.
  if (tensor.takes(array.type)) return array;
  throw Error(fmt::format("{} is {}, but must be of type {}", name, array.describe(),
                          type == Type::BF16 ? "f32, with bf16 values" : name_of(type)));
}

double scalar_from(const Source& source, const kernels::ScalarSchema& scalar) {
  const auto found = source.scalars.find(scalar.name);
  if (found == source.scalars.end())
    throw Error(fmt::format("the scalar {} is missing: give it in params.json", quote(scalar.name)));
  const double value = found->second;
  if (scalar.type == Type::F32 && std::abs(value) > FLT_MAX)
    throw Error(fmt::format("{} is {}, which is too large for an f32", scalar.name, value));
  if (scalar.type != Type::F32 && (value < 0 || value > INT32_MAX || value != std::floor(value)))
    throw Error(fmt::format("{} is {}, but must be a whole number in [0, 2^31)", scalar.name, value));
  return value;
}

}  // namespace

Operands::Operands(const kernels::Schema& schema, const Device& device, const Source& source, std::size_t margin)
    : schema_(schema), margin_(margin), arguments_(schema.defaults) {
  using kernels::Direction;
  using kernels::Presence;
  const bool is_batch = schema.batch_offset && source.scalars.contains("batch");
  if (is_batch) {
    const auto batch = static_cast<std::int64_t>(scalar_from(source, {"batch", Type::U32}));
    kernels::store(arguments_, *schema.batch_offset, std::optional(batch));
  }
  for (const kernels::TensorSchema& tensor : schema.tensors) {
    if (tensor.direction == Direction::Output) continue;
    const std::string name(tensor.name);
    std::optional<Array> found = source.tensor(name);
    if (!found && (tensor.presence == Presence::Required || (tensor.presence == Presence::UnlessBatch && !is_batch)))
      throw Error(fmt::format("the tensor {0} is missing: there is no {0}.npy", name));
    if (found) place(device, tensor, as_type(name, std::move(*found), tensor));
  }
  for (const kernels::ScalarSchema& scalar : schema.scalars)
    store_scalar(arguments_, scalar, scalar_from(source, scalar));

  const kernels::Sizes sizes = schema.check_inputs(arguments_);
  for (const kernels::TensorSchema& tensor : schema.tensors) {
    if (tensor.check_contents != nullptr)
      tensor.check_contents([&](std::string_view name) { return integers(name); }, sizes);
    if (tensor.direction != Direction::Output || (!tensor.leader.empty() && !sizes.has(tensor.leader))) continue;
    const kernels::Shape shape = schema.shape_of(tensor, sizes);
    place(device, tensor, {tensor.type, {shape.sizes.begin(), shape.sizes.begin() + shape.rank}});
  }
}

void Operands::place(const Device& device, const kernels::TensorSchema& tensor, Array host) {
  const std::size_t bytes = Array::bytes_for(host.type, host.shape);
  Buffer<std::byte> buffer = device.allocate<std::byte>(bytes + 2 * margin_);
  if (margin_ > 0) {
    std::vector<std::byte> padded(buffer.size(), kMarginByte);
    std::ranges::copy(host.bytes, padded.begin() + margin_);
    buffer.upload(padded);
  } else if (tensor.direction != kernels::Direction::Output) {
    buffer.upload(host.bytes);
  }
  const std::uint64_t first = buffer.data().address() + margin_;
  kernels::Shape shape;
  for (const std::uint64_t size : host.shape) shape.sizes.at(shape.rank++) = static_cast<std::int64_t>(size);
  kernels::store(arguments_, tensor.offset_for(host.type),
                 kernels::AnyTensor(DevicePtr<const std::byte>::borrow(first), shape));
  operands_.emplace(tensor.name, Operand{tensor, std::move(host), std::move(buffer), bytes, first});
}

std::vector<std::int64_t> Operands::integers(std::string_view name) const {
  const auto scalar = std::ranges::find(schema_.scalars, name, &kernels::ScalarSchema::name);
  if (scalar != schema_.scalars.end()) return {static_cast<std::int64_t>(load_scalar(arguments_, *scalar))};
  std::vector<std::int64_t> values;
  const auto found = operands_.find(name);
  if (found == operands_.end()) return values;
  const Array& array = found->second.host;
  for (std::size_t at = 0; at < array.size(); ++at) {
    const auto bits = static_cast<std::int64_t>(array.bits_at(at));
    values.push_back(array.type == Type::S32 ? static_cast<std::int32_t>(bits) : bits);
  }
  return values;
}

Array Operands::download(const Operand& operand) const {
  Array array{operand.host.type, operand.host.shape, operand.buffer.download()};
  array.bytes.erase(array.bytes.begin(), array.bytes.begin() + margin_);
  array.bytes.resize(operand.bytes);
  return array;
}

}  // namespace ptxkit::harness
