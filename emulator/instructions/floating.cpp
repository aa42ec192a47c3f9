// Floating-point arithmetic that is correctly rounded. The host's IEEE arithmetic does .f32 and .f64.
#include <cfenv>

#include "instructions/families.h"
#include "instructions/lanewise.h"

namespace ptxkit::emulator {
namespace {

bool is_half(Type type) { return bits_of(type) == 16; }
u64 sign_bit(Type type) { return u64{1} << (bits_of(type) - 1); }

void run_rounded(Warp& warp, const Step& step, Mask lanes) {
  std::fesetround(static_cast<int>(step.immediate));
  step.inner(warp, step, lanes);
  std::fesetround(FE_TONEAREST);
}

// A sum that is rounded to odd can be rounded again, to fewer bits, as if it were exact.
double sum_to_odd(double a, double b, Rounding rounding) {
  const double sum = a + b;
  if (sum == 0 && rounding == Rounding::Down) return -(-a - b);
  const double b_part = sum - a;
  const double error = (a - (sum - b_part)) + (b - b_part);
  if (!std::isfinite(sum) || error == 0 || std::bit_cast<u64>(sum) % 2 == 1) return sum;
  return std::nextafter(sum, error > 0 ? INFINITY : -INFINITY);
}

// The product of two halves is exact in a double.
u64 half_arithmetic(const Step& step, u64 a_bits, u64 b_bits, u64 c_bits, u64) {
  const Type type = step.in(0).type;
  if (step.has(Mod::Oob) && (a_bits == kOutOfBoundsNan || b_bits == kOutOfBoundsNan)) return 0;
  const auto rounding = static_cast<Rounding>(step.immediate);
  const double a = decode(type, a_bits);
  const double b = decode(type, b_bits);
  const double result = step.op() == Op::Mul   ? a * b
                        : step.op() == Op::Fma ? sum_to_odd(a * b, decode(type, c_bits), rounding)
                                               : sum_to_odd(a, step.op() == Op::Sub ? -b : b, rounding);
  return encode(type, result, rounding);
}

template <typename T>
Handler arithmetic(Op op) {
  switch (op) {
    case Op::Add: return lanewise([](T a, T b) { return a + b; });
    case Op::Sub: return lanewise([](T a, T b) { return a - b; });
    case Op::Mul: return lanewise([](T a, T b) { return a * b; });
    case Op::Div: return lanewise([](T a, T b) { return a / b; });
    case Op::Rcp: return lanewise([](T a) { return 1 / a; });
    case Op::Sqrt: return lanewise([](T a) { return std::sqrt(a); });
    default: return lanewise([](T a, T b, T c) { return std::fma(a, b, c); });
  }
}

// A NaN loses to a number, and -0 is less than +0.
template <bool kLeast, typename T>
T extreme_of(T a, T b) {
  using Bits = std::conditional_t<sizeof(T) == sizeof(u32), u32, u64>;
  const Bits tie =
      kLeast ? std::bit_cast<Bits>(a) | std::bit_cast<Bits>(b) : std::bit_cast<Bits>(a) & std::bit_cast<Bits>(b);
  return a == b ? std::bit_cast<T>(tie) : (kLeast ? a < b : a > b) || std::isnan(b) ? a : b;
}

u64 any_extreme(const Step& step, u64 a_bits, u64 b_bits, u64, u64) {
  const Type type = step.in(0).type;
  const auto value = [&](u64 bits) { return decode(type, step.has(Mod::Abs) ? bits & ~sign_bit(type) : bits); };
  const double a = value(a_bits);
  const double b = value(b_bits);
  if (step.has(Mod::KeepNan) && std::isunordered(a, b)) return encode(type, NAN);
  const double result = step.op() == Op::Min ? extreme_of<true>(a, b) : extreme_of<false>(a, b);
  return encode(type, step.has(Mod::Xorsign) && ((a_bits ^ b_bits) & sign_bit(type)) != 0 ? -result : result);
}

Slot extreme(Lowering& to, const Slot& a, const Slot& b) {
  if (is_half(a.type) || to.has(Mod::KeepNan) || to.has(Mod::Abs)) return to.compute(any_extreme, a.type, {a, b});
  const Handler run = by_float(a.type, [&]<typename T>(T) {
    return to.op() == Op::Min ? lanewise([](T a, T b) { return extreme_of<true>(a, b); })
                              : lanewise([](T a, T b) { return extreme_of<false>(a, b); });
  });
  return to.compute(run, a.type, {a, b});
}

// Zero counts as normal.
u64 test_class(const Step& step, u64 bits, u64, u64, u64) {
  const double value = decode(step.type(), bits);
  const bool is_subnormal = flush_subnormal(step.type(), bits) != bits;
  if (step.has(Mod::Finite)) return u64{std::isfinite(value)};
  if (step.has(Mod::Infinite)) return u64{std::isinf(value)};
  if (step.has(Mod::Normal)) return u64{std::isfinite(value) && !is_subnormal};
  if (step.has(Mod::Subnormal)) return u64{is_subnormal};
  return u64{std::isnan(value) != step.has(Mod::Number)};
}

Slot lower_float_element(Lowering& to, const Slots& operands) {
  const Type type = operands[0].type;
  Slots in;
  for (const Slot& operand : operands) in.push_back(flushed(to, operand));
  const auto sign = [&] { return to.constant(sign_bit(type), type); };
  switch (to.op()) {
    case Op::Abs: return logic(to, kA & kB, type, {in[0], to.constant(~sign_bit(type), type)});
    case Op::Neg: return logic(to, kA ^ kB, type, {in[0], sign()});
    case Op::Copysign: return logic(to, (kA & kC) | (kB & ~kC), type, {in[0], in[1], sign()});
    case Op::Testp: return to.compute(test_class, Type::Pred, in);
    case Op::Min:
    case Op::Max: return in.size() == 2 ? extreme(to, in[0], in[1]) : extreme(to, extreme(to, in[0], in[1]), in[2]);
    default: break;
  }
  Slot result;
  if (is_half(type)) {
    result = to.compute(half_arithmetic, type, in);
    to.last().immediate = static_cast<s64>(rounding_of(to.signature()));
  } else {
    result = to.compute(type == Type::F64 ? arithmetic<double>(to.op()) : arithmetic<float>(to.op()), type, in);
    apply_rounding(to);
  }
  return limited(to, flushed(to, result));
}

}  // namespace

Rounding rounding_of(const isa::Signature& signature) {
  if (signature.has(Mod::Rz) || signature.has(Mod::Rzi)) return Rounding::Zero;
  if (signature.has(Mod::Rm) || signature.has(Mod::Rmi)) return Rounding::Down;
  if (signature.has(Mod::Rp) || signature.has(Mod::Rpi)) return Rounding::Up;
  return signature.has(Mod::Rna) ? Rounding::NearestAway : Rounding::Nearest;
}

void apply_rounding(Lowering& to) {
  const Rounding rounding = rounding_of(to.signature());
  if (rounding == Rounding::Nearest) return;
  Step& step = to.last();
  step.inner = std::exchange(step.run, run_rounded);
  step.effort = std::max(step.effort, kLaneEffort);
  step.immediate = rounding == Rounding::Zero ? FE_TOWARDZERO : rounding == Rounding::Down ? FE_DOWNWARD : FE_UPWARD;
}

Slot flushed(Lowering& to, const Slot& value) {
  const bool is_covered = value.type == Type::F32 || (is_float_format(value.type) && to.op() != Op::Cvt);
  if (!to.has(Mod::Ftz) || !is_covered) return value;
  if (value.type == Type::F32) {
    return to.compute(lanewise([](u32 a) { return (a & 0x7F80'0000) == 0 ? a & 0x8000'0000 : a; }), value.type,
                      {value});
  }
  const Scalar flush = [](const Step& step, u64 a, u64, u64, u64) { return flush_subnormal(step.in(0).type, a); };
  return to.compute(flush, value.type, {value});
}

Slot limited(Lowering& to, const Slot& value) {
  if (!to.has(Mod::Sat) && !to.has(Mod::Relu)) return value;
  const Scalar limit = [](const Step& step, u64 bits, u64, u64, u64) {
    const Type type = step.in(0).type;
    const double a = decode(type, bits);
    return encode(type, step.has(Mod::Sat) ? (a > 0 ? std::min(a, 1.0) : 0) : (a <= 0 ? 0 : a));
  };
  return to.compute(limit, value.type, {value});
}

void lower_elementwise(Lowering& to, Slot (*lower)(Lowering& to, const Slots& inputs)) {
  const Slots inputs = to.sources();
  const Type element = element_of(to.type());
  if (element == to.type()) return to.finish(lower(to, inputs));
  Slots results;
  for (unsigned at = 0; at < 2; ++at) {
    Slots parts;
    for (const Slot& input : inputs) parts.push_back(part_of(to, input, element, at));
    results.push_back(lower(to, parts).as(element));
  }
  to.finish(packed(to, results));
}

void lower_floating(Lowering& to) { lower_elementwise(to, lower_float_element); }

}  // namespace ptxkit::emulator
