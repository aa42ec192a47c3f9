#include "state/access.h"

#include <fmt/format.h>

#include <cstring>

#include "state/counting.h"
#include "state/faults.h"

namespace ptxkit::emulator {
namespace {

struct Spread {
  u32 lowest = UINT32_MAX;
  u32 highest = 0;
  u32 low_bits = 0;
  u32 high_differences = 0;
  bool is_dense = false;
};

// Lanes outside the mask take the address of one inside, so that loops need no mask.
PTXKIT_VECTORIZED Spread spread_of(const Addresses& addresses, Mask lanes, u32 size, Row& low_words) {
  static constexpr Row kLaneBits = row_of(lane_bit);
  const u64 first = addresses[first_lane(lanes)];
  u32 lowest = UINT32_MAX;
  u32 highest = 0;
  u32 bits = 0;
  u32 differences = 0;
  u32 gaps = 0;
#pragma omp simd reduction(min : lowest) reduction(max : highest) reduction(| : bits, differences, gaps)
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    const u32 active = -static_cast<u32>((lanes & kLaneBits[lane]) != 0);
    const u64 difference = addresses[lane] ^ first;
    const u32 low = static_cast<u32>(first) ^ (static_cast<u32>(difference) & active);
    low_words[lane] = low;
    lowest = std::min(lowest, low);
    highest = std::max(highest, low);
    bits |= low;
    gaps |= low - static_cast<u32>(first) - lane * size;
    differences |= static_cast<u32>(difference >> 32) & active;
  }
  return {lowest, highest, bits, differences, gaps == 0};
}

PTXKIT_VECTORIZED void point_into(PerLane<u8*>& pointers, u8* base, const Row& low_words, u32 lowest) {
#pragma omp simd
  for (unsigned lane = 0; lane < kLanes; ++lane) pointers[lane] = base + (low_words[lane] - lowest);
}

template <unsigned kSize>
using Words = std::array<u32, (kSize + 3) / 4>;

template <unsigned kSize>
void gather(const PerLane<u8*>& from, Mask lanes, Row* rows) {
  const auto copy = [&](unsigned lane) {
    Words<kSize> words{};
    std::memcpy(words.data(), from[lane], kSize);
    for (unsigned word = 0; word < words.size(); ++word) rows[word][lane] = words[word];
  };
  if (lanes == kAllLanes) {
    for (unsigned lane = 0; lane < kLanes; ++lane) copy(lane);
  } else {
    for (const unsigned lane : Each{lanes}) copy(lane);
  }
}

// Whether every byte has been written. With `mark`, makes it so.
template <unsigned kSize>
bool are_known(const PerLane<u8*>& known, Mask lanes, bool mark) {
  u32 all = ~0U;
  for (const unsigned lane : Each{lanes}) {
    if (known[lane] == nullptr) continue;
    Words<kSize> words;
    words.fill(~0U);
    if (mark) std::memcpy(known[lane], words.data(), kSize);
    std::memcpy(words.data(), known[lane], kSize);
    for (const u32 word : words) all &= word;
  }
  return all == ~0U;
}

template <typename Function>
void with_size(u32 size, const Function& function) {
  switch (size) {
    case 1: return function.template operator()<1>();
    case 2: return function.template operator()<2>();
    case 4: return function.template operator()<4>();
    case 8: return function.template operator()<8>();
    case 16: return function.template operator()<16>();
    default: return function.template operator()<32>();
  }
}

u8 byte_of(const Row* rows, unsigned lane, u32 index) { return rows[index / 4][lane] >> (index % 4 * 8); }

// An instruction that names only `.shared::cta` reaches no other block.
Region region_in_cluster(Warp& warp, unsigned lane, u32 address) {
  const Block* owner = warp.block.cluster.owner_of(warp, address);
  const auto& windows = warp.step().signature->windows;
  const bool is_for_own =
      std::ranges::count(windows, isa::Window::Cta) > 0 && std::ranges::count(windows, isa::Window::Cluster) == 0;
  if (owner == nullptr || (is_for_own && owner != &warp.block)) return {};
  require_running(warp, lane, *owner);
  Region region = owner->shared.at(offset_in_block(address));
  region.begin += address - offset_in_block(address);
  region.end += address - offset_in_block(address);
  return region;
}

}  // namespace

void scatter(const Payload& payload, u32 size, Mask lanes, const PerLane<u8*>& to) {
  with_size(size, [&]<unsigned kSize>() {
    for (const unsigned lane : Each{lanes}) payload.copy_lane(lane, kSize, to[lane]);
  });
}

