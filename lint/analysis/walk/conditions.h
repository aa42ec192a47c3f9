// When an instruction runs: for which threads, and under which facts that only a run would know.
//
// Conditions form a tree, in which each narrows its parent, so the path to the root is an instruction's control
// dependence. Paths that join get their old condition back by a conservation law: a branch splits a weight between its
// sides at random, and where the weights add up to that of a common ancestor, all of its paths have arrived.
#pragma once

#include "analysis/walk/value.h"

namespace ptxkit::lint {

using Condition = std::uint32_t;
inline constexpr Condition kAlways = 0;
inline constexpr Condition kNever = kNone;

/// How a fact can differ between threads, from the most harmless on.
enum class Variation : std::uint8_t {
  None,
  GridBound,  ///< As `index < n` for an index into the whole grid: it holds for all threads of most blocks.
  Bound,      ///< As `tid < n`: it may hold for all.
  ByThread,   ///< Such as `data[tid] > 0` or `tid == leader`.
  Unknown,
};

class Conditions {
 public:
  struct Fact {
    std::uint64_t identity = 0;  ///< The lowest bit negates it. 0 for no fact.
    Variation variation = Variation::None;
    TableId table = 0;               ///< Threads that differ in this may differ in the fact.
    bool is_bound = false;           ///< It compares sizes.
    bool keeps_warps_whole = false;  ///< Its bound is a multiple of 32.
  };

  struct Node {
    Fact fact;
    std::uint32_t instruction = kNone;  ///< The branch or guarded instruction that made it.
    Condition parent = kNever;
    Condition last_fact = kNever;    ///< The nearest node with a fact, this one included.
    Condition last_split = kAlways;  ///< Likewise, the nearest that not all threads of its parent may pass.
    Condition jump = kAlways;        ///< A far ancestor, for searches in logarithmic time.
    std::uint32_t depth = 0;
    std::uint32_t threads = 0;
    std::uint32_t varying_facts = 0;    ///< From the root on,
    Variation worst = Variation::None;  ///< likewise,
    bool has_uniform_bound = false;     ///< and likewise.
    std::uint64_t weight = 0;
  };

  /// How the facts of two conditions compare. Their threads play no part.
  struct Relation {
    bool contradict = false;
    Condition only_first = kNever;  ///< The outermost node with a fact that the other lacks.
    Condition only_second = kNever;
    Variation first_worst = Variation::None;  ///< Among those facts.
    Variation second_worst = Variation::None;

    /// Facts that look unrelated may exclude each other, so only one side may have any of its own.
    [[nodiscard]] bool can_both_hold() const { return !contradict && (only_first == kNever || only_second == kNever); }
  };

  /// A way into a block.
  struct Path {
    Condition condition = kNever;
    std::uint64_t weight = 0;
  };

  explicit Conditions(const ThreadSet& all);

  [[nodiscard]] const Node& operator[](Condition condition) const { return nodes_[condition]; }
  [[nodiscard]] const ThreadSet& threads_of(Condition condition) const { return sets_[nodes_[condition].threads]; }

  /// Each returns the condition itself if nothing changes, and kNever if nothing is left.
  Condition narrow(Condition condition, const ThreadSet& threads, std::uint32_t instruction);
  Condition narrow(Condition condition, const Fact& fact, std::uint32_t instruction);

  /// The paths of a branch, whose conditions `narrow` has just made from the path's.
  std::pair<Path, Path> split(Path path, Condition first, Condition second);
  Path join(Path first, Path second);

  [[nodiscard]] bool are_all_of_parent(Condition first, Condition second) const {
    const Condition parent = nodes_[first].parent;
    return parent == nodes_[second].parent && parent != kNever && nodes_[first].weight != 0 &&
           nodes_[second].weight != 0 && nodes_[first].weight + nodes_[second].weight == nodes_[parent].weight;
  }
  [[nodiscard]] bool has_fact(Condition condition, const Fact& fact) const;
  [[nodiscard]] bool is_ancestor(Condition ancestor, Condition condition) const {
    if (ancestor >= condition) return ancestor == condition;
    if (condition < subtrees_.size())
      return subtrees_[condition].first - subtrees_[ancestor].first < subtrees_[ancestor].count;
    return ancestor_at(condition, nodes_[ancestor].depth) == ancestor;
  }
  /// Makes `is_ancestor` take constant time for the conditions that there are now.
  void index();
  [[nodiscard]] Condition common_ancestor(Condition first, Condition second) const;
  [[nodiscard]] Relation relate(Condition first, Condition second) const;

  /// What is left of `pending` once something that ends it has run under `ending`. In doubt, nothing is.
  /// This looks at facts alone, and says kNever if `ending` has none that `pending` lacks. There is a way round for
  /// each of its facts; the one taken is that after the first `facts_followed`.
  Condition outlive(Condition pending, Condition ending, unsigned facts_followed = 0);

 private:
  Condition add(Condition parent, const Fact& fact, std::uint32_t threads, std::uint32_t instruction);
  std::uint32_t keep(const ThreadSet& threads);
  [[nodiscard]] Condition ancestor_at(Condition condition, std::uint32_t depth) const;
  [[nodiscard]] Condition fact_before(Condition fact) const { return nodes_[nodes_[fact].parent].last_fact; }

  std::vector<Node> nodes_;
  std::vector<ThreadSet> sets_;
  std::vector<Range> subtrees_;  ///< In preorder.
};

}  // namespace ptxkit::lint
