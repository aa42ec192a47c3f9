// A matrix in shared memory, as a descriptor of wgmma lays it out.
#pragma once

#include "instructions/matrix_operand.h"
#include "state/bulk.h"

namespace ptxkit::emulator {

/// Some rows of A, or columns of B, which are called rows here too.
struct MatrixWindow {
  Type type;
  unsigned first_row;
  unsigned rows;
  unsigned k;
  bool is_transposed;  ///< Whether neighbours in memory are along the rows' axis, and not along k.
  bool is_negated;

  /// Between neighbouring rows, and neighbours along k, in what `read` gives.
  [[nodiscard]] unsigned row_stride() const { return is_transposed ? 1 : k; }
  [[nodiscard]] unsigned k_stride() const { return is_transposed ? rows : 1; }
};

class SharedMatrix {
 public:
  /// Checks the access, and tells the observer that so many warps from this one make it.
  SharedMatrix(Warp& warp, unsigned warps, u64 descriptor, const MatrixWindow& window);

  template <typename T>
  void read(T* elements) const {
    const unsigned per_word = 32 / bits_of(window_.type);
    const std::vector<Row> words = gather();
    for (std::size_t row = 0; row < words.size(); ++row) {
      const unsigned used = std::min<std::size_t>(kLanes, window_.rows * window_.k / per_word - row * kLanes);
      for (unsigned part = 0; part < per_word; ++part) {
        PerLane<T> values;
        decode_part(window_.type, &words[row], part, values);
        T* const first = elements + row * kLanes * per_word + part;
        for (unsigned lane = 0; lane < used; ++lane)
          first[lane * per_word] = window_.is_negated ? -values[lane] : values[lane];
      }
    }
  }

  /// Calls `spoil` for each row, counted from the window's first, that has unwritten bits.
  void for_each_unwritten(const std::function<void(unsigned)>& spoil) const;

 private:
  [[nodiscard]] std::vector<Row> gather() const;

  MatrixWindow window_;
  BulkSide side_;
};

}  // namespace ptxkit::emulator
