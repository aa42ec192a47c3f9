// Floats of every format, as long doubles that are rounded once.
#include <cfenv>
#include <cfloat>
#include <cmath>

#include "emulator/reference/reference.h"

namespace ptxkit::test::reference {
namespace {

using Real = long double;
static_assert(LDBL_MANT_DIG >= 64);

struct Layout {
  int exponent_bits = 0;
  int fraction_bits = 0;
  int unused_bits = 0;

  [[nodiscard]] int least_exponent() const { return 2 - (1 << (exponent_bits - 1)); }
  [[nodiscard]] Bits top_exponent() const { return field(~Bits{0}, 0, exponent_bits); }
};

Layout layout_of(Type type) {
  switch (type) {
    case Type::E4M3: return {4, 3};
    case Type::E5M2: return {5, 2};
    case Type::F16: return {5, 10};
    case Type::BF16: return {8, 7};
    case Type::TF32: return {8, 10, 13};
    case Type::F32: return {8, 23};
    case Type::F64: return {11, 52};
    default: return {};
  }
}

Real whole(const Instruction& it, Real value) {
  if (it.has("rz") || it.has("rzi")) return std::trunc(value);
  if (it.has("rm") || it.has("rmi")) return std::floor(value);
  if (it.has("rp") || it.has("rpi")) return std::ceil(value);
  return it.has("rna") ? std::round(value) : std::rint(value);
}

// Of the two long doubles around an inexact result, the odd one rounds to fewer bits as the result itself would.
template <typename Compute>
Real as_if_exact(const Instruction& it, const Compute& compute) {
  std::fesetround(FE_DOWNWARD);
  const volatile Real below = compute();
  std::fesetround(FE_UPWARD);
  const volatile Real above = compute();
  std::fesetround(FE_TONEAREST);
  if (!(below < above)) return it.has("rm") ? below : above;
  const Real half = std::scalbn(below, LDBL_MANT_DIG - 2 - std::ilogb(below));
  return half != std::trunc(half) ? below : above;
}

Real within_limits(const Instruction& it, Real value) {
  if (it.has("sat")) return value > 1 ? 1 : value > 0 ? value : 0;
  return it.has("relu") && !std::isnan(value) && std::signbit(value) ? 0 : value;
}

Real extreme(const Instruction& it, bool is_min, Real a, Real b) {
  const bool sign = std::signbit(a) != std::signbit(b);
  if (it.has("abs")) {
    a = std::abs(a);
    b = std::abs(b);
  }
  if (it.has("NaN") && (std::isnan(a) || std::isnan(b))) return NAN;
  const bool is_a_less = a < b || (a == b && std::signbit(a));
  const Real result = std::isnan(a) ? b : std::isnan(b) || is_a_less == is_min ? a : b;
  return it.has("xorsign") && sign ? -result : result;
}

std::optional<Real> real_result(const Instruction& it, Type type, std::span<const Bits> in) {
  const std::string_view name = it.name;
  // Volatile, so that the compiler computes nothing before the rounding mode is set.
  const volatile Real a = number_in(type, in[0], it.has("ftz"));
  const Real b = number_in(type, in[1], it.has("ftz"));
  const Real c = number_in(type, in[2], it.has("ftz"));
  if (name == "add") return as_if_exact(it, [&] { return a + b; });
  if (name == "sub") return as_if_exact(it, [&] { return a - b; });
  if (name == "mul") return as_if_exact(it, [&] { return a * b; });
  if (name == "fma" || name == "mad") return as_if_exact(it, [&] { return std::fma(a, b, c); });
  if (name == "div") return as_if_exact(it, [&] { return a / b; });
  if (name == "rcp") return as_if_exact(it, [&] { return 1 / a; });
  if (name == "sqrt") return as_if_exact(it, [&] { return std::sqrt(a); });
  if (name == "min" || name == "max") return extreme(it, name == "min", a, b);
  if (name == "abs") return std::abs(a);
  if (name == "neg") return -a;
  if (name == "copysign") return std::copysign(b, a);
  if (name == "rsqrt") return 1 / std::sqrt(a);
  if (name == "sin") return std::sin(a);
  if (name == "cos") return std::cos(a);
  if (name == "lg2") return std::log2(a);
  if (name == "ex2") return std::exp2(a);
  if (name == "tanh") return std::tanh(a);
  return std::nullopt;
}

bool is_of_class(const Instruction& it, Type type, Bits bits) {
  const Real value = number_in(type, bits);
  const bool is_subnormal = value != 0 && number_in(type, bits, true) == 0;
  if (it.has("finite")) return std::isfinite(value);
  if (it.has("infinite")) return std::isinf(value);
  if (it.has("number")) return !std::isnan(value);
  if (it.has("normal")) return std::isfinite(value) && !is_subnormal;
  return it.has("subnormal") ? is_subnormal : std::isnan(value);
}

}  // namespace

bool is_float(Type type) { return layout_of(type).exponent_bits != 0; }

long double number_in(Type type, Bits bits, bool flushes) {
  if (!is_float(type)) return static_cast<Real>(integer_in(type, bits));
  const Layout layout = layout_of(type);
  const Bits fraction = field(bits, layout.unused_bits, layout.fraction_bits);
  const Bits exponent = field(bits, layout.unused_bits + layout.fraction_bits, layout.exponent_bits);
  const Real part = std::scalbn(static_cast<Real>(fraction), -layout.fraction_bits);
  Real size = exponent == 0 ? std::scalbn(flushes ? 0 : part, layout.least_exponent())
                            : std::scalbn(1 + part, layout.least_exponent() + static_cast<int>(exponent) - 1);
  if (exponent == layout.top_exponent() && (type != Type::E4M3 || fraction == 7)) size = fraction == 0 ? INFINITY : NAN;
  return field(bits, bits_of(type) - 1, 1) != 0 ? -size : size;
}

Bits rounded(const Instruction& it, Type type, long double value, bool flushes) {
  const Layout layout = layout_of(type);
  const Bits sign = Bits{1} << (bits_of(type) - 1);
  if (std::isnan(value)) return sign - 1;
  const Bits infinity = layout.top_exponent() << layout.fraction_bits;
  const Bits largest = type == Type::E4M3 ? 0x7E : infinity - 1;
  Bits size = std::isinf(value) ? infinity : 0;
  if (std::isfinite(value) && value != 0) {
    const int exponent = std::max(std::ilogb(value), layout.least_exponent());
    const Real units = std::abs(whole(it, std::scalbn(value, layout.fraction_bits - exponent)));
    const Integer bits =
        (Integer{exponent - layout.least_exponent()} << layout.fraction_bits) + static_cast<Bits>(units);
    const bool stays_finite = it.has("rz") || it.has(value > 0 ? "rm" : "rp");
    size = bits <= largest ? static_cast<Bits>(bits) : stays_finite ? largest : largest + 1;
  }
  if (it.has("satfinite") && (size > largest || std::isinf(value))) size = largest;
  if (flushes && size >> layout.fraction_bits == 0) size = 0;
  return (std::signbit(value) ? sign : 0) | size << layout.unused_bits;
}

std::optional<Bits> float_result(const Instruction& it, Type type, std::span<const Bits> in) {
  if (it.name == "testp") return is_of_class(it, type, in[0]) ? 1 : 0;
  const std::optional<Real> result = real_result(it, type, in);
  if (!result) return std::nullopt;
  return rounded(it, type, within_limits(it, *result), it.has("ftz"));
}

Bits converted(const Instruction& it, Type to, Type from, Bits value) {
  Real number = number_in(from, value, it.has("ftz") && from == Type::F32);
  if (it.has("rni") || it.has("rzi") || it.has("rmi") || it.has("rpi")) number = whole(it, number);
  if (is_float(to)) return rounded(it, to, within_limits(it, number), it.has("ftz") && to == Type::F32);
  if (std::isnan(number)) return from == Type::F64 || bits_of(to) == 64 ? Bits{1} << (bits_of(to) - 1) : 0;
  const auto integer = static_cast<Integer>(std::clamp<Real>(number, -0x1p65L, 0x1p65L));
  return is_float(from) || it.has("sat") ? clamped(integer, bits_of(to), has_sign(to)) : integer;
}

bool compares(const Instruction& it, long double a, long double b) {
  if (std::isnan(a) || std::isnan(b)) {
    return it.has("equ") || it.has("neu") || it.has("ltu") || it.has("leu") || it.has("gtu") || it.has("geu") ||
           it.has("nan");
  }
  if (it.has("eq") || it.has("equ")) return a == b;
  if (it.has("ne") || it.has("neu")) return a != b;
  if (it.has("lt") || it.has("ltu") || it.has("lo")) return a < b;
  if (it.has("le") || it.has("leu") || it.has("ls")) return a <= b;
  if (it.has("gt") || it.has("gtu") || it.has("hi")) return a > b;
  if (it.has("ge") || it.has("geu") || it.has("hs")) return a >= b;
  return it.has("num");
}

}  // namespace ptxkit::test::reference
