// Two accesses that should not both be there, and the report of them.
#pragma once

#include "sanitizer/ordering.h"
#include "state/cluster.h"

namespace ptxkit::emulator {

inline Agent agent_of(const Warp& warp, unsigned lane) { return agent_at(row_of_warp(warp.index_in_cluster), lane); }

/// Who makes an access.
struct Accessor {
  Agent agent;   ///< That it is recorded for.
  Agent thread;  ///< That starts it, and whose knowledge counts.
  StepId step;
  AccessKind kind;
  /// What an earlier write by a thread must have passed: a proxy fence, if this reads through another proxy.
  Plane needs = Plane::Visible;
};

struct Conflict {
  enum class Kind : u8 {
    Unordered,
    Pending,     ///< The other is asynchronous, and not known to be complete.
    Unfenced,    ///< It is ordered before, but has not passed the proxy fence.
    Unacquired,  ///< It wrote a tensor map, which no fence has acquired since.
    Scope,       ///< Both are strong, but one's scope leaves out the other.
    ReadOnly,    ///< One writes what the other reads with .nc.
    Mbarrier,    ///< The other set up an mbarrier there.
  };

  Kind kind;
  u64 address;  ///< In global memory, or the offset in a block.
  unsigned lane;
  Agent other;
  StepId other_step;
  bool other_writes;
  u32 other_time = 0;
  std::optional<u64> other_cluster = {};
};

/// `owner` is null for global memory.
[[noreturn]] void fail_conflict(const Warp& warp, const Block* owner, const Accessor& accessor,
                                const Conflict& conflict);

}  // namespace ptxkit::emulator
