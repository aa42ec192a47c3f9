// A kernel as the emulator runs it. Each instruction becomes a few steps, with all that can be decided already decided.
#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "code/lanes.h"
#include "ptxkit/isa/module.h"

namespace ptxkit::emulator {

class Warp;
struct Step;

using StepId = Id<struct StepTag>;

/// Where a value lies: in a row of the current frame, or of the program's constants.
struct Slot {
  u32 row : 31 = 0;
  u32 is_constant : 1 = 0;
  Type type = Type::None;  ///< As the instruction sees it.
  bool is_wide = false;    ///< It has a second row, even if `type` needs only one.

  [[nodiscard]] unsigned rows() const { return bits_of(type) > 64 ? 4 : is_wide ? 2 : 1; }
  [[nodiscard]] Slot as(Type other) const { return {row, is_constant, other, is_wide}; }
  /// One of its rows.
  [[nodiscard]] Slot word(unsigned index) const {
    assert(index < rows());
    return {row + index, is_constant, Type::B32};
  }
};

/// The rows that start every frame. Registers follow, and then the temporaries of one instruction.
enum FrameRow : u32 {
  kReturnStep,
  kLocalBase,
  kLocalTop,
  kCarry,
  kSink,
  kScratch = kSink + 4,  ///< Copies of one step's operands.
  kFirstRegister = kScratch + 10,
};

using Handler = void (*)(Warp& warp, const Step& step, Mask lanes);
/// One lane of a rare instruction. Its operands are extended to 64 bits by their types.
using Scalar = u64 (*)(const Step& step, u64 a, u64 b, u64 c, u64 d);

enum class Flow : u8 {
  Next,
  Branch,    ///< To `immediate`.
  Transfer,  ///< The handler says where each lane goes.
  Members,   ///< Waits for the lanes of the mask that is its last input, at any instruction of its kind.
  Whole,     ///< Waits for all lanes that have not exited, at any instruction of its kind.
  Aligned,   ///< Waits for all lanes that have not exited, at this very step.
};

/// How bits that were never written pass from a step's inputs to its outputs.
enum class Taint : u8 {
  Any,    ///< One such bit spoils the whole result.
  Moved,  ///< The step only moves the bits of its first `moved_inputs`, so it moves their shadows likewise.
  Logic,  ///< `immediate` is the truth table of up to three inputs.

  Members,  ///< As Any, over all the lanes that take part.

  Own,  ///< The handler sees to it.
};

/// What a step costs the host, roughly. Counting this and not time makes a limit fall at the same place on any host.
enum Effort : u8 {
  kVectorEffort = 1,   ///< A few vector instructions.
  kLaneEffort = 32,    ///< A loop over the lanes.
  kRaceEffort = 96,    ///< What looking for races adds to an access.
  kGreatEffort = 255,  ///< A call, an atomic update or a matrix product.
};

struct Step {
  Handler run = nullptr;
  const Slot* slots = nullptr;  ///< Outputs, then inputs.
  s64 immediate = 0;
  Slot guard;           ///< Of type None if there is none.
  Mask guard_flip = 0;  ///< All lanes for `@!p`.
  u32 required = 0;     ///< One bit for each input that is an address or steers control, and so must have been written.
  Flow flow = Flow::Next;
  Taint taint = Taint::Any;
  u8 moved_inputs = 0;
  u8 output_count = 0;
  u8 input_count = 0;
  bool starts_instruction = false;
  bool has_effect = false;  ///< Beyond its outputs, so its guard must have been written.
  Effort effort = kLaneEffort;
  Scalar scalar = nullptr;
  Handler inner = nullptr;        ///< What a wrapping handler runs.
  const void* details = nullptr;  ///< What else the handler needs.
  const isa::Signature* signature = nullptr;
  u32 instruction = kNone;  ///< In the module.
  FunctionId function{0};   ///< In the module.

  [[nodiscard]] const Slot& out(unsigned index = 0) const {
    assert(index < output_count);
    return slots[index];
  }
  [[nodiscard]] const Slot& in(unsigned index) const {
    assert(index < input_count);
    return slots[output_count + index];
  }
  [[nodiscard]] std::span<const Slot> outputs() const { return {slots, output_count}; }
  [[nodiscard]] std::span<const Slot> inputs() const { return {slots + output_count, input_count}; }
  [[nodiscard]] bool has(isa::Mod modifier) const { return signature->has(modifier); }
  [[nodiscard]] isa::Op op() const { return signature->op; }
  [[nodiscard]] const isa::Effects& effects() const { return signature->effects; }
  [[nodiscard]] Type type(unsigned index = 0) const { return signature->types[index]; }
  template <typename Details>
  [[nodiscard]] const Details& get() const {
    assert(details != nullptr);
    return *static_cast<const Details*>(details);
  }
};

/// Where an argument or a result lies: in a slot, or in the frame's local memory.
struct ValueLocation {
  Slot slot;
  u32 local_offset = kNone;
  u32 bytes = 0;
};

/// The details of a call's step.
struct CallSite {
  std::vector<ValueLocation> arguments;
  std::vector<ValueLocation> results;
};

/// A variable's place in the window of its state space, or in a frame's local memory.
struct Placement {
  /// In place of a variable: the shared memory that a GPU sets aside for the toolkit's libraries.
  static constexpr VariableId kReserved{kNone - 1};
  static constexpr u32 kReservedBytes = 1024;

  u32 begin = 0;
  u32 end = 0;
  VariableId variable;  ///< None for dynamic shared memory.
};

/// A function of the program.
struct Routine {
  StepId first_step;  ///< None if the program does not hold it.
  u32 rows = kFirstRegister;
  u32 local_bytes = 0;
  u32 local_alignment = 16;
  std::vector<Placement> locals;
  std::vector<ValueLocation> parameters;
  std::vector<ValueLocation> results;
};

/// By the module's function. A program holds few of a large module's, and pays only for those.
class Routines {
 public:
  Routine& operator[](FunctionId function) { return held_[function]; }
  const Routine& operator[](FunctionId function) const {
    static const Routine absent;
    const auto found = held_.find(function);
    return found == held_.end() ? absent : found->second;
  }

 private:
  std::unordered_map<FunctionId, Routine> held_;
};

struct Program {
  const isa::Module* module = nullptr;
  FunctionId kernel{0};
  std::vector<Step> steps;
  std::vector<u64> effort_before;  ///< For each step and for the end, the sum over the steps before it.
  std::vector<Slot> slots;
  std::vector<Row> constants;
  std::vector<std::shared_ptr<const void>> details;
  Routines routines;
  std::vector<Placement> parameters;
  std::vector<Placement> shared;  ///< The last is dynamic shared memory, with no size yet.
  u32 static_shared_bytes = 0;    ///< As a GPU lays them out, up to where dynamic shared memory starts.
  bool acquires = false;          ///< Whether a thread could ever learn of another's atomic or strong write.
  bool has_fences = false;        ///< Or accesses that release or acquire.
};

}  // namespace ptxkit::emulator
