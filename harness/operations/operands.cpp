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

Array as_type(const std::string& name, Array array, Type type) {
  if (array.shape.empty() || array.shape.size() > kernels::Shape::kMaxRank)
    throw Error(fmt::format("{} has {} axes, which no tensor of an operation has", name, array.shape.size()));
  if (type == Type::BF16 && array.type == Type::F32) return narrowed(name, array);
  if (type == Type::BF16 && array.type == Type::B16) array.type = type;  // As ml_dtypes saves it.
  if (array.type == type) return array;
  throw Error(fmt::format("{} is {}, but must be of type {}", name, array.describe(),
                          type == Type::BF16 ? "f32, with bf16 values" : name_of(type)));
}

}  // namespace

kernels::Shape Operands::shape_of(const Array& array) {
  kernels::Shape shape;
  shape.rank = array.shape.size();
  std::ranges::copy(array.shape, shape.sizes.begin());
  return shape;
}

const Operands::Operand* Operands::place(const std::string& name, Use use, Type type, const kernels::Shape& shape) {
  Array host{type, {shape.sizes.begin(), shape.sizes.begin() + shape.rank}};
  if (use == Use::Output && shape.rank == 0) return nullptr;
  if (use != Use::Output) {
    std::optional<Array> found = source_.tensor(name);
    if (!found && use == Use::Optional) return nullptr;
    if (!found) throw Error(fmt::format("the tensor {0} is missing: there is no {0}.npy", name));
    host = as_type(name, std::move(*found), type);
  }
  const std::size_t bytes = Array::bytes_for(type, host.shape);
  Buffer<std::byte> buffer = device_.allocate<std::byte>(bytes + 2 * margin_);
  if (margin_ > 0) {
    std::vector<std::byte> padded(buffer.size(), kMarginByte);
    std::ranges::copy(host.bytes, padded.begin() + margin_);
    buffer.upload(padded);
  } else if (use != Use::Output) {
    buffer.upload(host.bytes);
  }
  const std::uint64_t first = buffer.data().address() + margin_;
  return &operands_.emplace(name, Operand{use, std::move(host), std::move(buffer), bytes, first}).first->second;
}

double Operands::scalar(const std::string& name) {
  const auto found = source_.scalars.find(name);
  if (found == source_.scalars.end())
    throw Error(fmt::format("the scalar {} is missing: give it in params.json", quote(name)));
  used_scalars_.insert(name);
  return found->second;
}

float Operands::real(const std::string& name) {
  const double value = scalar(name);
  if (std::abs(value) > FLT_MAX) throw Error(fmt::format("{} is {}, which is too large for an f32", name, value));
  return static_cast<float>(value);
}

std::int32_t Operands::count(const std::string& name) {
  const double value = scalar(name);
  if (value < 0 || value > INT32_MAX || value != std::floor(value))
    throw Error(fmt::format("{} is {}, but must be a whole number in [0, 2^31)", name, value));
  return static_cast<std::int32_t>(value);
}

std::vector<std::int64_t> Operands::integers(std::string_view name) const {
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

std::vector<std::string> Operands::unused_scalars() const {
  std::vector<std::string> names;
  for (const auto& [name, value] : source_.scalars) {
    if (!used_scalars_.contains(name)) names.push_back(name);
  }
  return names;
}

}  // namespace ptxkit::harness
