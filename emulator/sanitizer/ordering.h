// What is known to happen before what, among the threads and asynchronous operations of one cluster.
//
// Time is one counter that ticks at each access. An access is before a thread's present if it is no newer than the
// thread's clock for its agent. Threads use their block's clock until something tells them apart, and then lanes share
// one until something tells those apart. So a kernel with only whole-block barriers never copies a clock.
#pragma once

#include "sanitizer/clock.h"

namespace ptxkit::emulator {

/// Each does a thread's asynchronous operations of one kind, and finishes them in order. An operation so counts as its
/// engine's access at the time that it is issued, which a wait later makes known.
enum class Engine : u8 { Copy, BulkRead, BulkWrite, Wgmma };

class Ordering {
 public:
  /// A warp is named by its index in the cluster.
  Ordering(unsigned blocks, unsigned warps_of_a_block);

  /// All so far is before all to come. With `rewinds`, time starts anew.
  void forget_past(bool rewinds);
  u32 tick() { return ++now_; }
  [[nodiscard]] u32 now() const { return now_; }
  [[nodiscard]] u32 start() const { return start_; }
  /// What a block's threads did up to this time is before all that they do from now on.
  [[nodiscard]] u32 floor(unsigned block) const { return blocks_[block].floor; }

  [[nodiscard]] bool is_thread(Agent agent) const { return agent / kLanes - 1 < warps_.size(); }
  [[nodiscard]] unsigned block_of(Agent thread) const { return of(thread).block; }
  /// The row of a warp's engine.
  u32 row_of_engine(unsigned warp, Engine engine);
  /// For the copies that complete on one mbarrier.
  Agent add_agent();

  [[nodiscard]] bool is_before(Plane plane, Agent earlier, u32 time, Agent thread) const {
    if (time <= start_) return true;
    const WarpClocks& own = of(thread);
    if (!is_of_fence(plane)) {
      if (earlier == thread || (earlier / kLanes == thread / kLanes && time <= own.converged)) return true;
      if (own.has_finished && is_own_and_done(own, earlier, time, thread % kLanes)) return true;
    }
    return is_known(clock_of(own, thread % kLanes), plane, earlier, time);
  }
  [[nodiscard]] bool is_known(const Clock& clock, Plane plane, Agent agent, u32 time) const {
    return time <= clock.at(plane, agent) || (is_thread(agent) && time <= clock.at(plane, block_of(agent)));
  }
  [[nodiscard]] const Clock& clock_of_block(unsigned block) const { return blocks_[block].clock; }
  /// The latest time of any lane of a warp that a clock knows.
  [[nodiscard]] u32 latest_known(const Clock& clock, Plane plane, unsigned warp) const;
  /// Whether the thread that started an operation has waited for it.
  [[nodiscard]] bool is_done(unsigned warp, Engine engine, unsigned lane, u32 time) const {
    return time <= warps_[warp].engines[static_cast<unsigned>(engine)].done[lane];
  }
  /// A warp's reads up to this time have delivered their values to all of its lanes.
  [[nodiscard]] u32 reads_done(Agent thread) const { return of(thread).reads_done; }

  void synchronize_block(unsigned block);
  void synchronize_lanes(unsigned warp, Mask lanes, bool is_whole_warp);
  void finish_reads(unsigned warp) { warps_[warp].reads_done = now_; }
  /// Each lane learns that its own operations up to the time are done.
  void finish(unsigned warp, Mask lanes, Engine engine, u32 time);
  void learn(unsigned warp, Mask lanes, Agent agent, u32 time);

  /// Adds what the lanes know, and all that they have done.
  void release(unsigned warp, Mask lanes, Clock& into) const;
  /// Adds that they have run, and what the warp's last fence released.
  void release_relaxed(unsigned warp, Mask lanes, Clock& into);
  void acquire(unsigned warp, Mask lanes, const Clock& from);
  /// Leaves all but Ran to the warp's next fence.
  void acquire_relaxed(unsigned warp, Mask lanes, const Clock& from);
  void fence(unsigned warp, Mask lanes, bool acquires, bool releases);
  /// All that is visible to the lanes passes a proxy fence.
  void pass_fence(unsigned warp, Mask lanes, Plane plane);

 private:
  struct Group {
    Mask lanes;
    Clock clock;
  };
  struct EngineState {
    u32 row = 0;
    Row done{};
  };
  struct WarpClocks {
    unsigned block = 0;
    u32 converged = 0;  ///< When all its lanes last met.
    u32 reads_done = 0;
    bool has_finished = false;  ///< Whether a `done` may be newer than its lane's clock.
    std::vector<Group> groups;
    std::array<EngineState, 4> engines;
    Clock fenced;    ///< What its last fence released.
    Clock unfenced;  ///< What its next fence acquires.
  };
  struct BlockClock {
    Clock clock;
    u32 floor = 0;
  };

  [[nodiscard]] const WarpClocks& of(Agent thread) const { return warps_[thread / kLanes - 1]; }
  [[nodiscard]] const Clock& clock_of(const WarpClocks& warp, unsigned lane) const {
    for (const Group& group : warp.groups) {
      if (has_lane(group.lanes, lane)) return group.clock;
    }
    return blocks_[warp.block].clock;
  }
  static bool is_own_and_done(const WarpClocks& warp, Agent agent, u32 time, unsigned lane) {
    return agent % kLanes == lane && std::ranges::any_of(warp.engines, [&](const EngineState& engine) {
             return engine.row == agent / kLanes && time <= engine.done[lane];
           });
  }
  /// Gives the lanes clocks that no others share, and calls `change` for each.
  template <typename Change>
  void change_clocks(unsigned warp, Mask lanes, const Change& change);
  Group& add_group(WarpClocks& warp, Mask lanes, const Clock& start);
  void drop_groups(WarpClocks& warp, Mask lanes);

  std::vector<WarpClocks> warps_;
  std::vector<BlockClock> blocks_;
  std::vector<Clock> spare_;  // Their memory is used again.
  Clock scratch_;
  u32 rows_;
  Agent next_agent_ = 0;
  u32 now_ = 0;
  u32 start_ = 0;
};

}  // namespace ptxkit::emulator
