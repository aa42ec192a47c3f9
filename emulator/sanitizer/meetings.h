// Barriers and mbarriers: what they carry from arrivals to waits, and whether their phases are kept apart.
#pragma once

#include <unordered_map>

#include "sanitizer/conflict.h"

namespace ptxkit::emulator {

class Meetings {
 public:
  explicit Meetings(Ordering& order) : order_(order) {}

  void forget_past();
  /// An mbarrier is set up.
  void renew(u32 mbarrier);
  /// Of the copies that complete on an mbarrier.
  Agent agent_of_copies(u32 mbarrier);

  /// A copy that completes on an mbarrier starts. Whoever sees it done knows that its thread has come so far.
  void send(const Warp& warp, unsigned lane, u32 mbarrier);
  void arrive(Warp& warp, Mask lanes, Meeting meeting);
  /// Returns whether a whole block has met.
  bool complete(const Cluster& cluster, Meeting meeting);
  void wait(Warp& warp, Mask lanes, Meeting meeting);

 private:
  struct Arrival {
    Agent thread;
    u32 time;
    StepId step;
  };
  struct Phases {
    Clock arrived;                 ///< In this phase.
    Clock completed;               ///< In all before it.
    std::vector<Arrival> current;  ///< Of a block's barrier.
    std::vector<Arrival> previous;
    Agent copies = 0;
    StepId last_arrival{0};  ///< Of an mbarrier.
    bool is_unseen = false;  ///< Whether no wait has found its last phase over.
  };

  Phases& phases_of(Meeting meeting) { return phases_[u64{meeting.name} << 2 | static_cast<u64>(meeting.kind)]; }
  void release(const Warp& warp, Mask lanes, Clock& into);
  void arrive_at_barrier(Warp& warp, Mask lanes, Phases& phases);
  bool open_barrier(const Block& block, unsigned number, Phases& phases);

  Ordering& order_;
  std::unordered_map<u64, Phases> phases_;
};

}  // namespace ptxkit::emulator
