#include "state/bulk.h"

#include <fmt/format.h>

#include "state/access.h"
#include "state/counting.h"
#include "state/faults.h"

namespace ptxkit::emulator {

BulkSide::BulkSide(Warp& warp, unsigned lane, Space space, AccessKind kind, u64 address, u32 alignment)
    : warp_(&warp), lane_(lane), kind_(kind), start_(address) {
  if (address % alignment != 0) {
    fail(warp, lane,
         {kMisaligned, fmt::format("names the {} address {:#x}, but it must be a multiple of {}", name_of(space),
                                   address, alignment)});
  }
  Space found = space;
  region_ = region_at(warp, lane, found, start_, 0);
  if (found == Space::Shared) block_ = warp.block.cluster.owner_of(warp, start_);
  const bool is_out_of_reach = block_ != nullptr && block_ != &warp.block && region_.data == nullptr;
  if ((block_ == nullptr && found != Space::Global) || is_out_of_reach)
    fail_access(warp, lane, space, kind, address, kChunkBytes);
  if (block_ == nullptr) {
    std::tie(base_, data_, known_) = std::tie(region_.begin, region_.data, region_.known);
  } else {
    start_ = offset_in_block(start_);
    *this = in(*block_);
  }
}

void BulkSide::find_region(Run run) {
  if (block_ != nullptr) region_ = block_->shared.at(run.address);
  if (!region_.holds(run.address, run.bytes))
    fail_access(*warp_, lane_, block_ != nullptr ? Space::Shared : Space::Global, kind_, run.address, run.bytes);
}

BulkSide BulkSide::in(Block& other) const {
  require_running(*warp_, lane_, other);
  BulkSide moved = *this;
  moved.block_ = &other;
  moved.region_ = {};
  moved.data_ = other.shared.data;
  moved.known_ = other.shared.known;
  return moved;
}

void BulkSide::count() const {
  Block& user = warp_->block;
  if (user.counts.empty()) return;
  u64 bytes = 0;
  Traffic traffic;
  for (const Run& run : runs_) {
    bytes += run.bytes;
    traffic += count_global(run.address, run.bytes);
  }
  const Counts moved = block_ != nullptr ? count_shared(bytes)
                                         : Counts{.global_loads = kind_ != AccessKind::AsyncWrite ? traffic : Traffic{},
                                                  .global_stores = writes(kind_) ? traffic : Traffic{}};
  user.counts[warp_->step_index] += moved;
  if (block_ == nullptr && bytes > 0) user.cluster.buffer_counts[base_] += moved;
}

}  // namespace ptxkit::emulator
