// The lane loop, written once. `lanewise([](float a, float b) { return a + b; })` is a Handler.
//
// The function also runs on the lanes that are masked off, whatever they hold, so it must be defined for all inputs.
#pragma once

#include <cmath>
#include <utility>

#include "state/warp.h"

namespace ptxkit::emulator {

/// A 64-bit value as its two rows have it. Working on the halves spares the shuffles that would join them.
struct Wide {
  u32 low;
  u32 high;
};

inline constexpr u32 kCanonicalNan = 0x7FFF'FFFF;

namespace lane_loop {

template <typename T>
T read(const Row* rows, unsigned lane) {
  if constexpr (std::is_same_v<T, Wide>) {
    return {rows[0][lane], rows[1][lane]};
  } else if constexpr (sizeof(T) == sizeof(u64)) {
    return std::bit_cast<T>(u64{rows[1][lane]} << 32 | rows[0][lane]);
  } else if constexpr (std::is_same_v<T, float>) {
    return std::bit_cast<float>(rows[0][lane]);
  } else {
    return static_cast<T>(rows[0][lane]);
  }
}

template <typename T>
void write(Row* rows, unsigned lane, T value) {
  if constexpr (std::is_same_v<T, Wide>) {
    rows[0][lane] = value.low;
    rows[1][lane] = value.high;
  } else if constexpr (sizeof(T) == sizeof(u64)) {
    rows[0][lane] = static_cast<u32>(std::bit_cast<u64>(value));
    rows[1][lane] = static_cast<u32>(std::bit_cast<u64>(value) >> 32);
  } else if constexpr (std::is_same_v<T, float>) {
    rows[0][lane] = std::isnan(value) ? kCanonicalNan : std::bit_cast<u32>(value);
  } else {
    rows[0][lane] = static_cast<u32>(value);
  }
}

template <typename Function, typename Result, typename... Inputs, std::size_t... kAt>
void apply(Warp& warp, const Step& step, Mask lanes, Result (Function::*)(Inputs...) const,
           std::index_sequence<kAt...>) {
  constexpr unsigned kRows = sizeof(Result) > sizeof(u32) ? 2 : 1;
  const std::array<const Row*, sizeof...(Inputs)> inputs{warp.rows(step.slots[1 + kAt])...};
  Row* const target = warp.target(step.out());
  std::array<Row, kRows> partial;
  Row* const results = lanes == warp.live ? target : partial.data();
#ifndef __clang__
#pragma GCC ivdep
#endif
#pragma GCC unroll 4
  for (unsigned lane = 0; lane < kLanes; ++lane) write(results, lane, Function{}(read<Inputs>(inputs[kAt], lane)...));
  if (results == target) return;
  for (unsigned row = 0; row < kRows; ++row) blend(target[row], partial[row], lanes);
}

template <typename Function, typename Result, typename... Inputs>
constexpr auto indices_of(Result (Function::*)(Inputs...) const) {
  return std::index_sequence_for<Inputs...>{};
}

template <typename Function>
[[gnu::flatten]] void portable(Warp& warp, const Step& step, Mask lanes) {
  apply(warp, step, lanes, &Function::operator(), indices_of(&Function::operator()));
}

#if defined(__x86_64__)
template <typename Function>
[[gnu::flatten, gnu::target("avx2,fma")]] void with_avx2(Warp& warp, const Step& step, Mask lanes) {
  apply(warp, step, lanes, &Function::operator(), indices_of(&Function::operator()));
}
#endif

}  // namespace lane_loop

template <typename Function>
Handler lanewise(Function) {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return lane_loop::with_avx2<Function>;
#endif
  return lane_loop::portable<Function>;
}

/// `make(T{})` for the C++ type of an integer that has been extended to 32 or 64 bits.
template <typename Make>
Handler by_integer(Type type, const Make& make) {
  const bool is_signed = class_of(type) == TypeClass::Signed;
  if (bits_of(type) > 32) return is_signed ? make(s64{}) : make(u64{});
  return is_signed ? make(s32{}) : make(u32{});
}

template <typename Make>
Handler by_float(Type type, const Make& make) {
  return type == Type::F64 ? make(double{}) : make(float{});
}

}  // namespace ptxkit::emulator
