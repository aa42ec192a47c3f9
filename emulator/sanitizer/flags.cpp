#include "sanitizer/flags.h"

namespace ptxkit::emulator {
namespace {

// Locations share a limited number of clocks. That can only hide a race, never invent one.
constexpr u32 kLocationClocks = 4093;

bool spans_gpu(const isa::Effects& effects) {
  return effects.scope == isa::Scope::Gpu || effects.scope == isa::Scope::System;
}

bool reads_flag(const Step& step, const Access& access) {
  return access.is_result_read && (!writes(access.kind) || step.effects().kind == isa::Effect::Atomic);
}

}  // namespace

void Flags::forget_past() {
  if (!locations_.empty()) locations_.clear();
}

// A block's accesses reach its shared memory in order, so a flag there needs no fence.
void Flags::pass_in_cluster(const Warp& warp, const Access& access) {
  const isa::Effects& effects = warp.step().effects();
  const unsigned index = warp.index_in_cluster;
  const Row locations = row_of([&](unsigned lane) -> u64 {
    if (has_lane(access.global, lane)) return access.addresses[lane] % kLocationClocks;
    if (!has_lane(access.shared, lane)) return 0;
    const u32 own = has_lane(access.remote, lane) ? 0 : address_in_cluster(warp.block.rank, 0);
    return (access.offsets[lane] | own) % kLocationClocks;
  });
  for_each_value(locations, access.shared | access.global, [&](u32 location, Mask lanes) {
    const bool is_shared = (lanes & access.shared) != 0;
    if (writes(access.kind)) {
      Clock& clock = locations_[location];
      is_shared || effects.releases() ? order_.release(index, lanes, clock)
                                      : order_.release_relaxed(index, lanes, clock);
    }
    const auto found = locations_.find(location);
    if (!reads_flag(warp.step(), access) || found == locations_.end()) return;
    is_shared || effects.acquires() ? order_.acquire(index, lanes, found->second)
                                    : order_.acquire_relaxed(index, lanes, found->second);
  });
}

void Flags::pass_between_clusters(const Warp& warp, const Access& access) {
  const isa::Effects& effects = warp.step().effects();
  const unsigned index = warp.index_in_cluster;
  const auto for_each_address = [&](const auto& visit) {
    u64 last = 0;
    for (const unsigned lane : Each{access.global}) {
      if (std::exchange(last, access.addresses[lane]) != access.addresses[lane]) visit(last);
    }
  };
  if (reads_flag(warp.step(), access))
    for_each_address(
        [&](u64 address) { acquisitions_.read_flag(index, address, effects.acquires() && spans_gpu(effects)); });
  if (!writes(access.kind)) return;
  // Unlike a fence, a releasing write does nothing for the writes after it.
  const bool releases = effects.releases() && spans_gpu(effects);
  const ReleaseId fenced = releases ? acquisitions_.release(index, access.global) : 0;
  for_each_address([&](u64 address) { acquisitions_.write_flag(index, address, effects.kind == isa::Effect::Atomic); });
  if (releases) acquisitions_.restore(index, fenced);
}

void Flags::pass(const Warp& warp, const Access& access) {
  const Program& program = warp.block.program;
  if (program.acquires) pass_in_cluster(warp, access);
  if (program.acquires && program.has_fences && access.global != 0) pass_between_clusters(warp, access);
}

void Flags::fence(const Warp& warp, Mask lanes) {
  const Step& step = warp.step();
  const isa::Effects& effects = step.effects();
  const unsigned index = warp.index_in_cluster;
  if (effects.proxy == isa::Proxy::Async) {
    if (step.signature->space() != Space::Global) order_.pass_fence(index, lanes, Plane::AsyncShared);
    if (step.signature->space() != Space::Shared) order_.pass_fence(index, lanes, Plane::AsyncGlobal);
  } else if (effects.proxy == isa::Proxy::TensorMap && effects.releases()) {
    order_.pass_fence(index, lanes, Plane::TensorMap);
  }
  if (effects.scope == isa::Scope::None) return;
  order_.fence(index, lanes, effects.acquires(), effects.releases());
  if (!spans_gpu(effects) || !warp.block.program.acquires) return;
  if (effects.acquires()) acquisitions_.acquire(index);
  if (effects.releases()) acquisitions_.release(index, lanes);
}

}  // namespace ptxkit::emulator
