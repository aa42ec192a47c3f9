#include "state/mbarrier.h"

#include <fmt/format.h>

#include <cstring>

#include "ptxkit/support/text.h"
#include "state/faults.h"

namespace ptxkit::emulator {
namespace {

u8* bytes_of_mbarrier(const Warp& warp, u32 address) {
  return warp.block.cluster.owner_of(warp, address)->shared.data + offset_in_block(address);
}

}  // namespace

void Mbarrier::initialize(Warp& warp, unsigned lane, u32 address, u32 count) {
  if (count == 0 || count > kMaxCount) {
    fail(warp, lane,
         {kMbarrierMisuse, fmt::format("gives an mbarrier a count of {}, outside 1 to {}", count, kMaxCount)});
  }
  Mbarrier& made = warp.block.cluster.mbarriers[address] = {};
  made.address = address;
  made.has_layout_v1 = warp.step().has(isa::Mod::LayoutV1);
  made.bytes_ = bytes_of_mbarrier(warp, address);
  made.init_step_ = warp.step_index;
  made.expected_ = made.pending_ = count;
  made.write_copy();
}

Mbarrier& Mbarrier::at(Warp& warp, unsigned lane, u32 address) {
  const auto found = warp.block.cluster.mbarriers.find(address);
  if (found == warp.block.cluster.mbarriers.end()) {
    fail(warp, lane,
         {kMbarrierMisuse, "uses an mbarrier that is not initialised", "run 'mbarrier.init', and then a barrier"});
  }
  Mbarrier& object = found->second;
  if (const u64 token = object.token(); std::memcmp(object.bytes_, &token, sizeof token) != 0) {
    fail(warp, lane,
         {kMbarrierMisuse,
          "uses an mbarrier that has been overwritten",
          "keep other data off its eight bytes",
          {object.describe(warp)}});
  }
  return object;
}

void Mbarrier::write_copy() const {
  const u64 copy = token();
  std::memcpy(bytes_, &copy, sizeof copy);
}

void Mbarrier::settle(Warp& warp, unsigned lane, bool waits_for_bytes) {
  if (pending_ != 0) return;
  if (bytes_sent_ > std::max<s64>(bytes_expected_, 0)) {
    fail(warp, lane,
         {kMbarrierMisuse,
          fmt::format("the mbarrier at {} has all its arrivals and expects {}, but copies bring {}", name(warp),
                      counted(bytes_expected_, "byte"), bytes_sent_),
          "expect the bytes of all copies of a phase before its last arrival",
          {note_at(warp.block.program, copy_step_, "the last of them starts here"), describe(warp)}});
  }
  if (bytes_sent_ != bytes_expected_ || (bytes_sent_ > 0 && !waits_for_bytes)) return;
  ++phase_;
  pending_ = expected_;
  bytes_expected_ = bytes_sent_ = 0;
  write_copy();
  warp.block.cluster.queue.complete(address);
  if (warp.observer != nullptr) warp.observer->complete({Meeting::Kind::Mbarrier, address});
}

void Mbarrier::expect_bytes(Warp& warp, unsigned lane, s64 bytes) {
  settle(warp, lane, true);
  bytes_expected_ += bytes;
  if (std::abs(bytes) > kMaxCount) {
    fail(warp, lane,
         {kMbarrierMisuse,
          fmt::format("gives an mbarrier {} bytes, but it counts only to {}", std::abs(bytes), kMaxCount)});
  }
  settle(warp, lane, false);
}

void Mbarrier::send_bytes(Warp& warp, u32 bytes) {
  bytes_sent_ += bytes;
  copy_step_ = warp.step_index;
}

u64 Mbarrier::arrive(Warp& warp, Mask lanes, unsigned lane, u32 count) {
  settle(warp, lane, true);
  const Step& step = warp.step();
  if (count > pending_ || (count == pending_ && step.has(isa::Mod::NoComplete))) {
    fail(warp, lane,
         {kMbarrierMisuse,
          fmt::format("counts {} at an mbarrier that waits for only {} more", count, pending_),
          "make the count of 'mbarrier.init' that of all arrivals in a phase",
          {describe(warp)}});
  }
  if (warp.observer != nullptr && (lane == first_lane(lanes) || (count > 0 && pending_ == expected_)))
    warp.observer->arrive(warp, lanes >> lane << lane, {Meeting::Kind::Mbarrier, address});
  const u64 before = token();
  if (step.op() == isa::Op::MbarrierArriveDrop) expected_ -= std::min(count, expected_);
  pending_ -= count;
  write_copy();
  if (count > 0) settle(warp, lane, false);
  return before;
}

bool Mbarrier::test(Warp& warp, unsigned lane, u32 parity) {
  if (phase_ % 2 == parity) settle(warp, lane, true);
  return phase_ % 2 != parity;
}

std::string Mbarrier::name(const Warp& user) const {
  return name_shared(user, *user.block.cluster.owner_of(user, address), offset_in_block(address));
}

Note Mbarrier::describe(const Warp& user) const {
  std::string text =
      fmt::format("the mbarrier at {}, set up here, is in phase {} (parity {}) and has {} of {}", name(user), phase_,
                  phase_ % 2, expected_ - std::min(pending_, expected_), counted(expected_, "arrival"));
  if (bytes_expected_ != 0 || bytes_sent_ != 0)
    text += fmt::format(" and {} of {} bytes", bytes_sent_, bytes_expected_);
  if (pending_ > 0) text += fmt::format("; it lacks {}", counted(pending_, "arrival"));
  if (bytes_sent_ < bytes_expected_)
    text += fmt::format("{} {}", pending_ > 0 ? " and" : "; it lacks", counted(bytes_expected_ - bytes_sent_, "byte"));
  return note_at(user.block.program, init_step_, std::move(text));
}

}  // namespace ptxkit::emulator
