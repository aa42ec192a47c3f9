// A vector clock: for each agent of a cluster, the time up to which its accesses are known to be over.
#pragma once

#include <vector>

#include "code/lanes.h"

namespace ptxkit::emulator {

/// Something that accesses memory in an order of its own. Agents come in rows of 32. The first row stands for whole
/// blocks, a row for each warp follows, and then those that asynchronous operations are given.
using Agent = u32;

constexpr u32 row_of_warp(unsigned index_in_cluster) { return index_in_cluster + 1; }
constexpr Agent agent_at(u32 row, unsigned lane) { return row * kLanes + lane; }

/// The senses in which one access can be before another.
enum class Plane : u8 {
  Ran,          ///< It is over. Even relaxed synchronisation says so, and that protects a read from a later write.
  Visible,      ///< What it wrote has been released and acquired.
  AsyncShared,  ///< And has then passed a fence to the async proxy, for shared memory
  AsyncGlobal,  ///< or for global memory,
  TensorMap,    ///< or a releasing fence to the tensor-map proxy.
};

constexpr bool is_of_fence(Plane plane) { return plane != Plane::Ran && plane != Plane::Visible; }

class Clock {
 public:
  static constexpr unsigned kPlanes = 5;

  [[nodiscard]] const std::vector<Row>& rows(Plane plane) const { return planes_[static_cast<unsigned>(plane)]; }
  [[nodiscard]] u32 at(Plane plane, Agent agent) const {
    return agent / kLanes < rows(plane).size() ? rows(plane)[agent / kLanes][agent % kLanes] : 0;
  }
  [[nodiscard]] bool empty() const { return rows(Plane::Ran).empty(); }

  void raise(Plane plane, u32 row, Mask lanes, const Row& times);
  /// In both Ran and Visible.
  void raise(u32 row, Mask lanes, const Row& times);
  void join(const Clock& other);
  void join(Plane plane, const std::vector<Row>& others);
  /// Keeps its memory.
  void clear();

 private:
  std::array<std::vector<Row>, kPlanes> planes_;
};

}  // namespace ptxkit::emulator
