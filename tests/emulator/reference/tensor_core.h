// Matrix products by the manual's layouts, and by the published model of how tensor cores add.
#pragma once

#include <random>
#include <vector>

#include "emulator/reference/reference.h"

namespace ptxkit::test::reference {

/// B is seen as n by k.
struct Matrix {
  Type type = Type::None;
  unsigned rows = 0;
  unsigned columns = 0;
  std::vector<Bits> elements;

  /// Its rows are of narrow and wide ranges, and a few have zeros, subnormals, infinities and NaNs.
  static Matrix drawn(Type type, unsigned rows, unsigned columns, std::mt19937& random);
  [[nodiscard]] Bits at(unsigned row, unsigned column) const { return elements[row * columns + column]; }
};

struct ProductOperands {
  std::vector<std::uint32_t> metadata;  ///< By thread. Empty if A is dense.
  unsigned selector = 0;
  bool accumulates = true;
  bool is_negated = false;
};

/// Each register of all threads in turn.
std::vector<std::uint32_t> fragments_of(const Matrix& matrix, bool is_accumulator);
std::vector<std::uint32_t> drawn_metadata(Type type, unsigned threads, std::mt19937& random);
/// Appends it to an image of shared memory, in a random layout. Returns its descriptor, for an image at address 0.
Bits place_in_shared(const Matrix& matrix, bool is_transposed, std::vector<std::uint8_t>& image, std::mt19937& random);

/// `gpu` is 80 for sm_80, and so on.
Matrix product(const isa::Signature& signature, int gpu, const ProductOperands& operands, const Matrix& a,
               const Matrix& b, const Matrix& c);

}  // namespace ptxkit::test::reference
