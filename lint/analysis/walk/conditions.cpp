#include "analysis/walk/conditions.h"

#include <algorithm>

namespace ptxkit::lint {
namespace {

// How far a search for a fact goes. Past it, conditions count as unrelated.
constexpr std::size_t kMostFacts = 16;

}  // namespace

Conditions::Conditions(const ThreadSet& all) : nodes_{{.weight = 1}}, sets_{all} {}

ConditionId Conditions::add(ConditionId parent, const Fact& fact, ThreadSetId threads, InstructionId instruction) {
  const ConditionId id = nodes_.next_id();
  const Node& above = nodes_[parent];
  const Node& far = nodes_[above.jump];
  const bool jumps_twice = above.depth - far.depth == far.depth - nodes_[far.jump].depth;
  nodes_.push_back(
      {.fact = fact,
       .instruction = instruction,
       .parent = parent,
       .last_fact = fact.identity != 0 ? id : above.last_fact,
       .last_split = fact.uniformity != Uniformity::Uniform || threads != above.threads ? id : above.last_split,
       .jump = jumps_twice ? far.jump : parent,
       .depth = above.depth + 1,
       .threads = threads,
       .varying_facts = above.varying_facts + (fact.uniformity != Uniformity::Uniform ? 1 : 0),
       .worst = std::max(above.worst, fact.uniformity),
       .has_uniform_bound = above.has_uniform_bound || (fact.is_bound && fact.uniformity == Uniformity::Uniform)});
  return id;
}

ConditionId Conditions::narrow(ConditionId condition, const ThreadSet& threads, InstructionId instruction) {
  const ThreadSet left = threads_of(condition) & threads;
  if (left.none()) return kNever;
  return left == threads_of(condition) ? condition : add(condition, {}, sets_.add(left), instruction);
}

ConditionId Conditions::narrow(ConditionId condition, const Fact& fact, InstructionId instruction) {
  assert(fact.identity != 0);
  ConditionId known = nodes_[condition].last_fact;
  for (std::size_t seen = 0; known != kNever && seen < kMostFacts; ++seen, known = fact_before(known)) {
    if (nodes_[known].fact.identity == fact.identity) return condition;
    if (nodes_[known].fact.identity == (fact.identity ^ 1)) return kNever;
  }
  return add(condition, fact, nodes_[condition].threads, instruction);
}

std::pair<Conditions::Path, Conditions::Path> Conditions::split(Path path, ConditionId first, ConditionId second) {
  if (first == path.condition || second == kNever) return {path, {}};
  if (second == path.condition || first == kNever) return {{}, path};
  nodes_[first].weight = mix(path.weight, first);
  nodes_[second].weight = path.weight - nodes_[first].weight;
  return {{first, nodes_[first].weight}, {second, nodes_[second].weight}};
}

Conditions::Path Conditions::join(Path first, Path second) {
  if (first.condition == kNever) return second;
  if (second.condition == kNever) return first;
  const std::uint64_t weight = first.weight + second.weight;
  const ConditionId common = common_ancestor(first.condition, second.condition);
  if (nodes_[common].weight == weight) return {common, weight};

  const Node one = nodes_[first.condition];
  const Node other = nodes_[second.condition];
  const bool has_facts = one.last_fact != nodes_[common].last_fact || other.last_fact != nodes_[common].last_fact;
  const bool has_same_threads = threads_of(first.condition) == threads_of(second.condition);
  const bool is_uniform =
      has_same_threads && std::max(one.varying_facts, other.varying_facts) == nodes_[common].varying_facts;
  const Fact fact =
      has_facts ? Fact{mix(weight, common) | 2, is_uniform ? Uniformity::Uniform : Uniformity::Unknown} : Fact{};
  const ThreadSetId threads =
      has_same_threads ? one.threads : sets_.add(threads_of(first.condition) | threads_of(second.condition));
  const ConditionId joined = add(common, fact, threads, one.instruction);
  nodes_[joined].weight = weight;
  return {joined, weight};
}

bool Conditions::has_fact(ConditionId condition, const Fact& fact) const {
  ConditionId known = nodes_[condition].last_fact;
  for (std::size_t seen = 0; known != kNever && seen < kMostFacts; ++seen, known = fact_before(known)) {
    if (nodes_[known].fact.identity == fact.identity) return true;
  }
  return false;
}

ConditionId Conditions::ancestor_at(ConditionId condition, std::uint32_t depth) const {
  while (nodes_[condition].depth > depth) {
    const Node& node = nodes_[condition];
    condition = nodes_[node.jump].depth >= depth ? node.jump : node.parent;
  }
  return condition;
}

void Conditions::index() {
  subtrees_.assign(nodes_.size(), {0, 1});
  for (ConditionId id = nodes_.last_id(); id != kAlways; id = ConditionId(id - 1)) {
    assert(nodes_[id].parent < id);
    Range& parent = subtrees_[nodes_[id].parent];
    subtrees_[id].first = parent.count;
    parent.count += subtrees_[id].count;
  }
  for (ConditionId id{1}; id < nodes_.size(); ++id) subtrees_[id].first += subtrees_[nodes_[id].parent].first;
}

ConditionId Conditions::common_ancestor(ConditionId first, ConditionId second) const {
  first = ancestor_at(first, nodes_[second].depth);
  second = ancestor_at(second, nodes_[first].depth);
  while (first != second) {
    const bool jumps = nodes_[first].jump != nodes_[second].jump;
    first = jumps ? nodes_[first].jump : nodes_[first].parent;
    second = jumps ? nodes_[second].jump : nodes_[second].parent;
  }
  return first;
}

Conditions::Relation Conditions::relate(ConditionId first, ConditionId second) const {
  // A node is younger than its ancestors, so the two lists end where they meet.
  std::array<std::array<ConditionId, kMostFacts>, 2> own;
  std::array<std::size_t, 2> counts{};
  std::array<ConditionId, 2> next{nodes_[first].last_fact, nodes_[second].last_fact};
  while (next[0] != next[1]) {
    const std::size_t side = next[1] == kNever || (next[0] != kNever && next[0] > next[1]) ? 0 : 1;
    if (counts[side] == kMostFacts) return {false, first, second, Uniformity::Unknown, Uniformity::Unknown};
    next[side] = fact_before(own[side][counts[side]++] = next[side]);
  }

  Relation relation;
  for (const std::size_t side : {0, 1}) {
    for (const ConditionId node : std::span(own[side]).first(counts[side])) {
      const Fact& fact = nodes_[node].fact;
      bool is_shared = false;
      for (const ConditionId other : std::span(own[1 - side]).first(counts[1 - side])) {
        is_shared |= nodes_[other].fact.identity == fact.identity;
        relation.contradict |= nodes_[other].fact.identity == (fact.identity ^ 1);
      }
      if (is_shared) continue;
      (side == 0 ? relation.only_first : relation.only_second) = node;
      Uniformity& worst = side == 0 ? relation.first_worst : relation.second_worst;
      worst = std::max(worst, fact.uniformity);
    }
  }
  return relation;
}

ConditionId Conditions::path_bypassing(ConditionId pending, ConditionId ending, unsigned facts_followed) {
  if (is_ancestor(ending, pending)) return kNever;
  const Relation relation = relate(pending, ending);
  if (relation.contradict) return pending;
  if (relation.only_first != kNever || relation.only_second == kNever) return kNever;
  const Node bypassed = nodes_[relation.only_second];
  if (facts_followed > 0) {
    const ConditionId followed = narrow(pending, bypassed.fact, bypassed.instruction);
    return followed == kNever ? kNever : path_bypassing(followed, ending, facts_followed - 1);
  }
  Fact opposite = bypassed.fact;
  opposite.identity ^= 1;
  return narrow(pending, opposite, bypassed.instruction);
}

}  // namespace ptxkit::lint
