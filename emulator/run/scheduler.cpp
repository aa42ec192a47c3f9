#include "run/scheduler.h"

#include "run/deadlock.h"
#include "run/rendezvous.h"
#include "run/taint.h"

namespace ptxkit::emulator {
namespace {

// A cluster gives way after so many rounds of polling. Those count for more in which it may be waiting for another.
constexpr unsigned kPollingRounds = 32;
constexpr unsigned kGlobalPollWeight = 8;
// Warps that meet less often than this, say once at their end, each have the limit on effort to themselves.
constexpr u64 kRoundsBeforeSharing = 1024;
constexpr u64 kTaintedSlowdown = 4;

// Takes some lanes as far as they go before the warp must choose again.
class Follower {
 public:
  Follower(Warp& warp, const Path& path)
      : warp_(warp), steps_(warp.block.program.steps.data()), at_(path.step), frame_(path.frame), lanes_(path.lanes) {
    warp.enter_frame(frame_);
    for (const Path& other : warp.paths) {
      if (other.frame == frame_ && other.step > at_) next_path_ = std::min(next_path_, other.step);
    }
  }

  void follow() {
    Counts* const counts = warp_.block.counts.empty() ? nullptr : warp_.block.counts.data();
    u32 start = at_;
    while (at_ < next_path_) {
      if (counts == nullptr) run_plain_steps();
      if (at_ == next_path_) break;
      const Step& step = steps_[at_];
      warp_.step_index = at_;
      warp_.run.steps += step.starts_instruction ? 1 : 0;
      if (counts != nullptr && step.starts_instruction) [[unlikely]]
        ++counts[at_].warp_instructions;
      Mask active = lanes_;
      if (step.guard.type != Type::None) active &= lanes_with(*warp_.rows(step.guard)) ^ step.guard_flip;
      if (step.flow == Flow::Next) [[likely]] {
        run_step(warp_, step, active, lanes_);
        ++at_;
      } else {
        add_effort(start, at_ + 1);
        if (!steer(step, active)) return;
        start = at_;
      }
    }
    add_effort(start, at_);
    warp_.go_to(at_, frame_, lanes_);
  }

 private:
  // Most steps have no guard and steer nothing. This loop keeps its state in the host's registers.
  void run_plain_steps() {
    Warp& warp = warp_;
    const Mask lanes = lanes_;
    const u32 end = next_path_;
    u32 at = at_;
    for (const Step* step = steps_ + at;
         at < end && step->flow == Flow::Next && step->guard.type == Type::None && !warp.is_tainted; ++step, ++at) {
      warp.step_index = StepId(at);
      warp.run.steps += static_cast<u64>(step->starts_instruction);
      step->run(warp, *step, lanes);
    }
    at_ = StepId(at);
  }

  void add_effort(u32 begin, u32 end) {
    const std::vector<u64>& before = warp_.block.program.effort_before;
    warp_.run.effort += (before[end] - before[begin]) * (warp_.is_tainted ? kTaintedSlowdown : 1);
  }

  // Each of these returns whether the lanes go on together. If not, it has put them on their paths.
  bool steer(const Step& step, Mask active) {
    if (warp_.is_tainted)
      require_written(warp_, lanes_, step.guard,
                      step.flow == Flow::Branch ? "decides a branch" : "decides whether this runs");
    if (active == 0) {
      ++at_;
      return true;
    }
    return step.flow == Flow::Branch     ? branch(step, active)
           : step.flow == Flow::Transfer ? transfer(step, active)
                                         : meet(step, active);
  }

  bool branch(const Step& step, Mask taken) {
    const StepId target(step.immediate);
    const bool goes_back = target <= at_;
    if (goes_back) check_limits();
    const bool yields = goes_back && warp_.should_yield();
    if (taken == lanes_ && !yields && (!goes_back || warp_.paths.empty())) {
      at_ = target;
      return true;
    }
    warp_.go_to(at_.next(), frame_, lanes_ & ~taken);
    warp_.go_to(target, frame_, taken);
    if (yields) path_at(target).has_yielded = true;
    return false;
  }

  bool transfer(const Step& step, Mask active) {
    check_limits();
    warp_.go_to(at_.next(), frame_, lanes_ & ~active);
    run_step(warp_, step, active, lanes_);
    return false;
  }

  bool meet(const Step& step, Mask active) {
    const Mask waiting = run_if_complete(warp_, step, active, lanes_);
    if (waiting == 0 && warp_.wait == Wait::None) {
      ++at_;
      return true;
    }
    warp_.go_to(at_.next(), frame_, lanes_ & ~waiting);
    if (waiting == 0) return false;
    warp_.go_to(at_, frame_, waiting);
    path_at(at_).is_waiting = true;
    // It is counted when it runs.
    if (step.starts_instruction && !warp_.block.counts.empty()) --warp_.block.counts[at_].warp_instructions;
    return false;
  }

  Path& path_at(StepId step) {
    return *std::ranges::find_if(warp_.paths,
                                 [&](const Path& path) { return path.step == step && path.frame == frame_; });
  }

  void check_limits() const {
    const Launch& launch = warp_.block.launch;
    if (launch.first_faulty_cluster.load(std::memory_order_relaxed) < warp_.block.cluster.number) throw Cancelled{};
    launch.check_stop();
    if (warp_.run.steps - warp_.steps_excused > launch.options.max_steps) fail_step_limit(warp_, first_lane(lanes_));
    if (warp_.run.effort > launch.max_effort) fail_effort_limit(warp_, first_lane(lanes_), "a warp");
  }

  Warp& warp_;
  const Step* steps_;
  StepId at_;
  u32 frame_;
  Mask lanes_;
  StepId next_path_;
};

// Lanes in a call are behind those that wait for it to return.
bool is_behind(const Path& one, const Path& other) {
  return one.frame != other.frame ? one.frame > other.frame : one.step < other.step;
}

// Returns whether any lane moved.
bool run_warp(Warp& warp) {
  for (Path& path : warp.paths) path.has_yielded = false;
  bool has_moved = false;
  while (warp.wait == Wait::None) {
    if (meet_across_paths(warp)) continue;
    Path* next = nullptr;
    for (Path& path : warp.paths) {
      if (!path.is_waiting && !path.has_yielded && (next == nullptr || is_behind(path, *next))) next = &path;
    }
    if (next == nullptr) break;
    const Path chosen = std::exchange(*next, warp.paths.back());
    warp.paths.pop_back();
    Follower(warp, chosen).follow();
    has_moved = true;
  }
  return has_moved;
}

}  // namespace

bool run_cluster(Cluster& cluster) {
  for (unsigned polling_rounds = 0; polling_rounds < kPollingRounds;) {
    bool has_moved = false;
    bool has_yielded = false;
    u64 effort = 0;
    const Warp* last_live = nullptr;
    for (Warp* warp : cluster.warps) {
      has_moved |= run_warp(*warp);
      if (warp->live == 0) continue;
      has_yielded |= std::ranges::any_of(warp->paths, &Path::has_yielded);
      effort += warp->run.effort;
      last_live = warp;
    }
    if (last_live == nullptr) {
      cluster.queue.complete_all();
      return true;
    }
    if (!has_moved) fail_deadlock(cluster);
    if (++cluster.rounds > kRoundsBeforeSharing && effort / cluster.blocks.size() > cluster.launch.max_effort)
      fail_effort_limit(*last_live, first_lane(last_live->live), "a block");
    if (has_yielded) polling_rounds += cluster.has_polled_global ? kGlobalPollWeight : 1;
  }
  return false;
}

}  // namespace ptxkit::emulator
