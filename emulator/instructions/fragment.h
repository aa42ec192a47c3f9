// How a matrix is spread over the registers of a warp.
#pragma once

#include "instructions/lowering.h"

namespace ptxkit::emulator {

enum class Matrix : u8 { A, B, Accumulator };

/// B is seen transposed, as n by k, so that it is spread as A is. The manual leaves wmma's fragments open; they follow
/// mma's here.
struct Fragment {
  struct Position {
    unsigned row;
    unsigned column;
  };

  Fragment(const isa::MatrixShape& shape, Matrix matrix, Type type)
      : type(type),
        rows(matrix == Matrix::B ? shape.n : shape.m),
        columns(matrix == Matrix::Accumulator ? shape.n : shape.k),
        run(matrix == Matrix::Accumulator ? 2 : per_register()) {}

  [[nodiscard]] unsigned per_register() const { return std::max(32 / bits_of(type), 1U); }

  /// The matrix is cut into tiles of eight rows, in which four lanes share a row. Elements past the last are copies.
  [[nodiscard]] Position position(unsigned lane, unsigned element) const {
    const unsigned tile = element / run % (rows * columns / (kLanes * run));
    const unsigned tiles_down = rows / 8;
    return {lane / 4 + 8 * (tile % tiles_down), (lane % 4 + 4 * (tile / tiles_down)) * run + element % run};
  }

  Type type;
  unsigned rows;
  unsigned columns;
  unsigned run;  ///< The neighbours in a row that one lane holds.
};

/// Fails unless all 32 lanes are there.
void require_whole_warp(const Warp& warp, Mask lanes);

}  // namespace ptxkit::emulator
