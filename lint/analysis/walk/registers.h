// The registers during a walk. The two sides of a branch are walked one after the other on the same registers, so a
// write is kept with its condition, over what was there before.
#pragma once

#include "analysis/walk/arithmetic.h"
#include "analysis/walk/conditions.h"
#include "analysis/walk/relevance.h"

namespace ptxkit::lint {

class Registers {
 public:
  Registers(std::span<const Relevance> relevance, Threads& threads, const Conditions& conditions,
            Arithmetic& arithmetic);

  /// The others are never written, and so stay unknown.
  [[nodiscard]] bool is_followed(std::uint32_t id) const { return slot_of_[id] != 0; }

  /// Where nothing was written, any value is right.
  [[nodiscard]] Value read(std::uint32_t id, Condition condition) {
    const Slot& slot = slots_[slot_of_[id]];
    if (slot.condition == kNever) return Value::unknown(mix(0, id));
    return slot.older == kNone || slot.condition == condition ? slot.value : resolve(slot, condition);
  }

  void write(std::uint32_t id, const Value& value, Condition condition) {
    if (!is_followed(id)) return;
    Slot& slot = slots_[slot_of_[id]];
    if (slot.condition != kNever && slot.condition != condition) keep_older(slot, condition);
    slot.value = value;
    slot.condition = condition;
  }

  /// For a register that a loop writes on trips which are not walked.
  void forget(std::uint32_t id, std::uint64_t symbol, Condition condition, bool may_stay_uniform);

 private:
  struct Slot {
    Value value;
    Condition condition = kNever;
    std::uint32_t older = kNone;
  };

  Value resolve(const Slot& slot, Condition condition);
  void keep_older(Slot& slot, Condition next);

  std::vector<std::uint32_t> slot_of_;
  std::vector<Slot> slots_;
  std::vector<Slot> older_;
  Threads& threads_;
  const Conditions& conditions_;
  Arithmetic& arithmetic_;
};

}  // namespace ptxkit::lint
