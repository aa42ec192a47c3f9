#include "runner/compare.h"

#include <fmt/format.h>

#include <cmath>

#include "ptxkit/emulator/formats.h"
#include "values/numbers.h"

namespace ptxkit::harness {
namespace {

bool is_close(Type type, std::uint64_t expected_bits, std::uint64_t actual_bits, Tolerance tolerance) {
  if (expected_bits == actual_bits || !emulator::is_float_format(type)) return expected_bits == actual_bits;
  const double expected = emulator::decode(type, expected_bits);
  const double actual = emulator::decode(type, actual_bits);
  if (!std::isfinite(expected) || !std::isfinite(actual))
    return expected == actual || (std::isnan(expected) && std::isnan(actual));
  return std::abs(actual - expected) <= tolerance.absolute + tolerance.relative * std::abs(expected);
}

std::string name_index(const Shape& shape, std::size_t index) {
  std::string text;
  for (auto size = shape.rbegin(); size != shape.rend(); index /= *size++)
    text.insert(0, fmt::format("[{}]", index % *size));
  return shape.empty() ? "[]" : text;
}

}  // namespace

std::string difference_between(const Array& expected, const Array& actual, Tolerance tolerance) {
  if (expected.type != actual.type || expected.shape != actual.shape) {
    return fmt::format("has the wrong {}: expected {}, got {}", expected.type != actual.type ? "type" : "shape",
                       expected.describe(), actual.describe());
  }
  std::size_t count = 0;
  std::size_t first = 0;
  for (std::size_t index = 0; index < actual.size(); ++index) {
    if (!is_close(actual.type, expected.bits_at(index), actual.bits_at(index), tolerance) && count++ == 0)
      first = index;
  }
  if (count == 0) return {};
  const bool looks_unwritten = actual.bits_at(first) == ~std::uint64_t{0} >> (64 - 8 * bytes_of(actual.type));
  return fmt::format("differs in {} of {} elements, first at {}: expected {}, got {}{}", count, actual.size(),
                     name_index(actual.shape, first), print_number(expected.bits_at(first), actual.type),
                     print_number(actual.bits_at(first), actual.type),
                     looks_unwritten ? " (all bits set, as if never written)" : "");
}

}  // namespace ptxkit::harness
