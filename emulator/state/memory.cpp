#include "state/memory.h"

#include <fmt/format.h>
#include <sys/mman.h>

#include <cstring>
#include <utility>

#include "ptxkit/diagnostics/limit.h"

namespace ptxkit::emulator {
namespace {

// Larger allocations are left zero, so that the pages that a kernel never touches cost nothing.
constexpr u64 kMaxPoisonedBytes = u64{256} << 20;
// The sanitizer keeps records for all of it, gaps too.
constexpr u64 kMaxSharedLayoutBytes = u64{2} << 20;
// A GPU promises no more, so a kernel may assume no more.
constexpr u64 kAlignment = 256;

Bytes zeroed(u64 bytes) { return Bytes(static_cast<u8*>(std::calloc(std::max<u64>(bytes, 1), 1))); }

}  // namespace

// Unlike calloc, mmap never clears the table's 16 MiB itself.
GlobalMemory::GlobalMemory(bool tracks_writes)
    : tracks_writes_(tracks_writes),
      table_(static_cast<Allocation**>(
          mmap(nullptr, kTableBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
  if (table_ == MAP_FAILED) throw std::bad_alloc();  // NOLINT(performance-no-int-to-ptr)
}

GlobalMemory::~GlobalMemory() { munmap(table_, kTableBytes); }

void GlobalMemory::advance_id() {
  next_id_ = next_id_ + 1 == kFirstHostId ? kEndOfHostIds : next_id_ % (kMaxAllocations - 1) + 1;
}

u64 GlobalMemory::allocate(u64 bytes, Contents contents) {
  const bool is_tracked = tracks_writes_ && contents == Contents::Unwritten;
  constexpr u64 kMiddle = u64{1} << (kIdShift - 1);
  constexpr u64 kMostAtOnce = kMaxAllocations - 1 - (kEndOfHostIds - kFirstHostId);
  // Numbers are reused as late as possible, so that a stale pointer finds nothing.
  for (u64 tried = 0; table_[next_id_] != nullptr; advance_id()) {
    if (++tried == kMostAtOnce)
      throw LimitExceeded(fmt::format("the emulator holds up to {} allocations at once", kMostAtOnce));
  }
  Bytes planes = bytes < kMaxBytes - kAlignment - allocated_bytes_ ? zeroed(is_tracked ? 2 * bytes : bytes) : nullptr;
  if (planes == nullptr) {
    throw LimitExceeded(fmt::format("the emulator has no room for {} bytes; it holds up to {} GiB, if the host does",
                                    bytes, kMaxBytes >> 30));
  }
  if (contents == Contents::Unwritten && bytes <= kMaxPoisonedBytes) std::memset(planes.get(), kPoison, bytes);
  const u64 begin = (next_id_ << kIdShift) + kMiddle + kAlignment;
  const Region region{begin, begin + bytes, planes.get(), is_tracked ? planes.get() + bytes : nullptr};
  table_[next_id_] = &(allocations_[next_id_] = {region, std::move(planes), bytes});
  allocated_bytes_ += bytes;
  return begin;
}

void GlobalMemory::release(u64 address) {
  if (address >> kIdShift == next_id_) advance_id();
  if (const Allocation* released = std::exchange(table_[address >> kIdShift], nullptr))
    allocated_bytes_ -= released->size;
  allocations_.erase(address >> kIdShift);
}

void GlobalMemory::mark_written(u64 address, u64 bytes) {
  if (near(address).known == nullptr) return;
  Region& region = table_[address >> kIdShift]->region;
  if (bytes == region.end - region.begin) region.known = nullptr;
  if (region.known != nullptr) std::memset(region.known + (address - region.begin), 0xFF, bytes);
}

void GlobalMemory::renew(u64 address, u64 bytes) {
  Allocation& allocation = *table_[address >> kIdShift];
  Region& region = allocation.region;
  region.end = address + bytes;
  std::memset(region.data, kPoison, bytes);
  if (!tracks_writes_) return;
  region.known = region.data + allocation.size;
  std::memset(region.known, 0, bytes);
}

u32 Segment::place(std::vector<Placement>& placements, u32 window, VariableId variable, u64 bytes, u32 alignment) {
  const u64 after = round_up(placements.empty() ? window : placements.back().end, kPageBytes) + kPageBytes;
  const u64 begin = round_up(after, alignment);
  const u64 room = window == kSharedWindow ? kMaxSharedLayoutBytes : kWindowBytes;
  if (begin + bytes > window + room) {
    throw LimitExceeded(fmt::format("the emulator lays out .{} variables {} KiB apart, and these need more than {} MiB",
                                    name_of(space_at(kGenericWindows + window)), 2 * kPageBytes >> 10, room >> 20));
  }
  placements.push_back({static_cast<u32>(begin), static_cast<u32>(begin + bytes), variable});
  return placements.back().begin;
}

Segment::Segment(u32 window, std::vector<Placement> placements) : window_(window), placements_(std::move(placements)) {
  for (u32 index = 0; index < placements_.size(); ++index) {
    pages_.resize((placements_[index].begin - window) / kPageBytes, kNone);
    pages_.resize(round_up(placements_[index].end - window, kPageBytes) / kPageBytes, index);
  }
}

void LocalMemory::open(unsigned lane, u32 begin, u32 end) {
  if (end > stride_) {
    const std::size_t stride = stride_for(end);
    for (std::vector<u8>* plane : {&data_, &known_, &usable_}) {
      std::vector<u8> wider(kLanes * stride);
      for (unsigned each = 0; each < kLanes; ++each) {
        std::copy_n(plane->data() + each * stride_, stride_, wider.data() + each * stride);
      }
      *plane = std::move(wider);
    }
    stride_ = stride;
  }
  const std::size_t first = lane * stride_ + begin;
  std::fill_n(data_.data() + first, end - begin, kPoison);
  std::fill_n(known_.data() + first, end - begin, 0);
  std::fill_n(usable_.data() + first, end - begin, 1);
}

void LocalMemory::close(unsigned lane, u32 begin, u32 end) {
  const std::size_t last = std::min<std::size_t>(end, stride_);
  if (begin < last) std::fill_n(usable_.data() + lane * stride_ + begin, last - begin, 0);
}

}  // namespace ptxkit::emulator
