// ptxas turns a function's `.local` variables into registers, all or none, if it can follow every access to them.
#pragma once

#include <optional>

#include "analysis/call_graph.h"
#include "analysis/cutoffs.h"
#include "ptxkit/isa/control_flow.h"

namespace ptxkit::lint {

struct FrameCause {
  enum class Kind : std::uint8_t { RunTimeIndex, Escape, Volatile, Width, GenericAccess, AsyncCopy };

  Kind kind = Kind::RunTimeIndex;
  const isa::Instruction* instruction = nullptr;
  Span span;
  VariableId variable;
};

/// A quick test: false means that the function has nothing that could need a stack frame, spills aside.
bool may_have_frame(const isa::Module& module, const isa::Function& function);

/// The first instruction that keeps a variable in the stack frame.
std::optional<FrameCause> find_frame_cause(const isa::Module& module, const isa::Function& function,
                                           const isa::ControlFlow& flow, Cutoffs& cutoffs);

/// A call that leads to a function with a frame of its own, or null.
IdVector<FunctionId, const isa::Instruction*> find_calls_to_frames(const isa::Module& module, const CallGraph& graph);

}  // namespace ptxkit::lint
