#include "sanitizer/meetings.h"

#include <fmt/format.h>

#include "state/faults.h"

namespace ptxkit::emulator {

void Meetings::forget_past() {
  for (auto& [name, phases] : phases_) {
    phases.arrived.clear();
    phases.completed.clear();
    phases.current.clear();
    phases.previous.clear();
  }
}

void Meetings::renew(u32 mbarrier) {
  Phases& phases = phases_of({Meeting::Kind::Mbarrier, mbarrier});
  phases.arrived.clear();
  phases.completed.clear();
  phases.is_unseen = false;
}

Agent Meetings::agent_of_copies(u32 mbarrier) {
  Agent& agent = phases_of({Meeting::Kind::Mbarrier, mbarrier}).copies;
  if (agent == 0) agent = order_.add_agent();
  return agent;
}

void Meetings::send(const Warp& warp, unsigned lane, u32 mbarrier) {
  order_.release_relaxed(warp.index_in_cluster, lane_bit(lane), phases_of({Meeting::Kind::Mbarrier, mbarrier}).arrived);
}

void Meetings::release(const Warp& warp, Mask lanes, Clock& into) {
  if (warp.step().effects().order == isa::Order::Relaxed)
    return order_.release_relaxed(warp.index_in_cluster, lanes, into);
  order_.release(warp.index_in_cluster, lanes, into);
}

// A barrier only counts. An arrival that could have come before the end of the last phase could have counted there.
void Meetings::arrive_at_barrier(Warp& warp, Mask lanes, Phases& phases) {
  const Program& program = warp.block.program;
  const Agent thread = agent_of(warp, first_lane(lanes));
  // A warp may arrive and then wait, as the first warpgroup of FlashAttention does to let itself through.
  for (const Arrival& other : phases.current) {
    if (warp.wait != Wait::None || other.thread / kLanes != thread / kLanes) continue;
    fail(warp, first_lane(lanes),
         {kDivergentBarrier,
          fmt::format("arrives at barrier {} a second time, before it has opened", warp.barrier),
          "wait for the other threads, at another barrier, between two arrivals",
          {note_at(program, other.step, "it first arrives here")}});
  }
  for (const Arrival& other : phases.previous) {
    bool is_after = false;
    for (const unsigned lane : Each{lanes})
      is_after = is_after || order_.is_before(Plane::Ran, other.thread, other.time, agent_of(warp, lane));
    if (is_after) continue;
    const Warp& earlier = *warp.block.cluster.warps[other.thread / kLanes - 1];
    fail(warp, first_lane(lanes),
         {kDivergentBarrier,
          fmt::format("arrives at barrier {} with nothing to order that after its last use, by {}", warp.barrier,
                      name_threads(earlier, earlier.all)),
          "give each group of warps a barrier of its own, and wait between two arrivals",
          {note_at(program, other.step, "they arrive here, and could be counted together with it")}});
  }
  phases.current.push_back({thread, order_.now(), warp.step_index});
  // Those that wait cannot learn more, so they are left until the barrier opens.
  if (warp.wait == Wait::None) order_.release(warp.index_in_cluster, warp.all, phases.arrived);
}

void Meetings::arrive(Warp& warp, Mask lanes, Meeting meeting) {
  Phases& phases = phases_of(meeting);
  if (meeting.kind == Meeting::Kind::Barrier) return arrive_at_barrier(warp, lanes, phases);
  if (phases.is_unseen) {
    const Mbarrier& mbarrier = warp.block.cluster.mbarriers.at(meeting.name);
    fail(warp, first_lane(lanes),
         {kMbarrierMisuse,
          fmt::format("arrives in a new phase of the mbarrier at {}, though no wait has seen the last one end",
                      mbarrier.name(warp)),
          "a waiter could miss a whole phase; check the count of arrivals, and that each phase is waited for",
          {note_at(warp.block.program, phases.last_arrival, "the last phase has an arrival here"),
           mbarrier.describe(warp)}});
  }
  phases.last_arrival = warp.step_index;
  release(warp, lanes, phases.arrived);
  if (warp.step().op() == isa::Op::CpAsyncArrive)
    phases.arrived.raise(order_.row_of_engine(warp.index_in_cluster, Engine::Copy), lanes, broadcast(order_.now()));
}

bool Meetings::open_barrier(const Block& block, unsigned number, Phases& phases) {
  Mask waiting = 0;
  for (const Warp& warp : block.warps)
    waiting |= Mask{warp.wait == Wait::Barrier && warp.barrier == number} << warp.index;
  const Barrier& barrier = block.barriers[number];
  const bool is_for_all = barrier.needed == block.warps.size();
  const bool has_all_waiting = is_for_all && waiting == barrier.arrived && waiting == block.live_warps;
  phases.previous.clear();
  if (has_all_waiting) {
    order_.synchronize_block(block.rank);
  } else {
    // Warps that have exited count as having arrived at a barrier for all.
    const auto absent =
        static_cast<Mask>(is_for_all ? low_bits(block.warps.size()) & ~barrier.arrived & ~block.live_warps : 0);
    for (const unsigned index : Each{waiting | absent})
      order_.release(block.warps[index].index_in_cluster, block.warps[index].all, phases.arrived);
    for (const unsigned index : Each{waiting})
      order_.acquire(block.warps[index].index_in_cluster, block.warps[index].all, phases.arrived);
    phases.previous.swap(phases.current);
  }
  phases.current.clear();
  phases.arrived.clear();
  return has_all_waiting;
}

bool Meetings::complete(const Cluster& cluster, Meeting meeting) {
  Phases& phases = phases_of(meeting);
  if (meeting.kind == Meeting::Kind::Barrier)
    return open_barrier(cluster.blocks[(meeting.name >> kRankShift) - 1], offset_in_block(meeting.name), phases);
  if (meeting.kind == Meeting::Kind::ClusterBarrier) {
    for (const Warp* warp : cluster.warps) {
      if (warp->cluster_phase < cluster.barrier_phase)
        order_.release(warp->index_in_cluster, warp->all, phases.arrived);
    }
  }
  if (phases.copies != 0)
    phases.arrived.raise(phases.copies / kLanes, lane_bit(phases.copies % kLanes), broadcast(order_.now()));
  phases.completed.join(phases.arrived);
  phases.arrived.clear();
  phases.is_unseen = meeting.kind == Meeting::Kind::Mbarrier;
  return false;
}

void Meetings::wait(Warp& warp, Mask lanes, Meeting meeting) {
  Phases& phases = phases_of(meeting);
  phases.is_unseen = false;
  if (warp.step().effects().order == isa::Order::Relaxed)
    return order_.acquire_relaxed(warp.index_in_cluster, lanes, phases.completed);
  order_.acquire(warp.index_in_cluster, lanes, phases.completed);
}

}  // namespace ptxkit::emulator
