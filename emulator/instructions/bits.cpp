// Logic, shifts and bit fields.
#include "instructions/families.h"
#include "instructions/lanewise.h"

namespace ptxkit::emulator {
namespace {

Handler logic_handler(u8 table) {
  switch (table) {
    case kNotA: return lanewise([](u32 a) { return ~a; });
    case kA& kB: return lanewise([](u32 a, u32 b) { return a & b; });
    case kA | kB: return lanewise([](u32 a, u32 b) { return a | b; });
    case kA ^ kB: return lanewise([](u32 a, u32 b) { return a ^ b; });
    default: break;
  }
  return lanewise([](u32 a, u32 b, u32 c, u32 table) {
    const auto pick = [](u32 by, u32 one, u32 zero) { return (by & one) | (~by & zero); };
    const auto by_c = [&](unsigned row) { return pick(c, -(table >> (row + 1) & 1), -(table >> row & 1)); };
    return pick(a, pick(b, by_c(6), by_c(4)), pick(b, by_c(2), by_c(0)));
  });
}

Slot shift(Lowering& to) {
  const bool is_left = to.op() == Op::Shl;
  const Handler run = by_integer(to.type(), [&]<typename T>(T) {
    constexpr u32 kBits = sizeof(T) * 8;
    if constexpr (std::is_signed_v<T>) {
      return lanewise([](T a, u32 by) -> T { return a >> std::min(by, kBits - 1); });
    } else {
      return is_left ? lanewise([](T a, u32 by) -> T { return a << by % kBits & -T{by < kBits}; })
                     : lanewise([](T a, u32 by) -> T { return a >> by % kBits & -T{by < kBits}; });
    }
  });
  return to.rearrange(run, to.type(), {is_left ? to.in(Role::A) : to.extended(to.in(Role::A)), to.in(Role::B)}, 1);
}

u64 funnel_shift(const Step& step, u64 low, u64 high, u64 by, u64) {
  by = step.has(Mod::Clamp) ? std::min<u64>(by, 32) : by % 32;
  return (high << 32 | low) >> (step.op() == Op::ShfL ? 32 - by : by);
}

u64 find_top_bit(const Step& step, u64 a, u64, u64, u64) {
  if (is_signed(step.type()) && static_cast<s64>(a) < 0) a = ~a;
  if (a == 0) return ~u64{0};
  return step.has(Mod::Shiftamt) ? bits_of(step.type()) - std::bit_width(a) : std::bit_width(a) - 1;
}

u64 find_nth_set_bit(const Step&, u64 mask, u64 base, u64 offset, u64) {
  const s64 count = static_cast<s32>(offset);
  s64 rest = std::max<s64>(std::abs(count), 1);
  for (u64 at = base; at<32; at += count> 0 ? 1 : -1) {
    if (has_lane(mask, at) && --rest == 0) return at;
    if (count == 0) break;
  }
  return ~u64{0};
}

u64 reverse_bits(const Step& step, u64 a, u64, u64, u64) {
  u64 reversed = 0;
  for (unsigned at = 0; at < bits_of(step.type()); ++at) reversed = reversed << 1 | (a >> at & 1);
  return reversed;
}

// `a` has been extended by its type, so the bits past its top are right already.
u64 field_of(Type type, u64 a, unsigned position, unsigned length) {
  if (length == 0) return 0;
  const unsigned unused = 64 - std::min(length, 64U);
  if (is_signed(type))
    return static_cast<s64>(static_cast<u64>(static_cast<s64>(a) >> std::min(position, 63U)) << unused) >> unused;
  return position < 64 ? a >> position & low_bits(length) : 0;
}

u64 extract_field(const Step& step, u64 a, u64 position, u64 length, u64) {
  return field_of(step.type(), a, position % 256, length % 256);
}

u64 insert_field(const Step&, u64 field, u64 into, u64 position, u64 length) {
  if (position % 256 >= 64) return into;
  const u64 mask = low_bits(length % 256) << position % 256;
  return (into & ~mask) | (field << position % 256 & mask);
}

unsigned clamp_or_wrap(const Step& step, u64 count) {
  return step.has(Mod::Clamp) ? std::min<u64>(count, 32) : count % 32;
}

u64 extend_field(const Step& step, u64 a, u64 length, u64, u64) {
  return field_of(step.type(), a, 0, clamp_or_wrap(step, length));
}

u64 bit_mask(const Step& step, u64 position, u64 length, u64, u64) {
  return low_bits(clamp_or_wrap(step, length)) << clamp_or_wrap(step, position);
}

Slot permute(Lowering& to) {
  // For each mode, the four plain selectors that it chooses from, the first lowest.
  constexpr std::array<std::pair<Mod, u64>, 6> kModes{{{Mod::F4e, 0x6543'5432'4321'3210},
                                                       {Mod::B4e, 0x0123'7012'6701'5670},
                                                       {Mod::Rc8, 0x3333'2222'1111'0000},
                                                       {Mod::Ecl, 0x3333'3222'3211'3210},
                                                       {Mod::Ecr, 0x3210'2210'1110'0000},
                                                       {Mod::Rc16, 0x3232'1010'3232'1010}}};
  Slot selectors = to.in(Role::C);
  for (const auto& [mode, choices] : kModes) {
    const Scalar choose = [](const Step&, u64 all, u64 which, u64, u64) { return all >> which % 4 * 16; };
    if (to.has(mode)) selectors = to.compute(choose, Type::B16, {to.constant(choices, Type::B64), selectors});
  }
  const Handler run = lanewise([](u32 a, u32 b, u32 selectors) {
    const auto byte = [&](unsigned at) {
      const u32 selector = selectors >> at * 4;
      const u32 chosen = ((selector & 4) != 0 ? b : a) >> selector % 4 * 8 & 0xFF;
      return ((selector & 8) != 0 ? (chosen >> 7) * 0xFF : chosen) << at * 8;
    };
    return byte(0) | byte(1) | byte(2) | byte(3);
  });
  return to.rearrange(run, Type::B32, {to.in(Role::A), to.in(Role::B), selectors}, 2);
}

Slot lop3(Lowering& to) {
  const Slot result =
      logic(to, to.literal(Role::D).value_or(0), Type::B32, {to.in(Role::A), to.in(Role::B), to.in(Role::C)});
  if (to.outs().size() == 1) return result;
  const Slot is_nonzero = to.compute(lanewise([](u32 a) { return a != 0; }), Type::Pred, {result});
  to.assign(to.outs()[1], combine(to, is_nonzero, to.in(Role::Predicate)));
  return result;
}

u64 carryless_multiply_add(const Step& step, u64 a, u64 b, u64 c, u64) {
  unsigned __int128 product = 0;
  for (; b != 0; b &= b - 1) product ^= static_cast<unsigned __int128>(a) << std::countr_zero(b);
  return static_cast<u64>(step.has(Mod::Hi) ? product >> 64 : product) ^ c;
}

Slot lower(Lowering& to) {
  const Type type = to.type();
  const auto scalar = [&](Scalar function) { return to.compute(function, to.out().type, to.sources()); };
  const auto moving = [&](Scalar function, u8 moved) { return to.rearrange(function, type, to.sources(), moved); };
  switch (to.op()) {
    case Op::And: return logic(to, kA & kB, type, to.sources());
    case Op::Or: return logic(to, kA | kB, type, to.sources());
    case Op::Xor: return logic(to, kA ^ kB, type, to.sources());
    case Op::Not: return logic(to, kNotA, type, to.sources());
    case Op::Lop3: return lop3(to);
    case Op::Shl:
    case Op::Shr: return shift(to);
    case Op::ShfL:
    case Op::ShfR: return moving(funnel_shift, 2);
    case Op::Prmt: return permute(to);
    case Op::Brev: return moving(reverse_bits, 1);
    case Op::Bfe: return moving(extract_field, 1);
    case Op::Bfi: return moving(insert_field, 2);
    case Op::Szext: return moving(extend_field, 1);
    case Op::Bmsk: return scalar(bit_mask);
    case Op::Bfind: return scalar(find_top_bit);
    case Op::Fns: return scalar(find_nth_set_bit);
    case Op::Clmad: return scalar(carryless_multiply_add);
    case Op::Cnot: return scalar([](const Step&, u64 a, u64, u64, u64) { return u64{a == 0}; });
    case Op::Popc: return scalar([](const Step&, u64 a, u64, u64, u64) -> u64 { return std::popcount(a); });
    default:
      return scalar(
          [](const Step& step, u64 a, u64, u64, u64) -> u64 { return bits_of(step.type()) - std::bit_width(a); });
  }
}

}  // namespace

Slot logic(Lowering& to, u8 table, Type type, const Slots& inputs) {
  const Slot result = to.temporary(type);
  for (unsigned word = 0; word < result.rows(); ++word) {
    Slots words;
    for (const Slot& input : inputs) words.push_back(input.word(word).as(result.is_wide ? Type::B32 : type));
    if (words.size() == 3) words.push_back(to.constant(table));
    Step& step = to.emit(logic_handler(table), {result.is_wide ? result.word(word) : result}, words);
    step.taint = Taint::Logic;
    step.effort = kVectorEffort;
    step.immediate = table;
  }
  return result;
}

Slot combine(Lowering& to, const Slot& predicate, const Slot& other) {
  return logic(to, to.has(Mod::And) ? kA & kB : to.has(Mod::Or) ? kA | kB : kA ^ kB, Type::Pred, {predicate, other});
}

void lower_bits(Lowering& to) { to.finish(lower(to)); }

}  // namespace ptxkit::emulator
