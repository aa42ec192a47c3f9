// Runs a function in the abstract, for all threads of a block at once, and records what it does.
//
// What depends on the thread's index alone is known for each thread; parameters and loaded data are symbols. Both sides
// of an unknown branch are walked. A loop is walked trip by trip while that is cheap and could show something, and then
// once more for all later trips together. So the work is proportional to the function's length, and a finding has a
// witness.
#pragma once

#include "analysis/walk/conditions.h"
#include "ptxkit/isa/loops.h"

namespace ptxkit::lint {

/// One run of one instruction.
class Step {
 public:
  enum class Kind : std::uint8_t {
    Certain,
    LaterTrip,   ///< Of a loop whose count is unknown.
    AnyTrip,     ///< It stands for all the trips that are not walked one by one.
    SkipsTrips,  ///< No instruction: trips of a loop may be left out here.
    BackEdge,    ///< No instruction: the path would take a loop's back edge again.
    ReachesEnd,  ///< No instruction: the path runs off the end of the body.
  };

  Step(InstructionId instruction, ConditionId condition, Kind kind)
      : condition(condition), kind(kind), subject_(instruction) {}
  static Step skips_trips(BlockId header, ConditionId condition) { return {condition, Kind::SkipsTrips, header}; }
  static Step back_edge(StepId loop_start, ConditionId condition) { return {condition, Kind::BackEdge, loop_start}; }
  static Step reaches_end(ConditionId condition) { return {condition, Kind::ReachesEnd, kNone}; }

  [[nodiscard]] bool is_instruction() const { return kind <= Kind::AnyTrip; }
  [[nodiscard]] InstructionId instruction() const {
    assert(is_instruction());
    return InstructionId(subject_);
  }
  [[nodiscard]] BlockId loop_header() const {
    assert(kind == Kind::SkipsTrips);
    return BlockId(subject_);
  }
  /// The first step of the loop's first trip.
  [[nodiscard]] StepId loop_start() const {
    assert(kind == Kind::BackEdge);
    return StepId(subject_);
  }

  ConditionId condition;
  Kind kind;

 private:
  Step(ConditionId condition, Kind kind, std::uint32_t subject) : condition(condition), kind(kind), subject_(subject) {}

  std::uint32_t subject_;
};

/// An address that a step uses.
struct MemoryAccess {
  StepId step;
  const isa::Operand* operand = nullptr;
  Space space = Space::Generic;  ///< That the instruction names.
  isa::Access mode = isa::Access::None;
  std::uint32_t bytes = 0;      ///< At least; 0 if no memory is moved.
  std::uint32_t alignment = 1;  ///< That it needs.
  Value address;
  Value stored = Value::unknown(0);
};

/// A barrier or a warp-wide operation.
struct Collective {
  StepId step;
  std::optional<Value> barrier;  ///< Its number; nothing for a warp's.
  std::optional<Value> members;  ///< A barrier's count of threads, or a mask of lanes. Nothing for all.
  bool accumulates = true;       ///< False for a wgmma that may ignore what its accumulators hold.
};

/// For each function, the number of the barrier for the whole block that it reaches before any branch or call.
using LeadingBarriers = IdVector<FunctionId, std::optional<std::int64_t>>;
LeadingBarriers find_leading_barriers(const isa::Module& module);

struct Walk {
  Walk(const isa::Module& module, const isa::Function& function, const isa::ControlFlow& flow, const isa::Loops& loops,
       const LeadingBarriers& leading_barriers, Cutoffs& cutoffs);

  [[nodiscard]] const isa::Instruction& instruction_at(StepId step) const { return body[steps[step].instruction()]; }
  [[nodiscard]] const ThreadSet& threads_at(StepId step) const { return conditions.threads_of(steps[step].condition); }
  /// The offset of a Tabulated address for one thread.
  [[nodiscard]] std::int64_t offset_for(const Value& address, std::uint32_t thread) const {
    assert(thread < threads.count);
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(address.offset) +
                                     threads.entries(address.table)[thread]);
  }

  std::span<const isa::Instruction> body;
  Cutoffs& cutoffs;
  Threads threads;
  Conditions conditions;
  IdVector<StepId, Step> steps;
  std::vector<MemoryAccess> accesses;  ///< In the order of their steps, like the next.
  std::vector<Collective> collectives;
};

}  // namespace ptxkit::lint
