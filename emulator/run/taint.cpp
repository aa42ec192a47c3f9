#include "run/taint.h"

#include "state/faults.h"

namespace ptxkit::emulator {
namespace {

using Shadow = std::array<Row, 2>;

// Runs the step on the shadows of the inputs that it moves.
Shadow moved_shadow(Warp& warp, const Step& step, Mask lanes) {
  std::array<Slot, 8> slots{};
  std::copy_n(step.slots, 1 + step.input_count, slots.begin());
  u32 row = kScratch;
  for (unsigned at = 0; at <= step.moved_inputs; ++at, row += 2) {
    for (unsigned word = 0; at > 0 && word < (slots[at].is_wide ? 2 : 1); ++word)
      warp.put(warp.frame.values[row + word], warp.shadow(slots[at])[word], lanes);
    slots[at] = {row, 0, slots[at].type, slots[at].is_wide};
  }
  Step on_shadows = step;
  on_shadows.slots = slots.data();
  step.run(warp, on_shadows, lanes);
  return {warp.frame.values[kScratch], warp.frame.values[kScratch + 1]};
}

// A bit is unwritten if the unwritten inputs could make it either 0 or 1.
Shadow logic_shadow(const Warp& warp, const Step& step) {
  const unsigned inputs = std::min<unsigned>(step.input_count, 3);
  return {row_of([&](unsigned lane) {
    std::array<u32, 2> can_be{};
    for (unsigned entry = 0; entry < 8; ++entry) {
      u32 is_possible = ~0U;
      for (unsigned at = 0; at < inputs; ++at) {
        const u32 value = (*warp.rows(step.in(at)))[lane];
        is_possible &= (*warp.shadow(step.in(at)))[lane] | ((entry >> (2 - at) & 1) != 0 ? value : ~value);
      }
      can_be[step.immediate >> entry & 1] |= is_possible;
    }
    return can_be[0] & can_be[1];
  })};
}

void mark_outputs(Warp& warp, const Step& step, const Shadow& shadow, Mask lanes, StepId origin) {
  for (const Slot& output : step.outputs()) {
    for (unsigned row = 0; row < output.rows(); ++row) warp.mark(output.row + row, shadow[row % 2], lanes, origin);
  }
}

StepId origin_of(const Warp& warp, const Slot& slot, Mask lanes) {
  const bool is_in_low_row = (lanes_with(*warp.shadow(slot), ~0U) & lanes) != 0;
  return warp.frame.origins[slot.row + (is_in_low_row ? 0 : 1)];
}

void run_and_follow(Warp& warp, const Step& step, Mask lanes) {
  Mask any = 0;
  Mask spoiled = 0;
  StepId origin{0};
  for (unsigned at = 0; at < step.input_count; ++at) {
    const Mask unwritten = warp.unwritten_lanes(step.in(at)) & lanes;
    if (unwritten == 0) continue;
    any |= unwritten;
    origin = origin_of(warp, step.in(at), unwritten);
    if (step.taint == Taint::Members) spoiled = lanes;
    if (step.taint == Taint::Any || (step.taint == Taint::Moved && at >= step.moved_inputs)) spoiled |= unwritten;
  }
  Shadow shadow{};
  if (any != 0) {
    if (step.taint == Taint::Moved) shadow = moved_shadow(warp, step, lanes);
    if (step.taint == Taint::Logic) shadow = logic_shadow(warp, step);
    for (Row& row : shadow) blend(row, broadcast(~0U), spoiled);
  }
  step.run(warp, step, lanes);
  mark_outputs(warp, step, shadow, lanes, origin);
}

}  // namespace

void run_tainted(Warp& warp, const Step& step, Mask active, Mask present) {
  const Mask unsure = warp.unwritten_lanes(step.guard) & present;
  if (step.has_effect) require_written(warp, unsure, step.guard, "decides whether this runs");
  for (const unsigned at : Each{step.required}) {
    const bool is_address = step.flow == Flow::Next && step.signature->op != isa::Op::Alloca && at == 0;
    require_written(warp, active, step.in(at), is_address ? "is used as an address" : "steers this instruction");
  }
  if (active != 0) (step.taint == Taint::Own ? step.run : run_and_follow)(warp, step, active);
  if (unsure != 0)
    mark_outputs(warp, step, {broadcast(~0U), broadcast(~0U)}, unsure, warp.frame.origins[step.guard.row]);
}

}  // namespace ptxkit::emulator
