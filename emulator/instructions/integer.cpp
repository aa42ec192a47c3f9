// Integer arithmetic and carry chains.
#include "instructions/families.h"
#include "instructions/lanewise.h"

namespace ptxkit::emulator {
namespace {

using s128 = __int128;
using u128 = unsigned __int128;

bool is_wide(const Slot& value) { return bits_of(value.type) > 32; }
s128 number(const Step& step, u64 value) { return is_signed(step.in(0).type) ? s128{static_cast<s64>(value)} : value; }

Slot subtract(Lowering& to, const Slot& a, const Slot& b) {
  const Handler wide = lanewise([](Wide a, Wide b) { return Wide{a.low - b.low, a.high - b.high - (a.low < b.low)}; });
  return to.compute(is_wide(a) ? wide : lanewise([](u32 a, u32 b) { return a - b; }), a.type, {a, b});
}

Slot add_saturated(Lowering& to, const Slot& a, const Slot& b) {
  const Scalar sum = [](const Step& step, u64 a, u64 b, u64, u64) {
    return saturate(step.in(0).type, number(step, a) + (step.op() == Op::Sub ? -number(step, b) : number(step, b)));
  };
  return to.compute(sum, a.type, {a, b});
}

Slot multiply_low(Lowering& to, const Slot& a, const Slot& b) {
  const Handler wide = lanewise([](u64 a, u64 b) { return a * b; });
  return to.compute(is_wide(a) ? wide : lanewise([](u32 a, u32 b) { return a * b; }), a.type, {a, b});
}

Slot multiply_high(Lowering& to, const Slot& a, const Slot& b) {
  if (a.type == Type::U32)
    return to.compute(lanewise([](u32 a, u32 b) -> u32 { return u64{a} * b >> 32; }), a.type, {a, b});
  if (a.type == Type::S32)
    return to.compute(lanewise([](s32 a, s32 b) -> s32 { return s64{a} * b >> 32; }), a.type, {a, b});
  const Scalar high = [](const Step& step, u64 a, u64 b, u64, u64) -> u64 {
    return static_cast<u128>(number(step, a)) * static_cast<u128>(number(step, b)) >> bits_of(step.type());
  };
  return to.compute(high, a.type, {a, b});
}

Slot multiply_wide(Lowering& to, const Slot& a, const Slot& b) {
  if (bits_of(a.type) == 16) return multiply_low(to, to.extended(a), to.extended(b));
  const Handler run = is_signed(a.type) ? lanewise([](s32 a, s32 b) { return s64{a} * b; })
                                        : lanewise([](u32 a, u32 b) { return u64{a} * b; });
  return to.compute(run, Type::B64, {a, b});
}

u64 multiply_24(const Step& step, u64 a, u64 b, u64, u64) {
  const auto cut = [&](u64 value) -> s64 {
    return is_signed(step.type()) ? static_cast<s64>(value << 40) >> 40 : value & low_bits(24);
  };
  return cut(a) * cut(b) >> (step.op() == Op::Mul24Hi || step.op() == Op::Mad24Hi ? 16 : 0);
}

// As on a GPU, a subtraction adds the complement, so its carry is set when it does not borrow.
Slot add_with_carry(Lowering& to, const Slot& a, Slot b) {
  const bool subtracts = to.op() == Op::Sub || to.op() == Op::Subc;
  const bool takes_carry = to.effects().reads_carry;
  const Slot flag{kCarry, 0, Type::Pred};
  const Type type = is_wide(a) ? Type::U64 : Type::U32;
  if (subtracts) b = logic(to, kNotA, type, {b});
  const Slots inputs{a.as(type), b.as(type), takes_carry ? flag : to.constant(subtracts ? 1 : 0, Type::Pred)};
  const auto by_width = [&](const auto& make) { return is_wide(a) ? make(u64{}) : make(u32{}); };
  const Slot sum =
      to.compute(by_width([]<typename T>(T) { return lanewise([](T a, T b, u32 c) -> T { return a + b + (c & 1); }); }),
                 type, inputs);
  if (to.has(Mod::Cc)) {
    const Handler carry = by_width([]<typename T>(T) {
      return lanewise(
          [](T a, T b, u32 c) -> u32 { return static_cast<u32>(a + b < a) | (static_cast<u32>(a + b == ~T{}) & c); });
    });
    to.assign(flag, to.compute(carry, Type::Pred, inputs));
  }
  return sum;
}

// A GPU gives all ones for a division by zero.
u64 divide(const Step& step, u64 a, u64 b, u64, u64) {
  if (b == 0) return ~u64{0};
  if (!is_signed(step.type())) return step.op() == Op::Div ? a / b : a % b;
  if (b == ~u64{0}) return step.op() == Op::Div ? -a : 0;
  return step.op() == Op::Div ? static_cast<s64>(a) / static_cast<s64>(b) : static_cast<s64>(a) % static_cast<s64>(b);
}

u64 dot_product(const Step& step, u64 a, u64 b, u64 sum, u64) {
  const unsigned terms = step.op() == Op::Dp4a ? 4 : 2;
  const Type a_part =
      terms == 4 ? (is_signed(step.type(0)) ? Type::S8 : Type::U8) : (is_signed(step.type(0)) ? Type::S16 : Type::U16);
  const Type b_part = is_signed(step.type(1)) ? Type::S8 : Type::U8;
  if (step.op() == Op::Dp2aHi) b >>= 16;
  for (unsigned at = 0; at < terms; ++at) {
    sum += Warp::extend(a_part, a >> at * bits_of(a_part)) * Warp::extend(b_part, b >> at * 8);
  }
  return sum;
}

Slot extreme(Lowering& to, bool is_least, const Slot& a, const Slot& b) {
  const Handler run = by_integer(a.type, [&]<typename T>(T) {
    return is_least ? lanewise([](T a, T b) { return a < b ? a : b; })
                    : lanewise([](T a, T b) { return a > b ? a : b; });
  });
  return to.compute(run, a.type, {to.extended(a), to.extended(b)});
}

Slot product(Lowering& to, const Slot& a, const Slot& b) {
  switch (to.op()) {
    case Op::MulLo:
    case Op::MadLo:
    case Op::MadcLo: return multiply_low(to, a, b);
    case Op::MulHi:
    case Op::MadHi:
    case Op::MadcHi: return multiply_high(to, a, b);
    case Op::MulWide:
    case Op::MadWide: return multiply_wide(to, a, b);
    default: return to.compute(multiply_24, a.type, {a, b});
  }
}

Slot sum(Lowering& to, const Slot& a, const Slot& b) {
  if (to.has(Mod::Cc) || to.effects().reads_carry) return add_with_carry(to, a, b);
  if (to.has(Mod::Sat)) return add_saturated(to, a, b);
  return to.op() == Op::Sub ? subtract(to, a, b) : add(to, a, b);
}

Slot lower_integer_element(Lowering& to, const Slots& in) {
  const Type type = in[0].type;
  switch (to.op()) {
    case Op::Add:
    case Op::Sub:
    case Op::Addc:
    case Op::Subc: return sum(to, in[0], in[1]);
    case Op::Neg: return subtract(to, to.constant(0, type), in[0]);
    case Op::Abs: return extreme(to, false, in[0], subtract(to, to.constant(0, type), in[0]));
    case Op::Min:
    case Op::Max: {
      const Slot result = extreme(to, to.op() == Op::Min, in[0], in[1]);
      return to.has(Mod::Relu) ? extreme(to, false, result, to.constant(0, type)) : result;
    }
    case Op::Sad:
      return add(to, subtract(to, extreme(to, false, in[0], in[1]), extreme(to, true, in[0], in[1])), in[2]);
    case Op::Div:
    case Op::Rem: return to.compute(divide, type, in);
    case Op::Dp4a:
    case Op::Dp2aLo:
    case Op::Dp2aHi: return to.compute(dot_product, Type::B32, in);
    default: break;
  }
  if (to.op() == Op::MadLo && !to.has(Mod::Cc) && !is_wide(in[0])) {
    return to.compute(lanewise([](u32 a, u32 b, u32 c) { return a * b + c; }), type, in);
  }
  const Slot result = product(to, in[0], in[1]);
  return in.size() == 2 ? result : sum(to, result, in[2]);
}

}  // namespace

Slot add(Lowering& to, const Slot& a, const Slot& b) {
  const Handler wide = lanewise([](Wide a, Wide b) {
    return Wide{a.low + b.low, a.high + b.high + (a.low + b.low < a.low)};
  });
  return to.compute(is_wide(a) ? wide : lanewise([](u32 a, u32 b) { return a + b; }), a.type, {a, b});
}

u64 saturate(Type type, s128 value) {
  const bool has_sign = is_signed(type) || type == Type::S4 || type == Type::S2;
  const s128 highest = low_bits(bits_of(type) - (has_sign ? 1 : 0));
  return static_cast<u64>(std::clamp(value, has_sign ? -highest - 1 : 0, highest));
}

void lower_integer(Lowering& to) { lower_elementwise(to, lower_integer_element); }

}  // namespace ptxkit::emulator
