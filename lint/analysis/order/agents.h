// The lanes of a warp that go through the same events know the same, and so the graph has one line for them all.
#pragma once

#include "analysis/order/events.h"

namespace ptxkit::lint {

using AgentId = Id<struct AgentTag>;

struct Agent {
  std::uint32_t block;
  std::uint32_t warp;
  std::uint32_t lanes;

  [[nodiscard]] std::uint32_t first_thread() const { return warp * kWarpSize + std::countr_zero(lanes); }
  [[nodiscard]] ThreadSet threads() const {
    ThreadSet threads;
    threads.set_warp(warp, lanes);
    return threads;
  }
  [[nodiscard]] bool is_among(const ThreadSet& threads) const { return (threads.lanes_of(warp) & lanes) != 0; }
};

/// An agent at a step.
struct Moment {
  AgentId agent;
  StepId step;
};

class Agents {
 public:
  Agents(const Walk& walk, const Events& events);

  [[nodiscard]] std::size_t size() const { return agents_.size(); }
  [[nodiscard]] const Agent& operator[](AgentId id) const { return agents_[id]; }
  [[nodiscard]] std::span<const AgentId> of_warp(std::uint32_t block, std::uint32_t warp) const {
    return std::span(ids_).subspan(starts_[block * warps_ + warp],
                                   starts_[block * warps_ + warp + 1] - starts_[block * warps_ + warp]);
  }
  [[nodiscard]] std::span<const AgentId> of_blocks(std::uint32_t first, std::uint32_t count = 1) const {
    return std::span(ids_).subspan(starts_[first * warps_],
                                   starts_[(first + count) * warps_] - starts_[first * warps_]);
  }
  [[nodiscard]] std::span<const AgentId> all() const { return ids_; }
  [[nodiscard]] AgentId of_thread(std::uint32_t block, std::uint32_t thread) const;
  [[nodiscard]] std::uint32_t warps_of_a_block() const { return warps_; }

 private:
  IdVector<AgentId, Agent> agents_;  // By block, and then by warp.
  std::vector<AgentId> ids_;
  std::vector<std::uint32_t> starts_;
  std::uint32_t warps_;
};

/// "thread 5", or "thread 5 of block 1".
std::string describe_thread(const Walk& walk, std::uint32_t block, std::uint32_t thread);

}  // namespace ptxkit::lint