void pack_lanes(const Payload& payload, u32 size, unsigned first, unsigned count, u8* to) {
  with_size(size, [&]<unsigned kSize>() {
    for (unsigned at = 0; at < count; ++at) payload.copy_lane(first + at, kSize, to + at * kSize);
  });
}

PTXKIT_VECTORIZED void compute_addresses(const Warp& warp, const Slot& base, s64 offset, Addresses& addresses) {
  const Row* rows = warp.rows(base);
  if (base.is_wide) {
#pragma omp simd
    for (unsigned lane = 0; lane < kLanes; ++lane)
      addresses[lane] = (u64{rows[1][lane]} << 32 | rows[0][lane]) + offset;
  } else {
    const u32 used = low_bits(bits_of(base.type));
#pragma omp simd
    for (unsigned lane = 0; lane < kLanes; ++lane) addresses[lane] = (rows[0][lane] & used) + static_cast<u32>(offset);
  }
}

Region region_at(Warp& warp, unsigned lane, Space& space, u64& address, u32 size) {
  // The window of the kernel's parameters lies within the global one.
  if (space == Space::Generic || (space == Space::Global && space_at(address) == Space::Param)) {
    space = space_at(address);
    if (space != Space::Global) address -= kGenericWindows;
  }
  Launch& launch = warp.block.launch;
  if (space == Space::Global) return launch.global.near(address);
  // A GPU ignores the rest of an address in these spaces.
  address = static_cast<u32>(address);
  // The parameters of a function lie in its frame.
  if (space == Space::Param && address < kParamWindow) space = Space::Local;
  switch (space) {
    case Space::Shared:
      return address >> kRankShift == 0 ? warp.block.shared.at(address) : region_in_cluster(warp, lane, address);
    case Space::Const: return launch.image.constants.at(address);
    case Space::Param: return launch.parameters.at(address);
    default: break;
  }
  Region region = warp.local.at(lane, address, size);
  if (!launch.options.sanitize) region.known = nullptr;
  return region;
}

Request::Request(Warp& warp, Space space, AccessKind kind, Mask lanes, u32 size, const Addresses& addresses,
                 const Row* sizes)
    : warp_(warp), addresses_(addresses), sizes_(sizes), kind_(kind), lanes_(lanes), size_(size) {
  if (lanes == 0 || (sizes == nullptr && locate_together(space))) return;
  for (const unsigned lane : Each{lanes}) locate(space, lane);
}

// The usual case: all lanes are within one array.
bool Request::locate_together(Space space) {
  const Spread spread = spread_of(addresses_, lanes_, size_, offsets_);
  if (spread.high_differences != 0 || (spread.low_bits & (size_ - 1)) != 0) return false;
  u64 address = (addresses_[first_lane(lanes_)] & ~low_bits(32)) | spread.lowest;
  const Region region = region_at(warp_, first_lane(lanes_), space, address, size_);
  if (space == Space::Local || !region.holds(address, u64{spread.highest - spread.lowest} + size_)) return false;
  if (writes(kind_) && space != Space::Shared && space != Space::Global) return false;

  point_into(data_, region.data + (address - region.begin), offsets_, spread.lowest);
  is_dense_ = spread.is_dense;
  has_known_ = region.known != nullptr;
  if (has_known_) point_into(known_, region.known + (address - region.begin), offsets_, spread.lowest);
  if (space == Space::Global) global_ = lanes_;
  if (space != Space::Shared) return true;
  shared_ = lanes_;
  if (address >> kRankShift != 0) remote_ = lanes_;
  if (address != spread.lowest) offsets_ = row_of([&](unsigned lane) { return offsets_[lane] - kGenericWindows; });
  return true;
}

void Request::locate(Space space, unsigned lane) {
  Space found = space;
  u64 address = addresses_[lane];
  const Region region = region_at(warp_, lane, found, address, size_at(lane));
  const bool is_allowed = found == Space::Shared || found == Space::Global || !writes(kind_) ||
                          (found == Space::Local && kind_ != AccessKind::AsyncWrite);
  if (!region.holds(address, size_at(lane)) || address % size_ != 0 || !is_allowed) {
    fail_access(warp_, lane, space, kind_, addresses_[lane],
                region.holds(address, size_at(lane)) ? size_ : size_at(lane));
  }
  data_[lane] = region.data + (address - region.begin);
  known_[lane] = region.known == nullptr ? nullptr : region.known + (address - region.begin);
  has_known_ |= region.known != nullptr;
  offsets_[lane] = static_cast<u32>(address);
  if (found == Space::Shared) shared_ |= lane_bit(lane);
  if (found == Space::Shared && address >> kRankShift != 0) remote_ |= lane_bit(lane);
  if (found == Space::Global) global_ |= lane_bit(lane);
}

