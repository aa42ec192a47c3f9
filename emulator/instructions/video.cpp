// Video instructions: arithmetic on the bytes and halves of registers.
#include "instructions/families.h"
#include "ptxkit/isa/table.h"

namespace ptxkit::emulator {
namespace {

using isa::Operand;
using isa::Selection;
using s128 = __int128;

struct Parts {
  Selection result;
  std::array<Selection, 2> sources;
  bool negates_product = false;
  bool negates_addend = false;
  unsigned lanes = 1;  // The parts that it works on at once.
};

// vset has no type for its result, which is unsigned.
bool is_signed_result(const Step& step) { return step.op() != Op::Vset && step.type(0) == Type::S32; }
bool is_signed_source(const Step& step, unsigned which) {
  return step.type(which + (step.op() == Op::Vset ? 0 : 1)) == Type::S32;
}

Type integer_type(unsigned bits, bool is_signed) {
  return static_cast<Type>(static_cast<int>(is_signed ? Type::S8 : Type::U8) + std::countr_zero(bits / 8));
}

s64 part(u64 value, const Selection& selection, unsigned at, bool is_signed) {
  return static_cast<s64>(Warp::extend(integer_type(selection.bits, is_signed),
                                       value >> (selection.parts >> at * 4) % 16 * selection.bits));
}

s64 operate(const Step& step, s64 a, s64 b) {
  const s64 shift = step.has(Mod::Clamp) ? std::min<s64>(b, 32) : b & 31;
  switch (step.op()) {
    case Op::Vadd: return a + b;
    case Op::Vsub: return a - b;
    case Op::Vabsdiff: return std::abs(a - b);
    case Op::Vmin: return std::min(a, b);
    case Op::Vmax: return std::max(a, b);
    case Op::Vavrg: return (a + b + (a + b >= 0 ? 1 : 0)) >> 1;
    // The intermediate result has 34 bits.
    case Op::Vshl: return static_cast<s64>(static_cast<u64>(a) << shift << 30) >> 30;
    case Op::Vshr: return a >> shift;
    default: return outcomes_of(*step.signature) >> (a < b ? 0 : a == b ? 1 : 2) & 1;
  }
}

u64 run_parts(const Step& step, u64 a, u64 b, u64 c, u64) {
  const auto& parts = step.get<Parts>();
  const bool is_signed = is_signed_result(step);
  const unsigned bits = parts.result.bits;
  const std::array<u64, 2> sources{parts.lanes == 1 ? a : b << 32 | a, parts.lanes == 1 ? b : b << 32 | a};
  s64 result = static_cast<s64>(Warp::extend(integer_type(32, is_signed), c));
  for (unsigned at = 0; at < parts.result.count; ++at) {
    const unsigned place = (parts.result.parts >> at * 4) % 16;
    const auto source = [&](unsigned which) {
      return part(sources[which], parts.sources[which], parts.lanes == 1 ? 0 : place, is_signed_source(step, which));
    };
    s64 value = operate(step, source(0), source(1));
    if (step.has(Mod::Sat)) value = static_cast<s64>(saturate(integer_type(bits, is_signed), value));
    const u64 mask = low_bits(bits) << place * bits;
    result = step.has(Mod::Add)   ? result + value
             : step.has(Mod::Min) ? std::min(result, value)
             : step.has(Mod::Max)
                 ? std::max(result, value)
                 : static_cast<s64>((result & ~mask) | (static_cast<u64>(value) << place * bits & mask));
  }
  return result;
}

u64 multiply_add(const Step& step, u64 a, u64 b, u64 c, u64) {
  const auto& parts = step.get<Parts>();
  const bool is_signed =
      is_signed_source(step, 0) || is_signed_source(step, 1) || parts.negates_product || parts.negates_addend;
  const s128 product = s128{part(a, parts.sources[0], 0, is_signed_source(step, 0))} *
                       part(b, parts.sources[1], 0, is_signed_source(step, 1));
  const auto addend = static_cast<s64>(Warp::extend(integer_type(32, is_signed), c));
  s128 sum = (parts.negates_product ? -product : product) + (parts.negates_addend ? -addend : addend) +
             (step.has(Mod::Po) ? 1 : 0);
  sum >>= step.has(Mod::Shr7) ? 7 : step.has(Mod::Shr15) ? 15 : 0;
  return step.has(Mod::Sat) ? saturate(integer_type(32, is_signed), sum) : static_cast<u64>(sum);
}

}  // namespace

void lower_video(Lowering& to) {
  const char suffix = to.signature().form->name.back();
  Parts parts{.lanes = suffix == '2' ? 2U : suffix == '4' ? 4U : 1U};
  const auto selection = [&](Role role, u32 of_two, u32 of_four) {
    const Operand& operand = to.operands(role).front();
    if (operand.has(Operand::kSelected)) return std::bit_cast<Selection>(operand.value);
    return Selection{static_cast<u16>(32 / parts.lanes), static_cast<u16>(parts.lanes),
                     parts.lanes == 1   ? 0
                     : parts.lanes == 2 ? of_two
                                        : of_four};
  };
  const auto is_negated = [&](Role role) { return to.has(role) && to.operands(role).front().has(Operand::kNegated); };
  parts.result = selection(Role::Destination, 0x10, 0x3210);
  parts.sources = {selection(Role::A, 0x10, 0x3210), selection(Role::B, 0x32, 0x7654)};
  parts.negates_product = is_negated(Role::A) != is_negated(Role::B);
  parts.negates_addend = is_negated(Role::C);

  const Slot addend = to.in_or(Role::C, 0);
  const Slot result = to.compute(to.op() == Op::Vmad ? multiply_add : run_parts, Type::B32,
                                 {to.in(Role::A).as(Type::U32), to.in(Role::B).as(Type::U32), addend});
  to.attach(parts);
  to.finish(result);
}

}  // namespace ptxkit::emulator
