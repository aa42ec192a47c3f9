// The questions that are put to one walk and its graph. Each has a file.
#pragma once

#include "analysis/order/access_list.h"
#include "analysis/order/graph.h"
#include "analysis/order/witness.h"

namespace ptxkit::lint {

class Inquiry {
 public:
  explicit Inquiry(Walk& walk);

  /// Most functions have no two accesses that meet, and so need neither.
  const Agents& agents() { return agents_ ? *agents_ : agents_.emplace(walk, events); }
  const Graph& graph() { return graph_ ? *graph_ : graph_.emplace(walk, events, agents()); }
  [[nodiscard]] bool has_run_out() const { return budget.is_spent() || (graph_ && graph_->has_run_out); }

  [[nodiscard]] const isa::Effects& effects_of(const MemoryAccess& access) const {
    return walk.instruction_at(access.step).effects();
  }
  /// Whether it moves data at a place that can be compared with others.
  [[nodiscard]] bool is_in_shared(const MemoryAccess& access) const;
  [[nodiscard]] bool is_in_global(const MemoryAccess& access) const;
  /// Roles that are walked one after the other can be compared only in a directed walk.
  [[nodiscard]] bool are_comparable(const MemoryAccess& first, const MemoryAccess& second) const {
    return is_directed || !(events.has_roles || events.has_flags) ||
           !(walk.threads_at(first.step) & walk.threads_at(second.step)).none();
  }

  /// Calls `visit` for the agents of two accesses that may meet, those of different warps first, until it returns true.
  template <typename Visit>
  bool any_meeting(const MemoryAccess& first, const MemoryAccess& second, const Sharing& sharing, const Visit& visit) {
    for (const bool is_one_warp : {false, true}) {
      for (const AgentId later : agents().of_blocks(second.block)) {
        const Agent& agent = agents()[later];
        std::uint32_t warps = sharing.warps[agent.warp] & (is_one_warp ? 1U << agent.warp : ~(1U << agent.warp));
        if (warps == 0 || !agent.is_among(walk.threads_at(second.step))) continue;
        for (; warps != 0 && !budget.is_spent(); warps &= warps - 1) {
          for (const AgentId earlier : agents().of_warp(first.block, std::countr_zero(warps))) {
            budget.spend(kWorkPerMeeting);
            if (agents()[earlier].is_among(walk.threads_at(first.step)) && visit(earlier, later)) return true;
          }
        }
      }
    }
    return false;
  }

  [[nodiscard]] Site site_of(const MemoryAccess& access, std::uint32_t thread) const;
  /// Adds a hazard at `access`. An instruction gets only one.
  Hazard& report(Hazard::Kind kind, const MemoryAccess& access, const MemoryAccess& other, ThreadPair threads);
  [[nodiscard]] bool has_reported(StepId step) const { return reported.contains(&walk.instruction_at(step)); }

  Walk& walk;
  const bool is_directed;
  const Events events;
  WorkBudget budget;
  Overlaps overlaps;
  Witness witness;
  std::vector<Hazard> hazards;
  std::set<const isa::Instruction*> reported;  ///< By the present question.

 private:
  static constexpr std::size_t kWorkPerMeeting = 32;

  std::optional<Agents> agents_;
  std::optional<Graph> graph_;
};

/// Accesses that nothing orders, and those that come while an asynchronous operation goes on.
void find_races(Inquiry& inquiry);
/// Reads through the asynchronous proxy, and through the read-only cache, of what was stored the ordinary way.
void find_unfenced_reads(Inquiry& inquiry);
void find_stale_reads(Inquiry& inquiry);
/// Uses of mbarriers' bytes, of shared memory and of tensor memory, outside their lives.
void find_untimely_uses(Inquiry& inquiry);

}  // namespace ptxkit::lint
