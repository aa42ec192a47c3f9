#include "analysis/unrolled_values.h"

#include <algorithm>
#include <queue>

namespace ptxkit::lint {
namespace {

using isa::Op;
using isa::Operand;
using isa::OperandKind;

// Loops within more than these are taken for straight code, which bounds the work.
constexpr std::size_t kDeepestLoop = 16;

bool keeps_pointer(const isa::Instruction& instruction) {
  return instruction.only_computes() && instruction.op != Op::Setp && instruction.op != Op::Set;
}

// The pragma counts anywhere in the loop's first block.
bool says_nounroll(const syntax::Tree& tree, const isa::Instruction& first, const isa::Instruction& last) {
  std::uint32_t at = first.statement;
  while (at > 0 && tree.statements[at].kind != syntax::StatementKind::Label) --at;
  for (; at < last.statement; ++at) {
    const syntax::Statement& statement = tree.statements[at];
    if (statement.kind == syntax::StatementKind::Pragma &&
        tree.contents(tree.arguments(statement).front()) == "nounroll")
      return true;
  }
  return false;
}

}  // namespace

UnrolledValues::UnrolledValues(const isa::Module& module, const isa::Function& function, const isa::ControlFlow& flow,
                               Cutoffs& cutoffs)
    : module_(module),
      function_(function),
      body_(module.body(function)),
      innermost_loop_(body_.size()),
      write_counts_(function.registers.count),
      results_(body_.size()) {
  for (const isa::Instruction& instruction : body_) {
    for (const Operand& operand : module.operands_of(instruction)) {
      if (operand.writes_register()) ++write_counts_[register_of(operand)];
    }
  }
  find_loops(flow, cutoffs);
}

void UnrolledValues::find_loops(const isa::ControlFlow& flow, Cutoffs& cutoffs) {
  std::vector<std::uint32_t> open;
  for (auto at = static_cast<std::uint32_t>(body_.size()); at-- > 0;) {
    std::erase_if(open, [&](std::uint32_t first) { return first > at; });
    if (body_[at].op != Op::Bra) continue;
    const std::uint32_t first = module_.operand_of(body_[at], isa::Role::Target).id;
    if (first > at) continue;
    if (open.size() == kDeepestLoop) {
      cutoffs.record(Cutoff::LoopNest, InstructionId(at));
      continue;
    }
    const bool is_uniform = body_[at].has_guard && body_[at].signature->has(isa::Mod::Uni);
    const isa::Instruction& header_end = body_[flow.blocks[flow.block_of[first]].end() - 1];
    open.push_back(first);
    loops_.push_back({InstructionId(first), InstructionId(at),
                      is_uniform || says_nounroll(*module_.tree, body_[first], header_end)});
  }
  std::ranges::stable_sort(loops_, {}, &Loop::first);
  for (LoopId id{0}; id < loops_.size(); ++id)
    std::fill(innermost_loop_.begin() + loops_[id].first, innermost_loop_.begin() + loops_[id].last + 1, id);
}

UnrolledValues::Fact UnrolledValues::of(const Operand& operand) const {
  if (operand.kind == OperandKind::Register) {
    const Latest& latest = latest_[register_of(operand)];
    return at_ < latest.joins_at ? latest.fact : latest.joined;
  }
  if (operand.kind != OperandKind::Variable) return {.is_dynamic = operand.kind != OperandKind::Constant};
  const Space space = module_.variables[operand.id].space;
  if (space == Space::Local) return {VariableId(operand.id)};
  return {.is_dynamic = true, .is_elsewhere = space != Space::Param};
}

void UnrolledValues::propagate_back_edge(const Loop& loop) {
  for (InstructionId at = loop.first; at <= loop.last; ++at) {
    for (const Operand& operand : module_.operands_of(body_[at])) {
      if (!operand.writes_register()) continue;
      Latest& latest = latest_[register_of(operand)];
      latest = {latest.fact | results_[at], latest.joined | results_[at], latest.joins_at};
    }
  }
}

bool UnrolledValues::transfer(InstructionId joins_at) {
  const isa::Instruction& instruction = body_[at_];
  const std::span<const Operand> operands = module_.operands_of(instruction);
  Fact result{.is_dynamic = !instruction.only_computes(),
              .is_elsewhere = instruction.op == Op::Cvta && instruction.signature->space() != Space::Local};
  for (const Operand& operand : operands) {
    if (!reads(operand.access)) continue;
    const Fact source = of(operand);
    result = result | (keeps_pointer(instruction) ? source : Fact{.is_dynamic = source.is_dynamic});
    // A register that is written again in a loop that stays one differs from trip to trip, unless it is only reset.
    result.is_dynamic |= is_in_rolled_loop() && operand.reads_register() && operands.front().writes_register() &&
                         write_counts_[register_of(operands.front())] > 1;
  }
  for (const Operand& operand : operands) {
    if (!operand.writes_register()) continue;
    const Fact joined = result | of(operand);
    latest_[register_of(operand)] = {instruction.has_guard ? joined : result, joined, joins_at};
  }
  const Fact before = std::exchange(results_[at_], results_[at_] | result);
  return before != results_[at_] && innermost_loop_[at_] != kNone;
}

bool UnrolledValues::scan(const std::function<bool(const isa::Instruction&)>& visit) {
  latest_.assign(function_.registers.count, {});
  for (const Operand& parameter : slice(module_.operands, function_.parameters)) {
    if (parameter.kind == OperandKind::Register) latest_[register_of(parameter)].fact.is_dynamic = true;
  }
  std::priority_queue<InstructionId, std::vector<InstructionId>, std::greater<>> joins;
  joins.emplace(kNone);
  bool has_learnt = false;
  auto next_loop = loops_.begin();
  for (at_ = InstructionId(0); at_ < body_.size(); ++at_) {
    while (joins.top() <= at_) joins.pop();
    for (; next_loop != loops_.end() && next_loop->first == at_; ++next_loop) propagate_back_edge(*next_loop);
    const isa::Instruction& instruction = body_[at_];
    if (!visit(instruction)) return false;
    has_learnt |= transfer(joins.top());
    if (instruction.op != Op::Bra) continue;

    const std::span<const Operand> operands = module_.operands_of(instruction);
    joins.emplace(operands.front().id);
    if (!instruction.has_guard || innermost_loop_[at_] == kNone) continue;
    Loop& loop = loops_[innermost_loop_[at_]];
    const bool may_leave = at_ == loop.last || operands.front().id > loop.last;
    loop.has_constant_exit |= may_leave && !of(operands.back()).is_dynamic;
  }
  for (Loop& loop : loops_) {
    if (!std::exchange(loop.has_constant_exit, false)) has_learnt |= !std::exchange(loop.stays_rolled, true);
  }
  return has_learnt;
}

}  // namespace ptxkit::lint
