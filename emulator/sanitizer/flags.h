// Synchronisation through memory: fences, and the strong accesses that carry what those release.
#pragma once

#include "sanitizer/conflict.h"
#include "sanitizer/releases.h"

namespace ptxkit::emulator {

class Flags {
 public:
  Flags(Ordering& order, Acquisitions& acquisitions) : order_(order), acquisitions_(acquisitions) {}

  /// After the access has been checked.
  void pass(const Warp& warp, const Access& access);
  void fence(const Warp& warp, Mask lanes);
  /// What they carry is known to all.
  void forget_past();

 private:
  void pass_in_cluster(const Warp& warp, const Access& access);
  void pass_between_clusters(const Warp& warp, const Access& access);

  Ordering& order_;
  Acquisitions& acquisitions_;
  std::unordered_map<u32, Clock> locations_;
};

}  // namespace ptxkit::emulator
