#include "analysis/walk/arithmetic.h"

#include <algorithm>
#include <bit>
#include <utility>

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
  return class_of(type) == TypeClass::Signed ? sign_extended(bits, type) : bits & low_ones(bits_of(type));
}

constexpr bool is_less(u64 a, u64 b, Type type) {
  return class_of(type) == TypeClass::Signed ? sign_extended(a, type) < sign_extended(b, type)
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

// The offset of a descriptor has no room for its swizzle, so that goes to bits that mean nothing.
constexpr unsigned kSwizzleBit = 62, kMovedSwizzleBit = 56;
constexpr u64 with_swizzle_moved(u64 bits) {
  return (bits & low_ones(kMovedSwizzleBit)) | bits >> kSwizzleBit << kMovedSwizzleBit;
}

u64 key_of(const isa::Signature& signature) {
  return static_cast<u64>(signature.op) << 16 | static_cast<u64>(signature.types[0]) << 8 |
         static_cast<u64>(signature.types[1]);
}

Value plain_number(Value address) {
  address.variable = {};
  address.space = Space::Reg;
  address.flags &= Value::kFromBlockIndex;
  return address;
}

}  // namespace

Value Arithmetic::uninterpreted(u64 function, std::span<const Value> inputs) {
  Value result = Value::unknown(0, ThreadDependence::Tabulated);
  for (const Value& input : inputs) {
    function = function * 31 + input.hash();
    result.depend_on(input);
  }
  result.symbol = mix(function, 0) | 1;
  return result;
}

