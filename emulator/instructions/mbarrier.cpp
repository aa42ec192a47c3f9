// mbarrier objects, which keep all their state in their eight bytes of shared memory.
#include <fmt/format.h>

#include <cstring>

#include "instructions/families.h"
#include "state/access.h"
#include "state/faults.h"

namespace ptxkit::emulator {
namespace {

using Channel = Ordering::Channel;

constexpr u32 kMaxCount = (1 << 20) - 1;

struct State {
  u32 pending;
  u32 expected : 31;
  u32 phase : 1;
};

// One request to the objects that the lanes name.
class Objects {
 public:
  Objects(Warp& warp, const Step& step, AccessKind kind, Mask lanes)
      : warp_(warp), request_(warp, step.get<Space>(), kind, lanes, sizeof(State), addresses_for(warp, step)) {
    const Mask outside = lanes & ~request_.lanes_in(Space::Shared);
    if (outside != 0) fail(warp, first_lane(outside), {kOutOfBounds, "names an mbarrier that is not in shared memory"});
    request_.count();
    Payload ignored;
    kind == AccessKind::StrongRead ? request_.load(ignored) : request_.update();
  }

  [[nodiscard]] const Row& offsets() const { return request_.offsets(); }

  [[nodiscard]] State read(unsigned lane) const {
    if (const u8* known = request_.known(lane);
        known != nullptr && std::count(known, known + sizeof(State), 0xFF) != sizeof(State)) {
      fail(warp_, lane,
           {kUninitialized, "uses an mbarrier that is not initialised", "run 'mbarrier.init', and then a barrier"});
    }
    State state;
    std::memcpy(&state, request_.data(lane), sizeof state);
    return state;
  }

  void write(unsigned lane, State state, bool is_valid = true) const {
    std::memcpy(request_.data(lane), &state, sizeof state);
    if (request_.known(lane) != nullptr) std::memset(request_.known(lane), is_valid ? 0xFF : 0, sizeof state);
  }

 private:
  const Addresses& addresses_for(const Warp& warp, const Step& step) {
    compute_addresses(warp, step.in(0), step.immediate, addresses_);
    return addresses_;
  }

  Warp& warp_;
  Addresses addresses_;
  Request request_;
};

void initialize(Warp& warp, const Step& step, Mask lanes) {
  const bool is_valid = step.op() == Op::MbarrierInit;
  const Objects objects(warp, step, is_valid ? AccessKind::Write : AccessKind::Swap, lanes);
  for (const unsigned lane : Each{lanes}) {
    const auto count = static_cast<u32>(warp.get(step.in(1), lane));
    if (count == 0 || count > kMaxCount) {
      fail(warp, lane,
           {kDivergentBarrier, fmt::format("gives an mbarrier a count of {}, outside 1 to {}", count, kMaxCount)});
    }
    objects.write(lane, {count, count & kMaxCount, 0}, is_valid);
    if (!warp.block.races) continue;
    warp.block.races->order.forget(Channel::MbarrierArrivals, objects.offsets()[lane]);
    warp.block.races->order.forget(Channel::MbarrierPhase, objects.offsets()[lane]);
  }
}

void arrive(Warp& warp, const Step& step, Mask lanes) {
  if (step.op() == Op::CpAsyncArrive) finish_copies(warp, lanes);
  const Objects objects(warp, step, AccessKind::Swap, lanes);
  Ordering* order = warp.block.races ? &warp.block.races->order : nullptr;
  for_each_value(objects.offsets(), lanes, [&](u32 offset, Mask group) {
    if (order != nullptr) order->release(warp.index, group, Channel::MbarrierArrivals, offset);
    for (const unsigned lane : Each{group}) {
      State state = objects.read(lane);
      const auto count = static_cast<u32>(warp.get(step.in(1), lane));
      if (count > state.pending || (count == state.pending && step.has(Mod::NoComplete))) {
        fail(warp, lane,
             {kDivergentBarrier,
              fmt::format("counts {} at an mbarrier that waits for only {} more", count, state.pending)});
      }
      if (step.output_count > 0) warp.set(step.out(), lane, std::bit_cast<u64>(state));
      if (step.op() == Op::MbarrierArriveDrop) state.expected -= count;
      state.pending -= count;
      if (state.pending == 0) {
        state.pending = state.expected;
        state.phase ^= 1;
        if (order != nullptr) order->forward(Channel::MbarrierArrivals, Channel::MbarrierPhase, offset);
      }
      objects.write(lane, state);
    }
  });
}

void test_phase(Warp& warp, const Step& step, Mask lanes) {
  const Objects objects(warp, step, AccessKind::StrongRead, lanes);
  Mask done = 0;
  for (const unsigned lane : Each{lanes}) {
    const u64 given = warp.get(step.in(1), lane);
    const u32 awaited = step.op() == Op::MbarrierWait ? std::bit_cast<State>(given).phase : given % 2;
    if (objects.read(lane).phase != awaited) done |= lane_bit(lane);
    warp.set(step.out(), lane, u64{has_lane(done, lane)});
  }
  if (done != lanes) warp.yield_soon();
  if (!warp.block.races) return;
  for_each_value(objects.offsets(), done, [&](u32 offset, Mask group) {
    warp.block.races->order.acquire(warp.index, group, Channel::MbarrierPhase, offset);
  });
}

}  // namespace

void lower_mbarrier(Lowering& to) {
  if (to.op() == Op::MbarrierPendingCount) {
    const Scalar pending = [](const Step&, u64 state, u64, u64, u64) -> u64 {
      return std::bit_cast<State>(state).pending;
    };
    return to.finish(to.compute(pending, Type::U32, {to.in(Role::A)}));
  }
  const Effect kind = to.effects().kind;
  const Address address = to.address(Role::Mbarrier);
  // Without .noinc, the arrival of a thread's copies only takes back the count that it has added.
  const u32 implied_count = to.effects().is_asynchronous() && !to.has(Mod::Noinc) ? 0 : 1;
  const Slot operand = kind == Effect::MbarrierWait ? to.in(Role::Phase) : to.in_or(Role::Count, implied_count);

  Step& step = to.emit(kind == Effect::MbarrierSetUp  ? initialize
                       : kind == Effect::MbarrierWait ? test_phase
                                                      : arrive,
                       to.outs(), {address.base, operand});
  step.immediate = address.offset;
  step.required = 0b11;
  step.has_effect = true;
  to.attach(address.space);
}

}  // namespace ptxkit::emulator
