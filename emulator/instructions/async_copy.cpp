// cp.async and its groups.
//
// The data must not be seen before the wait. The sanitizer makes looking a fault, so with it the data is written at
// once, where the writes of other threads can be compared with it. Without it, the data is held back until the wait.
#include <fmt/format.h>

#include <cstring>

#include "instructions/families.h"
#include "state/access.h"
#include "state/faults.h"

namespace ptxkit::emulator {
namespace {

// A GPU does not keep copies back for ever either.
constexpr std::size_t kMaxPendingCopies = 4096;

struct Copy {
  s64 destination_offset;
  s64 source_offset;
  u32 size;
};

void retire(Warp& warp, AsyncCopy& copy, Mask lanes) {
  lanes &= copy.lanes;
  if (lanes == 0) return;
  copy.lanes &= ~lanes;
  if (warp.block.races)
    return warp.block.races->complete({AccessKind::AsyncWrite, warp.index, lanes, copy.step, copy.size, copy.offsets});
  for (const unsigned lane : Each{lanes}) {
    for (u32 word = 0; word * 4 < copy.size; ++word) {
      std::memcpy(warp.block.shared.data + copy.offsets[lane] + word * 4, &copy.words[word][lane], 4);
    }
  }
}

template <typename Choose>
void retire_where(Warp& warp, const Choose& lanes_of) {
  for (AsyncCopy& copy : warp.copies) retire(warp, copy, lanes_of(copy));
  std::erase_if(warp.copies, [](const AsyncCopy& copy) { return copy.lanes == 0; });
}

// Reads as many bytes as each lane asks for, and fills up with zeros.
void read_source(Warp& warp, const Step& step, Mask lanes, Payload& payload) {
  const auto& copy = step.get<Copy>();
  const Row& sizes = *warp.rows(step.in(2));
  const Mask reading = lanes & ~lanes_equal(sizes, 0);
  const Mask partial = reading & ~lanes_equal(sizes, copy.size);
  for (const unsigned lane : Each{partial}) {
    if (sizes[lane] < copy.size) continue;
    fail(warp, lane, {kOutOfBounds, fmt::format("reads {} bytes for a copy of {}", sizes[lane], copy.size)});
  }
  require_written(warp, reading, step.in(1), "is used as an address");
  Addresses addresses;
  compute_addresses(warp, step.in(1), copy.source_offset, addresses);
  Request source(warp, Space::Global, AccessKind::Read, reading, copy.size, addresses, partial != 0 ? &sizes : nullptr);
  std::fill_n(payload.words.begin(), copy.size / 4, Row{});
  source.load(payload);
  source.count();
}

void start_copy(Warp& warp, const Step& step, Mask lanes) {
  const auto& copy = step.get<Copy>();
  Payload payload;
  read_source(warp, step, lanes, payload);
  Addresses addresses;
  compute_addresses(warp, step.in(0), copy.destination_offset, addresses);
  Request destination(warp, Space::Shared, AccessKind::AsyncWrite, lanes, copy.size, addresses);
  destination.count();
  if (warp.copies.size() == kMaxPendingCopies) {
    const AsyncCopy* middle = &warp.copies[kMaxPendingCopies / 2];
    retire_where(warp, [&](const AsyncCopy& each) { return &each < middle ? kAllLanes : 0; });
  }
  warp.copies.push_back({warp.step_index, copy.size, lanes, destination.offsets(), warp.committed_groups});
  if (warp.block.races) return destination.store(payload, {});
  std::copy_n(payload.words.begin(), copy.size / 4, warp.copies.back().words.begin());
}

void commit_group(Warp& warp, const Step&, Mask lanes) {
  for (const unsigned lane : Each{lanes}) ++warp.committed_groups[lane];
}

void wait_for_groups(Warp& warp, const Step& step, Mask lanes) {
  const auto newest = static_cast<u32>(step.immediate);
  retire_where(warp, [&](const AsyncCopy& copy) {
    return lanes &
           lanes_with(row_of([&](unsigned lane) { return warp.committed_groups[lane] - copy.groups[lane] > newest; }));
  });
}

void lower_copy(Lowering& to) {
  const Address destination = to.address();
  const Address source = to.address(Role::SourceAddress);
  const auto size = static_cast<u32>(to.literal(Role::ByteCount).value_or(0));
  Slot source_size = to.constant(size);
  if (to.has(Role::SourceByteCount)) {
    const Slot given = to.in(Role::SourceByteCount);
    source_size = given.type == Type::Pred ? select(to, given, to.constant(0), source_size) : given;
  }
  Step& step = to.emit(start_copy, {}, {destination.base, source.base, source_size});
  step.required = 0b101;
  step.has_effect = true;
  to.attach(Copy{destination.offset, source.offset, size});
}

}  // namespace

void finish_copies(Warp& warp, Mask lanes) {
  retire_where(warp, [&](const AsyncCopy&) { return lanes; });
}

void lower_async_copy(Lowering& to) {
  if (to.effects().kind == Effect::Copy) return lower_copy(to);
  // A wait for all commits the open group first.
  if (!to.has(Role::PendingGroups)) to.emit(commit_group, {}, {}).has_effect = true;
  if (to.effects().kind == Effect::Commit) return;
  Step& step = to.emit(wait_for_groups, {}, {});
  step.has_effect = true;
  step.immediate = static_cast<s64>(to.literal(Role::PendingGroups).value_or(0));
}

}  // namespace ptxkit::emulator
