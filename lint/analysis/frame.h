// ptxas turns a `.local` array into registers when every access has an offset that it can compute.
#pragma once

#include <optional>

#include "ptxkit/isa/control_flow.h"

namespace ptxkit::lint {

struct FrameCause {
  enum class Kind : std::uint8_t { RunTimeIndex, Escape, Volatile, Alloca };

  Kind kind = Kind::RunTimeIndex;
  const isa::Instruction* instruction = nullptr;
  Span span;
  std::uint32_t variable = kNone;
};

/// A quick test: false means that the function has nothing that could need a stack frame, spills aside.
bool may_have_frame(const isa::Module& module, const isa::Function& function);

/// The first instruction that keeps a variable in the stack frame.
std::optional<FrameCause> find_frame_cause(const isa::Module& module, const isa::Function& function,
                                           const isa::ControlFlow& flow);

}  // namespace ptxkit::lint