bool Request::is_written() const {
  bool is_known = true;
  if (has_known_) with_size(size_, [&]<unsigned kSize>() { is_known = are_known<kSize>(known_, lanes_, false); });
  return is_known;
}

void Request::require_shared(std::string_view what) const {
  if (shared_ != lanes_)
    fail(warp_, first_lane(lanes_ & ~shared_),
         {kOutOfBounds, fmt::format("names {} that is not in shared memory", what)});
}

Row Request::addresses_in_cluster() const {
  const u32 own = address_in_cluster(warp_.block.rank, 0);
  return row_of(
      [&](unsigned lane) { return has_lane(lanes_, lane) ? offsets_[lane] | (has_lane(remote_, lane) ? 0 : own) : 0; });
}

void Request::announce(const Payload* payload, bool is_result_read) const {
  if (warp_.observer == nullptr || (shared_ | global_) == 0) return;
  warp_.observer->access(warp_, Access{kind_, size_, shared_, global_, offsets_, addresses_, remote_, sizes_,
                                       is_result_read, payload, &data_});
}

void Request::load(Payload& payload) {
  announce(nullptr, true);
  payload.is_tainted = has_known_;
  if (sizes_ == nullptr) {
    with_size(size_, [&]<unsigned kSize>() { gather<kSize>(data_, lanes_, payload.words.data()); });
    payload.is_tainted = !is_written();
    if (!payload.is_tainted) return;
  }
  const auto bytes_into = [&](Row* rows, unsigned lane, const u8* bytes, u8 flip) {
    std::array<u32, Payload::kWords> words{};
    auto* const copied = reinterpret_cast<u8*>(words.data());
    for (u32 at = 0; bytes != nullptr && at < size_at(lane); ++at) copied[at] = bytes[at] ^ flip;
    for (u32 word = 0; word * 4 < size_; ++word) rows[word][lane] = words[word];
  };
  payload.unwritten = {};
  for (const unsigned lane : Each{lanes_}) {
    if (sizes_ != nullptr) bytes_into(payload.words.data(), lane, data_[lane], 0);
    if (has_known_) bytes_into(payload.unwritten.data(), lane, known_[lane], 0xFF);
  }
}

void Request::store(const Payload& payload, std::span<const Slot> value) {
  blend(warp_.last_store, broadcast(warp_.step_index), shared_ | global_);
  announce(&payload, false);
  scatter(payload, size_, warp_.observer != nullptr ? lanes_ & ~shared_ & ~global_ : lanes_, data_);
  if (has_known_ && !payload.is_tainted) {
    if (is_dense_)
      std::memset(known_[0], 0xFF, kLanes * size_);
    else
      with_size(size_, [&]<unsigned kSize>() { are_known<kSize>(known_, lanes_, true); });
  }
  if (!payload.is_tainted) return;
  for (const unsigned lane : Each{lanes_}) {
    for (u32 at = 0; at < size_; ++at) {
      const u8 unwritten = byte_of(payload.unwritten.data(), lane, at);
      if (unwritten != 0 && has_lane(global_, lane)) {
        fail_unwritten(warp_, lane, value[at * value.size() / size_], "is stored in global memory");
      }
      if (known(lane) != nullptr) known_[lane][at] = ~unwritten;
    }
  }
}

void Request::update(bool is_result_read) {
  if (kind_ != AccessKind::MbarrierUse) blend(warp_.last_store, broadcast(warp_.step_index), lanes_);
  announce(nullptr, is_result_read);
}

void Request::count(unsigned lanes_in_phase) const {
  if (warp_.block.counts.empty()) return;
  Counts& counts = warp_.block.counts[warp_.step_index];
  if (shared_ != 0) counts += count_shared(offsets_, shared_, size_, lanes_in_phase);
  const bool is_both = kind_ == AccessKind::Swap || (kind_ == AccessKind::Atomic && warp_.step().op() != isa::Op::St);
  const Row sizes = row_of([&](unsigned lane) { return size_at(lane); });
  for (Mask rest = global_; rest != 0;) {
    const Region buffer = warp_.block.launch.global.near(addresses_[first_lane(rest)]);
    Mask lanes = Mask{1} << first_lane(rest);
    for (const unsigned lane : Each{rest}) lanes |= Mask{buffer.holds(addresses_[lane], 1)} << lane;
    rest &= ~lanes;
    const Traffic traffic = count_global(addresses_, sizes, lanes);
    const Counts moved{.global_loads = !writes(kind_) || is_both ? traffic : Traffic{},
                       .global_stores = writes(kind_) ? traffic : Traffic{}};
    counts += moved;
    warp_.block.cluster.buffer_counts[buffer.begin] += moved;
  }
}

}  // namespace ptxkit::emulator
