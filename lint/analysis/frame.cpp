#include "analysis/frame.h"

#include <algorithm>

#include "analysis/unrolled_values.h"

namespace ptxkit::lint {
namespace {

using isa::Operand;
using isa::OperandKind;

// Measured: ptxas picks among the words of an array with one select each, while these are few for the function's
// length.
constexpr std::uint64_t kMostSelectedBytes = 256;
constexpr std::uint64_t kSelectsPerInstruction = 2;
constexpr std::uint64_t kWeightInLoop = 8;

struct PromotionBlockers {
  std::optional<FrameCause> direct;
  std::optional<FrameCause> indirect;  // An access that ptxas cannot tell from one of a local variable.
  std::optional<FrameCause> indexed;
  std::uint64_t selects = 0;
  VariableId accessed;
};

void inspect(const isa::Module& module, const UnrolledValues& values, const isa::Instruction& instruction,
             PromotionBlockers& found) {
  using enum FrameCause::Kind;
  const isa::Signature& signature = *instruction.signature;
  const std::span<const Operand> operands = module.operands_of(instruction);
  for (const Operand& operand : operands) {
    UnrolledValues::Fact value = values.of(operand);
    const auto cause = [&](FrameCause::Kind kind) {
      return FrameCause{kind, &instruction, operand.span, value.variable};
    };
    if (!operand.has(Operand::kAddress)) {
      if (value.variable != kNone && reads(operand.access) && !instruction.only_computes())
        found.direct = cause(Escape);
      continue;
    }
    const bool is_generic = signature.effects.is_plain_access() && signature.space() == Space::Generic;
    if (value.variable == kNone) {
      if (!found.indirect && signature.effects.completion == isa::Completion::CopyGroup &&
          instruction.effect == isa::Effect::Copy)
        found.indirect = cause(AsyncCopy);
      if (!found.indirect && is_generic && !value.is_elsewhere) found.indirect = cause(GenericAccess);
      continue;
    }
    found.accessed = value.variable;
    if (&operand != &operands.back() && (&operand + 1)->has(Operand::kIndex))
      value.is_dynamic = values.of(*(&operand + 1)).is_dynamic;
    const std::uint64_t size = module.variables[value.variable].size;
    const auto bits = bits_of(signature.type());
    const bool has_obstacle = signature.effects.is_volatile() || is_generic || bits < 16 || bits > 32;
    if (value.is_dynamic && (has_obstacle || size > kMostSelectedBytes)) {
      found.direct = cause(RunTimeIndex);
    } else if (has_obstacle) {
      found.direct = cause(signature.effects.is_volatile() ? Volatile : is_generic ? GenericAccess : Width);
    } else if (value.is_dynamic) {
      found.selects += size * 8 / bits * (values.is_in_rolled_loop() ? kWeightInLoop : 1);
      if (!found.indexed) found.indexed = cause(RunTimeIndex);
    }
  }
}

}  // namespace

bool may_have_frame(const isa::Module& module, const isa::Function& function) {
  const auto is_local = [&](const Operand& reference) {
    return reference.kind == OperandKind::Variable && module.variables[reference.id].space == Space::Local;
  };
  return std::ranges::any_of(slice(module.references, function.references), is_local);
}

std::optional<FrameCause> find_frame_cause(const isa::Module& module, const isa::Function& function,
                                           const isa::ControlFlow& flow, Cutoffs& cutoffs) {
  UnrolledValues values(module, function, flow, cutoffs);
  PromotionBlockers found;
  const auto visit = [&](const isa::Instruction& instruction) {
    inspect(module, values, instruction, found);
    return !found.direct;
  };
  // Real code settles in three or four.
  constexpr int kMostScans = 12;
  for (int scans = 1; values.scan(visit); ++scans) {
    if (scans == kMostScans) {
      cutoffs.record(Cutoff::LoopNest);
      break;
    }
    found = {};
  }
  if (found.direct) return found.direct;
  const bool is_selected = found.selects <= kSelectsPerInstruction * function.instructions.count;
  if (found.accessed == kNone || (is_selected && !found.indirect)) return std::nullopt;
  if (found.indexed) return found.indexed;
  assert(found.indirect);
  found.indirect->variable = found.accessed;
  return found.indirect;
}

IdVector<FunctionId, const isa::Instruction*> find_calls_to_frames(const isa::Module& module, const CallGraph& graph) {
  using Caller = std::pair<FunctionId, const isa::Instruction*>;
  std::vector<isa::Adjacency<Caller>::Entry> entries;
  std::vector<FunctionId> framed;
  Cutoffs cutoffs;  // Each function's are reported when it has its own turn.
  for (FunctionId id{0}; id < module.functions.size(); ++id) {
    for (const CallGraph::Call& call : graph.calls_of(id)) {
      if (call.callee != kNone) entries.emplace_back(call.callee, Caller{id, call.instruction});
    }
    const isa::Function& function = module.functions[id];
    if (!function.is_entry && may_have_frame(module, function) &&
        find_frame_cause(module, function, isa::ControlFlow(module, function), cutoffs))
      framed.push_back(id);
  }
  const isa::Adjacency<Caller> callers(module.functions.size(), entries);
  IdVector<FunctionId, const isa::Instruction*> calls(module.functions.size());
  for (std::size_t next = 0; next < framed.size(); ++next) {
    for (const auto& [caller, instruction] : callers[framed[next]]) {
      if (calls[caller] != nullptr) continue;
      calls[caller] = instruction;
      framed.push_back(caller);
    }
  }
  return calls;
}

}  // namespace ptxkit::lint
