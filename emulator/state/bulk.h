// The way of the copy engine and the tensor cores to memory. It checks bounds, tells the observer, and counts.
#pragma once

#include <cstring>

#include "ptxkit/isa/matrix_descriptor.h"
#include "state/cluster.h"

namespace ptxkit::emulator {

using isa::kChunkBytes;
using isa::swizzled;

/// `known` is as a Region's.
inline bool is_all_written(const u8* known, u32 bytes) {
  u64 all = ~u64{0};
  u32 at = 0;
  for (u64 word = 0; at + sizeof word <= bytes; at += sizeof word, all &= word)
    std::memcpy(&word, known + at, sizeof word);
  return all == ~u64{0} && std::all_of(known + at, known + bytes, [](u8 byte) { return byte == 0xFF; });
}

/// The bytes that one side of an operation covers.
class BulkSide {
 public:
  /// In the block that `address` names, or in the allocation that it lies in. Fails unless it is a multiple of
  /// `alignment`.
  BulkSide(Warp& warp, unsigned lane, Space space, AccessKind kind, u64 address, u32 alignment);

  /// Where it starts, in global memory or in its block.
  [[nodiscard]] u64 start() const { return start_; }
  /// Null for global memory.
  [[nodiscard]] Block* block() const { return block_; }
  [[nodiscard]] std::span<const Run> runs() const { return runs_; }
  [[nodiscard]] u8* data(const Run& run) const { return data_ + (run.address - base_); }
  /// Null if all has been written.
  [[nodiscard]] u8* known(const Run& run) const { return known_ == nullptr ? nullptr : known_ + (run.address - base_); }

  /// Fails if the bytes leave their variable or allocation.
  void add(Run run) {
    if (run.bytes == 0) return;
    if (!region_.holds(run.address, run.bytes)) find_region(run);
    Run* last = runs_.empty() ? nullptr : &runs_.back();
    if (last == nullptr || last->address + last->bytes != run.address || last->position + last->bytes != run.position) {
      last = &runs_.emplace_back();
      last->address = run.address;
      last->position = run.position;
    }
    last->bytes += run.bytes;
  }
  void reserve(std::size_t runs) { runs_.reserve(runs); }
  /// The same bytes of another block.
  [[nodiscard]] BulkSide in(Block& other) const;

  /// For the observer.
  [[nodiscard]] BulkAccess access(u32 mbarrier = 0) const { return {kind_, block_, runs_, lane_, mbarrier}; }
  void count() const;

 private:
  void find_region(Run run);

  Warp* warp_;
  unsigned lane_;
  AccessKind kind_;
  Block* block_ = nullptr;
  u64 start_;
  Region region_;  // That the last run lies in.
  u64 base_ = 0;   // The address of the two below.
  u8* data_ = nullptr;
  u8* known_ = nullptr;
  std::vector<Run> runs_;
};

}  // namespace ptxkit::emulator
