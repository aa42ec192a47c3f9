#include "analysis/frame.h"

#include <algorithm>

namespace ptxkit::lint {
namespace {

using isa::Op;
using isa::Operand;
using isa::OperandKind;

// What a register holds once ptxas has unrolled the loops that it can. Facts only ever grow.
struct Value {
  std::uint32_t variable = kNone;  // It points into this local variable.
  bool is_dynamic = false;         // It, or its offset, is known only at run time.
};

bool keeps_pointer(Op op) { return is_arithmetic(op) && op != Op::Setp && op != Op::Set; }

class FrameAnalysis {
 public:
  FrameAnalysis(const isa::Module& module, const isa::Function& function, const isa::ControlFlow& flow)
      : module_(module),
        body_(module.body(function)),
        flow_(flow),
        values_(function.registers.count),
        write_counts_(function.registers.count),
        innermost_loop_(body_.size(), kNone) {
    for (const Operand& parameter : slice(module.operands, function.parameters)) {
      if (parameter.kind == OperandKind::Register) values_[parameter.id].is_dynamic = true;
    }
    for (const isa::Instruction& instruction : body_) {
      for (const Operand& operand : module.operands_of(instruction)) {
        if (operand.writes_register()) ++write_counts_[operand.id];
      }
    }
    find_loops();
    // Each round carries facts once around every loop. Real code settles in three or four.
    constexpr int kMostRounds = 12;
    for (int round = 0; round < kMostRounds && propagate(); ++round) {
    }
  }

  [[nodiscard]] std::optional<FrameCause> first_cause() const {
    using enum FrameCause::Kind;
    for (const isa::Instruction& instruction : body_) {
      const std::span<const Operand> operands = module_.operands_of(instruction);
      if (instruction.op == Op::Alloca) return FrameCause{Alloca, &instruction, module_.syntax_of(instruction).span};
      for (const Operand& operand : operands) {
        Value value = value_of(operand);
        if (value.variable == kNone || operand.access == isa::Access::Write) continue;
        if (&operand != &operands.back() && (&operand + 1)->has(Operand::kIndex))
          value.is_dynamic = value_of(*(&operand + 1)).is_dynamic;
        const auto cause = [&](FrameCause::Kind kind) {
          return FrameCause{kind, &instruction, operand.span, value.variable};
        };
        if (!operand.has(Operand::kAddress)) {
          if (!is_arithmetic(instruction.op) && instruction.op != Op::Isspacep) return cause(Escape);
        } else if (value.is_dynamic) {
          return cause(RunTimeIndex);
        } else if (instruction.signature->has(isa::Mod::Volatile)) {
          return cause(Volatile);
        }
      }
    }
    return std::nullopt;
  }

 private:
  // The instructions from a backward branch's target up to the branch.
  struct Loop {
    std::uint32_t first;
    std::uint32_t last;
    bool stays_rolled;
    bool has_constant_exit = false;
  };

  void find_loops() {
    std::vector<std::uint32_t> open;
    for (auto at = static_cast<std::uint32_t>(body_.size()); at-- > 0;) {
      while (!open.empty() && loops_[open.back()].first > at) open.pop_back();
      if (body_[at].op == Op::Bra && module_.operands_of(body_[at]).front().id <= at) {
        const std::uint32_t first = module_.operands_of(body_[at]).front().id;
        const bool is_uniform = body_[at].has_guard && body_[at].signature->has(isa::Mod::Uni);
        open.push_back(static_cast<std::uint32_t>(loops_.size()));
        loops_.push_back({first, at, is_uniform || says_nounroll(first)});
      }
      if (!open.empty()) innermost_loop_[at] = open.back();
    }
  }

