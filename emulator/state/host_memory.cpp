#include "state/host_memory.h"

namespace ptxkit::emulator {
namespace {

// From further away, an address more likely belongs to some other array of the host's.
constexpr u64 kCloseBytes = 4096;

}  // namespace

void HostMemory::add(u8* data, u64 bytes) {
  const auto begin = reinterpret_cast<std::uintptr_t>(data);
  const auto after = std::ranges::upper_bound(ranges_, begin, {}, [](const Range& each) { return each.own.begin; });
  ranges_.insert(after, Range{{begin, begin + bytes, data}, {}});
  find_longest();
}

void HostMemory::remove(const u8* data, u64 bytes) {
  ranges_.erase(std::ranges::find_if(
      ranges_, [&](const Range& each) { return each.own.data == data && each.own.end - each.own.begin == bytes; }));
  find_longest();
}

void HostMemory::find_longest() {
  Region longest;
  for (Range& range : ranges_) range.longest = longest = range.own.end > longest.end ? range.own : longest;
}

Region HostMemory::near(u64 address) const {
  const auto after = std::ranges::upper_bound(ranges_, address, {}, [](const Range& each) { return each.own.begin; });
  const Region before = after == ranges_.begin() ? Region{} : std::prev(after)->longest;
  if (address < before.end) return before;
  const u64 past = before.data == nullptr ? UINT64_MAX : address - before.end;
  const u64 short_of = after == ranges_.end() ? UINT64_MAX : after->own.begin - address;
  if (std::min(past, short_of) >= kCloseBytes) return {};
  return past <= short_of ? before : after->own;
}

}  // namespace ptxkit::emulator
