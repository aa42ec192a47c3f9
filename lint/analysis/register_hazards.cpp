// wgmma uses its registers asynchronously: they need a wgmma.fence before it, and a wait after it.
#include <algorithm>

#include "analysis/hazards.h"

namespace ptxkit::lint {
namespace {

using isa::Op;
using isa::Operand;

constexpr std::size_t kMostProducts = 64;

class RegisterHazards {
 public:
  RegisterHazards(const isa::Module& module, const isa::Function& function, Walk& walk)
      : module_(module), walk_(walk), uses_(function.registers.count) {}

  std::vector<Hazard> run() {
    for (step_ = 0; step_ < walk_.steps.size(); ++step_) {
      const Step& step = walk_.steps[step_];
      if (step.kind == Step::Kind::GoesRound) doubt_across_trips(products_, walk_.conditions, step);
      if (step.is_instruction()) visit(walk_.body[step.instruction], step.condition);
    }
    return std::move(hazards_);
  }

 private:
  struct Use {
    std::uint32_t written = kNone;  // The step of the last ordinary write.
    std::uint32_t product = kNone;  // The step of the last wgmma that took it.
    bool is_accumulator = false;
  };

  void visit(const isa::Instruction& instruction, Condition condition) {
    const std::span<const Operand> operands = module_.operands_of(instruction);
    switch (instruction.op) {
      case Op::WgmmaMma: return start_product(operands, condition);
      case Op::Call: products_.clear(); [[fallthrough]];
      case Op::WgmmaFence: last_fence_ = step_; return;
      case Op::WgmmaCommit: return commit(products_, step_);
      case Op::WgmmaWait: wait_for(products_, walk_, step_, operands.front().value); return;
      default: break;
    }
    // Compilers copy accumulators freely, and ptxas gives both names one register.
    if (instruction.op == Op::Mov && operands.size() == 2 && operands[0].writes_register() &&
        operands[1].reads_register()) {
      uses_[operands[0].id] = uses_[operands[1].id];
      return;
    }
    for (const Operand& operand : operands) {
      if (operand.kind == isa::OperandKind::Register) check_access(operand, condition);
    }
    for (const Operand& operand : operands) {
      if (operand.writes_register()) uses_[operand.id] = {step_};
    }
  }

  void check_access(const Operand& operand, Condition condition) {
    const Use& use = uses_[operand.id];
    if (use.product == kNone || !(use.is_accumulator || operand.writes_register())) return;
    const auto pending = std::ranges::find(products_, use.product, &Pending::step);
    if (pending == products_.end() || !walk_.conditions.relate(pending->condition, condition).can_both_hold() ||
        (walk_.threads_at(pending->step) & walk_.threads_at(step_)).none())
      return;
    hazards_.push_back({.kind = Hazard::Kind::PendingProduct,
                        .earlier_step = pending->step,
                        .later_step = step_,
                        .operand = &operand,
                        .path = pending->condition,
                        .last_wait = pending->last_wait});
  }

  void start_product(std::span<const Operand> operands, Condition condition) {
    const bool has_a_in_registers = std::ranges::count(operands, 1, &Operand::position) > 1;
    for (const Operand& operand : operands) {
      if (operand.kind != isa::OperandKind::Register || operand.position > (has_a_in_registers ? 1 : 0)) continue;
      Use& use = uses_[operand.id];
      if (use.written != kNone && (last_fence_ == kNone || use.written > last_fence_)) {
        const Condition written = walk_.steps[use.written].condition;
        if (walk_.conditions.relate(written, condition).can_both_hold())
          hazards_.push_back({Hazard::Kind::UnfencedRegister, use.written, step_, &operand, written});
      }
      use = {kNone, step_, operand.position == 0};
    }
    if (products_.size() == kMostProducts) products_.erase(products_.begin());
    products_.push_back({step_, condition});
  }

  const isa::Module& module_;
  Walk& walk_;
  std::vector<Use> uses_;
  std::vector<Pending> products_;
  std::uint32_t last_fence_ = kNone;
  std::vector<Hazard> hazards_;
  std::uint32_t step_ = 0;
};

}  // namespace

std::vector<Hazard> find_register_hazards(const isa::Module& module, const isa::Function& function, Walk& walk) {
  const auto is_product = [&](const Meeting& meeting) { return walk.instruction_at(meeting.step).op == Op::WgmmaMma; };
  return std::ranges::any_of(walk.meetings, is_product) ? RegisterHazards(module, function, walk).run()
                                                        : std::vector<Hazard>();
}

}  // namespace ptxkit::lint