  // The pragma counts anywhere in the loop's first block.
  [[nodiscard]] bool says_nounroll(std::uint32_t header) const {
    const syntax::Tree& tree = *module_.tree;
    const std::uint32_t end = body_[flow_.blocks[flow_.block_of[header]].end() - 1].statement;
    std::uint32_t at = body_[header].statement;
    while (at > 0 && tree.statements[at].kind != syntax::StatementKind::Label) --at;
    for (; at < end; ++at) {
      const syntax::Statement& statement = tree.statements[at];
      if (statement.kind == syntax::StatementKind::Pragma &&
          tree.contents(tree.arguments(statement).front()) == "nounroll")
        return true;
    }
    return false;
  }

  [[nodiscard]] Value value_of(const Operand& operand) const {
    if (operand.kind == OperandKind::Register) return values_[operand.id];
    if (operand.kind != OperandKind::Variable) return {.is_dynamic = operand.kind != OperandKind::Constant};
    const bool is_local = module_.variables[operand.id].space == Space::Local;
    return {is_local ? operand.id : kNone, !is_local};
  }

  // Returns whether anything changed.
  bool propagate() {
    for (Loop& loop : loops_) loop.has_constant_exit = false;
    for (std::uint32_t at = 0; at < body_.size(); ++at) {
      if (body_[at].op != Op::Bra || !body_[at].has_guard || innermost_loop_[at] == kNone) continue;
      Loop& loop = loops_[innermost_loop_[at]];
      const std::span<const Operand> operands = module_.operands_of(body_[at]);
      const bool may_leave = at == loop.last || operands.front().id > loop.last;
      loop.has_constant_exit |= may_leave && !value_of(operands.back()).is_dynamic;
    }
    bool changed = false;
    for (std::uint32_t at = 0; at < body_.size(); ++at) changed |= transfer(at);
    return changed;
  }

  bool transfer(std::uint32_t at) {
    const isa::Instruction& instruction = body_[at];
    const std::span<const Operand> operands = module_.operands_of(instruction);
    Value result{.is_dynamic = !is_arithmetic(instruction.op)};
    const bool reads_register = std::ranges::any_of(operands, &Operand::reads_register);
    for (const Operand& operand : operands) {
      if (!reads(operand.access)) continue;
      const Value source = value_of(operand);
      result.is_dynamic |= source.is_dynamic;
      if (source.variable != kNone && keeps_pointer(instruction.op)) result.variable = source.variable;
    }
    const Loop* loop = innermost_loop_[at] == kNone ? nullptr : &loops_[innermost_loop_[at]];
    const bool is_in_rolled_loop = loop != nullptr && (loop->stays_rolled || !loop->has_constant_exit);

    bool changed = false;
    for (const Operand& operand : operands) {
      if (!operand.writes_register()) continue;
      Value& value = values_[operand.id];
      // A register that is written again in a loop that stays one differs from trip to trip, unless it is only reset.
      const bool is_carried = is_in_rolled_loop && write_counts_[operand.id] > 1 && reads_register;
      const bool varies = result.is_dynamic || is_carried;
      if (varies && !value.is_dynamic) changed = value.is_dynamic = true;
      if (result.variable != kNone && value.variable == kNone) {
        value.variable = result.variable;
        changed = true;
      }
    }
    return changed;
  }

  const isa::Module& module_;
  std::span<const isa::Instruction> body_;
  const isa::ControlFlow& flow_;
  std::vector<Value> values_;
  std::vector<std::uint32_t> write_counts_;
  std::vector<Loop> loops_;
  std::vector<std::uint32_t> innermost_loop_;
};

}  // namespace

bool may_have_frame(const isa::Module& module, const isa::Function& function) {
  const auto is_local = [&](const Operand& reference) {
    return reference.kind == OperandKind::Variable && module.variables[reference.id].space == Space::Local;
  };
  const std::span<const isa::Instruction> body = module.body(function);
  return std::ranges::any_of(slice(module.references, function.references), is_local) ||
         std::ranges::find(body, Op::Alloca, &isa::Instruction::op) != body.end();
}

std::optional<FrameCause> find_frame_cause(const isa::Module& module, const isa::Function& function,
                                           const isa::ControlFlow& flow) {
  return FrameAnalysis(module, function, flow).first_cause();
}

}  // namespace ptxkit::lint
