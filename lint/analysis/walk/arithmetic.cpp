#include "analysis/walk/arithmetic.h"

#include <algorithm>
#include <bit>

namespace ptxkit::lint {
namespace {

using isa::Mod;
using isa::Op;
using u64 = std::uint64_t;
using s64 = std::int64_t;

constexpr s64 kDescriptorShift = 4;
constexpr s64 kDescriptorAddressMask = 0x3FFF;

constexpr u64 low_ones(u64 count) { return count >= 64 ? ~u64{0} : (u64{1} << count) - 1; }

// The number that bits of this type stand for; a u64 stays as it is.
constexpr u64 extended(u64 bits, Type type) {
  return class_of(type) == TypeClass::Signed ? canonical(bits, type) : bits & low_ones(bits_of(type));
}

constexpr bool is_less(u64 a, u64 b, Type type) {
  return class_of(type) == TypeClass::Signed ? canonical(a, type) < canonical(b, type)
                                             : extended(a, type) < extended(b, type);
}

u64 field_of(u64 bits, u64 first, u64 length, Type type) {
  first &= 0xFF;
  length = std::min<u64>(length & 0xFF, bits_of(type) - std::min<u64>(first, bits_of(type)));
  const u64 field = length == 0 ? 0 : bits >> first & low_ones(length);
  const bool is_negative = class_of(type) == TypeClass::Signed && length > 0 && (field >> (length - 1) & 1) != 0;
  return is_negative ? field | ~low_ones(length) : field;
}

u64 divided(Op op, u64 a, u64 b, Type type) {
  a = extended(a, type);
  b = extended(b, type);
  if (b == 0) return 0;
  if (class_of(type) != TypeClass::Signed) return op == Op::Div ? a / b : a % b;
  if (b == ~u64{0}) return op == Op::Div ? -a : 0;
  return op == Op::Div ? static_cast<s64>(a) / static_cast<s64>(b) : static_cast<s64>(a) % static_cast<s64>(b);
}

u64 key_of(const isa::Signature& signature) {
  return static_cast<u64>(signature.op) << 16 | static_cast<u64>(signature.types[0]) << 8 |
         static_cast<u64>(signature.types[1]);
}

Value plain_number(Value address) {
  address.variable = kNone;
  address.space = Space::Reg;
  address.flags &= Value::kOfGrid;
  return address;
}

}  // namespace

Value Arithmetic::unknown_of(u64 function, std::span<const Value> inputs) {
  Value result = Value::unknown(0, Spread::Tabled);
  for (const Value& input : inputs) {
    function = function * 31 + input.hash();
    result.depend_on(input);
  }
  result.symbol = mix(function, 0) | 1;
  return result;
}

// `function` takes the offsets of up to three inputs.
template <typename Function>
Value Arithmetic::each_thread(u64 key, std::span<const Value> inputs, const Function& function) {
  std::array<u64, 3> offsets{};
  std::array<const s64*, 3> entries{threads_.entries(0), threads_.entries(0), threads_.entries(0)};
  bool has_table = false;
  for (std::size_t at = 0; at < inputs.size(); ++at) {
    offsets[at] = inputs[at].offset;
    entries[at] = threads_.entries(inputs[at].table);
    has_table |= inputs[at].table != 0;
  }
  if (!has_table) return {.offset = static_cast<s64>(function(offsets[0], offsets[1], offsets[2]))};
  for (const Value& input : inputs) key = mix(key + input.table, input.offset);
  const auto numbers = threads_.tabulate(key, [=](std::uint32_t thread) {
    return function(offsets[0] + entries[0][thread], offsets[1] + entries[1][thread], offsets[2] + entries[2][thread]);
  });
  return numbers ? Value::of(*numbers) : Value::unknown(key);
}

unsigned Arithmetic::zero_bits_of(const Value& value) const {
  return std::min<unsigned>({static_cast<unsigned>(std::countr_zero<u64>(value.offset)), value.zero_bits,
                             value.spread == Spread::Tabled ? threads_[value.table].zero_bits : 64U});
}

Value Arithmetic::add(const Value& a, const Value& b) {
  if (b.is_address()) return a.is_address() ? unknown_of(0, std::array{a, b}) : add(b, a);
  if (a.has(Value::kDescriptor) && (b.is_constant() && (b.offset & kDescriptorAddressMask) == 0)) return a;
  const Value step = a.has(Value::kDescriptor) ? scale(b, 1 << kDescriptorShift) : b;
  Value sum = a;
  sum.offset = static_cast<s64>(static_cast<u64>(a.offset) + step.offset);
  if (step.is_constant()) return sum;
  sum.symbol += step.symbol;
  sum.zero_bits = sum.symbol == 0 ? 64 : std::min(a.zero_bits, step.zero_bits);
  sum.flags |= step.flags & Value::kOfGrid;
  if (a.spread == Spread::Tabled && step.spread == Spread::Tabled) {
    sum.table = std::max(a.table, step.table);
    if (a.table == 0 || step.table == 0) return sum;
    const Value tables = each_thread(1, std::array{Value{.table = a.table}, Value{.table = step.table}},
                                     [](u64 x, u64 y, u64) { return x + y; });
    sum.table = 0;
    return add(sum, tables);
  }
  // The tables become part of the unknown.
  sum.spread = Spread::Tabled;
  sum.table = 0;
  for (const Value* term : {&a, &step}) {
    sum.depend_on(*term);
    if (term->spread != Spread::Tabled || term->table == 0) continue;
    sum.symbol += mix(2, term->table);
    sum.zero_bits = std::min(sum.zero_bits, threads_[term->table].zero_bits);
  }
  return sum.symbol == 0 && !sum.is_address() ? Value{.offset = sum.offset}
         : sum.symbol == 0                    ? unknown_of(0, std::array{a, b})
                                              : sum;
}

Value Arithmetic::scale(const Value& value, s64 factor) {
  if (factor == 0) return {};
  if (value.is_address()) return factor == 1 ? value : unknown_of(factor, {&value, 1});
  Value product = value;
  product.offset = static_cast<s64>(static_cast<u64>(value.offset) * factor);
  product.symbol *= factor;
  product.zero_bits = std::min(64, value.zero_bits + std::countr_zero<u64>(factor));
  if (product.symbol == 0 && value.symbol != 0) return unknown_of(factor, {&value, 1});
  if (value.spread != Spread::Tabled || value.table == 0 || factor == 1) return product;
  product.table = 0;
  return add(product, each_thread(3, std::array{Value{.table = value.table}, Value{.offset = factor}},
                                  [](u64 x, u64 y, u64) { return x * y; }));
}

Value Arithmetic::widen(const Value& value, Type from) {
  if (!value.is_known() || bits_of(from) == 64) return value;
  const auto is_kept = [&](s64 entry) { return static_cast<u64>(value.offset) + entry <= low_ones(bits_of(from) - 1); };
  if (is_kept(threads_[value.table].least) && is_kept(threads_[value.table].most)) return value;
  return each_thread(mix(4, static_cast<u64>(from)), {&value, 1}, [=](u64 x, u64, u64) { return extended(x, from); });
}

Value Arithmetic::multiply(const isa::Signature& signature, const Value& a, const Value& b) {
  const bool is_wide = signature.op == Op::MulWide || signature.op == Op::MadWide;
  const std::array factors{is_wide ? widen(a, signature.type()) : a, is_wide ? widen(b, signature.type()) : b};
  // The product of a wide multiply by a reciprocal must be exact, and is used by a shift.
  if (factors[1].is_constant()) return scale(factors[0], factors[1].offset);
  if (factors[0].is_constant()) return scale(factors[1], factors[0].offset);
  if (a.is_known() && b.is_known()) return each_thread(3, factors, [](u64 x, u64 y, u64) { return x * y; });
  Value product = unknown_of(5, factors);
  if (!a.is_address() && !b.is_address()) product.zero_bits = std::min(64U, zero_bits_of(a) + zero_bits_of(b));
  return product;
}

std::optional<Value> Arithmetic::on_known(const isa::Signature& signature, std::span<const Value> inputs) {
  const Type type = signature.type();
  const unsigned width = bits_of(type);
  const auto each = [&](const auto& function) {
    return each_thread(key_of(signature), inputs,
                       [=](u64 a, u64 b, u64 c) { return canonical(function(a, b, c), type); });
  };
  switch (const Op op = signature.op) {
    case Op::And: return each([](u64 a, u64 b, u64) { return a & b; });
    case Op::Or: return each([](u64 a, u64 b, u64) { return a | b; });
    case Op::Xor: return each([](u64 a, u64 b, u64) { return a ^ b; });
    case Op::Shl: return each([=](u64 a, u64 b, u64) { return b >= width ? 0 : a << b; });
    case Op::Shr:
      if (class_of(type) == TypeClass::Signed)
        return each([=](u64 a, u64 b, u64) { return canonical(a, type) >> std::min<u64>(b, 63); });
      return each([=, ones = low_ones(width)](u64 a, u64 b, u64) { return b >= width ? 0 : (a & ones) >> b; });
    case Op::Min: return each([=](u64 a, u64 b, u64) { return is_less(a, b, type) ? a : b; });
    case Op::Max: return each([=](u64 a, u64 b, u64) { return is_less(a, b, type) ? b : a; });
    case Op::Abs: return each([=](u64 a, u64, u64) { return canonical(a, type) < 0 ? -a : a; });
    case Op::Div:
    case Op::Rem: return each([=](u64 a, u64 b, u64) { return divided(op, a, b, type); });
    case Op::Bfe: return each([=](u64 a, u64 b, u64 c) { return field_of(a, b, c, type); });
    case Op::MulHi:
      if (width == 64) return std::nullopt;
      return each([=](u64 a, u64 b, u64) { return extended(a, type) * extended(b, type) >> width; });
    default: return std::nullopt;
  }
}

// Bit operations on an address: a swizzle within its variable's alignment, rounding, and making a matrix descriptor.
std::optional<Value> Arithmetic::on_address(const isa::Signature& signature, std::span<const Value> inputs) {
  const Op op = signature.op;
  const bool is_first = inputs[0].is_address();
  const Value& address = inputs[is_first ? 0 : 1];
  const Value& other = inputs[is_first ? 1 : 0];
  const bool is_logic = op == Op::And || op == Op::Or || op == Op::Xor;
  if (other.is_address() || !(is_logic || is_first)) return std::nullopt;

  if ((op == Op::Shr || op == Op::Bfe) && other == Value{.offset = kDescriptorShift} &&
      address.space == Space::Shared) {
    Value descriptor = address;
    descriptor.flags = Value::kDescriptor;
    return address.has(Value::kDescriptor) ? std::nullopt : std::optional(descriptor);
  }
  if (!is_logic) return std::nullopt;
  const s64 field = kDescriptorAddressMask << (address.has(Value::kDescriptor) ? 0 : kDescriptorShift);
  if (address.has(Value::kDescriptor)) {
    const bool keeps_address = other.is_constant() && (other.offset & field) == (op == Op::And ? field : 0);
    return keeps_address ? std::optional(address) : std::nullopt;
  }
  if (op == Op::And && other.is_constant() && other.offset > 0) {
    const bool keeps_address = address.space == Space::Shared && (other.offset & field) == field;
    Value masked = address;
    masked.flags = 0;
    return keeps_address ? std::optional(masked) : std::nullopt;
  }
  if (op == Op::And && !other.is_constant()) return std::nullopt;

  const u64 alignment = address.variable == kNone ? 1 : module_.variables[address.variable].alignment;
  const auto stays_within = [&](s64 entry) {
    return (op == Op::And ? ~other.offset : static_cast<u64>(other.offset) + entry) < alignment;
  };
  Value result = unknown_of(key_of(signature), inputs);
  if (address.symbol == 0 && other.is_known() && stays_within(threads_[other.table].least) &&
      stays_within(threads_[other.table].most))
    result = *on_known(signature, std::array{plain_number(address), other});
  result.point_like(address);
  return result;
}

std::optional<Value> Arithmetic::on_unknown(const isa::Signature& signature, std::span<const Value> inputs) {
  const Value& a = inputs[0];
  const Value& b = inputs[1];
  Value result = unknown_of(key_of(signature), inputs);
  const unsigned a_zeros = zero_bits_of(a);
  const unsigned b_zeros = zero_bits_of(b);
  const auto fits_below = [&](const Value& low, unsigned bits) {
    return low.is_known() && static_cast<u64>(low.offset) + threads_[low.table].least <= low_ones(bits) &&
           static_cast<u64>(low.offset) + threads_[low.table].most <= low_ones(bits);
  };
  switch (signature.op) {
    case Op::Or:
    case Op::Xor:
      if (fits_below(a, b_zeros) || fits_below(b, a_zeros)) return add(a, b);
      result.zero_bits = std::min(a_zeros, b_zeros);
      break;
    case Op::And:
      // The unknown part may lie wholly above the mask, as in (256 block + thread) & 31.
      if (a.spread == Spread::Tabled && fits_below(b, a.zero_bits))
        return on_known(signature, std::array{Value::of({a.offset, a.table}), b});
      result.zero_bits = std::max(a_zeros, b_zeros);
      break;
    case Op::Shl: result.zero_bits = a_zeros; return result;
    case Op::Min:
    case Op::Max: result.zero_bits = std::min(a_zeros, b_zeros); break;
    default: break;
  }
  // Dropping bits, as for the index of a warp, may make threads agree that did not.
  const bool keeps_lowest_bit =
      signature.op == Op::Xor || (signature.op == Op::And && b.is_constant() && (b.offset & 1) != 0);
  if (!result.is_uniform() && !keeps_lowest_bit) result.depend_on(Value::unknown(0));
  return result;
}

Value Arithmetic::evaluate(const isa::Signature& signature, std::span<const Value> inputs) {
  const Type type = signature.type();
  const Value& a = inputs.front();
  const auto in_type = [&](Value value) {
    if (value.table == 0 && !value.has(Value::kDescriptor)) value.offset = canonical(value.offset, type);
    return value;
  };
  if (signature.op == Op::Cvt && is_whole_number(signature.types[1]) && is_whole_number(type) &&
      !signature.has(Mod::Sat)) {
    if (bits_of(type) >= 32) return in_type(widen(a, signature.types[1]));
    if (a.is_known()) return widen(widen(a, signature.types[1]), type);
  }
  if (!is_whole_number(type) || signature.has(Mod::Sat) || signature.has(Mod::Relu) || signature.op == Op::Cvt)
    return unknown_of(reinterpret_cast<std::uintptr_t>(&signature), inputs);

  switch (signature.op) {
    case Op::Add: return in_type(add(a, inputs[1]));
    case Op::Sub:
      if (!inputs[1].is_address()) return in_type(add(a, scale(inputs[1], -1)));
      if (a.variable == kNone || a.variable != inputs[1].variable || a.flags != inputs[1].flags) break;
      return add(plain_number(a), scale(plain_number(inputs[1]), -1));
    case Op::Neg: return in_type(scale(a, -1));
    case Op::Not: return in_type(add(scale(a, -1), {.offset = -1}));
    case Op::MulLo: return in_type(multiply(signature, a, inputs[1]));
    case Op::MulWide: return multiply(signature, a, inputs[1]);
    case Op::MadLo: return in_type(add(multiply(signature, a, inputs[1]), inputs[2]));
    case Op::MadWide: return add(multiply(signature, a, inputs[1]), inputs[2]);
    case Op::Shl:
      if (!inputs[1].is_constant() || static_cast<u64>(inputs[1].offset) >= bits_of(type) - 1) break;
      return in_type(scale(a, s64{1} << inputs[1].offset));
    default: break;
  }
  std::optional<Value> result;
  if (std::ranges::all_of(inputs, &Value::is_known)) {
    result = on_known(signature, inputs);
  } else if (inputs.size() > 1) {
    const bool has_address = a.is_address() || inputs[1].is_address();
    result = has_address ? on_address(signature, inputs) : on_unknown(signature, inputs);
  }
  if (result) return *result;
  Value unknown = unknown_of(reinterpret_cast<std::uintptr_t>(&signature), inputs);
  if (!unknown.is_uniform()) unknown.depend_on(Value::unknown(0));
  return unknown;
}

Value Arithmetic::compare(const isa::Signature& signature, Value a, Value b) {
  Type type = signature.type();
  const auto has = [&](auto... modifiers) { return (signature.has(modifiers) || ...); };
  if (!is_whole_number(type)) return unknown_of(reinterpret_cast<std::uintptr_t>(&signature), std::array{a, b});

  // Everything becomes a == b or a < b, perhaps negated, so that opposite tests are seen to be.
  const bool is_equality = has(Mod::Eq, Mod::Ne);
  bool is_negated = has(Mod::Ne, Mod::Ge, Mod::Hs, Mod::Le, Mod::Ls);
  if (has(Mod::Gt, Mod::Hi, Mod::Le, Mod::Ls) || (is_equality && a.is_constant())) std::swap(a, b);
  if (a.spread == Spread::Tabled && b.spread == Spread::Tabled && a.symbol == b.symbol && a.variable == b.variable &&
      a.space == b.space) {
    if (!a.is_known()) type = Type::S64;
    const u64 key = mix(6, static_cast<u64>(type) * 4 + (is_equality ? 2 : 0) + (is_negated ? 1 : 0));
    return each_thread(key, std::array{a, b}, [=, ones = low_ones(bits_of(type))](u64 x, u64 y, u64) {
      return (is_equality ? ((x ^ y) & ones) == 0 : is_less(x, y, type)) != is_negated;
    });
  }
  if (!is_equality && a.is_constant() && is_less(a.offset, a.offset + u64{1}, type)) {
    a = std::exchange(b, {.offset = canonical(a.offset + u64{1}, type)});
    is_negated = !is_negated;
  }
  const bool is_zero_test = !is_equality && class_of(type) != TypeClass::Signed && b == Value{.offset = 1};
  Value result = is_zero_test ? unknown_of(7, std::array{a, Value{}})
                              : unknown_of(is_equality                           ? 7
                                           : class_of(type) == TypeClass::Signed ? 8
                                                                                 : 9,
                                           std::array{a, b});
  // If both sides vary, they may well do so together.
  if (!a.is_uniform() && !b.is_uniform()) result.depend_on(Value::unknown(0));
  result.offset = is_negated ? 1 : 0;
  if (!is_equality && a.spread == Spread::Tabled && b.spread == Spread::Tabled) result.flags |= Value::kThreshold;
  // Only a grid's own index is sure to pass a bound for whole blocks; a bound that has the block's index may be a
  // tile's rest.
  if ((a.table == 0 ? a : b).has(Value::kOfGrid)) result.flags &= ~Value::kOfGrid;
  const auto is_by_warps = [](const Value& side) {
    return side.zero_bits >= std::countr_zero(kWarpSize) && side.offset % kWarpSize == 0;
  };
  if (result.has(Value::kThreshold) && b.table == 0 && is_by_warps(a) && is_by_warps(b))
    result.flags |= Value::kByWarps;
  return result;
}

Value Arithmetic::select(const Value& choice, const Value& a, const Value& b) {
  if (choice.is_constant()) return choice.offset != 0 ? a : b;
  const bool differ_by_numbers = a.spread == Spread::Tabled && b.spread == Spread::Tabled && a.symbol == b.symbol &&
                                 a.variable == b.variable && a.space == b.space && a.flags == b.flags;
  if (a == b) return a;
  if (!choice.is_known() || !differ_by_numbers) return either(choice, a, b);
  Value common = a;
  common.offset = common.table = 0;
  common.flags &= ~Value::kDescriptor;
  Value chosen =
      add(common, each_thread(10, std::array{choice, a, b}, [](u64 x, u64 y, u64 z) { return x != 0 ? y : z; }));
  chosen.flags = a.flags;
  return chosen;
}

Value Arithmetic::either(const Value& choice, const Value& a, const Value& b) const {
  if (a == b) return a;
  Value result = unknown_of(11, std::array{choice, a, b});
  if (!result.is_uniform()) result.depend_on(Value::unknown(0));
  if (a.space != b.space || ((a.flags ^ b.flags) & (Value::kGeneric | Value::kDescriptor)) != 0) return result;
  result.point_like(a);
  if (a.variable == b.variable) {
    result.zero_bits = std::min(zero_bits_of(a), zero_bits_of(b));
  } else {
    result.variable = kNone;
  }
  return result;
}

}  // namespace ptxkit::lint
