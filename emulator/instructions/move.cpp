// Moves, packing, selection and the conversion of addresses.
#include "instructions/families.h"
#include "instructions/lanewise.h"

namespace ptxkit::emulator {
namespace {

void assign_words(Lowering& to, const Slot& destination, const Slot& value) {
  if (bits_of(destination.type) <= 64) return to.assign(destination, value);
  for (unsigned word = 0; word < destination.rows(); ++word) to.assign(destination.word(word), value.word(word));
}

void move(Lowering& to) {
  const Slots destinations = to.outs();
  // The index of `array[i]` is part of the first operand's address.
  const bool is_vector = to.signature().rule_of(Role::A).count > 1;
  Slots sources = is_vector ? to.ins(Role::A) : Slots{to.in(Role::A)};
  if (sources.size() > destinations.size()) return assign_words(to, destinations[0], packed(to, sources));
  // The two lists of a vector move may share registers.
  if (is_vector) std::ranges::transform(sources, sources.begin(), [&](const Slot& each) { return to.copied(each); });
  for (unsigned at = 0; at < destinations.size(); ++at) {
    const bool is_split = sources.size() < destinations.size();
    assign_words(to, destinations[at], is_split ? part_of(to, sources[0], destinations[at].type, at) : sources[at]);
  }
}

u64 is_in_space(const Step& step, u64 address, u64 own_rank, u64, u64) {
  const Space asked = step.signature->space();
  const u64 named = (address - kGenericWindows) >> kRankShift;
  if (step.effects().window == isa::Window::Cta && named != 0 && named != own_rank + 1) return 0;
  return u64{space_at(address) == asked || (space_at(address) == Space::Param && asked == Space::Global)};
}

}  // namespace

Slot select(Lowering& to, const Slot& predicate, const Slot& if_true, const Slot& if_false) {
  const Handler wide = lanewise([](Wide a, Wide b, u32 p) {
    return Wide{(p & 1) != 0 ? a.low : b.low, (p & 1) != 0 ? a.high : b.high};
  });
  const Handler narrow = lanewise([](u32 a, u32 b, u32 p) { return b ^ ((a ^ b) & -(p & 1)); });
  return to.rearrange(bits_of(if_true.type) > 32 ? wide : narrow, if_true.type, {if_true, if_false, predicate}, 2);
}

Slot part_of(Lowering& to, const Slot& whole, Type part, unsigned index) {
  const unsigned first_bit = index * bits_of(part);
  Slot word = whole.word(first_bit / 32).as(part);
  word.is_wide = bits_of(part) > 32;
  if (first_bit % 32 == 0) return word;
  const Handler shift = lanewise([](u32 a, u32 by) { return a >> by % 32; });
  return to.rearrange(shift, part, {word.as(Type::B32), to.constant(first_bit % 32)}, 1);
}

Slot packed(Lowering& to, const Slots& parts) {
  if (parts.size() == 1) return parts[0];
  const auto middle = parts.begin() + static_cast<s64>(parts.size() / 2);
  const Slots halves{packed(to, {parts.begin(), middle}), packed(to, {middle, parts.end()})};
  switch (bits_of(halves[0].type)) {
    case 8: return to.rearrange(lanewise([](u8 low, u8 high) -> u32 { return high << 8 | low; }), Type::B16, halves, 2);
    case 16: return to.rearrange(lanewise([](u16 low, u32 high) { return high << 16 | low; }), Type::B32, halves, 2);
    case 32: return to.rearrange(lanewise([](u32 low, u32 high) { return Wide{low, high}; }), Type::B64, halves, 2);
    default: break;
  }
  const Slot whole = to.temporary(Type::B128);
  for (unsigned word = 0; word < whole.rows(); ++word) to.assign(whole.word(word), halves[word / 2].word(word % 2));
  return whole;
}

void lower_move(Lowering& to) {
  if (to.op() == Op::Mov) return move(to);
  if (to.op() == Op::Selp) return to.finish(select(to, to.in(Role::C), to.in(Role::A), to.in(Role::B)));
  if (to.op() == Op::Isspacep)
    return to.finish(
        to.compute(is_in_space, Type::Pred, {to.in(to.operands(Role::A).front(), Type::U64), read_own_rank(to)}));
  if (to.signature().space() == Space::Global) return to.finish(to.in(Role::A));
  to.finish(add(to, to.in(Role::A), to.constant(to.op() == Op::Cvta ? kGenericWindows : -kGenericWindows, Type::U64)));
}

}  // namespace ptxkit::emulator
