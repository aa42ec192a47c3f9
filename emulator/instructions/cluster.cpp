// The cluster's barrier, and addresses in the shared memory of its blocks.
#include "instructions/families.h"
#include "state/faults.h"

namespace ptxkit::emulator {
namespace {

constexpr Meeting kClusterBarrier{Meeting::Kind::ClusterBarrier};

void arrive_at_cluster(Warp& warp, const Step&, Mask) {
  if (std::exchange(warp.owes_cluster_wait, true)) {
    fail(warp, first_lane(warp.live),
         {kDivergentBarrier, "arrives at the cluster's barrier a second time, with no wait between",
          "follow each 'barrier.cluster.arrive' with a 'barrier.cluster.wait'"});
  }
  ++warp.cluster_phase;
  if (warp.observer != nullptr) warp.observer->arrive(warp, warp.all, kClusterBarrier);
  open_cluster_barrier(warp.block.cluster);
}

void leave_cluster_barrier(Warp& warp) {
  warp.wait = Wait::None;
  warp.owes_cluster_wait = false;
  warp.last_store = {};
  if (warp.observer != nullptr) warp.observer->wait(warp, warp.all, kClusterBarrier);
}

void wait_for_cluster(Warp& warp, const Step&, Mask) {
  warp.start_waiting(Wait::ClusterBarrier);
  if (warp.owes_cluster_wait && warp.cluster_phase == warp.block.cluster.barrier_phase) leave_cluster_barrier(warp);
}

u64 window_of(const Step& step) { return step.signature->space() == Space::Generic ? kGenericWindows : 0; }

// A rank that the cluster lacks gives an address at which nothing lies.
u64 map_address(const Step& step, u64 address, u64 rank, u64, u64) {
  constexpr u64 kLastRank = (kWindowBytes >> kRankShift) - 2;
  return window_of(step) + address_in_cluster(std::min(rank, kLastRank), offset_in_block(address));
}

u64 rank_of_address(const Step& step, u64 address, u64 own_rank, u64, u64) {
  const u32 named = static_cast<u32>(address - window_of(step)) >> kRankShift;
  return named == 0 ? own_rank : named - 1;
}

}  // namespace

void open_cluster_barrier(Cluster& cluster) {
  bool has_arrivals = false;
  for (const Warp* warp : cluster.warps) {
    const bool has_arrived = warp->cluster_phase > cluster.barrier_phase;
    if (!has_arrived && warp->live != 0) return;
    has_arrivals |= has_arrived;
  }
  if (!has_arrivals) return;
  ++cluster.barrier_phase;
  if (cluster.observer) cluster.observer->complete(kClusterBarrier);
  for (Warp* warp : cluster.warps) {
    if (warp->wait == Wait::ClusterBarrier) leave_cluster_barrier(*warp);
  }
}

void lower_cluster(Lowering& to) {
  if (to.op() == Op::Mapa) return to.finish(to.compute(map_address, to.type(), to.sources()));
  if (to.op() == Op::Getctarank)
    return to.finish(to.compute(rank_of_address, Type::U32, {to.in(Role::A), read_own_rank(to)}));
  Step& step = to.emit(to.effects().kind == Effect::BarrierArrive ? arrive_at_cluster : wait_for_cluster, {}, {});
  step.flow = to.has(Mod::Aligned) ? Flow::Aligned : Flow::Whole;
}

}  // namespace ptxkit::emulator
