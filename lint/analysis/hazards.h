// Faults of ordering. They outlive the walk that found them.
#pragma once

#include <string>

#include "analysis/walk/walk.h"

namespace ptxkit::lint {

/// One side of a hazard.
struct Site {
  const isa::Instruction* instruction = nullptr;
  const isa::Operand* operand = nullptr;
  const isa::Instruction* call = nullptr;  ///< That leads there from the linted function, if it lies in a callee.
  isa::Access mode = isa::Access::None;
  std::string thread{};  ///< "thread 5", or "thread 5 of block 1".

  [[nodiscard]] std::string_view verb() const {
    return mode == isa::Access::Read ? "reads" : mode == isa::Access::Write ? "writes" : "updates";
  }

  static Site of(const Walk& walk, StepId step, const isa::Operand* operand = nullptr) {
    return {&walk.instruction_at(step), operand,
            walk.steps[step].is_in_callee() ? &walk.body[walk.steps[step].instruction()] : nullptr,
            operand != nullptr ? operand->access : isa::Access::None};
  }
};

struct Hazard {
  /// What `other`, `have` and `need` are.
  enum class Kind : std::uint8_t {
    SharedRace,        ///< The other access.
    GlobalRace,        ///< Likewise.
    ReadOnlyWritten,   ///< The store.
    Pending,           ///< The copy or wgmma that was not waited for.
    PendingAtExit,     ///< Nothing.
    UnfencedMap,       ///< The write of the tensor map.
    UnfencedMemory,    ///< The store.
    UnfencedRegister,  ///< The write.
    BarrierOverrun,    ///< An arrival of the last round that this one is not ordered after.
    BarrierCounts,     ///< An arrival with another count; this one's, and that one's.
    BarrierHalves,     ///< Of a cluster's barrier: a wait with no arrival, or an arrival with no wait since the last.
    BarrierDeadlock,   ///< The threads that come, and those that it counts.
    MbarrierUnset,     ///< Its init, if it has one.
    MbarrierOverwritten,  ///< Its init.
    MbarrierOverrun,      ///< Its init; the arrivals that it counts.
    MbarrierStale,        ///< An arrival that then comes too soon.
    MbarrierOvertaken,    ///< What ends the next phase.
    MbarrierArrivals,     ///< Its init; the arrivals that come, and those that it counts.
    MbarrierBytes,        ///< The expectation; the bytes that come, or -1 for some, and those expected.
    PeerExit,
    RegistersLacking,    ///< The registers that a thread can get, and those that it asks for.
    RegistersBackwards,  ///< Those that it has, and those that it asks for.
    ColumnsLacking,      ///< The free columns, and those asked for.
    ColumnsKept,         ///< The columns.
    ColumnsNotHeld,      ///< Those held, and those freed.
    ColumnsInUse,        ///< The use.
  };

  Kind kind;
  Site site;
  Site other{};
  std::int64_t have = 0, need = 0;
  VariableId variable{};
  std::vector<InstructionId> branches{};        ///< That open the path round what would have ordered the two.
  const isa::Instruction* last_wait = nullptr;  ///< That left `other` pending.
  bool is_within_warps = false;                 ///< No two warps have this race.
  bool is_from_earlier_trip = false;
  bool is_across_blocks = false;
  bool is_doubtful =
      false;  ///< It needs a value past an evident bound. It is no finding, but may be suppressed as one.
  std::uint32_t last_thread = 0;  ///< The highest that it needs.
  std::string assumption{};       ///< "blocks of 64 threads", if the kernel does not declare what the finding rests on.

  /// Whether more threads might mend it.
  [[nodiscard]] bool is_a_shortage() const {
    return kind == Kind::BarrierDeadlock || kind == Kind::MbarrierArrivals || kind == Kind::MbarrierBytes ||
           kind == Kind::RegistersLacking;
  }
  /// Whether it is about who waits for whom, so that it may come from a launch that the host never makes.
  [[nodiscard]] bool is_of_protocol() const {
    using enum Kind;
    return kind == BarrierOverrun || kind == BarrierCounts || kind == BarrierHalves || kind == BarrierDeadlock ||
           kind == MbarrierOverrun || kind == MbarrierStale || kind == MbarrierOvertaken || kind == MbarrierArrivals ||
           kind == MbarrierBytes || kind == RegistersLacking || (kind == MbarrierUnset && other.instruction == nullptr);
  }
};

std::vector<Hazard> find_register_hazards(Walk& walk);

}  // namespace ptxkit::lint
