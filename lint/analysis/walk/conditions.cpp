#include "analysis/walk/conditions.h"

#include <algorithm>

namespace ptxkit::lint {
namespace {

// Farther up a path than this, a fact is looked up and not searched for.
constexpr std::size_t kNearFacts = 16;

}  // namespace

Conditions::Fact Conditions::Fact::of(const Value& predicate) {
  const Uniformity uniformity = predicate.is_uniform()                              ? Uniformity::Uniform
                                : predicate.dependence == ThreadDependence::Unknown ? Uniformity::Unknown
                                : !predicate.has(Value::kThreshold)                 ? Uniformity::Divergent
                                : predicate.has(Value::kFromBlockIndex)             ? Uniformity::GridBound
                                                                                    : Uniformity::Bound;
  return {predicate.symbol << 2 | 2 | (predicate.offset & 1), uniformity, predicate.table,
          predicate.has(Value::kThreshold), predicate.has(Value::kWarpAligned)};
}

Value Conditions::Fact::as_predicate() const {
  return {.offset = static_cast<std::int64_t>(identity & 1),
          .symbol = identity >> 2,
          .table = table,
          .dependence = uniformity == Uniformity::Uniform   ? ThreadDependence::Tabulated
                        : uniformity == Uniformity::Unknown ? ThreadDependence::Unknown
                                                            : ThreadDependence::Derived,
          .trailing_zeros = 0,
          .flags = static_cast<std::uint8_t>((is_bound ? Value::kThreshold : 0) |
                                             (is_warp_aligned ? Value::kWarpAligned : 0) |
                                             (uniformity == Uniformity::GridBound ? Value::kFromBlockIndex : 0))};
}

Conditions::Conditions(const ThreadSet& all, Cutoffs& cutoffs) : nodes_{{.weight = 1}}, sets_{all}, cutoffs_(cutoffs) {}

ThreadSetId Conditions::intern(const ThreadSet& threads) {
  if (threads == sets_[kAllThreads]) return kAllThreads;
  std::uint64_t hash = 0;
  for (std::uint32_t warp = 0; warp < kMostThreads / kWarpSize; warp += 2)
    hash = mix(hash, std::uint64_t{threads.lanes_of(warp)} << 32 | threads.lanes_of(warp + 1));
  const auto [known, is_new] = set_ids_.try_emplace(hash, sets_.next_id());
  if (is_new) sets_.push_back(threads);
  return known->second;
}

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
  return left == threads_of(condition) ? condition : add(condition, {}, intern(left), instruction);
}

ConditionId Conditions::narrow(ConditionId condition, const Fact& fact, InstructionId instruction) {
  if (const ConditionId known = find_fact(condition, fact); known != kNever)
    return nodes_[known].fact.identity == fact.identity ? condition : kNever;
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
      has_same_threads ? one.threads : intern(threads_of(first.condition) | threads_of(second.condition));
  const ConditionId joined = add(common, fact, threads, one.instruction);
  nodes_[joined].weight = weight;
  return {joined, weight};
}

ConditionId Conditions::find_fact(ConditionId condition, const Fact& fact) const {
  assert(fact.identity != 0);
  ConditionId known = nodes_[condition].last_fact;
  for (std::size_t seen = 0; known != kNever && seen < kNearFacts; ++seen, known = fact_before(known)) {
    if (nodes_[known].fact.identity / 2 == fact.identity / 2) return known;
  }
  if (known == kNever) return kNever;

  for (; first_unlisted_ <= known; ++first_unlisted_) {
    if (const std::uint64_t identity = nodes_[first_unlisted_].fact.identity; identity != 0)
      nodes_with_fact_[identity / 2].push_back(first_unlisted_);
  }
  const auto listed = nodes_with_fact_.find(fact.identity / 2);
  if (listed == nodes_with_fact_.end()) return kNever;
  auto candidate = std::ranges::upper_bound(listed->second, known);
  for (std::size_t seen = 0; candidate != listed->second.begin(); ++seen) {
    if (is_ancestor(*--candidate, known)) return *candidate;
    if (seen == kMostFacts) {
      cutoffs_.record(Cutoff::NestedConditions, nodes_[known].instruction);
      break;
    }
  }
  return kNever;
}

bool Conditions::has_fact(ConditionId condition, const Fact& fact) const {
  const ConditionId known = find_fact(condition, fact);
  return known != kNever && nodes_[known].fact.identity == fact.identity;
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
  std::array<std::array<const Node*, kMostFacts>, 2> own;
  std::array<std::size_t, 2> counts{};
  std::array<ConditionId, 2> next{nodes_[first].last_fact, nodes_[second].last_fact};
  while (next[0] != next[1]) {
    const std::size_t side = next[1] == kNever || (next[0] != kNever && next[0] > next[1]) ? 0 : 1;
    if (counts[side] == kMostFacts) {
      cutoffs_.record(Cutoff::NestedConditions, nodes_[next[side]].instruction);
      return {false, first, second, Uniformity::Unknown, Uniformity::Unknown};
    }
    own[side][counts[side]++] = &nodes_[next[side]];
    next[side] = fact_before(next[side]);
  }

  const std::array sides{std::span(own[0]).first(counts[0]), std::span(own[1]).first(counts[1])};
  const auto test_of = [](const Node* node) { return node->fact.identity / 2; };
  if (counts[0] > 0 && counts[1] > 0) {
    for (const std::span<const Node*> side : sides) std::ranges::sort(side, {}, test_of);
  }
  Relation relation;
  for (const std::size_t side : {0, 1}) {
    ConditionId& outermost = side == 0 ? relation.only_first : relation.only_second;
    Uniformity& worst = side == 0 ? relation.first_worst : relation.second_worst;
    auto other = sides[1 - side].begin();
    const auto end = sides[1 - side].end();
    for (const Node* node : sides[side]) {
      while (other != end && test_of(*other) < test_of(node)) ++other;
      if (other != end && test_of(*other) == test_of(node)) {
        if ((*other)->fact.identity == node->fact.identity) continue;
        relation.contradict = true;
      }
      outermost = std::min(outermost, ConditionId(node - nodes_.data()));
      worst = std::max(worst, node->fact.uniformity);
    }
  }
  return relation;
}

ConditionId Conditions::path_bypassing(ConditionId pending, ConditionId ending) {
  if (is_ancestor(ending, pending)) return kNever;
  const Relation relation = relate(pending, ending);
  if (relation.contradict) return pending;
  if (relation.only_first != kNever || relation.only_second == kNever) return kNever;
  const Node bypassed = nodes_[relation.only_second];
  Fact opposite = bypassed.fact;
  opposite.identity ^= 1;
  return narrow(pending, opposite, bypassed.instruction);
}

ConditionId Conditions::uniform_path_bypassing(ConditionId pending, ConditionId ending) {
  if (last_bypass_[0] == pending && last_bypass_[1] == ending) return last_bypass_[2];
  const ConditionId left = path_bypassing(pending, ending);
  const bool is_uniform = left != kNever && nodes_[left].varying_facts <= nodes_[pending].varying_facts;
  last_bypass_ = {pending, ending, is_uniform ? left : kNever};
  return last_bypass_[2];
}

}  // namespace ptxkit::lint
