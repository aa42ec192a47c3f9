// Finds accesses to shared memory that nothing orders, whichever of them happened to run first.
#pragma once

#include <optional>
#include <span>

#include "code/program.h"
#include "sanitizer/ordering.h"

namespace ptxkit::emulator {

enum class AccessKind : u8 {
  Read,
  Write,
  AsyncWrite,     ///< Of cp.async. It counts as done at its wait.
  VolatileWrite,  ///< Races as a Write does, but not with the three below.
  StrongRead,     ///< A relaxed or acquiring load, or a volatile one that polls.
  Atomic,         ///< Or a relaxed or releasing store.
  Swap,           ///< A compare-and-swap, whose loop starts with a plain read.
};

/// One request by a warp.
struct SharedAccess {
  AccessKind kind;
  unsigned warp;
  Mask lanes;
  StepId step;
  u32 size;
  const Row& offsets;
};

struct Race {
  unsigned lane = 0;  ///< Of the request that completes it.
  unsigned other_thread = 0;
  StepId other_step{0};
  bool other_writes = false;
  bool is_pending = false;  ///< The other is an asynchronous copy that has not been waited for.
};

class RaceDetector {
 public:
  RaceDetector(unsigned warps, u32 bytes);

  /// Checks and records a request that does not write.
  std::optional<Race> read(const SharedAccess& access);
  /// Checks and records one lane of a request that writes. Call `start_write` once before its lanes.
  void start_write(u32 size);
  std::optional<Race> write(const SharedAccess& access, unsigned lane, u32 changed_bytes);
  /// Whether nothing has touched a lane's bytes since the last barrier, so that it does not matter if they change.
  [[nodiscard]] bool is_quiet(const SharedAccess& access, unsigned lane) const {
    const std::span cells(&cells_[access.offsets[lane] >> cell_shift_], access.size >> cell_shift_);
    return std::ranges::all_of(cells, [&](const Cell& cell) { return is_quiet(cell); });
  }
  /// Marks asynchronous writes as done.
  void complete(const SharedAccess& access);
  [[nodiscard]] u64 host_bytes() const {
    return cells_.size() * sizeof(Cell) + reads_.size() * sizeof(Reads) + extras_.size() * sizeof(Extras);
  }

  Ordering order;

 private:
  /// Accesses to one cell by some lanes of one warp.
  struct Record {
    u32 time = 0;
    StepId step{0};
    Mask lanes = 0;
  };
  /// A warp's last two reads by different lanes. One of them is not by the writer, if any read is.
  struct Reads {
    Record last;
    Record before;
  };
  struct Extras {
    Record same_writes;  ///< That repeated the cell's write, unordered.
    Record atomics;
  };
  /// The smallest unit that has been accessed.
  struct Cell {
    u32 write_time = 0;
    StepId write_step{0};
    u16 writer = 0;
    AccessKind write = AccessKind::Write;
    bool has_atomics = false;
    u32 read_time = 0;
    Mask reading_warps = 0;
    Mask extra_warps = 0;
  };

  [[nodiscard]] bool is_quiet(const Cell& cell) const {
    return std::max(cell.write_time, cell.read_time) <= order.floor() && cell.write != AccessKind::AsyncWrite &&
           cell.extra_warps == 0;
  }
  void refine(u32 size);
  void tick();
  [[nodiscard]] std::optional<Race> unordered(const Record& record, unsigned warp, unsigned thread, bool writes) const;
  [[nodiscard]] std::optional<Race> against_write(std::size_t cell, unsigned thread, AccessKind kind) const;
  [[nodiscard]] std::optional<Race> against_extras(std::size_t cell, unsigned thread, Record Extras::*kind) const;
  [[nodiscard]] std::optional<Race> against_reads(std::size_t cell, unsigned thread, u32 up_to) const;
  [[nodiscard]] std::optional<Race> write_cell(std::size_t cell, unsigned thread, StepId step, AccessKind kind,
                                               bool changes);
  void add_extra(std::size_t cell, unsigned thread, StepId step, Record Extras::*kind);

  unsigned cell_shift_ = 4;
  std::vector<Cell> cells_;
  std::vector<Reads> reads_;    // By warp, then cell.
  std::vector<Extras> extras_;  // Likewise, once there is one.
};

}  // namespace ptxkit::emulator
