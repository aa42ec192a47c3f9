#include "sanitizer/ordering.h"

#include <span>
#include <utility>

namespace ptxkit::emulator {

Ordering::Ordering(unsigned blocks, unsigned warps_of_a_block)
    : warps_(std::size_t{blocks} * warps_of_a_block), blocks_(blocks), rows_(row_of_warp(warps_.size())) {
  for (unsigned warp = 0; warp < warps_.size(); ++warp) warps_[warp].block = warp / warps_of_a_block;
}

void Ordering::forget_past(bool rewinds) {
  start_ = now_ = rewinds ? 0 : now_;
  for (BlockClock& block : blocks_) {
    block.clock.clear();
    block.floor = start_;
  }
  for (WarpClocks& warp : warps_) {
    drop_groups(warp, kAllLanes);
    warp.fenced.clear();
    warp.unfenced.clear();
    warp.converged = warp.reads_done = 0;
    warp.has_finished = false;
    for (EngineState& engine : std::span(warp.engines).first(rewinds ? warp.engines.size() : 0)) engine.done = {};
  }
}

u32 Ordering::row_of_engine(unsigned warp, Engine engine) {
  u32& row = warps_[warp].engines[static_cast<unsigned>(engine)].row;
  if (row == 0) row = rows_++;
  return row;
}

Agent Ordering::add_agent() {
  if (next_agent_ % kLanes == 0) next_agent_ = agent_at(rows_++, 0);
  return next_agent_++;
}

u32 Ordering::latest_known(const Clock& clock, Plane plane, unsigned warp) const {
  const u32 row = row_of_warp(warp);
  return std::max(clock.at(plane, warps_[warp].block),
                  row < clock.rows(plane).size() ? std::ranges::max(clock.rows(plane)[row]) : 0);
}

Ordering::Group& Ordering::add_group(WarpClocks& warp, Mask lanes, const Clock& start) {
  Clock clock;
  if (!spare_.empty()) {
    clock = std::move(spare_.back());
    spare_.pop_back();
  }
  clock = start;
  return warp.groups.emplace_back(Group{lanes, std::move(clock)});
}

void Ordering::drop_groups(WarpClocks& warp, Mask lanes) {
  for (Group& group : warp.groups) {
    group.lanes &= ~lanes;
    if (group.lanes == 0) spare_.push_back(std::move(group.clock));
  }
  std::erase_if(warp.groups, [](const Group& group) { return group.lanes == 0; });
}

template <typename Change>
void Ordering::change_clocks(unsigned warp, Mask lanes, const Change& change) {
  WarpClocks& own = warps_[warp];
  for (std::size_t at = 0, count = own.groups.size(); at < count; ++at) {
    const Mask common = own.groups[at].lanes & lanes;
    if (common == 0) continue;
    if (common != own.groups[at].lanes) add_group(own, own.groups[at].lanes & ~lanes, own.groups[at].clock);
    own.groups[at].lanes = common;
    change(own.groups[at].clock);
    lanes &= ~common;
  }
  if (lanes != 0) change(add_group(own, lanes, blocks_[own.block].clock).clock);
}

void Ordering::release(unsigned warp, Mask lanes, Clock& into) const {
  const WarpClocks& own = warps_[warp];
  Mask rest = lanes;
  for (const Group& group : own.groups) {
    if ((group.lanes & lanes) != 0) into.join(group.clock);
    rest &= ~group.lanes;
  }
  if (rest != 0) into.join(blocks_[own.block].clock);
  Row times = broadcast(own.converged);
  blend(times, broadcast(now_), lanes);
  into.raise(row_of_warp(warp), kAllLanes, times);
  for (const EngineState& engine : own.engines) {
    if (own.has_finished && engine.row != 0) into.raise(engine.row, lanes, engine.done);
  }
}

void Ordering::release_relaxed(unsigned warp, Mask lanes, Clock& into) {
  scratch_.clear();
  release(warp, lanes, scratch_);
  into.join(Plane::Ran, scratch_.rows(Plane::Ran));
  into.join(warps_[warp].fenced);
}

void Ordering::acquire(unsigned warp, Mask lanes, const Clock& from) {
  if (!from.empty()) change_clocks(warp, lanes, [&](Clock& clock) { clock.join(from); });
}

void Ordering::acquire_relaxed(unsigned warp, Mask lanes, const Clock& from) {
  if (from.empty()) return;
  change_clocks(warp, lanes, [&](Clock& clock) { clock.join(Plane::Ran, from.rows(Plane::Ran)); });
  warps_[warp].unfenced.join(from);
}

void Ordering::fence(unsigned warp, Mask lanes, bool acquires, bool releases) {
  if (acquires) acquire(warp, lanes, warps_[warp].unfenced);
  if (releases) release(warp, lanes, warps_[warp].fenced);
}

void Ordering::pass_fence(unsigned warp, Mask lanes, Plane plane) {
  scratch_.clear();
  release(warp, lanes, scratch_);
  change_clocks(warp, lanes, [&](Clock& clock) { clock.join(plane, scratch_.rows(Plane::Visible)); });
}

void Ordering::finish(unsigned warp, Mask lanes, Engine engine, u32 time) {
  Row& done = warps_[warp].engines[static_cast<unsigned>(engine)].done;
  for (const unsigned lane : Each{lanes}) done[lane] = std::max(done[lane], time);
  warps_[warp].has_finished = true;
}

void Ordering::learn(unsigned warp, Mask lanes, Agent agent, u32 time) {
  change_clocks(warp, lanes,
                [&](Clock& clock) { clock.raise(agent / kLanes, lane_bit(agent % kLanes), broadcast(time)); });
}

void Ordering::synchronize_lanes(unsigned warp, Mask lanes, bool is_whole_warp) {
  WarpClocks& own = warps_[warp];
  const bool has_one_clock = own.groups.empty() || (lanes & ~own.groups.front().lanes) == 0;
  if (is_whole_warp) own.converged = now_;
  if (is_whole_warp && has_one_clock && !own.has_finished) return;
  scratch_.clear();
  release(warp, lanes, scratch_);
  drop_groups(own, lanes);
  add_group(own, lanes, scratch_);
  own.has_finished &= !is_whole_warp;
}

void Ordering::synchronize_block(unsigned block) {
  BlockClock& all = blocks_[block];
  const std::size_t count = warps_.size() / blocks_.size();
  for (WarpClocks& warp : std::span(warps_).subspan(block * count, count)) {
    for (const Group& group : warp.groups) all.clock.join(group.clock);
    drop_groups(warp, kAllLanes);
    if (!std::exchange(warp.has_finished, false)) continue;
    for (const EngineState& engine : warp.engines) {
      if (engine.row != 0) all.clock.raise(engine.row, kAllLanes, engine.done);
    }
  }
  all.floor = now_;
  all.clock.raise(0, lane_bit(block), broadcast(now_));
}

}  // namespace ptxkit::emulator
