// The .approx instructions: as good as the host's maths library, or as bad as the manual allows.
#include <numbers>

#include "instructions/families.h"
#include "instructions/lanewise.h"

namespace ptxkit::emulator {
namespace {

// Unlike the library's, this vectorises. Its error before rounding to a float is below 2^-31.
float power_of_two(float exponent) {
  constexpr double kRoundsToWhole = 0x1.8p52;
  constexpr float kBeyondFloats = 160;
  const double clamped = std::abs(exponent) > kBeyondFloats ? std::copysign(kBeyondFloats, exponent) : exponent;
  const double shifted = clamped + kRoundsToWhole;
  const double rest = (clamped - (shifted - kRoundsToWhole)) * std::numbers::ln2;
  double series = 0;
#pragma GCC unroll 9
  for (const double factorial : {40320., 5040., 720., 120., 24., 6., 2., 1., 1.})
    series = std::fma(series, rest, 1 / factorial);
  return static_cast<float>(series * std::bit_cast<double>((std::bit_cast<u64>(shifted) + 1023) << 52));
}

template <typename T>
T evaluate(Op op, T a, T b) {
  switch (op) {
    case Op::Rcp: return 1 / a;
    case Op::Sqrt: return std::sqrt(a);
    case Op::Rsqrt: return static_cast<T>(1 / std::sqrt(double{a}));
    case Op::Sin: return std::sin(a);
    case Op::Cos: return std::cos(a);
    case Op::Lg2: return std::log2(a);
    case Op::Ex2: return std::exp2(a);
    case Op::Tanh: return std::tanh(a);
    // It multiplies by a reciprocal, which is flushed for so large a divisor.
    case Op::Div: return std::abs(b) > T{0x1p126} ? a * std::copysign(T{}, b) : a / b;
    default: return a / b;
  }
}

// The largest error that the manual allows.
double error_bound(Op op, Type type, double input, double exact) {
  const double size = std::abs(exact);
  if (type == Type::F64) return 0;
  if (type != Type::F32) {
    if (op == Op::Tanh) return std::exp2(type == Type::F16 ? -10.987 : -8);
    return size * std::exp2(type == Type::F16 ? -9.9 : -7);
  }
  const double ulp = std::ldexp(1, std::max(std::ilogb(size), -126) - 23);
  switch (op) {
    case Op::Rcp: return ulp;
    case Op::Sqrt: return size * 0x1p-23;
    case Op::Rsqrt: return size * std::exp2(-22.9);
    case Op::Sin:
    case Op::Cos: return std::exp2(std::abs(input) <= 2 * std::numbers::pi ? -20.5 : -14.7);
    case Op::Lg2: return input > 0.5 && input < 2 ? 0x1p-22 : size * 0x1p-22;
    case Op::Tanh: return size * 0x1p-11;
    default: return 2 * ulp;
  }
}

u64 approximate(const Step& step, u64 a_bits, u64 b_bits, u64, u64) {
  const Type type = step.in(0).type;
  // These two see and set only the upper word.
  const bool is_coarse = type == Type::F64 && step.has(Mod::Ftz);
  const u64 kept = is_coarse ? ~low_bits(32) : ~u64{0};
  double a = decode(type, a_bits & kept);
  if (step.has(Mod::Turns)) a = std::remainder(a, 1.0) * 2 * std::numbers::pi;
  const double exact = evaluate(step.op(), a, decode(type, b_bits));
  const u64 closest = is_coarse && std::isnan(exact) ? u64{kCanonicalNan} << 32 : encode(type, exact) & kept;

  const auto mode = static_cast<Approximations>(step.immediate);
  const double rounded = decode(type, closest);
  const bool is_special = !std::isnormal(a) || !std::isnormal(rounded);
  if (mode == Approximations::Closest || is_special) return closest;
  const bool is_larger = mode == Approximations::Mixed ? (a_bits + 3 * b_bits) * 0x9E3779B97F4A7C15 >> 63 != 0
                                                       : mode == Approximations::Larger;
  const double bound = error_bound(step.op(), type, a, exact);
  const bool is_above = is_larger == (exact > 0);
  const u64 worst = encode(type, is_above ? exact + bound : exact - bound, is_above ? Rounding::Down : Rounding::Up);
  return bound > 0 && std::abs(decode(type, worst) - exact) <= bound ? worst : closest;
}

template <Op kOp>
Handler closest() {
  if constexpr (kOp == Op::Div || kOp == Op::DivFull)
    return lanewise([](float a, float b) { return evaluate(kOp, a, b); });
  if constexpr (kOp == Op::Ex2) return lanewise([](float a) { return power_of_two(a); });
  return lanewise([](float a) { return evaluate(kOp, a, a); });
}

template <Op... kOps>
Handler closest_among(Op op) {
  Handler found = nullptr;
  ((found = op == kOps ? closest<kOps>() : found), ...);
  return found;
}

Slot lower_element(Lowering& to, const Slots& operands) {
  Slots in;
  for (const Slot& operand : operands) in.push_back(flushed(to, operand));
  const Approximations mode = to.draft.options.approximations;
  const Type type = in[0].type;
  const Handler fast =
      closest_among<Op::Rcp, Op::Sqrt, Op::Rsqrt, Op::Sin, Op::Cos, Op::Lg2, Op::Ex2, Op::Tanh, Op::Div, Op::DivFull>(
          to.op());
  const bool is_fast = mode == Approximations::Closest && type == Type::F32 && !to.has(Mod::Turns);
  const Slot result = is_fast ? to.compute(fast, type, in) : to.compute(approximate, type, in);
  to.last().immediate = static_cast<s64>(mode);
  to.last().effort = kLaneEffort;
  return flushed(to, result);
}

}  // namespace

void lower_approximate(Lowering& to) { lower_elementwise(to, lower_element); }

}  // namespace ptxkit::emulator
