// Takes operands apart, and has the instructions that only move values.
#include "emulator/reference/reference.h"

#include <cstring>

#include "ptxkit/support/text.h"

namespace ptxkit::test::reference {
namespace {

using Inputs = std::array<Bits, 6>;

// The f16 of f16x2.
Type part_type(Type type) {
  const std::string_view name = name_of(type);
  return name.ends_with("x2") ? type_named(name.substr(0, name.size() - 2)) : type;
}

// Packs `of_part(first bit)` over the parts of a type.
template <typename Function>
Bits part_by_part(Type type, const Function& of_part) {
  const unsigned width = bits_of(part_type(type));
  Bits bits = 0;
  for (unsigned first = 0; first < bits_of(type); first += width) bits |= field(of_part(first), 0, width) << first;
  return bits;
}

Bits combined(const Instruction& it, bool value, Bits other) {
  const bool c = (other != 0) != it.is_negated(it.operands.size() - 1);
  return Bits{it.has("and") ? value && c : it.has("or") ? value || c : it.has("xor") ? value != c : value};
}

void compare_operands(const Instruction& it, const Inputs& in, Values& results) {
  const Type part = part_type(it.types.back());
  const bool is_pair = part != it.types.back();
  const auto holds = [&](unsigned first) {
    return compares(it, number_in(part, in[0] >> first, it.has("ftz")), number_in(part, in[1] >> first, it.has("ftz")));
  };
  const Values truths{combined(it, holds(0), in[2]), combined(it, is_pair ? holds(16) : !holds(0), in[2])};
  if (it.name == "setp") return results.assign(truths.data(), truths.data() + results.size());
  const Type result = part_type(it.types[0]);
  const Bits yes = is_float(result) ? rounded(it, result, 1) : is_pair ? 0xFFFF : ~Bits{0};
  results[0] = truths[0] * yes | (is_pair ? truths[1] * yes << 16 : 0);
}

Bits convert_operands(const Instruction& it, const Inputs& in) {
  const Type to = part_type(it.types[0]);
  const Type from = part_type(it.types[1]);
  const unsigned width = bits_of(to);
  if (it.has("pack")) {
    const auto part = [&](Bits bits) { return field(clamped(integer_in(from, bits), width, has_sign(to)), 0, width); };
    return in[2] << 2 * width | part(in[0]) << width | part(in[1]);
  }
  return part_by_part(it.types[0], [&](unsigned first) {
    const unsigned index = first / width;
    return converted(it, to, from, it.operands.size() == 3 ? in[1 - index] : in[0] >> index * bits_of(from));
  });
}

void move_operands(const Instruction& it, Values& to, const Values& from) {
  const unsigned width = bits_of(it.types[0]) / std::max(to.size(), from.size());
  if (to.size() == from.size()) {
    to = from;
  } else if (to.size() > 1) {
    for (unsigned at = 0; at < to.size(); ++at) to[at] = field(from[0], at * width, width);
  } else {
    to[0] = 0;
    for (unsigned at = 0; at < from.size(); ++at) to[0] |= from[at] << at * width;
  }
}

Bits updated(const Instruction& it, Type type, Bits old, Bits b, Bits c) {
  if (is_float(type)) {
    // Only .f32 in global memory flushes subnormals.
    const bool flushes = type == Type::F32 && !it.has("shared") && !it.has("shared::cta") && !it.has("shared::cluster");
    Instruction arithmetic = it;
    arithmetic.name = it.has("add") ? "add" : it.has("min") ? "min" : "max";
    const auto flushed = [&](Bits bits) { return rounded(it, type, number_in(type, bits, flushes)); };
    return flushed(float_result(arithmetic, type, Inputs{flushed(old), flushed(b)}).value_or(0));
  }
  if (it.has("exch")) return b;
  if (it.has("cas")) return old == b ? c : old;
  if (it.has("add")) return old + b;
  if (it.has("and")) return old & b;
  if (it.has("or")) return old | b;
  if (it.has("xor")) return old ^ b;
  if (it.has("inc")) return old >= b ? 0 : old + 1;
  if (it.has("dec")) return old == 0 || old > b ? b : old - 1;
  return (it.has("min") ? integer_in(type, b) < integer_in(type, old) : integer_in(type, b) > integer_in(type, old))
             ? b
             : old;
}

void access_memory(const Instruction& it, Thread& thread) {
  const Type type = it.types[0];
  const bool has_result = it.name == "ld" || it.name == "atom";
  auto* place = reinterpret_cast<char*>(thread[has_result ? 1 : 0].data());
  const Values& values = thread[it.name == "ld" ? 0 : has_result ? 2 : 1];
  for (std::size_t at = 0; at < values.size(); ++at, place += bytes_of(type)) {
    Bits old = 0;
    std::memcpy(&old, place, bytes_of(type));
    const auto update = [&](unsigned first) {
      return updated(it, part_type(type), old >> first, values[at] >> first, thread.back()[0]);
    };
    const Bits next = it.name == "ld" ? old : it.name == "st" ? values[at] : part_by_part(type, update);
    std::memcpy(place, &next, bytes_of(type));
    if (has_result) thread[0][at] = old;
  }
}

bool compute(const Instruction& it, const Inputs& in, Thread& thread) {
  const Type part = part_type(it.types[0]);
  Bits carry = thread.size() > it.operands.size() ? thread.back()[0] : 0;
  bool is_known = true;
  const auto of_part = [&](unsigned first) -> Bits {
    Inputs parts = in;
    for (Bits& bits : parts) bits >>= first;
    std::optional<Integer> result = video_result(it, parts);
    if (!result && is_float(part)) result = float_result(it, part, parts);
    if (!result && !is_float(part)) result = integer_result(it, part, parts, carry);
    is_known &= result.has_value();
    return result.value_or(0);
  };
  thread[0][0] = part == it.types[0] ? of_part(0) : part_by_part(it.types[0], of_part);
  if (thread[0].size() > 1) thread[0][1] = combined(it, thread[0][0] != 0, in[4]);
  if (thread.size() > it.operands.size()) thread.back()[0] = carry != 0 ? 1 : 0;
  return is_known;
}

Values shuffled(const Instruction& it, std::span<const Thread> warp, int lane) {
  const int b = static_cast<int>(field(warp[lane][2][0], 0, 5));
  const int c = static_cast<int>(field(warp[lane][3][0], 0, 5));
  const int segment = static_cast<int>(field(warp[lane][3][0], 8, 5));
  const int first = lane & segment;
  const int last = first | (c & ~segment);
  const int source = it.has("up")     ? lane - b
                     : it.has("down") ? lane + b
                     : it.has("bfly") ? lane ^ b
                                      : first | (b & ~segment);
  const bool is_valid = it.has("up") ? source >= last : source <= last;
  return {warp[is_valid ? source : lane][1][0], Bits{is_valid}};
}

// All lanes take part.
std::optional<Values> exchanged(const Instruction& it, std::span<const Thread> warp, int lane) {
  constexpr Bits kAll = 0xFFFFFFFF;
  const auto lanes_holding = [&](Bits value) {
    Bits lanes = 0;
    for (std::size_t each = 0; each < warp.size(); ++each) lanes |= Bits{warp[each][1][0] == value} << each;
    return lanes;
  };
  if (it.name == "activemask") return Values{kAll};
  if (it.name == "shfl") return shuffled(it, warp, lane);
  if (it.name == "vote") {
    const Bits ayes = lanes_holding(it.is_negated(1) ? 0 : 1);
    return Values{it.has("ballot") ? ayes
                                   : Bits{it.has("any") ? ayes != 0 : ayes == kAll || (it.has("uni") && ayes == 0)}};
  }
  if (it.name == "match") {
    const Bits peers = lanes_holding(warp[lane][1][0]);
    return Values{it.has("any") || peers == kAll ? peers : 0, Bits{peers == kAll}};
  }
  if (it.name != "redux") return std::nullopt;
  Bits total = warp[0][1][0];
  for (const Thread& other : warp.subspan(1)) total = updated(it, it.types[0], total, other[1][0], 0);
  return Values{total};
}

bool execute_alone(const Instruction& it, Thread& thread) {
  Inputs in{};
  for (std::size_t at = 1; at < it.operands.size(); ++at) in.at(at - 1) = thread[at][0];
  Values& results = thread[0];
  if (it.name == "ld" || it.name == "st" || it.name == "atom" || it.name == "red") {
    access_memory(it, thread);
  } else if (it.name == "mov") {
    move_operands(it, results, thread[1]);
  } else if (it.name == "set" || it.name == "setp") {
    compare_operands(it, in, results);
  } else if (it.name == "selp") {
    results[0] = in[2] != 0 ? in[0] : in[1];
  } else if (it.name == "slct") {
    results[0] = number_in(it.types[1], in[2], it.has("ftz")) >= 0 ? in[0] : in[1];
  } else if (it.name == "cvt") {
    results[0] = convert_operands(it, in);
  } else {
    return compute(it, in, thread);
  }
  return true;
}

}  // namespace

Instruction::Instruction(const differential::Sample& sample)
    : operands(sample.operands), words_(split(sample.signature.mnemonic, ".")) {
  name = words_.front();
  words_.erase(words_.begin());
  for (const std::string_view word : words_) {
    if (type_named(word) != Type::None) types.push_back(type_named(word));
  }
}

bool execute(const Instruction& instruction, std::span<Thread> warp) {
  for (int lane = 0; lane < std::ssize(warp); ++lane) {
    if (const std::optional<Values> results = exchanged(instruction, warp, lane)) {
      std::copy_n(results->begin(), warp[lane][0].size(), warp[lane][0].begin());
    } else if (!execute_alone(instruction, warp[lane])) {
      return false;
    }
  }
  return true;
}

}  // namespace ptxkit::test::reference
