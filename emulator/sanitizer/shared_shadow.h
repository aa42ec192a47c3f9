// The past of one block's shared memory. It finds accesses that nothing orders, whichever happened to run first.
#pragma once

#include <optional>

#include "sanitizer/conflict.h"

namespace ptxkit::emulator {

class SharedShadow {
 public:
  SharedShadow(const Ordering& order, unsigned block, u32 bytes);

  /// Each checks and records an access at the present time.
  /// Lanes of one of the block's warps read with no order. `first` is for lane 0.
  std::optional<Conflict> read_lanes(const Accessor& first, Mask lanes, const Row& offsets, u32 size);
  /// Takes the lanes of one of the block's warps whose cells no other thread has used since the last barrier, or only
  /// atomically. Returns the rest, which `write` must judge.
  Mask write_quiet_lanes(Accessor first, Mask lanes, const Row& offsets, u32 size);
  /// With `is_recorded` unset it only checks.
  std::optional<Conflict> read(const Accessor& accessor, u32 offset, u32 bytes, bool is_recorded = true);
  /// `old` and `next` are the bytes before and after, or null if the write counts as a change.
  std::optional<Conflict> write(const Accessor& accessor, u32 offset, u32 bytes, const u8* old, const u8* next);

  /// Its block has met at a barrier. Another block may still have to be told from what came before.
  void settle(bool is_alone);
  /// With `rewinds`, time has started anew.
  void forget_past(bool rewinds);

  [[nodiscard]] u64 host_bytes() const;

 private:
  /// Accesses to one cell by some agents of one row.
  struct Record {
    u32 time = 0;
    StepId step{0};
    Mask lanes = 0;
  };
  /// A row's last two reads by different lanes. One of them is not by the writer, if any read is.
  struct Reads {
    Record last;
    Record before;
  };
  struct Extras {
    Record same_writes;  ///< That repeated the cell's write, unordered.
    Record atomics;
  };
  /// The smallest unit that has been accessed. Its masks have a bit for each row, modulo 32.
  struct Cell {
    u32 write_time = 0;
    StepId write_step{0};
    Agent writer = 0;
    u32 read_time = 0;
    Mask reading_rows = 0;
    Mask extra_rows = 0;
    /// While only one of the block's threads has reads that matter, the last of them is here, and in no row.
    StepId sole_read_step{0};
    u16 sole_reader = 0;
    AccessKind write = AccessKind::Write;
    bool has_atomics : 1 = false;
    /// Whether the block's floor says nothing of its write, or of some read: they are asynchronous, or another block's.
    bool is_write_foreign : 1 = false;
    bool has_foreign_reads : 1 = false;

    [[nodiscard]] Record sole_read() const { return {read_time, sole_read_step, lane_bit(sole_reader % kLanes)}; }
  };
  /// Reads matter only if a write follows before the next barrier, so they are entered only then.
  struct LoggedRead {
    u32 pattern;  ///< Its offsets are those of this pattern, plus `shift`. Unrolled code repeats a few patterns.
    u32 shift;
    Record record;
    u32 row;
    u32 size;
  };

  [[nodiscard]] bool is_own(Agent agent) const { return order_.is_thread(agent) && order_.block_of(agent) == block_; }
  /// What the block's threads did up to this time is before the accessor.
  [[nodiscard]] u32 floor_for(const Accessor& accessor) const {
    return is_own(accessor.thread) ? order_.floor(block_) : order_.start();
  }
  void refine(u32 offset, u32 bytes) {
    if (((offset | bytes) & low_bits(cell_shift_)) != 0) split_cells(std::countr_zero(offset | bytes));
  }
  void split_cells(unsigned shift);
  template <typename Item>
  Item* plane_of(std::vector<std::vector<Item>>& planes, u32 row);
  void log_read(const Row& offsets, const Record& record, u32 row, u32 size);
  void enter_log();
  void clear_log();
  void record_read(Reads* plane, u32 index, const Record& read, u32 row, bool is_foreign);
  void add_extra(u32 cell, const Accessor& accessor, Record Extras::*kind);

  [[nodiscard]] Conflict conflict_with(u32 cell, const Accessor& accessor, Agent other, const Record& record,
                                       bool writes) const;
  [[nodiscard]] std::optional<Conflict> unordered(u32 cell, const Accessor& accessor, const Record& record, u32 row,
                                                  bool writes) const;
  std::optional<Conflict> against_write(u32 cell, const Accessor& accessor);
  [[nodiscard]] bool follows_same_write(u32 cell, const Accessor& accessor) const;
  [[nodiscard]] std::optional<Conflict> against_extras(u32 cell, const Accessor& accessor, Record Extras::*kind) const;
  [[nodiscard]] std::optional<Conflict> against_reads(u32 cell, const Accessor& accessor, u32 up_to) const;
  std::optional<Conflict> check_read(u32 cell, const Accessor& accessor, u32 floor);
  std::optional<Conflict> write_cell(u32 cell, const Accessor& accessor, bool changes);
  void set_write(Cell& cell, const Accessor& accessor) const;

  const Ordering& order_;
  unsigned block_;
  unsigned cell_shift_ = 4;
  std::vector<Cell> cells_;
  std::vector<std::vector<Reads>> reads_;    // By row, then cell. A row has none until it needs them.
  std::vector<std::vector<Extras>> extras_;  // Likewise.
  std::vector<LoggedRead> log_;
  std::vector<Row> patterns_;
  u32 last_write_ = 0;
  bool has_foreign_writes_ = false;
};

}  // namespace ptxkit::emulator
