#include "ptxkit/harness/value.h"

#include <fmt/format.h>

#include <cstring>
#include <random>

#include "ptxkit/diagnostics/limit.h"
#include "ptxkit/emulator/formats.h"
#include "values/numbers.h"

namespace ptxkit::harness {
namespace {

// The standard fixes this engine's output, but not that of its distributions.
void draw(Array& array, std::size_t seed) {
  std::mt19937_64 engine(seed);
  const std::uint64_t bytes = Array::bytes_for(array.type, array.shape);
  const bool is_float = emulator::is_float_format(array.type);
  array.bytes.reserve(bytes);
  while (array.bytes.size() < bytes) {
    const std::uint64_t bits = engine();
    array.append(is_float ? emulator::encode(array.type, static_cast<double>(bits >> 11) * 0x1p-52 - 1) : bits);
  }
}

}  // namespace

std::uint64_t Array::bytes_for(Type type, const Shape& shape) {
  if (shape.size() > kMaxRank) throw LimitExceeded(fmt::format("an array has at most {} dimensions", kMaxRank));
  if (std::ranges::count(shape, 0) > 0) return 0;
  std::uint64_t bytes = bytes_of(type);
  for (const std::uint64_t size : shape) {
    if (size > kMaxArrayBytes / bytes)
      throw LimitExceeded(fmt::format("an array may have at most {} GiB", kMaxArrayBytes >> 30));
    bytes *= size;
  }
  return bytes;
}

std::uint64_t Array::bits_at(std::size_t index) const {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &bytes[index * bytes_of(type)], bytes_of(type));
  return bits;
}

void Array::append(std::uint64_t bits) {
  const std::span all = std::as_bytes(std::span(&bits, 1));
  bytes.insert(bytes.end(), all.begin(), all.begin() + bytes_of(type));
}

std::string Array::describe() const {
  std::string text;
  for (const std::uint64_t size : shape) text += fmt::format("[{}]", size);
  return text.append(name_of(type));
}

std::string Array::print(std::size_t most) const {
  if (bytes.empty()) return "[]";
  // How many rows, of any depth, start at an element.
  const auto rows_starting = [&](std::size_t index) {
    std::size_t count = 0;
    for (; count < shape.size() && index % shape[shape.size() - 1 - count] == 0; ++count)
      index /= shape[shape.size() - 1 - count];
    return count;
  };
  std::string text;
  for (std::size_t index = 0; index < size(); ++index) {
    const std::size_t rows = rows_starting(index);
    if (index > 0) text += std::string(rows, ']') + ", ";
    if (index == most) return text + "..." + std::string(shape.size() - rows, ']');
    text += std::string(rows, '[') + print_number(bits_at(index), type);
  }
  return text + std::string(shape.size(), ']');
}

void Value::fill(std::size_t position) {
  if (kind == Kind::File) array = read_npy(file);
  if (kind == Kind::Random) draw(array, position);
  // As the emulator has it: a NaN in every format.
  if (kind == Kind::Unwritten) array.bytes.assign(Array::bytes_for(array.type, array.shape), std::byte{0xFF});
}

}  // namespace ptxkit::harness
