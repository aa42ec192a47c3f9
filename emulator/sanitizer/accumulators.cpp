#include "sanitizer/accumulators.h"

#include <fmt/format.h>

#include "state/faults.h"

namespace ptxkit::emulator {
namespace {

constexpr std::string_view kFenceAdvice =
    "run 'wgmma.fence' before the first wgmma, and between any other use of its registers and the next";

bool have_one_accumulator_shape(const Step& one, const Step& other) {
  return one.signature->shape.n == other.signature->shape.n && one.type() == other.type();
}

}  // namespace

void Accumulators::forget_past(u32 now) {
  rows_.clear();
  fenced_ = done_ = now;
}

Accumulators::Past& Accumulators::past_of(const Warp& warp, u32 row) {
  if (rows_.size() <= warp.frame_row + row) rows_.resize(warp.frame_row + row + 1);
  return rows_[warp.frame_row + row];
}

void Accumulators::require_done(const Warp& warp, unsigned lane, const Past& past, std::string_view verb) const {
  if (past.issued <= done_) return;
  fail(warp, lane,
       {kMissingWait,
        fmt::format("{} a register that a wgmma may still {}", verb, past.is_accumulator ? "write" : "read"),
        "run 'wgmma.commit_group', and a 'wgmma.wait_group' that covers that group, first",
        {note_at(warp.block.program, past.wgmma_step, "the wgmma starts here")}});
}

void Accumulators::issue(const Warp& warp, const RegisterUse& use, u32 now) {
  const Program& program = warp.block.program;
  if (fenced_ == 0) fail(warp, 0, {kMissingFence, "runs a wgmma before any 'wgmma.fence'", std::string(kFenceAdvice)});
  const auto take = [&](u32 row, bool is_accumulator) {
    Past& past = past_of(warp, row);
    // Products that add to one accumulator follow each other by themselves.
    const bool is_harmless =
        is_accumulator == past.is_accumulator &&
        (!is_accumulator || have_one_accumulator_shape(warp.step(), program.steps[past.wgmma_step]));
    if (!is_harmless) require_done(warp, 0, past, is_accumulator ? "writes" : "reads");
    if (past.touched > fenced_) {
      fail(warp, 0,
           {kMissingFence,
            "gives a wgmma a register that has been used since the last 'wgmma.fence'",
            std::string(kFenceAdvice),
            {note_at(program, past.touch_step, "it is used here")}});
    }
    past = {0, StepId(0), now, warp.step_index, is_accumulator};
  };
  for (const u32 row : use.reads) take(row, false);
  for (const u32 row : use.writes) take(row, true);
}

void Accumulators::use(const Warp& warp, Mask lanes, const RegisterUse& use, u32 now) {
  const isa::Op op = warp.step().op();
  if (op == isa::Op::WgmmaMma) return issue(warp, use, now);
  Past made{now, warp.step_index};
  if (op == isa::Op::Mov) made = {};
  for (const u32 row : use.reads) {
    Past& past = past_of(warp, row);
    if (op != isa::Op::Mov && past.is_accumulator) {
      require_done(warp, first_lane(lanes), past, "reads");
      past = made;
    }
    if (op == isa::Op::Mov && std::max(past.issued, past.touched) > std::max(made.issued, made.touched)) made = past;
  }
  for (const u32 row : use.writes) {
    Past& past = past_of(warp, row);
    if (op != isa::Op::Mov) require_done(warp, first_lane(lanes), past, "writes");
    past = made;
  }
}

}  // namespace ptxkit::emulator
