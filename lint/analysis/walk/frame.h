// Where in a walk an instruction runs.
#pragma once

#include <unordered_set>

#include "analysis/walk/walk.h"

namespace ptxkit::lint {

/// The walked function, or one call on the way down from it.
struct Frame {
  Outline& outline;
  ConditionId condition = kAlways;
  const Frame* caller = nullptr;
  InstructionId root_call{};
  unsigned depth = 0;

  [[nodiscard]] bool is_root() const { return caller == nullptr; }
  [[nodiscard]] bool is_within(const isa::Function& function) const {
    return &outline.function == &function || (!is_root() && caller->is_within(function));
  }
  /// The instruction of the walked function that stands for one of this frame.
  [[nodiscard]] InstructionId blame(InstructionId own) const { return is_root() ? own : root_call; }
};

/// What the frames of one block share.
struct BlockState {
  struct Passed {
    Value value;
    std::uint8_t origins;
  };

  std::uint32_t block;
  std::uint64_t fresh_symbols = std::uint64_t{block} << 40;
  IdVector<ConjunctionId, std::pair<Value, Value>> conjunctions{};
  std::map<std::pair<VariableId, std::int64_t>, Passed> arguments{};  ///< And results, by their offsets in `.param`.
  // The rest serve a directed walk.
  std::unordered_set<std::uint64_t> wide_unknowns{};  ///< Symbols of 64-bit inputs, which may be pointers or numbers.
  std::unordered_set<std::uint64_t> failed_polls{};
};

}  // namespace ptxkit::lint
