// setp, set and slct.
#include "instructions/families.h"
#include "instructions/lanewise.h"

namespace ptxkit::emulator {
namespace {

enum Outcome : u32 { kLess = 1, kEqual = 2, kGreater = 4, kUnordered = 8 };

// clang-format off
constexpr auto kComparisons = std::to_array<std::pair<Mod, u32>>({
    {Mod::Eq, kEqual},                 {Mod::Equ, kUnordered | kEqual},
    {Mod::Ne, kLess | kGreater},       {Mod::Neu, kUnordered | kLess | kGreater},
    {Mod::Lt, kLess},                  {Mod::Ltu, kUnordered | kLess},              {Mod::Lo, kLess},
    {Mod::Le, kLess | kEqual},         {Mod::Leu, kUnordered | kLess | kEqual},     {Mod::Ls, kLess | kEqual},
    {Mod::Gt, kGreater},               {Mod::Gtu, kUnordered | kGreater},           {Mod::Hi, kGreater},
    {Mod::Ge, kGreater | kEqual},      {Mod::Geu, kUnordered | kGreater | kEqual},  {Mod::Hs, kGreater | kEqual},
    {Mod::Num, kLess | kEqual | kGreater}, {Mod::Unordered, kUnordered},
});
// clang-format on

Slot compare(Lowering& to, u32 outcomes, Slot a, Slot b) {
  const auto make = []<typename T>(T) {
    return lanewise([](T a, T b, u32 outcomes) {
      const u32 outcome =
          u32{a == b} + 2 * u32{a > b} + 3 * u32{a != a || b != b};  // NOLINT(misc-redundant-expression)
      return outcomes >> outcome;
    });
  };
  const Slot table = to.constant(outcomes);
  if (!is_float_format(a.type))
    return to.compute(by_integer(a.type, make), Type::Pred, {to.extended(a), to.extended(b), table});
  return to.compute(by_float(a.type, make), Type::Pred,
                    {widened(to, flushed(to, a)), widened(to, flushed(to, b)), table});
}

// One predicate for each element of the sources.
Slots compare_elements(Lowering& to) {
  const Slot a = to.in(Role::A);
  const Slot b = to.in(Role::B);
  const Type element = element_of(a.type);
  Slots results;
  for (unsigned at = 0; at < bits_of(a.type) / bits_of(element); ++at) {
    results.push_back(
        compare(to, outcomes_of(to.signature()), part_of(to, a, element, at), part_of(to, b, element, at)));
  }
  const bool wants_complement = to.op() == Op::Setp && to.outs().size() > results.size();
  if (wants_complement) results.push_back(logic(to, kNotA, Type::Pred, {results[0]}));
  if (to.has(Role::C)) {
    const Slot other = to.in(Role::C);
    for (Slot& result : results) result = combine(to, result, other);
  }
  return results;
}

}  // namespace

u32 outcomes_of(const isa::Signature& signature) {
  return std::ranges::find_if(kComparisons, [&](const auto& each) { return signature.has(each.first); })->second;
}

void lower_compare(Lowering& to) {
  if (to.op() == Op::Slct) {
    const Slot is_not_negative = compare(to, kGreater | kEqual, to.in(Role::C), to.constant(0, to.type(1)));
    return to.finish(select(to, is_not_negative, to.in(Role::A), to.in(Role::B)));
  }
  Slots results = compare_elements(to);
  if (to.op() == Op::Setp) {
    for (std::size_t at = results.size(); at-- > 0;) to.assign(to.outs()[at], results[at]);
    return;
  }
  const Type element = element_of(to.type());
  const Type part = results.size() == 1 ? element : Type::B16;
  const u64 truth = is_float_format(element) ? encode(element, 1) : low_bits(bits_of(part));
  for (Slot& result : results) result = select(to, result, to.constant(truth, part), to.constant(0, part));
  to.finish(packed(to, results));
}

}  // namespace ptxkit::emulator
