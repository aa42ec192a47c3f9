#include "run/rendezvous.h"

#include <fmt/format.h>

#include "run/taint.h"
#include "state/faults.h"

namespace ptxkit::emulator {
namespace {

constexpr Row kEveryone = broadcast(kAllLanes);

// In the current frame.
const Row& members_of(const Warp& warp, const Step& step) {
  return step.flow == Flow::Members ? *warp.rows(step.inputs().back()) : kEveryone;
}

bool are_alike(const Step& one, const Step& other) {
  return one.run == other.run && one.op() == other.op() && one.signature->modifiers == other.signature->modifiers &&
         one.type() == other.type();
}

// Copies some lanes of a value, with its shadow, from a slot of one frame to a slot of another.
void copy_between(Warp& warp, u32 from_frame, const Slot& from, u32 to_frame, const Slot& to, Mask lanes) {
  for (unsigned row = 0; row < std::min(from.rows(), to.rows()); ++row) {
    warp.enter_frame(from_frame);
    const Row value = warp.rows(from)[row];
    const Row unwritten = warp.is_tainted ? warp.shadow(from)[row] : Row{};
    const StepId origin = warp.is_tainted && from.is_constant == 0 ? warp.frame.origins[from.row + row] : StepId(0);
    warp.enter_frame(to_frame);
    blend(warp.target(to)[row], value, lanes);
    warp.mark(to.row + row, unwritten, lanes, origin);
  }
}

// Runs one step for all parties, on copies of their operands in the kernel's frame.
void run_together(Warp& warp, std::span<const Path> parties, Mask lanes) {
  const std::vector<Step>& steps = warp.block.program.steps;
  const Path& leader =
      *std::ranges::max_element(parties, {}, [&](const Path& each) { return steps[each.step].output_count; });
  Step joint = steps[leader.step];
  std::vector<Slot> slots(joint.slots, joint.slots + joint.output_count + joint.input_count);
  u32 row = kScratch;
  for (Slot& slot : slots) slot = {std::exchange(row, row + slot.rows()), 0, slot.type, slot.is_wide};
  assert(row <= kFirstRegister);
  joint.slots = slots.data();
  joint.guard = {};

  for (const Path& party : parties) {
    for (unsigned at = 0; at < joint.input_count; ++at)
      copy_between(warp, party.frame, steps[party.step].in(at), 0, joint.in(at), party.lanes);
  }
  warp.enter_frame(0);
  warp.step_index = leader.step;
  run_step(warp, joint, lanes, lanes);
  for (const Path& party : parties) {
    const Step& own = steps[party.step];
    for (unsigned at = 0; at < own.output_count; ++at)
      copy_between(warp, 0, joint.out(at), party.frame, own.out(at), party.lanes);
  }
  for (Path& path : warp.paths) path.lanes &= ~lanes;
  std::erase_if(warp.paths, [](const Path& path) { return path.lanes == 0; });
  for (const Path& party : parties) warp.go_to(party.step.next(), party.frame, party.lanes);
}

bool try_to_meet(Warp& warp, const Step& step, Mask members) {
  std::vector<Path> parties;
  Mask found = 0;
  for (const Path& path : warp.paths) {
    const Step& other = warp.block.program.steps[path.step];
    if (!path.is_waiting || !are_alike(step, other)) continue;
    warp.enter_frame(path.frame);
    const Mask lanes = path.lanes & lanes_equal(members_of(warp, other), members);
    if (lanes != 0) parties.push_back({path.step, path.frame, lanes});
    found |= lanes;
  }
  if (found != (members & warp.live)) return false;
  run_together(warp, parties, found);
  return true;
}

}  // namespace

Mask run_if_complete(Warp& warp, const Step& step, Mask active, Mask present) {
  if (step.flow == Flow::Aligned && active != 0 && active != present) {
    fail(
        warp, first_lane(active),
        {kDivergentBarrier,
         fmt::format("runs an aligned instruction that its guard keeps {} from", name_threads(warp, present & ~active)),
         "the guard must be the same for all lanes of a warp"});
  }
  if (step.flow == Flow::Members) require_written(warp, active, step.inputs().back(), "is used as a member mask");
  Mask waiting = 0;
  for_each_value(members_of(warp, step), active, [&](Mask members, Mask group) {
    if ((group & ~members) != 0) {
      fail(warp, first_lane(group & ~members),
           {kDivergentBarrier, fmt::format("is not in its own member mask, {:#010x}", members),
            "a lane that runs the instruction must be named in the mask"});
    }
    if ((members & warp.live) == group) {
      run_step(warp, step, group, group);
    } else {
      waiting |= group;
    }
  });
  return waiting;
}

bool meet_across_paths(Warp& warp) {
  if (std::ranges::count(warp.paths, true, &Path::is_waiting) < 2) return false;
  for (const Path& path : warp.paths) {
    const Step& step = warp.block.program.steps[path.step];
    if (!path.is_waiting || step.flow == Flow::Aligned) continue;
    warp.enter_frame(path.frame);
    const Row masks = members_of(warp, step);
    for (Mask rest = path.lanes; rest != 0; rest &= ~lanes_equal(masks, masks[first_lane(rest)])) {
      if (try_to_meet(warp, step, masks[first_lane(rest)])) return true;
    }
  }
  return false;
}

}  // namespace ptxkit::emulator
