#include "values/numbers.h"

#include <fmt/format.h>

#include <bit>
#include <charconv>
#include <cmath>

#include "ptxkit/emulator/formats.h"

namespace ptxkit::harness {
namespace {

using emulator::is_float_format;

template <typename Number, typename... Base>
std::optional<Number> whole(std::string_view text, Base... base) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base...);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

// PTX's own 0f3F800000 and 0d3FF0000000000000.
Type type_of_exact_float(std::string_view word) {
  const bool is_hex = word.size() > 2 && whole<std::uint64_t>(word.substr(2), 16);
  if (is_hex && word.size() == 10 && word.starts_with("0f")) return Type::F32;
  return is_hex && word.size() == 18 && word.starts_with("0d") ? Type::F64 : Type::None;
}

std::optional<std::uint64_t> parse_float(std::string_view digits, Type type) {
  if (type_of_exact_float(digits) == type) return whole<std::uint64_t>(digits.substr(2), 16);
  const std::optional<double> value = whole<double>(digits);
  if (!value) return std::nullopt;
  // Going through a double would round twice.
  const std::optional<float> single = type == Type::F32 && !std::isnan(*value) ? whole<float>(digits) : std::nullopt;
  const std::uint64_t bits = single ? std::bit_cast<std::uint32_t>(*single) : emulator::encode(type, *value);
  const double kept = emulator::decode(type, bits);
  constexpr double kCoarsestStep = 1.125;
  const bool is_saturated =
      type == Type::E4M3 && std::abs(kept) > 1 && std::abs(*value) > std::abs(kept) * kCoarsestStep;
  if ((std::isinf(kept) && !std::isinf(*value)) || is_saturated) return std::nullopt;
  return bits;
}

// Hexadecimal gives the bits, whatever the sign of the type.
std::optional<std::uint64_t> parse_integer(std::string_view digits, Type type) {
  const std::uint64_t all = ~std::uint64_t{0} >> (64 - bits_of(type));
  const bool is_negative = digits.starts_with('-');
  digits.remove_prefix(is_negative ? 1 : 0);
  const bool is_hex = digits.starts_with("0x");
  const std::optional<std::uint64_t> magnitude = whole<std::uint64_t>(digits.substr(is_hex ? 2 : 0), is_hex ? 16 : 10);
  const std::uint64_t most = is_negative ? (class_of(type) == TypeClass::Unsigned ? 0 : all / 2 + 1)
                             : class_of(type) == TypeClass::Signed && !is_hex ? all / 2
                                                                              : all;
  if (!magnitude || *magnitude > most) return std::nullopt;
  return (is_negative ? -*magnitude : *magnitude) & all;
}

}  // namespace

bool is_number_type(Type type) {
  return is_float_format(type) || is_integer(type) || (class_of(type) == TypeClass::Bits && type != Type::B128);
}

NumberText split_suffix(std::string_view word) {
  if (const Type exact = type_of_exact_float(word); exact != Type::None) return {word, exact};
  const bool is_hex = word.starts_with("0x") || word.starts_with("-0x");
  for (std::size_t length = 4; length >= 2; --length) {
    if (word.size() <= length) continue;
    const Type type = type_named(word.substr(word.size() - length));
    // In hexadecimal, b8 and f32 are digits.
    const bool is_suffix = is_hex ? is_integer(type) : is_number_type(type);
    if (is_suffix) return {word.substr(0, word.size() - length), type};
  }
  return {word};
}

std::optional<std::uint64_t> parse_number(std::string_view digits, Type type) {
  return is_float_format(type) ? parse_float(digits, type) : parse_integer(digits, type);
}

std::string print_number(std::uint64_t bits, Type type) {
  if (class_of(type) == TypeClass::Signed) {
    const unsigned unused = 64 - bits_of(type);
    return std::to_string(static_cast<std::int64_t>(bits << unused) >> unused);
  }
  if (!is_float_format(type)) return std::to_string(bits);
  const double value = emulator::decode(type, bits);
  if (std::isnan(value)) return "nan";
  return type == Type::F64 ? fmt::format("{}", value) : fmt::format("{}", static_cast<float>(value));
}

}  // namespace ptxkit::harness
