// The events of a running cluster, in the words of the manual's memory model. The sanitizer watches these.
// Each is of the step that its warp is running, whose effects give the order, scope and proxy. Any may throw a fault.
#pragma once

#include <cstring>

#include "code/program.h"

namespace ptxkit::emulator {

class Block;
class Cluster;

using Addresses = PerLane<u64>;

enum class AccessKind : u8 {
  Read,
  Write,
  AsyncWrite,     ///< Of cp.async or the copy engine.
  VolatileWrite,  ///< Races as a Write does, but not with the three below.
  StrongRead,     ///< A relaxed or acquiring load, or a volatile one that polls.
  Atomic,         ///< Or a relaxed or releasing store.
  Swap,           ///< A compare-and-swap, whose loop starts with a plain read.
  MbarrierInit,
  MbarrierInval,
  MbarrierUse,
};

constexpr bool writes(AccessKind kind) { return kind != AccessKind::Read && kind != AccessKind::StrongRead; }

/// The bytes of one request, up to 32 a lane. Word w of each lane is in row w.
struct Payload {
  static constexpr unsigned kWords = 8;

  std::array<Row, kWords> words;
  std::array<Row, kWords> unwritten;  ///< Meaningful only if `is_tainted`.
  bool is_tainted = false;

  /// Writes `size` bytes of a lane.
  void copy_lane(unsigned lane, u32 size, u8* to) const {
    if (size == 1) *to = words[0][lane];
    if (size == 2) std::memcpy(to, &words[0][lane], 2);
    for (u32 word = 0; word < size / sizeof(u32); ++word)
      std::memcpy(to + word * sizeof(u32), &words[word][lane], sizeof(u32));
  }
};

/// One request by the lanes of a warp.
struct Access {
  AccessKind kind;
  u32 size;
  Mask shared;
  Mask global;
  const Row& offsets;          ///< In shared memory, with the rank's bits.
  const Addresses& addresses;  ///< In global memory.
  Mask remote = 0;             ///< Those of `shared` that name a block by its rank.
  const Row* sizes = nullptr;  ///< If some lanes read less than `size`.
  bool is_result_read = true;  ///< Of an atomic operation.
  /// Of a store. The observer writes it, as it must compare the old bytes with the new.
  const Payload* payload = nullptr;
  const PerLane<u8*>* data = nullptr;
};

/// Neighbouring bytes of a bulk copy or a matrix.
struct Run {
  u64 address = 0;  ///< In global memory, or the offset in a block's shared memory.
  u32 bytes = 0;
  u32 position = 0;  ///< Among all the bytes that are copied.
};

/// What the copy engine or the tensor cores do to one side of an operation, from now until it completes.
struct BulkAccess {
  AccessKind kind;
  Block* block;  ///< Null for global memory.
  std::span<const Run> runs;
  unsigned lane = 0;
  u32 mbarrier = 0;  ///< The address in the cluster of the one that it completes on, if one.
  /// Of a store to global memory. The observer writes them.
  const u8* bytes = nullptr;
  /// For wgmma: so many warps from this one read it.
  unsigned warps = 1;
};

/// The registers of one instruction, by their rows, if a wgmma has some of them or of their copies.
struct RegisterUse {
  std::vector<u32> reads;
  std::vector<u32> writes;  ///< Of a wgmma, its accumulators.
};

/// Something that threads arrive at and wait for, phase after phase.
struct Meeting {
  enum class Kind : u8 { Barrier, ClusterBarrier, Mbarrier };

  Kind kind;
  u32 name = 0;  ///< A barrier's number or an mbarrier's offset, as an address in the cluster.
};

class Observer {
 public:
  virtual ~Observer() = default;

  virtual void start(Cluster& cluster) = 0;
  /// The last threads of a block exit.
  virtual void exit(Warp& last, Mask lanes) = 0;

  virtual void access(Warp& warp, const Access& access) = 0;
  virtual void access(Warp& warp, const BulkAccess& access) = 0;
  virtual void access(Warp& warp, Mask lanes, const RegisterUse& use) = 0;
  /// The copy engine reads a tensor map in global memory.
  virtual void access_map(Warp& warp, unsigned lane, u64 address) = 0;
  /// A fence lets it see what has been written there.
  virtual void acquire_map(Warp& warp, unsigned lane, u64 address) = 0;
  /// `malloc` hands out bytes, which so have no past.
  virtual void renew(u64 address, u64 bytes) = 0;

  /// Lanes meet, and order their accesses.
  virtual void converge(Warp& warp, Mask lanes) = 0;
  /// All lanes exchange values, which they cannot before the loads that fed them are done.
  virtual void exchange(Warp& warp) = 0;
  virtual void arrive(Warp& warp, Mask lanes, Meeting meeting) = 0;
  /// Its phase is over, and with it the copies that complete on it.
  virtual void complete(Meeting meeting) = 0;
  /// Lanes find an mbarrier's or the cluster barrier's phase over. Warps leave a block's barrier as it completes.
  virtual void wait(Warp& warp, Mask lanes, Meeting meeting) = 0;
  virtual void fence(Warp& warp, Mask lanes) = 0;

  /// A stamp for `complete`, which covers all that has been issued.
  [[nodiscard]] virtual u32 now() const = 0;
  /// A wait for groups sees the lanes' operations up to the stamp done.
  virtual void complete(Warp& warp, Mask lanes, u32 stamp) = 0;

  [[nodiscard]] virtual u64 host_bytes() const = 0;
};

}  // namespace ptxkit::emulator
