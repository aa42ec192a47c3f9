// Runs a function in the abstract, for all threads of a block at once, and records what it does.
//
// What depends on the thread's index alone is known for each thread; parameters and loaded data are symbols. Both sides
// of an unknown branch are walked, and so are callees. A loop is walked trip by trip while that is cheap and could show
// something, and then once more for all later trips together. So the work is proportional to the function's length.
#pragma once

#include "analysis/walk/conditions.h"
#include "analysis/walk/outline.h"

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
  [[nodiscard]] bool is_in_callee() const { return called != kNone; }
  /// Of the walked function. For a step in a callee, the call.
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
  bool is_opaque = false;        ///< A call that was not followed, or an unknown instruction. It may do anything.
  std::uint32_t called = kNone;  ///< In a callee: the instruction, counted in the module.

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
  std::uint8_t origins = 0;  ///< Of the address.
  std::uint8_t block = 0;    ///< That makes it.
};

/// A barrier or a warp-wide operation.
struct Collective {
  StepId step;
  std::optional<Value> barrier;  ///< Its number; nothing for a warp's.
  std::optional<Value> members;  ///< A barrier's count of threads, or a mask of lanes. Nothing for all.
  bool accumulates = true;       ///< False for a wgmma that may ignore what its accumulators hold.
  bool is_under_callees_branch = false;
};

/// Any other step that orders threads, or takes or frees something of the block's. A multicast has one for each block.
struct Signal {
  StepId step;
  Value address = Value::unknown(0);  ///< Of an mbarrier or a flag.
  Value count{.offset = 1};           ///< Of arrivals, registers or columns.
  Value bytes;                        ///< That it expects or delivers.
  Value parity;
  bool is_tested = false;  ///< What it loads bears on what the thread does.
};

/// An instruction that writes a tensor map in global memory, acquires one, or copies by one.
struct MapUse {
  StepId step;
  Value address;
};

struct Walk {
  Walk(Outlines& outlines, const isa::Function& function, const Scenario& scenario, Cutoffs& cutoffs);

  /// The one that runs, which may be a callee's.
  [[nodiscard]] const isa::Instruction& instruction_at(StepId step) const {
    return steps[step].is_in_callee() ? module.instructions[steps[step].called] : body[steps[step].instruction()];
  }
  [[nodiscard]] std::uint32_t block_at(StepId step) const {
    return std::ranges::upper_bound(first_steps, step) - first_steps.begin() - 1;
  }
  /// 0 if it is not known.
  [[nodiscard]] std::uint64_t size_of(VariableId id) const {
    const isa::Variable& variable = module.variables[id];
    return variable.is_defined                                     ? variable.size
           : variable.space == Space::Shared && variable.size == 0 ? scenario.shared_bytes.value_or(0)
                                                                   : 0;
  }
  /// Up to three of the branches and guards that lead to `condition` but not to `reference`, the outermost first.
  [[nodiscard]] std::vector<InstructionId> branches_to(ConditionId condition, ConditionId reference) const;
  [[nodiscard]] const ThreadSet& threads_at(StepId step) const { return conditions.threads_of(steps[step].condition); }
  /// The offset of a Tabulated address for one thread.
  [[nodiscard]] std::int64_t offset_for(const Value& address, std::uint32_t thread) const {
    assert(thread < threads.count);
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(address.offset) +
                                     threads.entries(address.table)[thread]);
  }

  const isa::Module& module;
  const isa::Function& function;
  const Scenario scenario;
  std::span<const isa::Instruction> body;
  Cutoffs& cutoffs;
  Threads threads;
  Conditions conditions;
  IdVector<StepId, Step> steps;
  std::vector<MemoryAccess> accesses;  ///< In the order of their steps, like the next two.
  std::vector<Collective> collectives;
  std::vector<Signal> signals;
  std::vector<MapUse> map_uses;
  std::vector<StepId> first_steps;  ///< Of each block.
  std::vector<Threshold> thresholds;
  std::vector<std::pair<std::uint64_t, std::int64_t>>
      ceilings;                      ///< A symbol, and the most that a min or mask leaves it.
  bool maps_addresses = false;       ///< To other blocks.
  bool has_undecided_bound = false;  ///< That the guess could have decided.
  bool has_cut_a_loop = false;       ///< A counted one, in a directed walk.
  bool has_used_guess = false;       ///< For a branch.
};

}  // namespace ptxkit::lint
