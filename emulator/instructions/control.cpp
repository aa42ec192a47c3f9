// Branches, the end of a thread, and instructions that have nothing to do here.
#include <fmt/format.h>

#include "instructions/families.h"
#include "ptxkit/isa/adjacency.h"
#include "state/faults.h"

namespace ptxkit::emulator {
namespace {

// A branch to each target follows this step.
void branch_by_index(Warp& warp, const Step& step, Mask lanes) {
  for_each_value(*warp.rows(step.in(0)), lanes, [&](u32 index, Mask group) {
    if (index >= step.immediate) {
      fail(warp, first_lane(group),
           {kOutOfBounds, fmt::format("takes target {} of a list that has {}", index, step.immediate)});
    }
    warp.go_to(StepId(warp.step_index + 1 + index), warp.frame_row, group);
  });
}

void exit_lanes(Warp& warp, const Step&, Mask lanes) {
  warp.live &= ~lanes;
  for (Path& path : warp.paths) path.is_waiting = false;
  if (warp.live != 0) return;
  Block& block = warp.block;
  block.live_warps &= ~lane_bit(warp.index);
  open_barriers(block);
  open_cluster_barrier(block.cluster);
  if (block.has_exited() && warp.observer != nullptr) warp.observer->exit(warp, lanes);
}

void trap(Warp& warp, const Step& step, Mask lanes) {
  fail(warp, first_lane(lanes), {kTrap, step.op() == Op::Trap ? "runs 'trap'" : "reaches a breakpoint"});
}

void refuse(Warp& warp, const Step& step, Mask lanes) {
  fail(warp, first_lane(lanes),
       {kUnsupported, "the emulator does not support " + step.get<std::string>(), "run the kernel on a GPU"});
}

void lower_indexed_branch(Lowering& to) {
  const std::span<const isa::Operand> targets = to.module.targets_of(to.operands(Role::Target).front());
  Step& step = to.emit(branch_by_index, {}, {to.in(Role::A)});
  step.flow = Flow::Transfer;
  step.required = 1;
  step.immediate = std::ssize(targets);
  for (const isa::Operand& label : targets) emit_branch(to, label.id);
}

}  // namespace

void emit_branch(Lowering& to, u32 instruction) {
  Step& step = to.emit(nullptr, {}, {});
  step.flow = Flow::Branch;
  step.effort = kVectorEffort;
  step.immediate = instruction;
}

void emit_exit(Lowering& to) { to.emit(exit_lanes, {}, {}).flow = Flow::Transfer; }

void emit_unsupported(Lowering& to, std::string reason) {
  to.emit(refuse, {}, {}).has_effect = true;
  to.attach(std::move(reason));
}

void hoist_unsupported(Program& program) {
  std::vector<Step>& steps = program.steps;
  const auto is_refusal = [&](u32 at) { return steps[at].run == refuse && steps[at].guard.type == Type::None; };
  if (std::ranges::none_of(steps, [](const Step& step) { return step.run == refuse; })) return;

  // Whatever leaves the function, or the kernel, may keep a thread from getting there.
  std::vector<isa::Adjacency<>::Entry> edges;
  std::vector<u32> ends;
  std::vector<u32> refusals;
  for (u32 at = 0; at < steps.size(); ++at) {
    const Step& step = steps[at];
    const bool is_end =
        step.flow == Flow::Transfer || step.run == trap || (step.signature != nullptr && step.effects().is_opaque());
    if (is_refusal(at) || is_end) {
      (is_refusal(at) ? refusals : ends).push_back(at);
      continue;
    }
    if (step.flow == Flow::Branch) edges.emplace_back(step.immediate, at);
    if ((step.flow != Flow::Branch || step.guard.type != Type::None) && at + 1 < steps.size())
      edges.emplace_back(at + 1, at);
  }
  const isa::Adjacency<> before(steps.size(), edges);
  std::vector<bool> is_seen(steps.size());
  const auto walk_back = [&](std::vector<u32> pending, const auto& visit) {
    while (!pending.empty()) {
      const u32 at = pending.back();
      pending.pop_back();
      for (const u32 earlier : before[at]) {
        if (is_seen[earlier]) continue;
        is_seen[earlier] = true;
        visit(earlier, at);
        pending.push_back(earlier);
      }
    }
  };
  walk_back(ends, [](u32, u32) {});
  walk_back(refusals, [&](u32 earlier, u32 at) { steps[earlier] = steps[at]; });
}

void lower_control(Lowering& to) {
  switch (to.op()) {
    case Op::Bra: return emit_branch(to, to.operands(Role::Target).front().id);
    case Op::BrxIdx: return lower_indexed_branch(to);
    case Op::Exit: return emit_exit(to);
    case Op::CreatePolicy: return to.finish(to.constant(0, Type::U64));
    case Op::Trap:
    case Op::Brkpt: to.emit(trap, {}, {}).has_effect = true; break;
    case Op::Nanosleep: to.emit([](Warp& warp, const Step&, Mask) { warp.yield_soon(); }, {}, {}); break;
    default: to.emit([](Warp&, const Step&, Mask) {}, {}, {});
  }
}

}  // namespace ptxkit::emulator
