// What is known to happen before what, among the threads of one block.
//
// Time is one counter that ticks at each access and synchronisation. An access is ordered before a thread's present if
// it is older than the last barrier of the whole block, or than that thread's vector clock for the accessing thread.
// Clocks stay empty in a kernel that has only such barriers, and lanes share one until something tells them apart.
#pragma once

#include <unordered_map>
#include <vector>

#include "code/lanes.h"

namespace ptxkit::emulator {

class Ordering {
 public:
  /// Names something that carries knowledge from the threads that release it to those that acquire it.
  enum class Channel : u8 { Location, Barrier, MbarrierArrivals, MbarrierPhase };

  explicit Ordering(unsigned warps);

  u32 tick() { return ++now_; }
  [[nodiscard]] u32 now() const { return now_; }
  /// All that is no newer than this is ordered before everything to come.
  [[nodiscard]] u32 floor() const { return floor_; }

  /// Whether what thread `earlier` did at `time` is ordered before the present of thread `later`.
  [[nodiscard]] bool is_before(u32 time, unsigned earlier, unsigned later) const;
  /// A warp's reads up to this time have delivered their values to all of its lanes.
  [[nodiscard]] u32 reads_done(unsigned warp) const { return warps_[warp].reads_done; }

  void synchronize_block();
  void synchronize_lanes(unsigned warp, Mask lanes);
  void finish_reads(unsigned warp) { warps_[warp].reads_done = now_; }
  void restart_time();

  void release(unsigned warp, Mask lanes, Channel channel, u64 name);
  void acquire(unsigned warp, Mask lanes, Channel channel, u64 name);
  /// Moves all that was released to one channel into another.
  void forward(Channel from, Channel to, u64 name);
  void forget(Channel channel, u64 name);

 private:
  using Clock = std::vector<u32>;
  struct Group {
    Mask lanes;
    Clock clock;
  };
  struct WarpClocks {
    std::vector<Group> groups;
    u32 reads_done = 0;
  };

  static u64 key(Channel channel, u64 name);
  void join(Clock& into, const Clock& from) const;
  void gather(Clock& into, unsigned warp, Mask lanes) const;

  std::vector<WarpClocks> warps_;
  std::unordered_map<u64, Clock> channels_;
  u32 now_ = 0;
  u32 floor_ = 0;
};

}  // namespace ptxkit::emulator
