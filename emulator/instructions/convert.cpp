// cvt and cvt.pack.
#include "instructions/families.h"
#include "instructions/halves.h"
#include "instructions/lanewise.h"

namespace ptxkit::emulator {
namespace {

u64 saturate_integer(const Step& step, u64 a, u64, u64, u64) {
  return saturate(step.type(), is_signed(step.in(0).type) ? __int128{static_cast<s64>(a)} : a);
}

Slot integer_to_integer(Lowering& to, const Slot& value, Type type) {
  if (to.has(Mod::Sat)) return to.compute(saturate_integer, type, {value});
  return (bits_of(value.type) < bits_of(type) ? to.extended(value, bits_of(type)) : value).as(type);
}

Slot integer_to_float(Lowering& to, const Slot& value, Type type) {
  if (to.has(Mod::Rn) && bits_of(type) >= 32) {
    const Handler run = by_integer(value.type, [&]<typename From>(From) {
      return by_float(type, []<typename To>(To) { return lanewise([](From a) { return static_cast<To>(a); }); });
    });
    return to.compute(run, type, {to.extended(value)});
  }
  const Scalar convert = [](const Step& step, u64 a, u64, u64, u64) {
    const bool is_negative = is_signed(step.in(0).type) && static_cast<s64>(a) < 0;
    return encode_integer(step.type(), is_negative ? -a : a, is_negative, rounding_of(*step.signature));
  };
  return to.compute(convert, type, {value});
}

// Returns an .f32 or an .f64.
Slot rounded_to_whole(Lowering& to, const Slot& value) {
  const Slot wide = widened(to, value);
  const Handler run = by_float(wide.type, [&]<typename T>(T) {
    switch (rounding_of(to.signature())) {
      case Rounding::Zero: return lanewise([](T a) { return std::trunc(a); });
      case Rounding::Down: return lanewise([](T a) { return std::floor(a); });
      case Rounding::Up: return lanewise([](T a) { return std::ceil(a); });
      default: return lanewise([](T a) { return std::nearbyint(a); });
    }
  });
  return to.compute(run, wide.type, {wide});
}

u64 whole_to_integer(const Step& step, u64 bits, u64, u64, u64) {
  const double value = decode(step.in(0).type, bits);
  const unsigned width = bits_of(step.type());
  if (std::isnan(value)) return step.type(1) == Type::F64 || width == 64 ? u64{1} << (width - 1) : 0;
  if (std::abs(value) < 0x1p63) return saturate(step.type(), static_cast<s64>(value));
  return saturate(step.type(), static_cast<__int128>(std::clamp(value, -0x1p64, 0x1p64)));
}

Slot float_to_float(Lowering& to, const Slot& value, Type type) {
  if (value.type == type) return value;
  if (type == Type::F32 && bits_of(value.type) == 16) return widened(to, value);
  const Rounding rounding = rounding_of(to.signature());
  if (value.type == Type::F32 && rounding == Rounding::Nearest && !to.has(Mod::Satfinite)) {
    if (type == Type::F16) return to.compute(lanewise([](u32 a) { return float_to_f16(a); }), type, {value});
    if (type == Type::BF16) return to.compute(lanewise([](u32 a) { return float_to_bf16(a); }), type, {value});
    if (type == Type::F64) return to.compute(lanewise([](float a) -> double { return a; }), type, {value});
  }
  const Scalar convert = [](const Step& step, u64 a, u64, u64, u64) {
    return encode(step.out().type, decode(step.in(0).type, a), static_cast<Rounding>(step.immediate),
                  step.has(Mod::Satfinite));
  };
  const Slot result = to.compute(convert, type, {value});
  to.last().immediate = static_cast<s64>(rounding);
  return result;
}

Slot convert(Lowering& to, Slot value, Type type) {
  if (is_integer(value.type)) {
    return is_integer(type) ? integer_to_integer(to, value, type) : limited(to, integer_to_float(to, value, type));
  }
  value = flushed(to, value);
  if (to.has(Mod::Rni) || to.has(Mod::Rzi) || to.has(Mod::Rmi) || to.has(Mod::Rpi)) value = rounded_to_whole(to, value);
  if (is_integer(type)) return to.compute(whole_to_integer, type, {value});
  return limited(to, flushed(to, float_to_float(to, value, type)));
}

u64 pack_saturated(const Step& step, u64 a, u64 b, u64 rest, u64) {
  const unsigned bits = bits_of(step.type());
  const auto part = [&](u64 value) { return saturate(step.type(), static_cast<s64>(value)) & low_bits(bits); };
  return (rest << bits | part(a)) << bits | part(b);
}

}  // namespace

Slot widened(Lowering& to, const Slot& value) {
  if (value.type == Type::F16) return to.compute(lanewise([](u32 a) { return f16_to_float(a); }), Type::F32, {value});
  if (value.type == Type::BF16) return to.compute(lanewise([](u32 a) { return a << 16; }), Type::F32, {value});
  return value;
}

void lower_convert(Lowering& to) {
  if (to.op() == Op::CvtPack) {
    return to.finish(to.compute(pack_saturated, Type::U32, {to.in(Role::A), to.in(Role::B), to.in_or(Role::C, 0)}));
  }
  const Type type = element_of(to.type(0));
  const Type from = element_of(to.type(1));
  Slots results;
  if (to.has(Role::B)) {
    for (const Role role : {Role::B, Role::A}) results.push_back(convert(to, to.in(role), type));
  } else {
    const Slot source = to.in(Role::A);
    for (unsigned at = 0; at < bits_of(to.type(1)) / bits_of(from); ++at) {
      results.push_back(convert(to, part_of(to, source, from, at), type));
    }
  }
  // The destination may be wider than the type.
  const Slot result = packed(to, results);
  const unsigned register_bits = bits_of(to.register_type(to.operands(Role::Destination).front()));
  to.finish(register_bits > bits_of(result.type) ? to.extended(result, register_bits) : result);
}

}  // namespace ptxkit::emulator
