// Every range of memory that the driver knows of, and for a while those that were freed, to explain a bad access.
#pragma once

#include <bit>
#include <optional>

#include "contexts.h"
#include "origin.h"

namespace ptxkit::dropin {

struct Allocation {
  enum class Kind : std::uint8_t { Device, Managed, Pinned, Registered };

  Kind kind = Kind::Device;
  Address address = 0;
  size_t bytes = 0;
  CUcontext context{};
  unsigned flags = 0;
  CUmemoryPool pool{};
  std::string variable;  ///< Its name, if it is a module's.
  bool syncs_copies = false;
  /// Of memory that a graph allocates. It keeps its address, between launches too, for as long as that node lives.
  std::weak_ptr<void> graph_node;
  bool is_idle_in_graph = false;

  uint64_t id = 0;
  std::optional<Buffer<std::byte>> memory;  ///< Nothing once it is freed.
  std::shared_ptr<void> pages;              ///< If we mapped them.
  Origin allocated_at;
  Origin freed_at;

  [[nodiscard]] bool is_on_host() const { return kind != Kind::Device; }
  [[nodiscard]] bool holds(Address first, size_t count) const {
    return first >= address && first - address <= bytes && count <= bytes - (first - address);
  }
};

using AllocationPointer = std::shared_ptr<Allocation>;

inline std::byte* pointer_to(Address address) { return std::bit_cast<std::byte*>(address); }

/// Gives memory to an Allocation that has its kind and size, and for Registered its address.
AllocationPointer make_allocation(Allocation wanted);
void add_variable(Allocation variable);
/// No queued work may still need it.
void release(Allocation& allocation);
/// The program's own free, which leaves a graph's memory to that graph.
void free_allocation(Allocation& allocation, const Origin& origin);

/// The live allocation that holds this byte, or null.
AllocationPointer allocation_at(Address address);
/// Any that a range of the host's memory overlaps.
bool overlaps_allocation(Address first, size_t bytes);
/// The allocation, live or freed, that an access to this address was most likely meant for, or null.
const Allocation* allocation_near(Address address);
/// Refuses, with a report, unless a live allocation starts there.
AllocationPointer allocation_to_free(Address address);
/// Whether the process has pages for the whole range.
bool is_mapped_on_host(Address first, size_t bytes);

size_t bytes_in_use();
/// For a report: what lies at or near the address, and where it was allocated and freed.
std::vector<std::string> notes_on(Address address);
/// If the user asked for it. With no handle, those of all contexts.
void report_leaks(CUcontext context);

/// The books of a pool.
void add_to_pool(CUmemoryPool pool, std::int64_t bytes);

}  // namespace ptxkit::dropin
