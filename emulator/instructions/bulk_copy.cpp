// cp.async.bulk and its reductions; st.async and red.async; and tensormap.cp_fenceproxy, which copies at once.
#include <fmt/format.h>

#include "instructions/families.h"
#include "instructions/transfer.h"
#include "state/faults.h"

namespace ptxkit::emulator {
namespace {

enum BulkInput : unsigned { kDestination, kMbarrier, kSource, kBytes, kMask, kSkippedBefore, kSkippedAfter };
constexpr unsigned kFirstValue = kSource;

Space space_of(const Step& step, Role role) {
  return step.signature->has(role) ? step.signature->rule_of(role).space : Space::Shared;
}

void copy_bytes(Warp& warp, const Step& step, Mask lanes) {
  for (const unsigned lane : Each{lanes}) {
    const auto operand = [&](BulkInput input) { return warp.get(step.in(input), lane); };
    const auto bytes = static_cast<u32>(operand(kBytes));
    if (bytes % kChunkBytes != 0)
      fail(warp, lane, {kMisaligned, fmt::format("copies {} bytes, which is no multiple of {}", bytes, kChunkBytes)});
    const u64 before = operand(kSkippedBefore);
    const u64 after = operand(kSkippedAfter);
    if (std::max(before, after) >= kChunkBytes)
      fail(warp, lane, {kOutOfBounds, fmt::format("ignores {} bytes, but at most 15 may be", std::max(before, after))});

    BulkSide from(warp, lane, space_of(step, Role::SourceAddress), AccessKind::Read, operand(kSource), kChunkBytes);
    BulkSide to(warp, lane, space_of(step, Role::Address), kind_of_destination(step), operand(kDestination),
                kChunkBytes);
    const auto kept = static_cast<u32>(bytes - std::min<u64>(bytes, before + after));
    from.add({from.start() + before, kept, static_cast<u32>(before)});
    to.add({to.start(), bytes});
    Transfer transfer{std::move(from), std::move(to), std::vector<u8>(bytes, kPoison), {}, step.type()};
    if (kept < bytes) {
      transfer.known.resize(bytes);
      std::fill_n(transfer.known.data() + std::min<u64>(before, bytes), kept, 0xFF);
    }
    start_transfer(warp, lane, std::move(transfer),
                   {space_of(step, Role::Mbarrier), operand(kMbarrier), static_cast<u32>(operand(kMask))});
  }
}

void publish_map(Warp& warp, const Step& step, Mask lanes) {
  synchronize_lanes(warp, step, lanes);
  copy_bytes(warp, step, lane_bit(first_lane(lanes)));
  synchronize_lanes(warp, step, lanes);
}

void store_values(Warp& warp, const Step& step, Mask lanes) {
  for (const unsigned lane : Each{lanes}) {
    std::vector<u8> bytes;
    std::vector<u8> known;
    for (const Slot& value : step.inputs().subspan(kFirstValue)) {
      for (unsigned at = 0; at < bytes_of(value.type); ++at) {
        bytes.push_back(warp.rows(value)[at / 4][lane] >> at % 4 * 8);
        if (warp.is_tainted) known.push_back(~warp.shadow(value)[at / 4][lane] >> at % 4 * 8);
      }
    }
    const auto size = static_cast<u32>(bytes.size());
    BulkSide to(warp, lane, space_of(step, Role::Address), kind_of_destination(step),
                warp.get(step.in(kDestination), lane), size);
    to.add({to.start(), size});
    start_transfer(warp, lane, {std::nullopt, std::move(to), std::move(bytes), std::move(known), step.type()},
                   {space_of(step, Role::Mbarrier), warp.get(step.in(kMbarrier), lane), 0});
  }
}

}  // namespace

void lower_bulk_copy(Lowering& to) {
  const Slots inputs{
      to.address_value(Role::Address),       to.has(Role::Mbarrier) ? to.address_value(Role::Mbarrier) : to.constant(0),
      to.address_value(Role::SourceAddress), to.in(Role::ByteCount),
      to.in_or(Role::MulticastMask, 0),      to.in_or(Role::SkippedBefore, 0),
      to.in_or(Role::SkippedAfter, 0)};
  const bool is_for_map = to.op() == Op::TensorMapPublish;
  Step& step = to.emit(is_for_map ? publish_map : copy_bytes, {}, inputs);
  step.required = low_bits(inputs.size());
  step.has_effect = true;
  if (!is_for_map) return;
  step.flow = Flow::Aligned;
  lower_fence(to);
}

void lower_async_store(Lowering& to) {
  Slots inputs{to.address_value(Role::Address), to.address_value(Role::Mbarrier)};
  for (const Slot& value : to.ins(Role::Value)) inputs.push_back(value);
  Step& step = to.emit(store_values, {}, inputs);
  step.required = low_bits(kFirstValue);
  step.taint = Taint::Own;
  step.has_effect = true;
}

}  // namespace ptxkit::emulator
