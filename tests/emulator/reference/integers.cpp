// Integer arithmetic, bits, and the video instructions.
#include "emulator/reference/reference.h"

namespace ptxkit::test::reference {
namespace {

template <typename Function>
Bits bit_by_bit(unsigned width, const Function& is_set) {
  Bits bits = 0;
  for (unsigned at = 0; at < width; ++at) bits |= Bits{is_set(at)} << at;
  return bits;
}

bool bit(Bits bits, Bits at) { return at < 64 && (bits >> at & 1) != 0; }

Bits nth_set_bit(Bits mask, Bits base, Integer offset) {
  if (offset == 0) return bit(mask, base) ? base : ~Bits{0};
  Integer count = offset > 0 ? offset : -offset;
  for (Integer at = base; at >= 0 && at<32; at += offset> 0 ? 1 : -1) {
    if (bit(mask, at) && --count == 0) return at;
  }
  return ~Bits{0};
}

Bits permuted(const Instruction& it, Bits bytes, unsigned selector) {
  const unsigned mode = selector % 4;
  return bit_by_bit(32, [&](unsigned at) {
    const unsigned place = at / 8;
    const unsigned choice = it.has("f4e")    ? mode + place
                            : it.has("b4e")  ? (mode - place) % 8
                            : it.has("rc8")  ? mode
                            : it.has("ecl")  ? std::max(mode, place)
                            : it.has("ecr")  ? std::min(mode, place)
                            : it.has("rc16") ? mode % 2 * 2 + place % 2
                                             : field(selector, 4 * place, 4);
    return bit(bytes, choice % 8 * 8 + (choice >= 8 ? 7 : at % 8));
  });
}

std::optional<Integer> bit_result(const Instruction& it, Type type, std::span<const Bits> in) {
  const std::string_view name = it.name;
  const unsigned width = bits_of(type);
  const Bits a = in[0];
  const Bits b = in[1];
  const Bits c = in[2];
  const auto limited = [&](Bits count) { return it.has("clamp") ? std::min<Bits>(count, 32) : count & 31; };
  const auto highest_unlike = [&](bool sign) {
    int at = static_cast<int>(width) - 1;
    while (at >= 0 && bit(a, at) == sign) --at;
    return at;
  };
  if (name == "and") return a & b;
  if (name == "or") return a | b;
  if (name == "xor") return a ^ b;
  if (name == "not") return ~a;
  if (name == "cnot") return a == 0 ? 1 : 0;
  if (name == "lop3")
    return bit_by_bit(32, [&](unsigned at) {
      return bit(in[3], (bit(a, at) ? 4 : 0) + (bit(b, at) ? 2 : 0) + (bit(c, at) ? 1 : 0));
    });
  if (name == "shl") return bit_by_bit(width, [&](unsigned at) { return at >= b && bit(a, at - b); });
  if (name == "shr") return integer_in(type, a) >> std::min<Bits>(b, width);
  if (name == "shf") return it.has("l") ? (b << 32 | a) << limited(c) >> 32 : (b << 32 | a) >> limited(c);
  if (name == "prmt") return permuted(it, b << 32 | a, c);
  if (name == "brev") return bit_by_bit(width, [&](unsigned at) { return bit(a, width - 1 - at); });
  if (name == "popc") return __builtin_popcountll(a);
  if (name == "clz") return static_cast<int>(width) - 1 - highest_unlike(false);
  if (name == "fns") return nth_set_bit(a, b, integer_in(Type::S32, c));
  if (name == "szext") return limited(b) == 0 ? 0 : integer_in(a, limited(b), has_sign(type));
  if (name == "bmsk")
    return bit_by_bit(32, [&](unsigned at) { return at >= limited(a) && at < limited(a) + limited(b); });
  if (name == "bfind") {
    const int at = highest_unlike(integer_in(type, a) < 0);
    return at >= 0 && it.has("shiftamt") ? static_cast<int>(width) - 1 - at : at;
  }
  if (name == "bfe") {
    const Bits first = b & 255;
    const Bits count = c & 255;
    const bool sign = has_sign(type) && count > 0 && bit(a, std::min<Bits>(first + count, width) - 1);
    return bit_by_bit(width, [&](unsigned at) { return at < count && first + at < width ? bit(a, first + at) : sign; });
  }
  if (name != "bfi") return std::nullopt;
  const Bits first = c & 255;
  return bit_by_bit(
      width, [&](unsigned at) { return at >= first && at - first < (in[3] & 255) ? bit(a, at - first) : bit(b, at); });
}

Integer dot_product(const Instruction& it, std::span<const Bits> in) {
  const unsigned width = it.name == "dp4a" ? 8 : 16;
  Integer sum = in[2];
  for (unsigned at = 0; at < 32 / width; ++at) {
    sum += integer_in(in[0] >> at * width, width, has_sign(it.types[0])) *
           integer_in(in[1] >> (at + (it.has("hi") ? 2 : 0)) * 8, 8, has_sign(it.types[1]));
  }
  return sum;
}

// The `b1` of `%r.b1`.
std::string_view selector_of(const Instruction& it, std::size_t operand, std::string_view otherwise) {
  const std::size_t dot = it.operands[operand].find('.');
  return dot == std::string::npos ? otherwise : std::string_view(it.operands[operand]).substr(dot + 1);
}

unsigned width_of(std::string_view selector) { return selector[0] == 'b' ? 8 : selector[0] == 'h' ? 16 : 32; }

Integer video_operation(const Instruction& it, Integer a, Integer b) {
  const auto is = [&](std::string_view name) { return it.name.starts_with(name); };
  const Integer shift = it.has("clamp") ? std::min<Integer>(b, 32) : b & 31;
  if (is("vadd")) return a + b;
  if (is("vsub")) return a - b;
  if (is("vabsdiff")) return std::max(a - b, b - a);
  if (is("vmin")) return std::min(a, b);
  if (is("vmax")) return std::max(a, b);
  if (is("vavrg")) return a + b >= 0 ? (a + b + 1) >> 1 : (a + b) >> 1;
  if (is("vshl")) return integer_in(static_cast<Bits>(a << shift), 34, true);
  if (is("vshr")) return a >> shift;
  return compares(it, static_cast<long double>(a), static_cast<long double>(b)) ? 1 : 0;
}

Integer video_multiply_add(const Instruction& it, Integer a, Integer b, Bits c) {
  const bool negates_product = it.is_negated(1) != it.is_negated(2);
  const bool is_signed = has_sign(it.types[1]) || has_sign(it.types[2]) || negates_product || it.is_negated(3);
  Integer sum = (negates_product ? ~(a * b) : a * b) + integer_in(it.is_negated(3) ? ~c : c, 32, is_signed);
  if (it.has("po") || negates_product || it.is_negated(3)) ++sum;
  sum >>= it.has("shr7") ? 7 : it.has("shr15") ? 15 : 0;
  return it.has("sat") ? clamped(sum, 32, is_signed) : sum;
}

}  // namespace

std::optional<Integer> integer_result(const Instruction& it, Type type, std::span<const Bits> in, Bits& carry) {
  const std::string_view name = it.name;
  const unsigned width = bits_of(type);
  const Integer a = integer_in(type, in[0]);
  const Integer b = integer_in(type, in[1]);
  const auto sum = [&](Integer left, Integer right) {
    const int sign = name.starts_with("sub") ? -1 : 1;
    const int taken = name.ends_with('c') && carry != 0 ? 1 : 0;
    const Integer as_unsigned = field(left, 0, width) + sign * (Integer{field(right, 0, width)} + taken);
    if (it.has("cc")) carry = as_unsigned >> width != 0 ? 1 : 0;
    const Integer exact = left + sign * (right + taken);
    return it.has("sat") ? clamped(exact, width, has_sign(type)) : exact;
  };
  const auto product = [&]() -> Integer {
    if (name.ends_with("24"))
      return integer_in(in[0], 24, has_sign(type)) * integer_in(in[1], 24, has_sign(type)) >> (it.has("hi") ? 16 : 0);
    const auto whole = static_cast<unsigned __int128>(a) * static_cast<unsigned __int128>(b);
    return it.has("wide") ? static_cast<Integer>(whole) : integer_in(type, whole >> (it.has("hi") ? width : 0));
  };
  if (name.starts_with("add") || name.starts_with("sub")) return sum(a, b);
  if (name.starts_with("mul")) return product();
  if (name.starts_with("mad")) return it.has("wide") ? product() + in[2] : sum(product(), integer_in(type, in[2]));
  if (name == "sad") return std::max(a - b, b - a) + in[2];
  if (name == "div") return a / b;
  if (name == "rem") return a % b;
  if (name == "abs") return std::max(a, -a);
  if (name == "neg") return -a;
  if (name == "min" || name == "max") {
    const Integer extreme = name == "min" ? std::min(a, b) : std::max(a, b);
    return it.has("relu") && extreme < 0 ? 0 : extreme;
  }
  if (name == "dp4a" || name == "dp2a") return dot_product(it, in);
  return bit_result(it, type, in);
}

std::optional<Integer> video_result(const Instruction& it, std::span<const Bits> in) {
  if (!it.name.starts_with('v')) return std::nullopt;
  const bool is_signed = !it.name.starts_with("vset") && has_sign(it.types[0]);
  const bool is_simd = it.name.ends_with('2') || it.name.ends_with('4');
  using Selectors = std::array<std::string_view, 3>;
  const Selectors defaults = !is_simd                 ? Selectors{"w0", "w0", "w0"}
                             : it.name.ends_with('2') ? Selectors{"h10", "h10", "h32"}
                                                      : Selectors{"b3210", "b3210", "b7654"};
  const std::string_view places = selector_of(it, 0, defaults[0]);
  const unsigned width = width_of(places);
  Integer result = integer_in(in[2], 32, is_signed);
  for (const char digit : places.substr(1)) {
    const unsigned place = digit - '0';
    const auto source = [&](std::size_t which) {
      const std::string_view selector = selector_of(it, 1 + which, defaults[1 + which]);
      const unsigned part = selector[selector.size() - 1 - (is_simd ? place : 0)] - '0';
      return integer_in((is_simd ? in[1] << 32 | in[0] : in[which]) >> part * width_of(selector), width_of(selector),
                        has_sign(it.types[it.types.size() - 2 + which]));
    };
    if (it.name == "vmad") return video_multiply_add(it, source(0), source(1), in[2]);
    Integer value = video_operation(it, source(0), source(1));
    if (it.has("sat")) value = clamped(value, width, is_signed);
    const auto merged = [&](unsigned at) { return at / width == place ? bit(value, at % width) : bit(result, at); };
    result = it.has("add")   ? result + value
             : it.has("min") ? std::min(result, value)
             : it.has("max") ? std::max(result, value)
                             : bit_by_bit(32, merged);
  }
  return result;
}

}  // namespace ptxkit::test::reference
