// alloca, stacksave and stackrestore.
#include "instructions/families.h"
#include "state/faults.h"

namespace ptxkit::emulator {
namespace {

constexpr u32 kDefaultAlignment = 8;

void allocate(Warp& warp, const Step& step, Mask lanes) {
  for (const unsigned lane : Each{lanes}) {
    u32& top = warp.frame.values[kLocalTop][lane];
    const u64 size = warp.get(step.in(0), lane);
    const u64 begin = round_up(top, step.immediate) - kLocalWindow;
    if (size > LocalMemory::kMaxBytes || begin + size > LocalMemory::kMaxOffset) fail_stack_overflow(warp, lane);
    warp.open_local(lane, begin, begin + size);
    top = kLocalWindow + begin + size + LocalMemory::kGapBytes;
    warp.set(step.out(), lane, kLocalWindow + begin);
  }
}

void restore(Warp& warp, const Step& step, Mask lanes) {
  const u32 fixed_bytes = warp.block.program.routines[step.function].local_bytes;
  for (const unsigned lane : Each{lanes}) {
    u32& top = warp.frame.values[kLocalTop][lane];
    const u64 saved = warp.get(step.in(0), lane);
    if (saved > top || saved < warp.frame.values[kLocalBase][lane] + fixed_bytes) {
      fail(warp, lane, {kOutOfBounds, "restores the stack to a place that no 'stacksave' of this call gave"});
    }
    warp.local.close(lane, saved - kLocalWindow, top - kLocalWindow);
    top = saved;
  }
}

}  // namespace

void lower_stack(Lowering& to) {
  if (to.op() == Op::StackSave) return to.finish({kLocalTop, 0, Type::U32});
  const bool allocates = to.op() == Op::Alloca;
  Step& step =
      allocates ? to.emit(allocate, to.outs(), {to.in(Role::ByteCount)}) : to.emit(restore, {}, {to.in(Role::A)});
  step.required = 1;
  step.has_effect = true;
  step.immediate = std::max<s64>(static_cast<s64>(to.literal(Role::Alignment).value_or(0)), kDefaultAlignment);
}

}  // namespace ptxkit::emulator
