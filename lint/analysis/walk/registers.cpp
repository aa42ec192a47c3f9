#include "analysis/walk/registers.h"

namespace ptxkit::lint {

Registers::Registers(const IdVector<RegisterId, Relevance>& relevance, Threads& threads, const Conditions& conditions,
                     Arithmetic& arithmetic)
    : slot_of_(relevance.size()), threads_(threads), conditions_(conditions), arithmetic_(arithmetic) {
  SlotId followed = kUnfollowed;
  for (RegisterId id{0}; id < relevance.size(); ++id)
    slot_of_[id] = relevance[id] == Relevance::None ? kUnfollowed : ++followed;
  slots_.resize(followed + 1);
}

Value Registers::resolve(const Slot& slot, ConditionId condition) {
  const Value& older = older_[slot.older].value;
  if (conditions_.is_ancestor(slot.condition, condition) || slot.value == older) return slot.value;
  origins |= older_[slot.older].origins;
  // Nothing is lost, and the search is saved.
  if (slot.value.dependence == ThreadDependence::Unknown && older.dependence == ThreadDependence::Unknown &&
      !older.is_address())
    return Value::unknown(mix(slot.value.hash(), older.hash()));
  const Conditions::Relation relation = conditions_.relate(slot.condition, condition);
  if (relation.contradict) return older;

  const ThreadSet& writers = conditions_.threads_of(slot.condition);
  const ThreadSet& readers = conditions_.threads_of(condition);
  const bool wrote_all =
      conditions_[slot.condition].threads == conditions_[condition].threads || (readers & ~writers).none();
  if (!wrote_all && (readers & writers).none()) return older;
  if (relation.only_first == kNever && wrote_all) return slot.value;
  if (relation.only_first == kNever && slot.value.symbol == older.symbol) {
    const auto choice = threads_.tabulate(mix(12, conditions_[slot.condition].threads),
                                          [&](std::uint32_t thread) { return writers[thread]; });
    if (choice) return arithmetic_.select(Value::of(*choice), slot.value, older);
  }
  if (wrote_all && slot.value.is_constant() && older.is_constant() &&
      relation.only_first == conditions_[slot.condition].last_fact)
    return arithmetic_.choose(conditions_[relation.only_first].fact.as_predicate(), slot.value.offset, older.offset);
  const bool is_uniform = wrote_all && relation.first_worst == Uniformity::Uniform;
  return arithmetic_.merge(
      Value::unknown(slot.condition * 2, is_uniform ? ThreadDependence::Tabulated : ThreadDependence::Unknown),
      slot.value, older);
}

void Registers::keep_older(Slot& slot, ConditionId next) {
  if (conditions_.is_ancestor(next, slot.condition)) return;
  if (slot.older == kNone) {
    slot.older = older_.add(slot);
    return;
  }
  const ConditionId both = conditions_.common_ancestor(older_[slot.older].condition, slot.condition);
  const std::uint8_t of_new_value = std::exchange(origins, slot.origins);
  const Value merged = resolve(slot, both);
  older_[slot.older] = {merged, both, {}, std::exchange(origins, of_new_value)};
}

void Registers::forget(RegisterId id, std::uint64_t symbol, ConditionId condition, bool may_stay_uniform) {
  origins = 0;
  // What varies and points nowhere stays so, whatever lies under it.
  const Slot& slot = slots_[slot_of_[id]];
  const bool is_lost = slot.condition != kNever && !slot.value.is_uniform() && !slot.value.is_address();
  if (is_lost) origins = slot.origins;
  const Value last = is_lost ? slot.value : read(id, condition);
  Value any = Value::unknown(
      symbol, may_stay_uniform && last.is_uniform() ? ThreadDependence::Tabulated : ThreadDependence::Unknown);
  any.copy_provenance(last);
  write(id, any, condition);
}

}  // namespace ptxkit::lint
