// The arithmetic of mma, wmma.mma and wgmma, on a tile of 16 rows.
#pragma once

#include "code/program.h"
#include "ptxkit/emulator/options.h"

namespace ptxkit::emulator {

inline constexpr unsigned kTileHeight = 16;
inline constexpr unsigned kMaxTileWidth = 256;

/// A, and the sums that a product is added to, lie column after column.
template <typename T>
struct Factors {
  const T* a;
  const T* b;
  unsigned n;
  unsigned k;
  unsigned n_stride;  ///< Of B.
  unsigned k_stride;
  const u16* absent = nullptr;  ///< Of a sparse A: for each column, a bit for each row that has no element there.
};

/// How a GPU adds floats. Each block of products is aligned with the sum so far to their largest exponent, cut toward
/// zero some bits below that, and added exactly. An .f32 result is then truncated, and an .f16 rounded to nearest.
struct Summation {
  /// `types` are those of D, A, B and C.
  Summation(EmulatedGpu gpu, const isa::Signature& signature, const std::array<Type, 4>& types);

  unsigned block = 0;
  unsigned pair_columns = 0;  ///< Of an mma that runs on halves: the columns that two stored elements of A span.
  int kept_bits = 0;
  int least_alignment = 0;
  std::array<int, 4> least_exponents{};  ///< By `types`. A subnormal number is not normalised.
  bool is_half = false;
  bool has_xor = false;  ///< These two are for integers.
  bool saturates = false;
};

void add_products(const Summation& summation, const Factors<float>& factors, float* sums);
/// Each product is a fused multiply-add, in order.
void add_products(const Summation& summation, const Factors<double>& factors, double* sums);
void add_products(const Summation& summation, const Factors<s32>& factors, s32* sums);

}  // namespace ptxkit::emulator
