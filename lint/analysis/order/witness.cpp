#include "analysis/order/witness.h"

#include <algorithm>
#include <numeric>
#include <set>

namespace ptxkit::lint {
namespace {

// Of the facts on the way to an access, the innermost are looked at.
constexpr std::size_t kMostBounds = 32;

template <typename Visit>
void for_each_bound(const Conditions& conditions, ConditionId condition, const Visit& visit) {
  condition = conditions[condition].last_fact;
  for (std::size_t seen = 0; condition != kNever && seen < kMostBounds; ++seen) {
    if (conditions[condition].fact.is_bound) visit(conditions[condition].fact);
    condition = conditions[conditions[condition].parent].last_fact;
  }
}

bool are_both_stores(const MemoryAccess& first, const MemoryAccess& second) {
  return first.mode == isa::Access::Write && second.mode == isa::Access::Write;
}

}  // namespace

bool Witness::can_both_hold(ConditionId first, ConditionId second) {
  constexpr std::size_t kWorkPerFact = 4;
  const Conditions& conditions = walk_.conditions;
  if (conditions[first].last_fact == conditions[second].last_fact) return true;
  budget_.spend(kWorkPerFact *
                std::min<std::size_t>(conditions[first].depth + conditions[second].depth, 2 * kMostFacts));
  return conditions.relate(first, second).can_both_hold();
}

bool Witness::may_change_bytes(const MemoryAccess& first, const MemoryAccess& second) const {
  const Value& one = first.stored;
  const Value& other = second.stored;
  if (are_both_stores(first, second))
    return first.bytes == second.bytes && one.dependence == other.dependence &&
           one.dependence != ThreadDependence::Unknown && one.symbol == other.symbol &&
           one.variable == other.variable && !(one == other && one.is_uniform());
  return first.mode != isa::Access::Write || first.block != second.block || first.address != second.address ||
         first.bytes != second.bytes || !(walk_.threads_at(second.step) & ~walk_.threads_at(first.step)).none();
}

// Compilers make this of `a[i] = c ? b : a[i]`.
bool Witness::stores_what_it_loaded(const MemoryAccess& store, std::uint32_t thread) const {
  constexpr std::uint32_t kMostStepsBetween = 8;
  if (store.mode != isa::Access::Write || !walk_.instruction_at(store.step).signature->has(isa::Role::Value))
    return false;
  const std::span<const isa::Operand> values =
      walk_.module.operands_of(walk_.instruction_at(store.step), isa::Role::Value);
  const auto is_same_register = [](const isa::Operand& a, const isa::Operand& b) {
    return a.kind == b.kind && a.id == b.id;
  };
  for (std::uint32_t back = 1; back <= std::min<std::uint32_t>(store.step, kMostStepsBetween); ++back) {
    const StepId step(store.step - back);
    if (!walk_.steps[step].is_instruction()) return false;
    const isa::Instruction& instruction = walk_.instruction_at(step);
    if (!walk_.threads_at(step)[thread] || instruction.effect == isa::Effect::Branch) continue;
    const auto load = std::ranges::lower_bound(walk_.accesses, step, {}, &MemoryAccess::step);
    return instruction.effect == isa::Effect::Load && load->step == step && load->address == store.address &&
           walk_.conditions[walk_.steps[step].condition].last_fact ==
               walk_.conditions[walk_.steps[store.step].condition].last_fact &&
           std::ranges::equal(walk_.module.operands_of(instruction, isa::Role::Destination), values, is_same_register);
  }
  return false;
}

bool Witness::changes_bytes(const MemoryAccess& first, const MemoryAccess& second, ThreadPair pair) const {
  if (!are_both_stores(first, second)) {
    const bool second_wrote_it_too =
        first.mode == isa::Access::Write && first.block == second.block && walk_.threads_at(first.step)[pair.second] &&
        walk_.offset_for(first.address, pair.first) == walk_.offset_for(first.address, pair.second);
    return !second_wrote_it_too && !stores_what_it_loaded(first, pair.first) &&
           !stores_what_it_loaded(second, pair.second);
  }
  const auto change = static_cast<std::uint64_t>(walk_.offset_for(first.stored, pair.first)) -
                      walk_.offset_for(second.stored, pair.second);
  if (first.stored.dependence == ThreadDependence::Derived) return first.stored == second.stored && change != 0;
  return std::countr_zero(change) < std::min<int>(8 * first.bytes, 32);
}

// Nothing for a fact that more threads pass the smaller its unknown is.
std::optional<Witness::Bound> Witness::bound_of(const Conditions::Fact& fact) {
  if (thresholds_.empty()) {
    for (const Threshold& each : walk_.thresholds) thresholds_.emplace(each.predicate << 2, &each);
  }
  const auto found = thresholds_.find(fact.identity & ~std::uint64_t{3});
  if (found == thresholds_.end()) return std::nullopt;
  const bool is_negated = (fact.identity & 1) != 0;
  const Value& low = is_negated ? found->second->more : found->second->less;
  const Value& high = is_negated ? found->second->less : found->second->more;
  if (high.table != 0 || low.is_address() || high.is_address()) return std::nullopt;
  const auto offset =
      static_cast<std::int64_t>(static_cast<std::uint64_t>(low.offset) - high.offset + (is_negated ? 0 : 1));
  return Bound{{.offset = offset, .table = low.table}, high.symbol - low.symbol};
}

std::optional<std::int64_t> Witness::ceiling_of(std::uint64_t unknown, ConditionId condition) {
  std::optional<std::int64_t> ceiling;
  const auto lower_to = [&](std::int64_t most) { ceiling = std::min(ceiling.value_or(most), most); };
  for (const auto& [symbol, most] : walk_.ceilings) {
    if (symbol == unknown) lower_to(most);
  }
  budget_.spend(walk_.ceilings.size());
  for_each_bound(walk_.conditions, condition, [&](const Conditions::Fact& fact) {
    const std::optional<Bound> check = fact.table == 0 ? bound_of(fact) : std::nullopt;
    if (check && check->unknown == -unknown)
      lower_to(static_cast<std::int64_t>(-static_cast<std::uint64_t>(check->demand.offset)));
  });
  return ceiling;
}

// Lets the threads in by their demands, until their stores leave an array or run into each other.
std::int64_t Witness::evident_limit(const Conditions::Fact& fact, const Value& demand) {
  constexpr std::size_t kMostStores = 16;
  const auto [known, is_new] = evident_limits_.try_emplace(fact.identity, INT64_MAX);
  if (!is_new) return known->second;
  std::vector<const MemoryAccess*> stores;
  for (const MemoryAccess& access : walk_.accesses) {
    if (stores.size() < kMostStores && access.mode == isa::Access::Write && access.address.table != 0 &&
        access.address.dependence == ThreadDependence::Tabulated &&
        walk_.conditions.has_fact(walk_.steps[access.step].condition, fact))
      stores.push_back(&access);
  }
  std::vector<std::uint32_t> threads(walk_.threads.count);
  std::iota(threads.begin(), threads.end(), 0);
  const auto demand_of = [&](std::uint32_t thread) { return walk_.offset_for(demand, thread); };
  std::ranges::stable_sort(threads, {}, demand_of);
  budget_.spend(16 * walk_.accesses.size() + 64 * stores.size() * threads.size());

  std::unordered_map<std::uint64_t, std::int64_t> owners;  // Their demands, by place.
  std::set<std::int64_t> demands;
  for (const std::uint32_t thread : threads) {
    if (!walk_.threads.all[thread]) continue;
    demands.insert(demand_of(thread));
    for (const MemoryAccess* store : stores) {
      if (!walk_.threads_at(store->step)[thread]) continue;
      Value place = store->address;
      place.offset = walk_.offset_for(place, thread);
      const std::uint64_t size =
          place.variable == kNone || place.symbol != 0 || walk_.scenario.guess ? 0 : walk_.size_of(place.variable);
      const bool is_outside = size != 0 && static_cast<std::uint64_t>(place.offset) >= size;
      // A bound that lets in one thread or none is no contract.
      if ((owners.try_emplace(place.hash(), demand_of(thread)).first->second != demand_of(thread) || is_outside) &&
          demands.size() > 2)
        return known->second = demand_of(thread) - 1;
    }
  }
  return known->second;
}

const ThreadSet& Witness::admitted_under(ConditionId condition) {
  const auto [known, is_new] = admitted_.try_emplace(condition, walk_.threads.all);
  ThreadSet& admitted = known->second;
  if (!is_new) return admitted;
  for_each_bound(walk_.conditions, condition, [&](const Conditions::Fact& fact) {
    const std::optional<Bound> bound = fact.uniformity == Uniformity::Bound ? bound_of(fact) : std::nullopt;
    if (!bound) return;
    const std::optional<std::int64_t> ceiling = ceiling_of(bound->unknown, condition);
    const bool is_telling =
        ceiling && *ceiling <= static_cast<std::int64_t>(static_cast<std::uint64_t>(bound->demand.offset) +
                                                         walk_.threads[bound->demand.table].most);
    const std::int64_t limit = is_telling ? *ceiling : evident_limit(fact, bound->demand);
    ThreadSet within;
    for (std::uint32_t thread = 0; thread < walk_.threads.count; ++thread)
      within.set(thread, walk_.offset_for(bound->demand, thread) <= limit);
    budget_.spend(walk_.threads.count);
    admitted = admitted & within;
  });
  return admitted;
}

bool Witness::admits(const MemoryAccess& access, std::uint32_t thread) {
  const Conditions::Node& condition = walk_.conditions[walk_.steps[access.step].condition];
  return condition.varying_facts == 0 || admitted_under(condition.last_fact)[thread];
}

}  // namespace ptxkit::lint
