// Commits and waits for the groups of cp.async, of bulk copies and of wgmma.
#include "instructions/families.h"

namespace ptxkit::emulator {
namespace {

void commit_group(Warp& warp, const Step&, Mask lanes) { warp.block.cluster.queue.commit(warp, lanes); }

void wait_for_groups(Warp& warp, const Step& step, Mask lanes) {
  warp.block.cluster.queue.wait(warp, lanes, static_cast<u32>(step.immediate));
}

}  // namespace

void lower_group(Lowering& to) {
  const auto emit = [&](Handler run) {
    Step& step = to.emit(run, {}, {});
    step.has_effect = true;
    step.flow = to.has(Mod::Sync) ? Flow::Aligned : Flow::Next;
    step.immediate = static_cast<s64>(to.literal(Role::PendingGroups).value_or(0));
  };
  // A wait for all commits the open group first.
  if (!to.has(Role::PendingGroups)) emit(commit_group);
  if (to.effects().kind == Effect::Wait) emit(wait_for_groups);
}

}  // namespace ptxkit::emulator
