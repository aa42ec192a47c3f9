// The registers during a walk. The two sides of a branch are walked one after the other on the same registers, so a
// write is kept with its condition, over what was there before.
#pragma once

#include "analysis/walk/arithmetic.h"
#include "analysis/walk/conditions.h"
#include "analysis/walk/relevance.h"

namespace ptxkit::lint {

class Registers {
 public:
  Registers(const IdVector<RegisterId, Relevance>& relevance, Threads& threads, const Conditions& conditions,
            Arithmetic& arithmetic);

  /// The others are never written, and so stay unknown.
  [[nodiscard]] bool is_followed(RegisterId id) const { return slot_of_[id] != kUnfollowed; }

  /// Where nothing was written, any value is right.
  [[nodiscard]] Value read(RegisterId id, ConditionId condition) {
    const Slot& slot = slots_[slot_of_[id]];
    if (slot.condition == kNever) return Value::unknown(mix(0, id));
    origins |= slot.origins;
    return slot.older == kNone || slot.condition == condition ? slot.value : resolve(slot, condition);
  }

  void write(RegisterId id, const Value& value, ConditionId condition) {
    assert(condition != kNever);
    if (!is_followed(id)) return;
    Slot& slot = slots_[slot_of_[id]];
    if (slot.condition != kNever && slot.condition != condition) keep_older(slot, condition);
    slot.value = value;
    slot.origins = origins;
    slot.condition = condition;
  }

  /// For a register that a loop writes on trips which are not walked.
  void forget(RegisterId id, std::uint64_t symbol, ConditionId condition, bool may_stay_uniform);

  /// Those of all that was read since this was last cleared. A write gives them to its register.
  std::uint8_t origins = 0;

 private:
  using SlotId = Id<struct SlotTag>;
  using OlderId = Id<struct OlderTag>;

  /// Shared by the registers that are not followed.
  static constexpr SlotId kUnfollowed{0};

  struct Slot {
    Value value;
    ConditionId condition = kNever;
    OlderId older;
    std::uint8_t origins = 0;
  };

  Value resolve(const Slot& slot, ConditionId condition);
  void keep_older(Slot& slot, ConditionId next);

  IdVector<RegisterId, SlotId> slot_of_;
  IdVector<SlotId, Slot> slots_;
  IdVector<OlderId, Slot> older_;
  Threads& threads_;
  const Conditions& conditions_;
  Arithmetic& arithmetic_;
};

}  // namespace ptxkit::lint
