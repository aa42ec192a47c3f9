// What is running: a launch has clusters, a cluster has blocks, and a block has warps.
#pragma once

#include <atomic>
#include <deque>
#include <string>

#include "ptxkit/emulator/machine.h"
#include "state/async_queue.h"
#include "state/heap.h"
#include "state/image.h"
#include "state/mbarrier.h"
#include "state/observer.h"
#include "state/warp.h"

namespace ptxkit::emulator {

inline constexpr unsigned kWarpsOfAWarpgroup = 4;

constexpr u64 volume(const isa::Extent& extent) { return u64{extent[0]} * extent[1] * extent[2]; }

/// Numbers run along x first.
constexpr isa::Extent position_in(const isa::Extent& extent, u64 number) {
  return {static_cast<u32>(number % extent[0]), static_cast<u32>(number / extent[0] % extent[1]),
          static_cast<u32>(number / extent[0] / extent[1])};
}

/// What all clusters of a launch share. A launch without clusters has them of one block.
struct Launch {
  const Program& program;
  const Image& image;
  const CpuOptions& options;
  const DriverSettings& settings;
  GlobalMemory& global;
  Heap& heap;
  LaunchShape shape;
  Segment parameters;
  u64 number = 0;     ///< %gridid
  u64 stride = 1;     ///< From one cluster that runs to the next. Only a survey skips any.
  u64 workspace = 0;  ///< Of a cooperative launch: where its grid barrier lies.
  isa::Extent cluster = shape.cluster.value_or(isa::Extent{1, 1, 1});
  isa::Extent clusters{shape.grid[0] / cluster[0], shape.grid[1] / cluster[1], shape.grid[2] / cluster[2]};
  unsigned warps_of_a_block = round_up(volume(shape.block), kLanes) / kLanes;
  /// Instructions differ a thousandfold in cost, and the warps of a block may share an endless loop. So the default
  /// limit on steps comes with one on effort, which a few seconds reach. A limit that the user chose stands alone.
  u64 max_effort = options.max_steps == CpuOptions{}.max_steps ? 1'500'000'000 : UINT64_MAX;
  std::mutex atomics{};  ///< Held for every atomic or strong access to global memory.
  std::atomic<u64> first_faulty_cluster = UINT64_MAX;
  const std::atomic<bool>* stop = nullptr;

  void check_stop() const {
    if (stop != nullptr && stop->load(std::memory_order_relaxed)) throw Error("the launch was stopped");
  }
  [[nodiscard]] isa::Extent block_position(u64 cluster_number, unsigned rank) const;
};

struct Barrier {
  Mask arrived = 0;  ///< One bit a warp.
  u32 arrivals = 0;  ///< Of warps. One that does not wait may arrive twice.
  u32 needed = 0;    ///< Warps.
  u32 votes_for = 0;
  u32 votes = 0;
};

class Block {
 public:
  static constexpr unsigned kBarriers = 16;
  static constexpr std::size_t kMaxOutputBytes = std::size_t{64} << 20;
  static constexpr u64 kMaxStateBytes = u64{512} << 20;

  Block(Cluster& cluster, unsigned rank);

  /// Becomes its rank's block of the cluster, about to start.
  void reset();

  [[nodiscard]] bool has_exited() const { return live_warps == 0; }
  [[nodiscard]] u64 host_bytes() const { return state_bytes + shared_bytes_.size(); }

  Cluster& cluster;
  Launch& launch;
  const Program& program;
  const unsigned rank;
  isa::Extent position{};
  std::deque<Warp> warps;
  Mask live_warps = 0;
  Segment shared;
  std::array<Barrier, kBarriers> barriers;
  u32 spare_registers = 0;  ///< That warps have given back, for each lane.
  std::string output;
  std::vector<Counts> counts;  ///< By step. Empty unless the launch is counted.
  u64 state_bytes = 0;         ///< What its registers and local memory take on the host, shadows aside.

 private:
  std::vector<u8> shared_bytes_;
};

class Cluster {
 public:
  Cluster(Launch& launch, std::unique_ptr<Observer> observer);

  /// Becomes the cluster with this number in the grid, about to start.
  void reset(u64 new_number);

  /// The block that an address in shared memory names, or null.
  [[nodiscard]] Block* owner_of(const Warp& user, u32 shared_address) {
    const u32 named = shared_address >> kRankShift;
    return named == 0 ? &user.block : named <= blocks.size() ? &blocks[named - 1] : nullptr;
  }
  [[nodiscard]] Warp& first_live_warp() const;
  [[nodiscard]] u64 host_bytes() const;

  Launch& launch;
  const std::unique_ptr<Observer> observer;
  u64 number = 0;
  std::deque<Block> blocks;
  std::vector<Warp*> warps;  ///< Of all its blocks.
  AsyncQueue queue;
  std::unordered_map<u32, Mbarrier> mbarriers;  ///< By their addresses in the cluster.
  u32 barrier_phase = 0;                        ///< How often all have arrived at its barrier.
  std::map<u64, Counts> buffer_counts;          ///< By the address of the allocation.
  u64 rounds = 0;                               ///< In which each warp had a turn.
  u64 hash = 0;                                 ///< Of its registers, when it last gave way to other clusters.
  bool has_polled_global = false;               ///< Since then, it has read what another cluster may change.
};

}  // namespace ptxkit::emulator
