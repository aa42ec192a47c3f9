#include "ptxkit/emulator/formats.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace ptxkit::emulator {
namespace {

struct Format {
  int exponent_bits = 0;
  int fraction_bits = 0;
  int padding_bits = 0;
  bool has_infinity = true;

  [[nodiscard]] constexpr int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  [[nodiscard]] constexpr std::uint64_t sign() const { return std::uint64_t{1} << (exponent_bits + fraction_bits); }
  [[nodiscard]] constexpr std::uint64_t least_normal() const { return std::uint64_t{1} << fraction_bits; }
  [[nodiscard]] constexpr std::uint64_t largest() const { return sign() - 1 - (has_infinity ? least_normal() : 1); }
};

constexpr Format format_of(Type type) {
  switch (type) {
    case Type::F16: return {5, 10};
    case Type::BF16: return {8, 7};
    case Type::TF32: return {8, 10, 13};
    case Type::F32: return {8, 23};
    case Type::F64: return {11, 52};
    case Type::E4M3: return {4, 3, 0, false};
    case Type::E5M2: return {5, 2};
    default: return {};
  }
}

// Rounds significand * 2^exponent.
std::uint64_t round_to(Format format, bool is_negative, std::uint64_t significand, int exponent, Rounding rounding,
                       bool saturate) {
  const std::uint64_t sign = is_negative ? format.sign() : 0;
  if (significand == 0) return sign << format.padding_bits;
  const int leading = std::max(exponent + 63 - std::countl_zero(significand), 1 - format.bias());
  const int dropped = leading - format.fraction_bits - exponent;
  const std::uint64_t kept = dropped <= 0 ? significand << -dropped : dropped < 64 ? significand >> dropped : 0;
  const std::uint64_t rest = dropped <= 0 ? 0 : dropped <= 64 ? significand << (64 - dropped) : 1;

  constexpr std::uint64_t kHalf = std::uint64_t{1} << 63;
  const bool is_outward = rounding == (is_negative ? Rounding::Down : Rounding::Up);
  const bool is_nearest = rounding == Rounding::Nearest || rounding == Rounding::NearestAway;
  const bool tie_goes_up = rounding == Rounding::NearestAway || (kept & 1) != 0;
  const bool goes_up = is_nearest ? rest > kHalf || (rest == kHalf && tie_goes_up) : is_outward && rest != 0;

  // The leading bit of `kept`, and any carry from rounding, add to the exponent field.
  std::uint64_t bits = (static_cast<std::uint64_t>(leading + format.bias() - 1) << format.fraction_bits) + kept;
  bits += goes_up ? 1 : 0;
  const bool may_overflow = format.has_infinity && !saturate && (is_nearest || is_outward);
  return (sign | std::min(bits, format.largest() + (may_overflow ? 1 : 0))) << format.padding_bits;
}

}  // namespace

bool is_float_format(Type type) { return format_of(type).exponent_bits != 0; }

double decode(Type type, std::uint64_t bits) {
  if (type == Type::F64) return std::bit_cast<double>(bits);
  if (type == Type::F32) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  const Format format = format_of(type);
  bits >>= format.padding_bits;
  const std::uint64_t magnitude = bits & (format.sign() - 1);
  const double sign = (bits & format.sign()) != 0 ? -1 : 1;
  if (magnitude > format.largest()) {
    return std::copysign(format.has_infinity && magnitude == format.largest() + 1 ? INFINITY : NAN, sign);
  }
  const int field = std::max(1, static_cast<int>(magnitude >> format.fraction_bits));
  const auto significand = static_cast<double>(magnitude - (field - 1) * format.least_normal());
  const std::uint64_t scale = field - format.bias() - format.fraction_bits + format_of(Type::F64).bias();
  return sign * significand * std::bit_cast<double>(scale << 52);
}

std::uint64_t encode(Type type, double value, Rounding rounding, bool saturate) {
  const auto bits = std::bit_cast<std::uint64_t>(value);
  if (type == Type::F64) return bits;
  const Format format = format_of(type);
  if (std::isnan(value)) return (format.sign() - 1) << format.padding_bits;
  constexpr Format kDouble = format_of(Type::F64);
  const int field = static_cast<int>((bits & ~kDouble.sign()) >> kDouble.fraction_bits);
  const std::uint64_t significand = bits % kDouble.least_normal() + (field == 0 ? 0 : kDouble.least_normal());
  return round_to(format, std::signbit(value), significand, std::max(field, 1) - kDouble.bias() - kDouble.fraction_bits,
                  std::isinf(value) ? Rounding::Nearest : rounding, saturate);
}

std::uint64_t encode_integer(Type type, std::uint64_t magnitude, bool is_negative, Rounding rounding) {
  return round_to(format_of(type), is_negative, magnitude, 0, rounding, false);
}

std::uint64_t flush_subnormal(Type type, std::uint64_t bits) {
  const Format format = format_of(type);
  return (bits & (format.sign() - 1)) < format.least_normal() ? bits & format.sign() : bits;
}

Type element_of(Type type) {
  switch (type) {
    case Type::F16x2: return Type::F16;
    case Type::BF16x2: return Type::BF16;
    case Type::E4M3x2: return Type::E4M3;
    case Type::E5M2x2: return Type::E5M2;
    case Type::U16x2: return Type::U16;
    case Type::S16x2: return Type::S16;
    default: return type;
  }
}

}  // namespace ptxkit::emulator
