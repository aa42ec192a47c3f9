// What ptxas knows of each register once it has unrolled the loops that it can.
#pragma once

#include <functional>

#include "ptxkit/isa/control_flow.h"

namespace ptxkit::lint {

/// Reads the function in written order, which is the order of execution but for loops and skipped stretches.
class UnrolledValues {
 public:
  struct Fact {
    std::uint32_t variable = kNone;  ///< It points into this local variable.
    bool is_dynamic = false;         ///< It, or its offset, is known only at run time.
    bool is_elsewhere = false;       ///< It is an address, made from one that is not local.

    bool operator==(const Fact&) const = default;
    Fact operator|(const Fact& other) const {
      return {variable == kNone ? other.variable : variable, is_dynamic || other.is_dynamic,
              is_elsewhere || other.is_elsewhere};
    }
  };

  UnrolledValues(const isa::Module& module, const isa::Function& function, const isa::ControlFlow& flow);

  /// Calls `visit` for each instruction until it returns false; meanwhile `of` speaks of that instruction's operands.
  /// Each scan carries facts once more around every loop. Returns whether another would differ.
  bool scan(const std::function<bool(const isa::Instruction&)>& visit);
  [[nodiscard]] Fact of(const isa::Operand& operand) const;
  [[nodiscard]] bool is_in_rolled_loop() const {
    return innermost_loop_[at_] != kNone && loops_[innermost_loop_[at_]].stays_rolled;
  }

 private:
  // The instructions from a backward branch's target up to the branch.
  struct Loop {
    std::uint32_t first;
    std::uint32_t last;
    bool stays_rolled;
    bool has_constant_exit = false;
  };

  // A register's last write. From `joins_at` on, a branch may have skipped it.
  struct Latest {
    Fact fact;
    Fact joined;
    std::uint32_t joins_at = kNone;
  };

  void find_loops(const isa::ControlFlow& flow);
  void carry_round(const Loop& loop);
  bool transfer(std::uint32_t joins_at);

  const isa::Module& module_;
  const isa::Function& function_;
  std::span<const isa::Instruction> body_;
  std::vector<Loop> loops_;  // By their first instruction.
  std::vector<std::uint32_t> innermost_loop_;
  std::vector<std::uint32_t> write_counts_;
  std::vector<Fact> results_;  // Of each instruction. They only ever grow.
  std::vector<Latest> latest_;
  std::uint32_t at_ = 0;
};

}  // namespace ptxkit::lint
