// A warp: its registers, and the paths that its lanes follow.
#pragma once

#include <utility>

#include "state/memory.h"

namespace ptxkit::emulator {

class Block;
class Observer;

/// Lanes that are at one step, in one frame.
struct Path {
  StepId step{0};
  u32 frame = 0;
  Mask lanes = 0;
  bool is_waiting = false;  ///< For other lanes, at its step.
  bool has_yielded = false;
};

/// What keeps a whole warp from going on. It has run the step already.
enum class Wait : u8 { None, Barrier, ClusterBarrier, Warpgroup, Registers };

/// Registers, and beside them their shadows: the bits that came from memory that was never written.
struct Registers {
  Row* values = nullptr;
  Row* shadows = nullptr;
  StepId* origins = nullptr;  ///< For each row, the step that last loaded such bits.
};

struct Work {
  u64 steps = 0;  ///< Instructions.
  u64 effort = 0;
};

class Warp {
 public:
  Warp(Block& block, unsigned index, Mask lanes);

  /// Returns to the start of the kernel.
  void reset();

  [[nodiscard]] const Row* rows(const Slot& slot) const {
    return (slot.is_constant != 0 ? constants_ : frame.values) + slot.row;
  }
  [[nodiscard]] Row* target(const Slot& slot) const { return frame.values + slot.row; }
  /// Only while `is_tainted`.
  [[nodiscard]] const Row* shadow(const Slot& slot) const {
    return slot.is_constant != 0 ? kClean.data() : frame.shadows + slot.row;
  }

  /// One lane, extended by the slot's type.
  [[nodiscard]] u64 get(const Slot& slot, unsigned lane) const {
    return extend(slot.type, bits(rows(slot), slot, lane));
  }
  void set(const Slot& slot, unsigned lane, u64 value) const {
    value = extend(slot.type, value);
    Row* row = target(slot);
    row[0][lane] = static_cast<u32>(value);
    if (slot.is_wide) row[1][lane] = static_cast<u32>(value >> 32);
  }
  /// Writes some lanes of a row. Those of exited threads need not be kept. The others must be, even in a scratch row:
  /// their threads may be in other functions, whose frames overlap this one.
  void put(Row& to, const Row& from, Mask lanes) const {
    if (lanes == live) {
      to = from;
    } else {
      blend(to, from, lanes);
    }
  }
  /// Sets the shadow of one row. `origin` is the step that loaded the bits.
  void mark(u32 row, const Row& unwritten, Mask lanes, StepId origin);
  /// The lanes in which an operand has unwritten bits.
  [[nodiscard]] Mask unwritten_lanes(const Slot& slot) const;
  static u64 extend(Type type, u64 value) {
    const unsigned unused = 64 - std::min(bits_of(type), 64U);
    return class_of(type) == TypeClass::Signed ? static_cast<u64>(static_cast<s64>(value << unused) >> unused)
                                               : value << unused >> unused;
  }

  /// Makes the frame that starts at this row the current one. It has room for `rows`.
  /// Making room moves all frames, so no pointer or reference to a row outlasts it.
  void enter_frame(u32 first_row, u32 rows = 0);
  /// Makes a lane's local memory usable between two offsets.
  void open_local(unsigned lane, u32 begin, u32 end);
  /// Starts to follow unwritten bits through this warp's registers.
  void taint();
  /// Sets up a new frame's registers and local memory, above `local_top`.
  void open_frame(const Routine& routine, Mask lanes, const Row& local_top);

  /// Sends lanes to a step. They join any others that are there.
  void go_to(StepId step, u32 first_row, Mask lanes);

  /// Asked at each jump backwards. A loop that polls may also be getting somewhere, so it is given some rounds.
  bool should_yield() { return std::exchange(has_polled, false) && ++polls % kPollsPerYield == 0; }
  /// For a poll that has certainly failed.
  void yield_soon() {
    has_polled = true;
    polls = kPollsPerYield - 1;
  }

  void start_waiting(Wait reason) {
    wait = reason;
    wait_step = step_index;
  }

  [[nodiscard]] const Step& step() const { return steps_[step_index]; }
  [[nodiscard]] u64 hash_state() const;

  Block& block;
  Observer* const observer;  ///< Null without the sanitizer.
  const unsigned index;
  const unsigned index_in_cluster;
  const Mask all;  ///< The lanes that exist.
  Mask live = 0;   ///< Those that have not exited.
  Registers frame;
  u32 frame_row = 0;
  StepId step_index{0};  ///< Of the step that is running.
  std::vector<Path> paths;
  LocalMemory local;
  Work run;
  Work settled;                 ///< What `run` was when its block last gave way to others.
  u64 steps_excused = 0;        ///< Spent waiting for another block. Such effort is taken off `run`.
  std::array<Row, 3> position;  ///< %tid

  bool is_tainted = false;
  bool has_polled = false;  ///< Since its last jump backwards, it has read what another thread may change.
  u32 polls = 0;

  u32 polled_mbarrier = 0;  ///< Its address in the cluster.
  u32 failed_polls = 0;     ///< Of mbarriers, since the last that succeeded.

  Wait wait = Wait::None;
  StepId wait_step{0};
  u32 barrier = 0;    ///< The one that it last arrived at.
  u32 votes_for = 0;  ///< Of the last reducing barrier.
  u32 votes = 0;
  Row last_store{};  ///< The step of each lane's last store since a barrier, or 0.

  u32 cluster_phase = 0;  ///< Of the cluster's barrier: the number of its arrivals there.
  bool owes_cluster_wait = false;
  u32 registers = 0;  ///< Of each thread, once a `setmaxnreg` has run.
  u32 registers_wanted = 0;

 private:
  static constexpr u32 kPollsPerYield = 64;
  static constexpr std::array<Row, 4> kClean{};

  static u64 bits(const Row* row, const Slot& slot, unsigned lane) {
    return row[0][lane] | (slot.is_wide ? u64{row[1][lane]} << 32 : 0);
  }

  /// Fails, before the memory is taken, if the block's threads would need too much.
  void account_for(std::size_t rows, u32 local_end);

  u64 state_bytes_ = 0;
  const Step* steps_;
  const Row* constants_;
  std::vector<Row> values_;
  std::vector<Row> shadows_;
  std::vector<StepId> origins_;
};

}  // namespace ptxkit::emulator
