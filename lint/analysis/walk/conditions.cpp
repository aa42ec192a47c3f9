#include "analysis/walk/conditions.h"

#include <algorithm>

namespace ptxkit::lint {
namespace {

// How far a search for a fact goes. Past it, conditions count as unrelated.
constexpr std::size_t kMostFacts = 16;

}  // namespace

Conditions::Conditions(const ThreadSet& all) : nodes_{{.weight = 1}}, sets_{all} {}

Condition Conditions::add(Condition parent, const Fact& fact, std::uint32_t threads, std::uint32_t instruction) {
  const auto id = static_cast<Condition>(nodes_.size());
  const Node& above = nodes_[parent];
  const Node& far = nodes_[above.jump];
  const bool jumps_twice = above.depth - far.depth == far.depth - nodes_[far.jump].depth;
  nodes_.push_back(
      {.fact = fact,
       .instruction = instruction,
       .parent = parent,
       .last_fact = fact.identity != 0 ? id : above.last_fact,
       .last_split = fact.variation != Variation::None || threads != above.threads ? id : above.last_split,
       .jump = jumps_twice ? far.jump : parent,
       .depth = above.depth + 1,
       .threads = threads,
       .varying_facts = above.varying_facts + (fact.variation != Variation::None ? 1 : 0),
       .worst = std::max(above.worst, fact.variation),
       .has_uniform_bound = above.has_uniform_bound || (fact.is_bound && fact.variation == Variation::None)});
  return id;
}

std::uint32_t Conditions::keep(const ThreadSet& threads) {
  sets_.push_back(threads);
  return static_cast<std::uint32_t>(sets_.size() - 1);
}

Condition Conditions::narrow(Condition condition, const ThreadSet& threads, std::uint32_t instruction) {
  const ThreadSet left = threads_of(condition) & threads;
  if (left.none()) return kNever;
  return left == threads_of(condition) ? condition : add(condition, {}, keep(left), instruction);
}

Condition Conditions::narrow(Condition condition, const Fact& fact, std::uint32_t instruction) {
  Condition known = nodes_[condition].last_fact;
  for (std::size_t seen = 0; known != kNever && seen < kMostFacts; ++seen, known = fact_before(known)) {
    if (nodes_[known].fact.identity == fact.identity) return condition;
    if (nodes_[known].fact.identity == (fact.identity ^ 1)) return kNever;
  }
  return add(condition, fact, nodes_[condition].threads, instruction);
}

std::pair<Conditions::Path, Conditions::Path> Conditions::split(Path path, Condition first, Condition second) {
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
  const Condition common = common_ancestor(first.condition, second.condition);
  if (nodes_[common].weight == weight) return {common, weight};

  const Node one = nodes_[first.condition];
  const Node other = nodes_[second.condition];
  const bool has_facts = one.last_fact != nodes_[common].last_fact || other.last_fact != nodes_[common].last_fact;
  const bool has_same_threads = threads_of(first.condition) == threads_of(second.condition);
  const bool is_uniform =
      has_same_threads && std::max(one.varying_facts, other.varying_facts) == nodes_[common].varying_facts;
  const Fact fact =
      has_facts ? Fact{mix(weight, common) | 2, is_uniform ? Variation::None : Variation::Unknown} : Fact{};
  const std::uint32_t threads =
      has_same_threads ? one.threads : keep(threads_of(first.condition) | threads_of(second.condition));
  const Condition joined = add(common, fact, threads, one.instruction);
  nodes_[joined].weight = weight;
  return {joined, weight};
}

bool Conditions::has_fact(Condition condition, const Fact& fact) const {
  Condition known = nodes_[condition].last_fact;
  for (std::size_t seen = 0; known != kNever && seen < kMostFacts; ++seen, known = fact_before(known)) {
    if (nodes_[known].fact.identity == fact.identity) return true;
  }
  return false;
}

Condition Conditions::ancestor_at(Condition condition, std::uint32_t depth) const {
  while (nodes_[condition].depth > depth) {
    const Node& node = nodes_[condition];
    condition = nodes_[node.jump].depth >= depth ? node.jump : node.parent;
  }
  return condition;
}

void Conditions::index() {
  subtrees_.assign(nodes_.size(), {0, 1});
  for (std::size_t id = nodes_.size(); --id > 0;) {
    Range& parent = subtrees_[nodes_[id].parent];
    subtrees_[id].first = parent.count;
    parent.count += subtrees_[id].count;
  }
  for (std::size_t id = 1; id < nodes_.size(); ++id) subtrees_[id].first += subtrees_[nodes_[id].parent].first;
}

Condition Conditions::common_ancestor(Condition first, Condition second) const {
  first = ancestor_at(first, nodes_[second].depth);
  second = ancestor_at(second, nodes_[first].depth);
  while (first != second) {
    const bool jumps = nodes_[first].jump != nodes_[second].jump;
    first = jumps ? nodes_[first].jump : nodes_[first].parent;
    second = jumps ? nodes_[second].jump : nodes_[second].parent;
  }
  return first;
}

Conditions::Relation Conditions::relate(Condition first, Condition second) const {
  // A node is younger than its ancestors, so the two lists end where they meet.
  std::array<std::array<Condition, kMostFacts>, 2> own;
  std::array<std::size_t, 2> counts{};
  std::array<Condition, 2> next{nodes_[first].last_fact, nodes_[second].last_fact};
  while (next[0] != next[1]) {
    const std::size_t side = next[1] == kNever || (next[0] != kNever && next[0] > next[1]) ? 0 : 1;
    if (counts[side] == kMostFacts) return {false, first, second, Variation::Unknown, Variation::Unknown};
    next[side] = fact_before(own[side][counts[side]++] = next[side]);
  }

  Relation relation;
  for (const std::size_t side : {0, 1}) {
    for (const Condition node : std::span(own[side]).first(counts[side])) {
      const Fact& fact = nodes_[node].fact;
      bool is_shared = false;
      for (const Condition other : std::span(own[1 - side]).first(counts[1 - side])) {
        is_shared |= nodes_[other].fact.identity == fact.identity;
        relation.contradict |= nodes_[other].fact.identity == (fact.identity ^ 1);
      }
      if (is_shared) continue;
      (side == 0 ? relation.only_first : relation.only_second) = node;
      Variation& worst = side == 0 ? relation.first_worst : relation.second_worst;
      worst = std::max(worst, fact.variation);
    }
  }
  return relation;
}

Condition Conditions::outlive(Condition pending, Condition ending, unsigned facts_followed) {
  if (is_ancestor(ending, pending)) return kNever;
  const Relation relation = relate(pending, ending);
  if (relation.contradict) return pending;
  if (relation.only_first != kNever || relation.only_second == kNever) return kNever;
  const Node bypassed = nodes_[relation.only_second];
  if (facts_followed > 0) {
    const Condition followed = narrow(pending, bypassed.fact, bypassed.instruction);
    return followed == kNever ? kNever : outlive(followed, ending, facts_followed - 1);
  }
  Fact opposite = bypassed.fact;
  opposite.identity ^= 1;
  return narrow(pending, opposite, bypassed.instruction);
}

}  // namespace ptxkit::lint
