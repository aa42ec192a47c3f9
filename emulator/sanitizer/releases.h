// What clusters learn of each other, through releases and acquires at the scope of the GPU.
//
// A release leaves a node at its flag: a copy of the thread's clock, which points at the nodes that the thread had
// acquired. Acquiring only remembers the flag's node. The graph is searched when two clusters touch the same byte.
#pragma once

#include <deque>
#include <functional>
#include <mutex>
#include <unordered_map>

#include "sanitizer/ordering.h"

namespace ptxkit::emulator {

/// Later nodes have higher numbers, and 0 is none.
using ReleaseId = u32;

/// Of a whole launch. Any thread may call it.
class Releases {
 public:
  struct Snapshot {
    /// Neighbouring agents with one time.
    struct Stretch {
      u32 first;  ///< The plane in the high byte, and the agent.
      u32 count;
      u32 time;
    };

    u32 cluster;
    std::vector<Stretch> stretches;

    [[nodiscard]] u32 at(Plane plane, Agent agent) const;
  };

  ReleaseId join(ReleaseId one, ReleaseId other);
  ReleaseId add(u32 cluster, const Clock& clock, ReleaseId acquired);
  /// A strong write. An atomic operation `continues` what was released there before.
  void publish(u64 address, ReleaseId released, bool continues);
  [[nodiscard]] ReleaseId at(u64 address);

  /// Visits what a node stands for, the newest first, until `visit` returns true.
  void search(ReleaseId root, const std::function<bool(const Snapshot&)>& visit);

 private:
  struct Node {
    std::array<ReleaseId, 2> earlier{};
    const Snapshot* snapshot = nullptr;
  };

  ReleaseId add(const Node& node);
  ReleaseId join_locked(ReleaseId one, ReleaseId other);

  std::mutex mutex_;
  std::deque<Node> nodes_{1};
  std::deque<Snapshot> snapshots_;
  std::unordered_map<u64, ReleaseId> flags_;
};

/// One cluster's side of it. A warp's lanes count as one here, which errs towards silence.
class Acquisitions {
 public:
  Acquisitions(Releases& releases, const Ordering& order, unsigned warps);

  void start(u32 cluster);

  /// A strong read. What it finds counts at once, or after the warp's next fence.
  void read_flag(unsigned warp, u64 address, bool acquires);
  void write_flag(unsigned warp, u64 address, bool continues);
  void acquire(unsigned warp);
  /// For the warp's later writes of flags. Returns what those had until now.
  ReleaseId release(unsigned warp, Mask lanes);
  void restore(unsigned warp, ReleaseId released) { warps_[warp].released = released; }

  /// Whether another cluster's access is before a thread's present. `block` is the agent's, or kNone.
  bool is_before(Plane plane, u32 cluster, Agent agent, u32 block, u32 time, Agent thread);

 private:
  struct Acquired {
    u32 time;
    ReleaseId all;  ///< That the warp had by then.
  };
  struct WarpState {
    std::vector<Acquired> acquired;
    ReleaseId last_acquired = 0;
    ReleaseId unfenced = 0;
    ReleaseId last_read = 0;
    ReleaseId released = 0;
  };
  /// A snapshot that a search came by, and the acquire that led there.
  struct Seen {
    const Releases::Snapshot* snapshot;
    unsigned warp;
    u32 time;
  };
  struct Query {
    u32 cluster;
    Agent agent;
    u32 block;
    u32 time;
  };

  void acquire(unsigned warp, ReleaseId found);
  [[nodiscard]] const Acquired* known_of(unsigned warp, Plane plane) const;
  /// `here` is the sense in which the thread must know the acquire, and `there` that in which the release the access.
  bool knows(const Query& query, Plane here, Plane there);

  Releases& releases_;
  const Ordering& order_;
  u32 cluster_ = 0;
  std::vector<WarpState> warps_;
  std::unordered_map<u32, std::vector<Seen>> seen_;  // By cluster.
  Clock clock_;                                      // Of the thread that is being asked about.
  std::pair<Agent, u32> clock_owner_;                // That thread, and when.
};

}  // namespace ptxkit::emulator
