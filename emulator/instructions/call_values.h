#pragma once

#include "state/cluster.h"

namespace ptxkit::emulator {

/// The arguments or results of a call, on their way from one frame to another.
class CallValues {
 public:
  /// Takes them from the current frame.
  CallValues(Warp& warp, std::span<const ValueLocation> from, Mask lanes);
  /// One number for each lane.
  explicit CallValues(const PerLane<u64>& numbers);

  /// Puts them into the current frame.
  void deliver(Warp& warp, std::span<const ValueLocation> to, Mask lanes) const;

  /// The first 64 bits of an item, or nothing if some were never written.
  [[nodiscard]] std::optional<u64> number(std::size_t item, unsigned lane) const;

 private:
  struct Item {
    u32 bytes;
    std::vector<u8> data;  ///< By lane.
    std::vector<u8> known;
  };

  std::vector<Item> items_;
};

}  // namespace ptxkit::emulator
