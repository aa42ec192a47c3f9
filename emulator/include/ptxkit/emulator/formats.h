// PTX's floating-point formats in software: .f16, .bf16, .tf32, .f32, .f64, .e4m3 and .e5m2.
#pragma once

#include <cstdint>

#include "ptxkit/parser/types.h"

namespace ptxkit::emulator {

enum class Rounding : std::uint8_t { Nearest, Zero, Down, Up, NearestAway };

/// Whether the functions below take this type.
bool is_float_format(Type type);

/// Exact.
double decode(Type type, std::uint64_t bits);

/// With `saturate`, or in a format without infinity, what is too large becomes the largest number.
std::uint64_t encode(Type type, double value, Rounding rounding = Rounding::Nearest, bool saturate = false);
std::uint64_t encode_integer(Type type, std::uint64_t magnitude, bool is_negative, Rounding rounding);

/// A subnormal number becomes a zero of its sign.
std::uint64_t flush_subnormal(Type type, std::uint64_t bits);

/// The type of one element of a packed type such as .f16x2; any other type itself.
Type element_of(Type type);

}  // namespace ptxkit::emulator