// `function` takes the offsets of up to three inputs.
template <typename Function>
Value Arithmetic::map_threads(u64 key, std::span<const Value> inputs, const Function& function) {
  std::array<u64, 3> offsets{};
  assert(inputs.size() <= offsets.size());
  std::array<const s64*, 3> entries{threads_.entries(kZeroTable), threads_.entries(kZeroTable),
                                    threads_.entries(kZeroTable)};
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

unsigned Arithmetic::trailing_zeros_of(const Value& value) const {
  return std::min<unsigned>(
      {static_cast<unsigned>(std::countr_zero<u64>(value.offset)), value.trailing_zeros,
       value.dependence == ThreadDependence::Tabulated ? threads_[value.table].trailing_zeros : 64U});
}

Value Arithmetic::add(const Value& a, const Value& b) {
  if (b.is_address()) return a.is_address() ? uninterpreted(0, std::array{a, b}) : add(b, a);
  Value step = b;
  if (a.has(Value::kDescriptor)) {
    // A small negative number only moves the address.
    if (b.is_constant() && (b.offset >= 0 || b.offset < INT32_MIN))
      step.offset = static_cast<s64>(with_swizzle_moved(b.offset));
    step = scale(step, 1 << kDescriptorShift);
  }
  Value sum = a;
  sum.offset = static_cast<s64>(static_cast<u64>(a.offset) + step.offset);
  if (step.is_constant()) return sum;
  sum.symbol += step.symbol;
  sum.trailing_zeros = sum.symbol == 0 ? 64 : std::min(a.trailing_zeros, step.trailing_zeros);
  sum.flags |= step.flags & Value::kFromBlockIndex;
  if (a.dependence == ThreadDependence::Tabulated && step.dependence == ThreadDependence::Tabulated) {
    sum.table = std::max(a.table, step.table);
    if (a.table == 0 || step.table == 0) return sum;
    const Value tables = map_threads(1, std::array{Value{.table = a.table}, Value{.table = step.table}},
                                     [](u64 x, u64 y, u64) { return x + y; });
    sum.table = kZeroTable;
    return add(sum, tables);
  }
  // The tables become part of the unknown.
  sum.dependence = ThreadDependence::Tabulated;
  sum.table = kZeroTable;
  for (const Value* term : {&a, &std::as_const(step)}) {
    sum.depend_on(*term);
    if (term->dependence != ThreadDependence::Tabulated || term->table == 0) continue;
    sum.symbol += mix(2, term->table);
    sum.trailing_zeros = std::min(sum.trailing_zeros, threads_[term->table].trailing_zeros);
  }
  return sum.symbol == 0 && !sum.is_address() ? Value{.offset = sum.offset}
         : sum.symbol == 0                    ? uninterpreted(0, std::array{a, b})
                                              : sum;
}

u64 Arithmetic::bits_of_descriptor(s64 offset) {
  const u64 bits = static_cast<u64>(offset) >> kDescriptorShift;
  return (bits & low_ones(kMovedSwizzleBit)) | bits >> kMovedSwizzleBit << kSwizzleBit;
}

Value Arithmetic::join_words(const Value& low, const Value& high) {
  if (low.has(Value::kDescriptor))
    return high.is_constant() ? add(low, {.offset = static_cast<s64>(static_cast<u64>(high.offset) << 32)}) : low;
  if (!low.is_known() || !high.is_known()) return Value::unknown(mix(low.hash(), high.hash()));
  return map_threads(24, std::array{low, high}, [](u64 x, u64 y, u64) { return (x & low_ones(32)) | y << 32; });
}

std::array<Value, 2> Arithmetic::split_words(const Value& value) {
  if (value.has(Value::kDescriptor)) {
    Value low = value;
    low.offset &= static_cast<s64>(low_ones(32 + kDescriptorShift));
    return {low, {.offset = sign_extended(bits_of_descriptor(value.offset) >> 32, Type::B32)}};
  }
  return {map_threads(25, {&value, 1}, [](u64 x, u64, u64) { return sign_extended(x, Type::B32); }),
          map_threads(26, {&value, 1}, [](u64 x, u64, u64) { return sign_extended(x >> 32, Type::B32); })};
}

Value Arithmetic::address_in(const Value& descriptor) {
  assert(descriptor.has(Value::kDescriptor));
  // The field wraps around. No shared memory reaches its top 16 KiB, so those stand for offsets below the variable.
  const auto field = [](u64 offset, u64, u64) {
    constexpr u64 kBelow = 16 << 10;
    return (offset + kBelow) % ((kDescriptorAddressMask + 1) << kDescriptorShift) - kBelow;
  };
  const bool is_tabulated = descriptor.dependence == ThreadDependence::Tabulated;
  const Value numbers = Value::of({descriptor.offset, is_tabulated ? descriptor.table : kZeroTable});
  Value address = descriptor;
  address.offset = 0;
  if (is_tabulated) address.table = kZeroTable;
  address.flags &= ~Value::kDescriptor;
  return add(address, map_threads(21, {&numbers, 1}, field));
}

Value Arithmetic::scale(const Value& value, s64 factor) {
  if (factor == 0) return {};
  if (value.is_address()) return factor == 1 ? value : uninterpreted(factor, {&value, 1});
  Value product = value;
  product.offset = static_cast<s64>(static_cast<u64>(value.offset) * factor);
  product.symbol *= factor;
  product.trailing_zeros = std::min(64, value.trailing_zeros + std::countr_zero<u64>(factor));
  if (product.symbol == 0 && value.symbol != 0) return uninterpreted(factor, {&value, 1});
  if (value.dependence != ThreadDependence::Tabulated || value.table == 0 || factor == 1) return product;
  product.table = kZeroTable;
  return add(product, map_threads(3, std::array{Value{.table = value.table}, Value{.offset = factor}},
                                  [](u64 x, u64 y, u64) { return x * y; }));
}

Value Arithmetic::widen(const Value& value, Type from) {
  if (!value.is_known() || bits_of(from) == 64) return value;
  const auto is_kept = [&](s64 entry) { return static_cast<u64>(value.offset) + entry <= low_ones(bits_of(from) - 1); };
  if (is_kept(threads_[value.table].least) && is_kept(threads_[value.table].most)) return value;
  return map_threads(mix(4, static_cast<u64>(from)), {&value, 1}, [=](u64 x, u64, u64) { return extended(x, from); });
}

Value Arithmetic::multiply(const isa::Signature& signature, const Value& a, const Value& b) {
  const bool is_wide = signature.op == Op::MulWide || signature.op == Op::MadWide;
  const std::array factors{is_wide ? widen(a, signature.type()) : a, is_wide ? widen(b, signature.type()) : b};
  // The product of a wide multiply by a reciprocal must be exact, and is used by a shift.
  if (factors[1].is_constant()) return scale(factors[0], factors[1].offset);
  if (factors[0].is_constant()) return scale(factors[1], factors[0].offset);
  if (a.is_known() && b.is_known()) return map_threads(3, factors, [](u64 x, u64 y, u64) { return x * y; });
  Value product = uninterpreted(5, factors);
  if (!a.is_address() && !b.is_address())
    product.trailing_zeros = std::min(64U, trailing_zeros_of(a) + trailing_zeros_of(b));
  return product;
}

std::optional<Value> Arithmetic::evaluate_known(const isa::Signature& signature, std::span<const Value> inputs) {
  const Type type = signature.type();
  const unsigned width = bits_of(type);
  const auto each = [&](const auto& function) {
    return map_threads(key_of(signature), inputs,
                       [=](u64 a, u64 b, u64 c) { return sign_extended(function(a, b, c), type); });
  };
  switch (const Op op = signature.op) {
    case Op::And: return each([](u64 a, u64 b, u64) { return a & b; });
    case Op::Or: return each([](u64 a, u64 b, u64) { return a | b; });
    case Op::Xor: return each([](u64 a, u64 b, u64) { return a ^ b; });
    case Op::Shl: return each([=](u64 a, u64 b, u64) { return b >= width ? 0 : a << b; });
    case Op::Shr:
      if (class_of(type) == TypeClass::Signed)
        return each([=](u64 a, u64 b, u64) { return sign_extended(a, type) >> std::min<u64>(b, 63); });
      return each([=, ones = low_ones(width)](u64 a, u64 b, u64) { return b >= width ? 0 : (a & ones) >> b; });
    case Op::Min: return each([=](u64 a, u64 b, u64) { return is_less(a, b, type) ? a : b; });
    case Op::Max: return each([=](u64 a, u64 b, u64) { return is_less(a, b, type) ? b : a; });
    case Op::Abs: return each([=](u64 a, u64, u64) { return sign_extended(a, type) < 0 ? -a : a; });
    case Op::Div:
    case Op::Rem: return each([=](u64 a, u64 b, u64) { return divided(op, a, b, type); });
    case Op::Bfe: return each([=](u64 a, u64 b, u64 c) { return field_of(a, b, c, type); });
    case Op::Popc: return each([=](u64 a, u64, u64) { return std::popcount(a & low_ones(width)); });
    case Op::Clz: return each([=](u64 a, u64, u64) { return width - std::bit_width(a & low_ones(width)); });
    case Op::Bfi: {
      if (!inputs[2].is_constant() || !inputs[3].is_constant()) return std::nullopt;
      const u64 first = inputs[2].offset & 0xFF;
      const Value mask{.offset = static_cast<s64>(first >= width ? 0 : low_ones(inputs[3].offset & 0xFF) << first)};
      return map_threads(
          mix(key_of(signature), first), std::array{inputs[0], inputs[1], mask},
          [=](u64 a, u64 b, u64 field) { return sign_extended((a << first % 64 & field) | (b & ~field), type); });
    }
    case Op::MulHi:
      if (width == 64) return std::nullopt;
      return each([=](u64 a, u64 b, u64) { return extended(a, type) * extended(b, type) >> width; });
    default: return std::nullopt;
  }
}

u64 Arithmetic::alignment_of(const Value& address) const {
  constexpr u64 kMostAsked = 1024;
  if (address.variable == kNone) return 1;
  return std::max<u64>(module_.variables[address.variable].alignment,
                       is_directed_ && address.space == Space::Shared ? kMostAsked : 1);
}

// The bits of an address below its variable's alignment are those of its offset. A swizzle takes its pattern from them.
std::optional<Value> Arithmetic::evaluate_low_bits(const isa::Signature& signature, const Value& address,
                                                   const Value& other) {
  if (address.symbol != 0 || !other.is_constant() || address.space != Space::Shared) return std::nullopt;
  const u64 alignment = alignment_of(address), number = other.offset;
  const unsigned dropped = address.has(Value::kDescriptor) ? kDescriptorShift : 0;
  const Value offset = plain_number(address);
  if (signature.op == Op::And && number < alignment >> dropped)
    return map_threads(27 + dropped, std::array{offset, other},
                       [=](u64 x, u64 mask, u64) { return x >> dropped & mask; });
  if (signature.op != Op::Shr || dropped != 0 || number >= static_cast<u64>(std::countr_zero(alignment)))
    return std::nullopt;
  Value base = Value::unknown(mix(address.variable, number), ThreadDependence::Tabulated);
  base.trailing_zeros = std::countr_zero(alignment) - number;
  return add(base, map_threads(28, std::array{offset, other},
                               [](u64 x, u64 shift, u64) { return static_cast<s64>(x) >> shift; }));
}

// Bit operations on an address: a swizzle within its variable's alignment, rounding, and making a matrix descriptor.
std::optional<Value> Arithmetic::evaluate_on_address(const isa::Signature& signature, std::span<const Value> inputs) {
  const Op op = signature.op;
  const bool is_first = inputs[0].is_address();
  const Value& address = inputs[is_first ? 0 : 1];
  const Value& other = inputs[is_first ? 1 : 0];
  const bool is_logic = op == Op::And || op == Op::Or || op == Op::Xor;
  if (other.is_address() || !(is_logic || is_first)) return std::nullopt;

  const bool keeps_field = op == Op::Shr || (op == Op::Bfe && inputs[2].is_constant() &&
                                             inputs[2].offset >= std::popcount<u64>(kDescriptorAddressMask));
  if (keeps_field && other == Value{.offset = kDescriptorShift} && address.space == Space::Shared) {
    Value descriptor = address;
    descriptor.flags = Value::kDescriptor;
    return address.has(Value::kDescriptor) ? std::nullopt : std::optional(descriptor);
  }
  if (const std::optional<Value> bits = evaluate_low_bits(signature, address, other)) return bits;
  if (!is_logic) return std::nullopt;
  const s64 field = kDescriptorAddressMask << (address.has(Value::kDescriptor) ? 0 : kDescriptorShift);
  if (address.has(Value::kDescriptor)) {
    const bool keeps_address = other.is_constant() && (other.offset & field) == (op == Op::And ? field : 0);
    if (!keeps_address) return std::nullopt;
    // The other fields.
    Value changed = address;
    const u64 bits = bits_of(signature.type()) == 64 ? with_swizzle_moved(other.offset) : other.offset & low_ones(32);
    const auto fields = static_cast<s64>(bits << kDescriptorShift);
    if (op != Op::And) changed.offset |= fields;
    return changed;
  }
  if (op == Op::And && other.is_constant() && other.offset > 0) {
    // A compiler may leave out the bits that it knows to be 0.
    const u64 zeros = address.variable == kNone
                          ? 0
                          : low_ones(trailing_zeros_of(address)) & (module_.variables[address.variable].alignment - 1);
    const bool keeps_address =
        address.space == Space::Shared && ((other.offset | static_cast<s64>(zeros)) & field) == field;
    Value masked = address;
    masked.flags = 0;
    return keeps_address ? std::optional(masked) : std::nullopt;
  }
  if (op == Op::And && !other.is_constant()) return std::nullopt;

  const u64 alignment = alignment_of(address);
  const auto stays_within = [&](s64 entry) {
    return (op == Op::And ? ~other.offset : static_cast<u64>(other.offset) + entry) < alignment;
  };
  Value result = uninterpreted(key_of(signature), inputs);
  if (address.symbol == 0 && other.is_known() && stays_within(threads_[other.table].least) &&
      stays_within(threads_[other.table].most))
    result = *evaluate_known(signature, std::array{plain_number(address), other});
  result.copy_provenance(address);
  return result;
}

std::optional<Value> Arithmetic::evaluate_unknown(const isa::Signature& signature, std::span<const Value> inputs) {
  const Value& a = inputs[0];
  const Value& b = inputs[1];
  Value result = uninterpreted(key_of(signature), inputs);
  const unsigned a_zeros = trailing_zeros_of(a);
  const unsigned b_zeros = trailing_zeros_of(b);
  const auto fits_below = [&](const Value& low, unsigned bits) {
    return low.is_known() && static_cast<u64>(low.offset) + threads_[low.table].least <= low_ones(bits) &&
           static_cast<u64>(low.offset) + threads_[low.table].most <= low_ones(bits);
  };
  switch (signature.op) {
    case Op::Or:
    case Op::Xor:
      if (fits_below(a, b_zeros) || fits_below(b, a_zeros)) return add(a, b);
      result.trailing_zeros = std::min(a_zeros, b_zeros);
      break;
    case Op::And:
      // The unknown part may lie wholly above the mask, as in (256 block + thread) & 31.
      if (a.dependence == ThreadDependence::Tabulated && fits_below(b, a.trailing_zeros))
        return evaluate_known(signature, std::array{Value::of({a.offset, a.table}), b});
      result.trailing_zeros = std::max(a_zeros, b_zeros);
      break;
    case Op::Shl: result.trailing_zeros = a_zeros; return result;
    case Op::Min:
    case Op::Max: result.trailing_zeros = std::min(a_zeros, b_zeros); break;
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
    if (value.table == 0 && !value.has(Value::kDescriptor)) value.offset = sign_extended(value.offset, type);
    return value;
  };
  if (signature.op == Op::Cvt && is_scalar_integer(signature.types[1]) && is_scalar_integer(type) &&
      !signature.has(Mod::Sat)) {
    if (bits_of(type) >= 32) return in_type(widen(a, signature.types[1]));
    if (a.is_known()) return widen(widen(a, signature.types[1]), type);
  }
  if (!is_scalar_integer(type) || signature.has(Mod::Sat) || signature.has(Mod::Relu) || signature.op == Op::Cvt)
    return uninterpreted(reinterpret_cast<std::uintptr_t>(&signature), inputs);

  switch (signature.op) {
    case Op::Add: return in_type(add(a, inputs[1]));
    case Op::Sub:
      if (!inputs[1].is_address()) return in_type(add(a, scale(inputs[1], -1)));
      if (a.variable == kNone || a.variable != inputs[1].variable || a.flags != inputs[1].flags ||
          a.has(Value::kDescriptor))
        break;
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
    result = evaluate_known(signature, inputs);
  } else if (inputs.size() > 1) {
    const bool has_address = a.is_address() || inputs[1].is_address();
    result = has_address ? evaluate_on_address(signature, inputs) : evaluate_unknown(signature, inputs);
  }
  if (result) return *result;
  Value unknown = uninterpreted(reinterpret_cast<std::uintptr_t>(&signature), inputs);
  if (!unknown.is_uniform()) unknown.depend_on(Value::unknown(0));
  return unknown;
}

Value Arithmetic::compare(const isa::Signature& signature, Value a, Value b, std::vector<Threshold>& thresholds) {
  Type type = signature.type();
  const auto has = [&](auto... modifiers) { return (signature.has(modifiers) || ...); };
  if (!is_scalar_integer(type) || a.has(Value::kDescriptor) || b.has(Value::kDescriptor))
    return uninterpreted(reinterpret_cast<std::uintptr_t>(&signature), std::array{a, b});

  // Everything becomes a == b or a < b, perhaps negated, so that opposite tests are seen to be.
  const bool is_equality = has(Mod::Eq, Mod::Ne);
  bool is_negated = has(Mod::Ne, Mod::Ge, Mod::Hs, Mod::Le, Mod::Ls);
  if (has(Mod::Gt, Mod::Hi, Mod::Le, Mod::Ls) || (is_equality && a.is_constant())) std::swap(a, b);
  if (a.dependence == ThreadDependence::Tabulated && b.dependence == ThreadDependence::Tabulated &&
      a.symbol == b.symbol && a.variable == b.variable && a.space == b.space) {
    if (!a.is_known()) type = Type::S64;
    const u64 key = mix(6, static_cast<u64>(type) * 4 + (is_equality ? 2 : 0) + (is_negated ? 1 : 0));
    return map_threads(key, std::array{a, b}, [=, ones = low_ones(bits_of(type))](u64 x, u64 y, u64) {
      return (is_equality ? ((x ^ y) & ones) == 0 : is_less(x, y, type)) != is_negated;
    });
  }
  if (!is_equality && a.is_constant() && is_less(a.offset, a.offset + u64{1}, type)) {
    a = std::exchange(b, {.offset = sign_extended(a.offset + u64{1}, type)});
    is_negated = !is_negated;
  }
  const bool is_zero_test = !is_equality && class_of(type) != TypeClass::Signed && b == Value{.offset = 1};
  Value result = is_zero_test ? uninterpreted(7, std::array{a, Value{}})
                              : uninterpreted(is_equality                           ? 7
                                              : class_of(type) == TypeClass::Signed ? 8
                                                                                    : 9,
                                              std::array{a, b});
  // If both sides vary, they may well do so together.
  if (!a.is_uniform() && !b.is_uniform()) result.depend_on(Value::unknown(0));
  result.offset = is_negated ? 1 : 0;
  if (!is_equality && a.dependence == ThreadDependence::Tabulated && b.dependence == ThreadDependence::Tabulated) {
    result.flags |= Value::kThreshold;
    thresholds.push_back({result.symbol, a, b});
  }
  // Only a grid's own index is sure to pass a bound for whole blocks; a bound that has the block's index may be a
  // tile's rest.
  if ((a.table == 0 ? a : b).has(Value::kFromBlockIndex)) result.flags &= ~Value::kFromBlockIndex;
  const auto is_warp_aligned = [](const Value& side) {
    return side.trailing_zeros >= std::countr_zero(kWarpSize) && side.offset % kWarpSize == 0;
  };
  if (result.has(Value::kThreshold) && b.table == 0 && is_warp_aligned(a) && is_warp_aligned(b))
    result.flags |= Value::kWarpAligned;
  return result;
}

Value Arithmetic::select(const Value& choice, const Value& a, const Value& b) {
  if (choice.is_constant()) return choice.offset != 0 ? a : b;
  const bool differ_by_numbers = a.dependence == ThreadDependence::Tabulated &&
                                 b.dependence == ThreadDependence::Tabulated && a.symbol == b.symbol &&
                                 a.variable == b.variable && a.space == b.space && a.flags == b.flags;
  if (a == b) return a;
  if (!choice.is_known() && a.is_constant() && b.is_constant()) return choose(choice, a.offset, b.offset);
  if (!choice.is_known() || !differ_by_numbers) return merge(choice, a, b);
  Value common = a;
  common.offset = 0;
  common.table = kZeroTable;
  common.flags &= ~Value::kDescriptor;
  Value chosen =
      add(common, map_threads(10, std::array{choice, a, b}, [](u64 x, u64 y, u64 z) { return x != 0 ? y : z; }));
  chosen.flags = a.flags;
  return chosen;
}

Value Arithmetic::choose(const Value& predicate, s64 if_true, s64 if_false) {
  Value result = merge(predicate, {.offset = if_true}, {.offset = if_false});
  if (if_true == if_false) return result;
  result.flags |= Value::kChoice;
  choices_.try_emplace(result.hash(), Choice{predicate, if_true, if_false});
  return result;
}

Value Arithmetic::merge(const Value& choice, const Value& a, const Value& b) const {
  if (a == b) return a;
  Value result = uninterpreted(11, std::array{choice, a, b});
  if (!result.is_uniform()) result.depend_on(Value::unknown(0));
  if (a.space != b.space || ((a.flags ^ b.flags) & (Value::kGeneric | Value::kDescriptor)) != 0) return result;
  result.copy_provenance(a);
  if (a.variable == b.variable) {
    result.trailing_zeros = std::min(trailing_zeros_of(a), trailing_zeros_of(b));
  } else {
    result.variable = {};
  }
  return result;
}

}  // namespace ptxkit::lint
