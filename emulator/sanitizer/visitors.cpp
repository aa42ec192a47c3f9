#include "sanitizer/visitors.h"

#include "state/faults.h"

namespace ptxkit::emulator {

void Visitors::add(Agent agent, u32 time, StepId step, bool is_remote) {
  if (visits_.size() <= agent) visits_.resize(round_up(agent + 1, kLanes));
  visits_[agent] = {time, step, is_remote};
}

void Visitors::see_off(const Ordering& order, const Warp& last, unsigned lane) const {
  if (visits_.empty()) return;
  Clock known;
  for (const Warp& warp : last.block.warps) order.release(warp.index_in_cluster, warp.all, known);
  for (Agent agent = 0; agent < visits_.size(); ++agent) {
    const Visit& visit = visits_[agent];
    if (visit.time <= order.start() || order.is_known(known, Plane::Ran, agent, visit.time)) continue;
    if (visit.is_remote) {
      fail(last, lane,
           {kClusterExit,
            "is the last of its block to exit, while another block may still use its shared memory",
            "keep the block from exiting until its peers are done with it, as with a last 'barrier.cluster'",
            {note_at(last.block.program, visit.step, "the other block uses it here")}});
    }
    fail(last, lane,
         {kMissingWait,
          "is the last of its block to exit, while a copy may still use its shared memory",
          "wait for the copy first: for its mbarrier, or with 'cp.async.bulk.wait_group.read'",
          {note_at(last.block.program, visit.step, "the copy starts here")}});
  }
}

}  // namespace ptxkit::emulator
