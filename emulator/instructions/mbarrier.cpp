// The instructions on mbarriers.
#include <cstring>

#include "instructions/families.h"
#include "state/access.h"
#include "state/faults.h"

namespace ptxkit::emulator {
namespace {

constexpr u32 kMbarrierBytes = 8;

Row locate_mbarriers(Warp& warp, Space space, AccessKind kind, Mask lanes, const Addresses& addresses) {
  Request request(warp, space, kind, lanes, kMbarrierBytes, addresses);
  request.require_shared("an mbarrier");
  for (const unsigned lane : Each{kind == AccessKind::MbarrierUse ? 0 : lanes}) {
    if (request.known(lane) != nullptr)
      std::memset(request.known(lane), kind == AccessKind::MbarrierInit ? 0xFF : 0, kMbarrierBytes);
  }
  request.count();
  request.update();
  return request.addresses_in_cluster();
}

// Calls `visit(address, group)` for the lanes that name each.
template <typename Visit>
void for_each_mbarrier(Warp& warp, const Step& step, AccessKind kind, Mask lanes, const Visit& visit) {
  Addresses addresses;
  compute_addresses(warp, step.in(0), step.immediate, addresses);
  for_each_value(locate_mbarriers(warp, step.get<Space>(), kind, lanes, addresses), lanes, visit);
}

template <typename Visit>
void use_mbarriers(Warp& warp, const Step& step, Mask lanes, const Visit& visit) {
  for_each_mbarrier(warp, step, AccessKind::MbarrierUse, lanes,
                    [&](u32 address, Mask group) { visit(Mbarrier::at(warp, first_lane(group), address), group); });
}

u32 operand_of(const Warp& warp, const Step& step, unsigned index, unsigned lane) {
  return (*warp.rows(step.in(index)))[lane];
}

void initialize(Warp& warp, const Step& step, Mask lanes) {
  for_each_mbarrier(warp, step, AccessKind::MbarrierInit, lanes, [&](u32 address, Mask group) {
    for (const unsigned lane : Each{group}) Mbarrier::initialize(warp, lane, address, operand_of(warp, step, 1, lane));
  });
}

void invalidate(Warp& warp, const Step& step, Mask lanes) {
  for_each_mbarrier(warp, step, AccessKind::MbarrierInval, lanes,
                    [&](u32 address, Mask) { warp.block.cluster.mbarriers.erase(address); });
}

void transact(Warp& warp, const Step& step, Mask lanes) {
  const s64 sign = step.op() == Op::MbarrierCompleteTx ? -1 : 1;
  use_mbarriers(warp, step, lanes, [&](Mbarrier& mbarrier, Mask group) {
    for (const unsigned lane : Each{group}) mbarrier.expect_bytes(warp, lane, sign * operand_of(warp, step, 2, lane));
  });
}

void arrive(Warp& warp, const Step& step, Mask lanes) {
  use_mbarriers(warp, step, lanes, [&](Mbarrier& mbarrier, Mask group) {
    if (step.op() == Op::CpAsyncArrive) warp.block.cluster.queue.attach_copies(warp, group, mbarrier.address);
    for (const unsigned lane : Each{group}) {
      if (const u32 bytes = operand_of(warp, step, 2, lane); bytes != 0) mbarrier.expect_bytes(warp, lane, bytes);
      const u64 token = mbarrier.arrive(warp, group, lane, operand_of(warp, step, 1, lane));
      if (step.output_count > 0) warp.set(step.out(), lane, token);
    }
  });
}

void test_phase(Warp& warp, const Step& step, Mask lanes) {
  const Row parities = row_of([&](unsigned lane) {
    const u64 given = warp.get(step.in(1), lane);
    return step.op() == Op::MbarrierWait ? Mbarrier::parity_in(given) : given % 2;
  });
  Mask done = 0;
  use_mbarriers(warp, step, lanes, [&](Mbarrier& mbarrier, Mask group) {
    for_each_value(parities, group, [&](u32 parity, Mask asking) {
      if (!mbarrier.test(warp, first_lane(asking), parity)) {
        warp.polled_mbarrier = mbarrier.address;
        return;
      }
      done |= asking;
      if (warp.observer != nullptr) warp.observer->wait(warp, asking, {Meeting::Kind::Mbarrier, mbarrier.address});
    });
  });
  warp.put(*warp.target(step.out()), row_of([&](unsigned lane) { return has_lane(done, lane); }), lanes);
  warp.failed_polls = done == lanes ? 0 : warp.failed_polls + 1;
  if (done == lanes) return;
  warp.wait_step = warp.step_index;
  warp.yield_soon();
}

void check_layout(Warp& warp, const Step& step, Mask lanes) {
  use_mbarriers(warp, step, lanes, [&](const Mbarrier& mbarrier, Mask group) {
    warp.put(*warp.target(step.out()), broadcast(u32{mbarrier.has_layout_v1 == step.has(Mod::LayoutV1)}), group);
  });
}

Handler handler_for(const Lowering& to) {
  switch (to.effects().kind) {
    case Effect::MbarrierSetUp: return to.op() == Op::MbarrierInit ? initialize : invalidate;
    case Effect::MbarrierArrive: return arrive;
    case Effect::MbarrierTransact: return transact;
    case Effect::MbarrierWait: return test_phase;
    default: return check_layout;
  }
}

}  // namespace

Mbarrier& mbarrier_at(Warp& warp, unsigned lane, Space space, u64 address) {
  Addresses addresses{};
  addresses[lane] = address;
  return Mbarrier::at(warp, lane,
                      locate_mbarriers(warp, space, AccessKind::MbarrierUse, lane_bit(lane), addresses)[lane]);
}

void lower_mbarrier(Lowering& to) {
  if (to.op() == Op::MbarrierPendingCount) {
    const Scalar pending = [](const Step&, u64 token, u64, u64, u64) -> u64 { return Mbarrier::pending_in(token); };
    return to.finish(to.compute(pending, Type::U32, {to.in(Role::A)}));
  }
  const Address address = to.address(Role::Mbarrier);
  // Without .noinc, the arrival of a thread's copies only takes back the count that it has added.
  const u32 implied_count = to.effects().is_asynchronous() && !to.has(Mod::Noinc) ? 0 : 1;
  const Slot operand = to.has(Role::Phase) ? to.in(Role::Phase) : to.in_or(Role::Count, implied_count);
  const Slot bytes = to.in_or(Role::ByteCount, 0);
  const Slots results = to.outs();

  Step& step = to.emit(handler_for(to), {results.begin(), results.begin() + (results.empty() ? 0 : 1)},
                       {address.base, operand, bytes});
  step.immediate = address.offset;
  step.required = 0b111;
  step.has_effect = true;
  to.attach(address.space);
  // No operation that runs here reports a failure.
  if (results.size() > 1) to.assign(results[1], to.constant(0, Type::Pred));
  if (to.has(Role::Report)) to.assign(to.in(Role::Report), to.constant(0, Type::B8));
}

}  // namespace ptxkit::emulator
