#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>

namespace ptxkit {

/// Reserves room in an empty container, and asks for huge pages behind it. On a large module, faulting in ordinary
/// pages takes a quarter of the time.
template <typename Container>
void reserve_pages(Container& container, std::size_t count) {
  constexpr std::size_t kHugePage = std::size_t{2} << 20;
  container.reserve(count);
  const std::size_t bytes = count * sizeof(typename Container::value_type);
  const std::size_t lead = -reinterpret_cast<std::uintptr_t>(container.data()) % kHugePage;
  if (bytes < lead + kHugePage) return;
  madvise(reinterpret_cast<char*>(container.data()) + lead, (bytes - lead) / kHugePage * kHugePage, MADV_HUGEPAGE);
}

}  // namespace ptxkit
