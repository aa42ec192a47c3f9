// A kernel's `malloc` and `free`.
#pragma once

#include <deque>
#include <unordered_map>

#include "state/memory.h"

namespace ptxkit::emulator {

/// Each piece is an allocation of its own. A kernel with a bug may be using a freed one on another host thread, so
/// while a kernel runs, pieces are reused and never released. Any thread may call it.
class Heap {
 public:
  explicit Heap(GlobalMemory& memory) : memory_(memory) {}

  /// Returns 0 if that would take the bytes in use past the limit.
  u64 allocate(u64 bytes, u64 limit);
  /// Returns whether the address was that of a piece in use.
  bool release(u64 address);
  /// Gives the freed pieces back to the host, between launches.
  void sweep();

 private:
  struct Piece {
    u64 address;
    u64 capacity;
  };

  GlobalMemory& memory_;
  std::mutex mutex_;
  std::unordered_map<u64, u64> sizes_;  // Of the pieces in use, by address.
  u64 used_bytes_ = 0;
  std::deque<Piece> resting_;  // Lately freed, so that a stale pointer finds nothing.
  u64 resting_bytes_ = 0;
  std::unordered_map<u64, std::vector<u64>> spare_;  // By capacity.
};

}  // namespace ptxkit::emulator
