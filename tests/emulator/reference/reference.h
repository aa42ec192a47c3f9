// What the manual says that an instruction does, for one thread at a time. It reads the instruction's text, and shares
// no code with the emulator.
#pragma once

#include <algorithm>
#include <optional>
#include <span>

#include "isa/differential/generator.h"

namespace ptxkit::test::reference {

using Bits = std::uint64_t;
using Integer = __int128;

/// An operand's registers, with the `p` of `d|p` last. For an address, the four 64-bit words that lie there.
using Values = std::vector<Bits>;
/// By operand. An instruction of a carry chain has the flag as one more.
using Thread = std::vector<Values>;

class Instruction {
 public:
  explicit Instruction(const differential::Sample& sample);

  [[nodiscard]] bool has(std::string_view word) const { return std::ranges::count(words_, word) > 0; }
  [[nodiscard]] bool is_negated(std::size_t operand) const {
    return operands[operand].starts_with('-') || operands[operand].starts_with('!');
  }

  std::string_view name;  ///< Up to the first dot.
  std::vector<Type> types;
  std::vector<std::string> operands;

 private:
  std::vector<std::string_view> words_;
};

/// Runs it on the 32 threads of a warp. Returns false if there is no answer for it here.
bool execute(const Instruction& instruction, std::span<Thread> warp);

// Each gives the first result, or nothing for an instruction that is not of its kind.
std::optional<Integer> integer_result(const Instruction& it, Type type, std::span<const Bits> in, Bits& carry);
std::optional<Integer> video_result(const Instruction& it, std::span<const Bits> in);
std::optional<Bits> float_result(const Instruction& it, Type type, std::span<const Bits> in);

Bits converted(const Instruction& it, Type to, Type from, Bits value);
/// By the instruction's comparison.
bool compares(const Instruction& it, long double a, long double b);

bool is_float(Type type);
/// Of an integer or a float, with a subnormal flushed to zero if asked.
long double number_in(Type type, Bits bits, bool flushes = false);
/// Rounds as the instruction says, or else to the nearest.
Bits rounded(const Instruction& it, Type type, long double value, bool flushes = false);

inline Bits field(Bits bits, unsigned first, unsigned count) { return bits >> first & ~Bits{0} >> (64 - count); }

inline Integer integer_in(Bits bits, unsigned width, bool is_signed) {
  const Integer value = field(bits, 0, width);
  return is_signed && value >> (width - 1) != 0 ? value - (Integer{1} << width) : value;
}

inline bool has_sign(Type type) { return name_of(type).starts_with('s'); }
inline Integer integer_in(Type type, Bits bits) { return integer_in(bits, bits_of(type), has_sign(type)); }

inline Integer clamped(Integer value, unsigned width, bool is_signed) {
  const Integer end = Integer{1} << (is_signed ? width - 1 : width);
  return std::clamp<Integer>(value, is_signed ? -end : 0, end - 1);
}

}  // namespace ptxkit::test::reference
