// Fences. Accesses that other clusters may watch for already take a lock, so only the observer has anything to do.
#include "instructions/families.h"

namespace ptxkit::emulator {
namespace {

void run_fence(Warp& warp, const Step& step, Mask lanes) {
  if (warp.observer == nullptr) return;
  warp.observer->fence(warp, lanes);
  for (const unsigned lane : Each{step.input_count > 0 ? lanes : 0})
    warp.observer->acquire_map(warp, lane, warp.get(step.in(0), lane));
}

}  // namespace

void lower_fence(Lowering& to) {
  const bool acquires_map = to.effects().proxy == isa::Proxy::TensorMap && to.effects().acquires();
  Step& step = to.emit(run_fence, {}, acquires_map ? Slots{to.address_value(Role::Address)} : Slots{});
  if (to.has(Mod::Sync)) step.flow = Flow::Aligned;
  to.draft.program.has_fences |= to.effects().scope != isa::Scope::None;
}

}  // namespace ptxkit::emulator
