// What the copy engine does with bytes once an instruction has said which: it moves or reduces them, in due time.
#pragma once

#include <optional>

#include "state/bulk.h"

namespace ptxkit::emulator {

struct Transfer {
  std::optional<BulkSide> from;
  BulkSide to;
  /// All that is moved and counted on an mbarrier. It starts as the fill, or as what a thread stores.
  std::vector<u8> bytes;
  std::vector<u8> known = {};  ///< For each of them, the bits that have been written. Empty if all have.
  Type type = Type::None;      ///< Of the elements, for a reduction or a tensor.
  bool flushes = true;         ///< Subnormal .f32 values, in a reduction.
};

/// An instruction's operands for one that completes on an mbarrier.
struct Signal {
  Space space;
  u64 mbarrier;
  u32 multicast_mask;
};

/// Atomic if the instruction has a reduction, and else AsyncWrite.
AccessKind kind_of_destination(const Step& step);

/// For one lane of the warp's step, whose effects and modifiers say how it completes and whether it reduces.
void start_transfer(Warp& warp, unsigned lane, Transfer transfer, const Signal& signal);

}  // namespace ptxkit::emulator
