#pragma once

#include <malloc.h>
#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace ptxkit {

/// On a large module, faulting in ordinary pages takes a quarter of the time.
inline void ask_for_huge_pages(void* start, std::size_t bytes) {
  constexpr std::size_t kHugePage = std::size_t{2} << 20;
  const std::size_t lead = -reinterpret_cast<std::uintptr_t>(start) % kHugePage;
  if (bytes >= lead + kHugePage)
    madvise(static_cast<char*>(start) + lead, (bytes - lead) / kHugePage * kHugePage, MADV_HUGEPAGE);
}

/// Reserves room in an empty container, on huge pages.
template <typename Container>
void reserve_pages(Container& container, std::size_t count) {
  container.reserve(count);
  ask_for_huge_pages(container.data(), count * sizeof(typename Container::value_type));
}

/// For the start of a short-lived program. Each function's analyses free what the next one needs, so the heap is grown
/// once and kept.
inline void keep_heap_on_huge_pages() {
  constexpr int kKeptBytes = 16 << 20;
  mallopt(M_TRIM_THRESHOLD, 2 * kKeptBytes);
  mallopt(M_MMAP_THRESHOLD, 2 * kKeptBytes);
  std::vector<char> heap;
  reserve_pages(heap, kKeptBytes);
  mallopt(M_MMAP_THRESHOLD, kKeptBytes / 4);
}

}  // namespace ptxkit
