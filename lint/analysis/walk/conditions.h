// When an instruction runs: for which threads, and under which facts that only a run would know.
//
// Conditions form a tree, in which each narrows its parent, so the path to the root is an instruction's control
// dependence. Paths that join get their old condition back by a conservation law: a branch splits a weight between its
// sides at random, and where the weights add up to that of a common ancestor, all of its paths have arrived.
#pragma once

#include "analysis/walk/value.h"

namespace ptxkit::lint {

inline constexpr ConditionId kAlways{0};
inline constexpr ConditionId kNever{};
inline constexpr ThreadSetId kAllThreads{0};

/// How a fact can differ between threads, from the most harmless on.
enum class Uniformity : std::uint8_t {
  Uniform,
  GridBound,  ///< As `index < n` for an index into the whole grid: it holds for all threads of most blocks.
  Bound,      ///< As `tid < n`: it may hold for all.
  Divergent,  ///< Such as `data[tid] > 0` or `tid == leader`.
  Unknown,
};

/// The most facts that one condition may have and another lack. Past it, the two count as unrelated.
inline constexpr std::size_t kMostFacts = 256;

class Conditions {
 public:
  struct Fact {
    std::uint64_t identity = 0;  ///< The lowest bit negates it. 0 for no fact.
    Uniformity uniformity = Uniformity::Uniform;
    TableId table = kZeroTable;    ///< Threads that differ in this may differ in the fact.
    bool is_bound = false;         ///< It compares sizes.
    bool is_warp_aligned = false;  ///< Its bound is a multiple of 32.

    /// Of a predicate that is not known, and back.
    static Fact of(const Value& predicate);
    [[nodiscard]] Value as_predicate() const;
  };

  struct Node {
    Fact fact;
    InstructionId instruction;  ///< The branch or guarded instruction that made it.
    ConditionId parent = kNever;
    ConditionId last_fact = kNever;    ///< The nearest node with a fact, this one included.
    ConditionId last_split = kAlways;  ///< Likewise, the nearest that not all threads of its parent may pass.
    ConditionId jump = kAlways;        ///< A far ancestor, for searches in logarithmic time.
    std::uint32_t depth = 0;
    ThreadSetId threads = kAllThreads;
    std::uint32_t varying_facts = 0;         ///< From the root on,
    Uniformity worst = Uniformity::Uniform;  ///< likewise,
    bool has_uniform_bound = false;          ///< and likewise.
    std::uint64_t weight = 0;
  };

  /// How the facts of two conditions compare. Their threads play no part.
  struct Relation {
    bool contradict = false;
    ConditionId only_first = kNever;  ///< The outermost node with a fact that the other lacks.
    ConditionId only_second = kNever;
    Uniformity first_worst = Uniformity::Uniform;  ///< Among those facts.
    Uniformity second_worst = Uniformity::Uniform;

    /// Facts that look unrelated may exclude each other, so only one side may have any of its own.
    [[nodiscard]] bool can_both_hold() const { return !contradict && (only_first == kNever || only_second == kNever); }
  };

  /// A way into a block.
  struct Path {
    ConditionId condition = kNever;
    std::uint64_t weight = 0;
  };

  Conditions(const ThreadSet& all, Cutoffs& cutoffs);

  [[nodiscard]] const Node& operator[](ConditionId condition) const { return nodes_[condition]; }
  [[nodiscard]] const ThreadSet& threads_of(ConditionId condition) const { return sets_[nodes_[condition].threads]; }

  [[nodiscard]] const ThreadSet& set(ThreadSetId id) const { return sets_[id]; }

  /// Each returns the condition itself if nothing changes, and kNever if nothing is left.
  ConditionId narrow(ConditionId condition, const ThreadSet& threads, InstructionId instruction);
  ConditionId narrow(ConditionId condition, const Fact& fact, InstructionId instruction);

  /// The path into a function that is called under this condition.
  Path enter(ConditionId condition) {
    if (nodes_[condition].weight == 0) nodes_[condition].weight = mix(1, condition);
    return {condition, nodes_[condition].weight};
  }
  /// The paths of a branch, whose conditions `narrow` has just made from the path's.
  std::pair<Path, Path> split(Path path, ConditionId first, ConditionId second);
  Path join(Path first, Path second);

  [[nodiscard]] bool partition_parent(ConditionId first, ConditionId second) const {
    const ConditionId parent = nodes_[first].parent;
    return parent == nodes_[second].parent && parent != kNever && nodes_[first].weight != 0 &&
           nodes_[second].weight != 0 && nodes_[first].weight + nodes_[second].weight == nodes_[parent].weight;
  }
  [[nodiscard]] bool has_fact(ConditionId condition, const Fact& fact) const;
  [[nodiscard]] bool is_ancestor(ConditionId ancestor, ConditionId condition) const {
    if (ancestor >= condition) return ancestor == condition;
    if (condition < subtrees_.size())
      return subtrees_[condition].first - subtrees_[ancestor].first < subtrees_[ancestor].count;
    return ancestor_at(condition, nodes_[ancestor].depth) == ancestor;
  }
  /// Makes `is_ancestor` take constant time for the conditions that there are now.
  void index();
  [[nodiscard]] ConditionId common_ancestor(ConditionId first, ConditionId second) const;
  [[nodiscard]] Relation relate(ConditionId first, ConditionId second) const;

  /// What is left of `pending` once something that ends it has run under `ending`. In doubt, nothing is.
  /// This looks at facts alone, and says kNever if `ending` has none that `pending` lacks. Of several such facts, it
  /// negates the outermost.
  ConditionId path_bypassing(ConditionId pending, ConditionId ending);
  /// The same, but only if whole blocks take that path. Threads that go round it alone may have no need of it.
  ConditionId uniform_path_bypassing(ConditionId pending, ConditionId ending);

 private:
  /// Equal sets get one id, so that what is derived from a set is worked out once.
  ThreadSetId intern(const ThreadSet& threads);
  ConditionId add(ConditionId parent, const Fact& fact, ThreadSetId threads, InstructionId instruction);
  /// The node, from `condition` up, that has the fact or its negation; or kNever.
  [[nodiscard]] ConditionId find_fact(ConditionId condition, const Fact& fact) const;
  [[nodiscard]] ConditionId ancestor_at(ConditionId condition, std::uint32_t depth) const;
  [[nodiscard]] ConditionId fact_before(ConditionId fact) const { return nodes_[nodes_[fact].parent].last_fact; }

  IdVector<ConditionId, Node> nodes_;
  IdVector<ThreadSetId, ThreadSet> sets_;
  std::unordered_map<std::uint64_t, ThreadSetId> set_ids_;
  IdVector<ConditionId, Range> subtrees_;  ///< In preorder.
  /// The nodes that have a fact or its negation, oldest first. Only long paths need it, so it is filled on demand.
  mutable std::unordered_map<std::uint64_t, std::vector<ConditionId>> nodes_with_fact_;
  mutable ConditionId first_unlisted_ = kAlways;
  std::array<ConditionId, 3> last_bypass_;  ///< A question and its answer. Neighbours mostly ask the same.
  Cutoffs& cutoffs_;
};

}  // namespace ptxkit::lint
