// wgmma uses its registers asynchronously: they need a wgmma.fence before it, and a wait after it.
#include <algorithm>

#include "analysis/hazards.h"
#include "analysis/pending.h"

namespace ptxkit::lint {
namespace {

using isa::Effect;
using isa::Op;
using isa::Operand;
using isa::Role;

constexpr std::int64_t kWorkPerStep = 4096;

class RegisterHazards {
 public:
  explicit RegisterHazards(Walk& walk)
      : module_(walk.module),
        walk_(walk),
        uses_(walk.function.registers.count),
        budget_(kWorkPerStep * std::ssize(walk.steps)),
        wgmmas_(walk, budget_) {}

  std::vector<Hazard> run() {
    for (step_ = StepId(0); step_ < walk_.steps.size(); ++step_) {
      const Step& step = walk_.steps[step_];
      if (step.kind == Step::Kind::BackEdge) wgmmas_.drop_at_back_edge(step);
      if (!step.is_instruction()) continue;
      if (step.is_in_callee() || step.is_opaque) {
        if (step.is_opaque || walk_.instruction_at(step_).effects().completion == isa::Completion::WgmmaGroup) forget();
        continue;
      }
      if (budget_.is_spent()) {
        walk_.cutoffs.record(Cutoff::PendingWgmmas, step.instruction());
        break;
      }
      visit(walk_.body[step.instruction()], step.condition);
    }
    return std::move(hazards_);
  }

 private:
  struct Use {
    StepId written;  // The step of the last ordinary write.
    StepId wgmma;    // The step of the last wgmma that took it.
    bool is_accumulator = false;
  };

  void forget() {
    wgmmas_.end_all();
    last_fence_ = step_;
  }

  void report(Hazard::Kind kind, const Operand& operand, const Pending& earlier) {
    hazards_.push_back({.kind = kind,
                        .site = Site::of(walk_, step_, &operand),
                        .other = Site::of(walk_, earlier.step),
                        .branches = walk_.branches_to(earlier.condition, walk_.steps[earlier.step].condition),
                        .last_wait = earlier.last_wait == kNone ? nullptr : &walk_.instruction_at(earlier.last_wait)});
  }

  void visit(const isa::Instruction& instruction, ConditionId condition) {
    const std::span<const Operand> operands = module_.operands_of(instruction);
    if (instruction.effects().completion == isa::Completion::WgmmaGroup) return visit_wgmma(instruction, condition);

    // Compilers copy accumulators freely, and ptxas gives both names one register.
    if (instruction.op == Op::Mov && operands.size() == 2 && operands.front().writes_register() &&
        operands.back().reads_register()) {
      replace(register_of(operands.front()), uses_[register_of(operands.back())]);
      return;
    }
    for (const Operand& operand : operands) {
      if (operand.kind == isa::OperandKind::Register) check_register(operand, condition);
    }
    for (const Operand& operand : operands) {
      if (operand.writes_register()) replace(register_of(operand), {step_});
    }
  }

  // The other side of a branch is walked on the same registers, but leaves a wgmma of this side as it is.
  void replace(RegisterId id, Use next) {
    Use& use = uses_[id];
    if (use.wgmma != kNone && next.wgmma == kNone &&
        walk_.conditions.relate(walk_.steps[use.wgmma].condition, walk_.steps[step_].condition).contradict)
      next = {next.written, use.wgmma, use.is_accumulator};
    use = next;
  }

  void check_register(const Operand& operand, ConditionId condition) {
    const Use& use = uses_[register_of(operand)];
    if (use.wgmma == kNone || !(use.is_accumulator || operand.writes_register())) return;
    const auto pending = std::ranges::lower_bound(wgmmas_.items(), use.wgmma, {}, &Pending::step);
    if (pending == wgmmas_.items().end() || pending->step != use.wgmma ||
        (walk_.threads_at(pending->step) & walk_.threads_at(step_)).none())
      return;
    // A test that differs from thread to thread cannot be the one that decided whether the warpgroup waits.
    const Conditions::Relation relation = walk_.conditions.relate(pending->condition, condition);
    const bool is_unrelated = !relation.contradict && pending->first_bypassed == kNone &&
                              relation.first_worst == Uniformity::Uniform &&
                              relation.second_worst != Uniformity::Uniform;
    if (relation.can_both_hold() || is_unrelated) report(Hazard::Kind::Pending, operand, *pending);
  }

  void visit_wgmma(const isa::Instruction& instruction, ConditionId condition) {
    switch (instruction.effect) {
      case Effect::Fence: last_fence_ = step_; return;
      case Effect::Commit: return wgmmas_.commit(step_);
      case Effect::Wait: wgmmas_.wait(step_, module_.operand_of(instruction, Role::PendingGroups).value); return;
      default: return start_wgmma(instruction, condition);
    }
  }

  void start_wgmma(const isa::Instruction& instruction, ConditionId condition) {
    for (const Operand& operand : module_.operands_of(instruction)) {
      const Role role = instruction.role_of(operand);
      if (operand.kind != isa::OperandKind::Register || (role != Role::Destination && role != Role::A)) continue;
      Use& use = uses_[register_of(operand)];
      if (use.written != kNone && (last_fence_ == kNone || use.written > last_fence_)) {
        const ConditionId written = walk_.steps[use.written].condition;
        if (walk_.conditions.relate(written, condition).can_both_hold())
          report(Hazard::Kind::UnfencedRegister, operand, {use.written, written});
      }
      use = {StepId(), step_, role == Role::Destination};
    }
    wgmmas_.add({step_, condition});
  }

  const isa::Module& module_;
  Walk& walk_;
  IdVector<RegisterId, Use> uses_;
  WorkBudget budget_;
  PendingList wgmmas_;
  StepId last_fence_;
  std::vector<Hazard> hazards_;
  StepId step_;
};

}  // namespace

std::vector<Hazard> find_register_hazards(Walk& walk) {
  const auto is_wgmma = [&](const Collective& collective) {
    return walk.instruction_at(collective.step).effects().completion == isa::Completion::WgmmaGroup;
  };
  return std::ranges::any_of(walk.collectives, is_wgmma) ? RegisterHazards(walk).run() : std::vector<Hazard>();
}

}  // namespace ptxkit::lint
