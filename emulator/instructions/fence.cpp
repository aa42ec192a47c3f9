// Fences. Accesses that other clusters may watch for already take a lock, so only the observer has anything to do.
#include "instructions/families.h"

namespace ptxkit::emulator {
namespace {

void run_fence(Warp& warp, const Step&, Mask lanes) {
  if (warp.observer != nullptr) warp.observer->fence(warp, lanes);
}

}  // namespace

void lower_fence(Lowering& to) {
  Step& step = to.emit(run_fence, {}, {});
  if (to.has(Mod::Sync)) step.flow = Flow::Aligned;
  to.draft.program.has_fences |= to.effects().scope != isa::Scope::None;
}

}  // namespace ptxkit::emulator
