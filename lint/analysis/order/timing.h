// What is over when, as the search for races asks it. A directed walk has the graph's clocks. On every path at once,
// the order of the steps says who has met, and the graph only counts groups.
#pragma once

#include "analysis/order/inquiry.h"

namespace ptxkit::lint {

/// One agent's part in an access.
struct Side {
  const MemoryAccess& access;
  AgentId agent;

  [[nodiscard]] Moment start() const { return {agent, access.step}; }
};

class Timing {
 public:
  explicit Timing(Inquiry& inquiry) : inquiry_(inquiry), walk_(inquiry.walk) {}

  /// To be called for each event before the present access.
  void pass(const Event& event) {
    if (event.kind == Event::Kind::WarpMeeting) warps_met_at_ = event.step + 1;
    if (event.kind == Event::Kind::Unknown || event.kind == Event::Kind::BlockMeeting) block_met_at_ = event.step + 1;
  }
  [[nodiscard]] bool have_warps_met_since(StepId step) const { return !inquiry_.is_directed && step < warps_met_at_; }

  /// Makes it the present access of a directed walk, and says whether any agent comes to it.
  bool find_common_knowledge(const MemoryAccess& access);
  /// Whether it is over for all the agents of the present access.
  bool is_commonly_known(const MemoryAccess& access);
  /// A copy's reads of global memory are taken to happen as it starts.
  [[nodiscard]] bool is_asynchronous(const MemoryAccess& access) const;
  /// The paths on which one side may not be over at a moment of another thread, or of its own.
  ConditionId goes_on_under(const Side& side, Moment moment, bool is_own);
  /// Whether an asynchronous access is over for all who meet at that step.
  bool has_ended_by(const MemoryAccess& access, StepId meeting);
  /// Whether a write and a read in two blocks lie on either side of a flag. Other blocks are taken to have other data.
  bool is_handed_over(const MemoryAccess& write, const MemoryAccess& read);
  /// A load that goes round the L1 cache sees what was released, with no acquire of its own.
  bool sees_without_acquire(const Side& write, const Side& read);
  /// Whether it is a cp.async that its own thread has waited for, so that the other needs only a barrier.
  bool has_landed(const Side& copy, const Side& other);
  /// Whether `user` lacks a wait for `started`, as against a barrier before one of the two.
  bool lacks_wait(const Side& started, const Side& user);

 private:
  // The time of a line that is known at a moment. `is_own` if the line's agent is the very thread.
  std::uint32_t time_of(std::uint32_t line, Moment moment, bool is_own);

  Inquiry& inquiry_;
  const Walk& walk_;
  std::vector<const Clock*> common_clocks_;
  std::vector<std::uint32_t> common_times_;            // By agent, the least time in those clocks.
  std::uint32_t warps_met_at_ = 0, block_met_at_ = 0;  // One past the step.
};

}  // namespace ptxkit::lint
