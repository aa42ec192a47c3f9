#include "instructions/tensor_core.h"

#include <cmath>
#include <cstring>
#include <numeric>

#include "instructions/halves.h"
#include "ptxkit/emulator/formats.h"

namespace ptxkit::emulator {
namespace {

constexpr unsigned kMaxFloatDepth = 64;
// Exponents that keep a zero out of the alignment, and make an infinity or a NaN stand out, even in a sum of two.
constexpr s16 kExponentOfZero = -2000;
constexpr s16 kExponentOfSpecial = 8000;
// Between these alignments, floats hold every step of a sum.
constexpr int kLeastPlainAlignment = -99;
constexpr int kMostPlainAlignment = 90;

constexpr unsigned kWidth = 8;
using Floats = float __attribute__((vector_size(kWidth * sizeof(float))));
using Ints = s32 __attribute__((vector_size(kWidth * sizeof(s32))));
using UnsignedInts = u32 __attribute__((vector_size(kWidth * sizeof(u32))));
using Exponents = s16 __attribute__((vector_size(kTileHeight * sizeof(s16))));
using HalfExponents = s16 __attribute__((vector_size(kWidth * sizeof(s16))));

int least_exponent_of(Type type) {
  return type == Type::E4M3 ? -6 : type == Type::F16 || type == Type::E5M2 ? -14 : -126;
}

[[gnu::always_inline]] inline s16 exponent_of(float value, int least) {
  const s32 magnitude = std::bit_cast<s32>(value) & INT32_MAX;
  const s32 exponent = std::max((magnitude >> 23) - 127, least);
  const s32 if_zero = -s32{magnitude == 0} & (kExponentOfZero - least);
  const s32 if_special = -s32{exponent == 128} & (kExponentOfSpecial - 128);
  return static_cast<s16>(exponent + if_zero + if_special);
}

[[gnu::always_inline]] inline void find_exponents(const float* values, unsigned count, int least, s16* exponents) {
#pragma omp simd
  for (unsigned at = 0; at < count; ++at) exponents[at] = exponent_of(values[at], least);
}

// One block of one result, whatever its numbers. Doubles hold every step.
float add_block_slowly(const Summation& how, const Factors<float>& factors, Range block, unsigned row, unsigned column,
                       float sum) {
  std::array<double, kMaxFloatDepth + 1> terms{sum};
  unsigned count = 1;
  int top = std::max<int>(how.least_alignment, exponent_of(sum, how.least_exponents[3]));
  for (unsigned k = block.first; k < block.end(); ++k) {
    if (factors.absent != nullptr && has_lane(factors.absent[k], row)) continue;
    const float a = factors.a[k * kTileHeight + row];
    const float b = factors.b[column * factors.n_stride + k * factors.k_stride];
    terms[count++] = double{a} * b;
    top = std::max(top, exponent_of(a, how.least_exponents[1]) + exponent_of(b, how.least_exponents[2]));
  }
  if (top >= kExponentOfSpecial + kExponentOfZero)
    return static_cast<float>(std::reduce(terms.data(), terms.data() + count));
  const auto cut = [](double value, int place) { return std::ldexp(std::trunc(std::ldexp(value, -place)), place); };
  double total = 0;
  for (const double term : std::span(terms).first(count)) total += cut(term, top - how.kept_bits);
  if (!how.is_half && total != 0) total = cut(total, std::max(std::ilogb(total), -126) - std::min(how.kept_bits, 23));
  const Type type = how.is_half ? Type::F16 : Type::F32;
  return static_cast<float>(decode(type, encode(type, total))) + 0.0F;
}

// Raises the exponents of a column of sums to those of a block's products.
[[gnu::always_inline]] inline void align(const Factors<float>& factors, Range block, const s16* a_exponents,
                                         const s16* b_exponents, s16* alignments) {
  Exponents top;
  std::memcpy(&top, alignments, sizeof top);
#pragma GCC unroll 4
  for (std::size_t k = block.first; k < block.end(); ++k) {
    Exponents product;
    std::memcpy(&product, a_exponents + k * kTileHeight, sizeof product);
    product += b_exponents[k * factors.k_stride];
    top = top > product ? top : product;
  }
  std::memcpy(alignments, &top, sizeof top);
}

// One block of one column, in 32-bit integers. Leaves alone the rows that it cannot do, and returns those.
[[gnu::always_inline]] inline Mask add_block(const Summation& how, const Factors<float>& factors, Range block,
                                             const float* b, const s16* alignments, float* sums) {
  constexpr unsigned kHalves = kTileHeight / kWidth;
  std::array<HalfExponents, kHalves> tops;
  std::memcpy(tops.data(), alignments, sizeof tops);
  std::array<Ints, kHalves> is_hard;
  std::array<Floats, kHalves> scales;
  std::array<Floats, kHalves> units;
  for (unsigned half = 0; half < kHalves; ++half) {
    Ints alignment = __builtin_convertvector(tops[half], Ints);
    is_hard[half] =
        alignment > kMostPlainAlignment || (alignment < kLeastPlainAlignment && alignment > kExponentOfZero / 2);
    const int least = std::max(how.least_alignment, kLeastPlainAlignment);
    alignment = alignment < least || is_hard[half] ? least : alignment;
    scales[half] = reinterpret_cast<Floats>((127 + how.kept_bits - alignment) << 23);
    units[half] = reinterpret_cast<Floats>((127 - how.kept_bits + alignment) << 23);
  }
  std::array<UnsignedInts, kHalves> totals{};
#pragma GCC unroll 4
  for (std::size_t k = block.first; k < block.end(); ++k) {
    const float right = b[k * factors.k_stride];
#pragma GCC unroll 2
    for (unsigned half = 0; half < kHalves; ++half) {
      Floats left;
      std::memcpy(&left, factors.a + k * kTileHeight + half * kWidth, sizeof left);
      totals[half] += reinterpret_cast<UnsignedInts>(__builtin_convertvector(left * right * scales[half], Ints));
    }
  }

  Ints hard_rows{};
#pragma GCC unroll 2
  for (unsigned half = 0; half < kHalves; ++half) {
    constexpr s32 kRoomForC = INT32_MAX - (1 << 27);
    Floats old;
    std::memcpy(&old, sums + half * kWidth, sizeof old);
    const auto products = reinterpret_cast<Ints>(totals[half]);
    const Ints is_left = is_hard[half] || products > kRoomForC || products < -kRoomForC;
    const auto total = reinterpret_cast<Ints>(
        totals[half] + reinterpret_cast<UnsignedInts>(__builtin_convertvector(old * scales[half], Ints)));
    const Floats nearest = __builtin_convertvector(total, Floats);
    const Ints back = __builtin_convertvector(nearest, Ints);
    // A comparison gives -1, which takes the number one step toward zero.
    UnsignedInts bits = reinterpret_cast<UnsignedInts>(nearest) +
                        reinterpret_cast<UnsignedInts>(total < 0 ? back < total : back > total);
    // An odd last bit lets a later rounding see that something was cut.
    bits = how.is_half ? bits | (reinterpret_cast<UnsignedInts>(back != total) & 1)
                       : bits & ~0U << std::max(23 - how.kept_bits, 0);
    const Floats result = is_left ? old : reinterpret_cast<Floats>(bits) * units[half];
    std::memcpy(sums + half * kWidth, &result, sizeof result);
    hard_rows |= is_left & (Ints{1, 2, 4, 8, 16, 32, 64, 128} << half * kWidth);
  }
  std::array<u64, sizeof hard_rows / sizeof(u64)> parts;
  std::memcpy(parts.data(), &hard_rows, sizeof hard_rows);
  const u64 all = parts[0] | parts[1] | parts[2] | parts[3];
  return static_cast<Mask>(all | all >> 32);
}

[[gnu::always_inline]] inline void round_to_halves(float* sums) {
#pragma omp simd
  for (unsigned row = 0; row < kTileHeight; ++row)
    sums[row] = f16_to_float(float_to_f16(std::bit_cast<u32>(sums[row]))) + 0.0F;
}

// Both are passed by value, so that the compiler knows that no store changes them.
PTXKIT_VECTORIZED void add_blocks(const Summation how, const Factors<float> factors, float* sums) {
  std::array<s16, kMaxFloatDepth * kTileHeight> a_exponents;
  std::array<s16, kMaxFloatDepth * kMaxTileWidth> b_exponents;
  find_exponents(factors.a, factors.k * kTileHeight, how.least_exponents[1], a_exponents.data());
  find_exponents(factors.b, factors.k * factors.n, how.least_exponents[2], b_exponents.data());
  for (unsigned first = 0; first < factors.k; first += how.block) {
    const Range block{first, std::min(how.block, factors.k - first)};
    std::array<s16, kMaxTileWidth * kTileHeight> alignments;
    find_exponents(sums, factors.n * kTileHeight, how.least_exponents[3], alignments.data());
    for (unsigned column = 0; column < factors.n; ++column)
      align(factors, block, a_exponents.data(), &b_exponents[column * factors.n_stride],
            &alignments[column * kTileHeight]);
    for (unsigned column = 0; column < factors.n; ++column) {
      float* const own = sums + column * kTileHeight;
      const Mask left =
          add_block(how, factors, block, factors.b + column * factors.n_stride, &alignments[column * kTileHeight], own);
      for (const unsigned row : Each{left}) own[row] = add_block_slowly(how, factors, block, row, column, own[row]);
      if (how.is_half) round_to_halves(own);
    }
  }
}

// The even pairs of columns are one block and the odd pairs another. They start from zero, and C is added last.
void add_as_halves(const Summation& how, const Factors<float>& factors, float* sums) {
  constexpr unsigned kMostColumns = 8;
  std::array<float, kMaxFloatDepth * kTileHeight> a;
  std::array<float, kMaxFloatDepth * kMostColumns> b;
  std::array<u16, kMaxFloatDepth> absent{};
  for (unsigned k = 0; k < factors.k; ++k) {
    const unsigned pair = k / how.pair_columns;
    const unsigned place = pair % 2 * how.block + pair / 2 * how.pair_columns + k % how.pair_columns;
    std::copy_n(factors.a + k * kTileHeight, kTileHeight, &a[place * kTileHeight]);
    for (unsigned column = 0; column < factors.n; ++column)
      b[column * factors.k + place] = factors.b[column * factors.n_stride + k * factors.k_stride];
    if (factors.absent != nullptr) absent[place] = factors.absent[k];
  }
  std::array<float, kMostColumns * kTileHeight> products{};
  add_blocks(how, {a.data(), b.data(), factors.n, factors.k, factors.k, 1, absent.data()}, products.data());
  for (unsigned at = 0; at < factors.n * kTileHeight; ++at) sums[at] += products[at];
}

// A column of sums at a time. `add` gets a sum and two factors.
template <typename T, typename Add>
[[gnu::always_inline]] inline void add_column(const Factors<T>& factors, unsigned column, T* sums, const Add& add) {
  std::array<T, kTileHeight> own;
  std::copy_n(sums, kTileHeight, own.begin());
  for (unsigned k = 0; k < factors.k; ++k) {
    const T right = factors.b[column * factors.n_stride + k * factors.k_stride];
#pragma omp simd
    for (unsigned row = 0; row < kTileHeight; ++row) own[row] = add(own[row], factors.a[k * kTileHeight + row], right);
  }
  std::ranges::copy(own, sums);
}

}  // namespace

Summation::Summation(EmulatedGpu gpu, const isa::Signature& signature, const std::array<Type, 4>& types)
    : is_half(types[0] == Type::F16),
      has_xor(signature.has(isa::Mod::Xor)),
      saturates(signature.has(isa::Mod::Satfinite)) {
  if (types[0] == Type::S32) return;
  const bool is_hopper = gpu == EmulatedGpu::Any || gpu == EmulatedGpu::Sm90;
  const bool has_bytes = bits_of(types[1]) == 8;
  const unsigned spread = signature.has(isa::Mod::Sparse) ? 2 : 1;
  block = (is_hopper ? 32 : 16) / bytes_of(types[1]) * spread;
  kept_bits = has_bytes ? 13 : is_hopper ? 25 : 24;
  least_alignment = (is_half ? -21 : -133) + (is_hopper ? 0 : 1);
  std::ranges::transform(types, least_exponents.begin(), least_exponent_of);
  // ptxas makes two instructions of it.
  if (signature.op == isa::Op::WmmaMma && types[1] == Type::TF32) block = 4;
  if (!has_bytes || !is_hopper || signature.op == isa::Op::WgmmaMma) return;

  // ptxas widens the bytes to halves, for two instructions: on the low and on the high two bytes of each register.
  pair_columns = 2 * spread;
  block = signature.shape.k / 2;
  kept_bits = 25;
  least_exponents[1] = least_exponents[2] = least_exponent_of(Type::F16);
}

void add_products(const Summation& summation, const Factors<float>& factors, float* sums) {
  summation.pair_columns == 0 ? add_blocks(summation, factors, sums) : add_as_halves(summation, factors, sums);
}

PTXKIT_VECTORIZED void add_products(const Summation&, const Factors<double>& factors, double* sums) {
  for (unsigned column = 0; column < factors.n; ++column)
    add_column(factors, column, sums + column * kTileHeight,
               [](double sum, double x, double y) { return std::fma(x, y, sum); });
}

PTXKIT_VECTORIZED void add_products(const Summation& summation, const Factors<s32>& factors, s32* sums) {
  for (unsigned column = 0; column < factors.n; ++column, sums += kTileHeight) {
    std::array<s32, kTileHeight> added{};
    if (summation.has_xor) {
      add_column(factors, column, added.data(), [](s32 sum, s32 x, s32 y) { return sum + (x ^ y); });
    } else {
      add_column(factors, column, added.data(), [](s32 sum, s32 x, s32 y) { return sum + x * y; });
    }
    for (unsigned row = 0; row < kTileHeight; ++row) {
      const s64 sum = s64{sums[row]} + added[row];
      sums[row] = static_cast<s32>(summation.saturates ? std::clamp<s64>(sum, INT32_MIN, INT32_MAX) : sum);
    }
  }
}

}  // namespace ptxkit::emulator
