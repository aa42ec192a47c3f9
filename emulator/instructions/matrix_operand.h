// Between the registers of a warp and the arrays that the tensor cores work on.
#pragma once

#include "instructions/fragment.h"
#include "instructions/lanewise.h"
#include "instructions/tensor_core.h"

namespace ptxkit::emulator {

/// Room for A, B or the sums of a warp. Each is in tiles of 16 rows, but B has only one for each product.
template <typename T>
using Elements = std::array<T, kTileHeight * kMaxTileWidth>;

/// One element of each of 32 words.
void decode_part(Type type, const Row* rows, unsigned part, PerLane<float>& values);
void decode_part(Type type, const Row* rows, unsigned part, PerLane<double>& values);
void decode_part(Type type, const Row* rows, unsigned part, PerLane<s32>& values);

/// A matrix in some of a step's slots.
class MatrixOperand {
 public:
  /// `shape` is a warp's, and of a sparse A only what is stored.
  MatrixOperand(const isa::Signature& signature, isa::MatrixShape shape, unsigned products, Matrix matrix, Type type,
                unsigned first_slot, unsigned registers);

  template <typename T>
  void collect(const Warp& warp, const Step& step, T* matrix) const {
    for_each_element(step, [&](const Slot& slot, unsigned part, const u16* places) {
      PerLane<T> values;
      decode_part(type_, warp.rows(slot), part, values);
#pragma GCC unroll 8
      for (unsigned lane = 0; lane < kLanes; ++lane) matrix[places[lane]] = values[lane];
    });
  }

  template <typename T>
  void distribute(Warp& warp, const Step& step, const T* matrix) const {
    for_each_element(step, [&](const Slot& slot, unsigned part, const u16* places) {
      PerLane<T> values;
#pragma GCC unroll 8
      for (unsigned lane = 0; lane < kLanes; ++lane) values[lane] = matrix[places[lane]];
      encode_part(values, part, warp.target(slot));
    });
  }

  /// Calls `spoil` with the place of each element that has unwritten bits. Sets `origin` if there is one.
  void for_each_unwritten(const Warp& warp, const Step& step, StepId& origin,
                          const std::function<void(unsigned)>& spoil) const;
  void mark_unwritten(Warp& warp, const Step& step, const Elements<bool>& is_spoiled, StepId origin) const;

 private:
  /// Calls `visit(slot, part, places)` for each element that the lanes hold.
  template <typename Visit>
  void for_each_element(const Step& step, const Visit& visit) const {
    const u16* places = places_.data();
    for (const Slot& slot : std::span(step.slots + first_slot_, registers_)) {
      for (unsigned part = 0; part < per_register_; ++part, places += kLanes) visit(slot, part, places);
    }
  }

  void encode_part(const PerLane<float>& values, unsigned part, Row* rows) const;
  template <typename T>
  static void encode_part(const PerLane<T>& values, unsigned, Row* rows) {
    for (unsigned lane = 0; lane < kLanes; ++lane) lane_loop::write(rows, lane, values[lane]);
  }

  Type type_;
  unsigned first_slot_;
  unsigned registers_;
  unsigned per_register_;
  std::vector<u16> places_;  // For each element and lane.
};

/// Where the stored elements of a sparse tile of A lie.
class Sparsity {
 public:
  /// `k` is that of the whole.
  Sparsity(Type type, unsigned k, const Row& metadata, unsigned selector);

  /// Spreads a tile over twice the columns, with zeros between.
  template <typename T>
  void expand(T* tile) const {
    std::array<T, kMaxStored> stored;
    std::copy_n(tile, count_, stored.begin());
    std::fill_n(tile, 2 * count_, T{});
    for (unsigned at = 0; at < count_; ++at) tile[columns_[at] * kTileHeight + at % kTileHeight] += stored[at];
  }

  std::array<u16, 128> absent;  ///< As Factors has it.

 private:
  static constexpr unsigned kMaxStored = 64 * kTileHeight;

  unsigned count_;
  std::array<u8, kMaxStored> columns_;
};

}  // namespace ptxkit::emulator
