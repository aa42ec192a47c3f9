#include "allocations.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <deque>

#include "ptxkit/support/demangle.h"
#include "ptxkit/support/text.h"
#include "reports.h"
#include "table.h"

namespace ptxkit::dropin {
namespace {

using AllocationKind = Allocation::Kind;

constexpr size_t kFreedRemembered = 4096;
constexpr size_t kLeaksShown = 20;
// The emulator leaves far more than this between its allocations.
constexpr Address kNearOnDevice = Address{1} << 32;

std::map<Address, AllocationPointer> live_allocations;
std::map<Address, AllocationPointer> freed_allocations;
std::deque<Address> order_of_frees;
size_t used_bytes = 0;

size_t page_bytes() { return static_cast<size_t>(getpagesize()); }

// With a spare page on each side, so that no other allocation lies right next to it.
void map_pages(Allocation& allocation) {
  const size_t bytes = allocation.bytes + 2 * page_bytes();
  void* const pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  require(pages != MAP_FAILED, Result::MemoryAllocation);
  allocation.pages = {pages, [bytes](void* start) { munmap(start, bytes); }};
  allocation.address = reinterpret_cast<Address>(pages) + page_bytes();
}

bool counts_as_used(const Allocation& allocation) {
  return allocation.variable.empty() && allocation.kind == AllocationKind::Device;
}

Address distance(const Allocation& allocation, Address address) {
  if (address < allocation.address) return allocation.address - address;
  return address - std::min(address, allocation.address + allocation.bytes - 1);
}

bool is_near(const Allocation& allocation, Address address) {
  // Whatever the host has next to its own memory is not ours to judge.
  return distance(allocation, address) <= (!allocation.is_on_host() ? kNearOnDevice
                                           : allocation.pages       ? page_bytes()
                                                                    : 0);
}

std::string describe(const Allocation& allocation) {
  constexpr std::array kKinds{"device", "managed", "pinned", "registered"};
  const std::string size = counted(allocation.bytes, "byte");
  if (!allocation.variable.empty())
    return fmt::format("the variable {}, of {}", quote(demangled(allocation.variable)), size);
  return fmt::format("{} of {} memory, {} {}", size, kKinds[static_cast<size_t>(allocation.kind)],
                     allocation.kind == AllocationKind::Registered ? "registered" : "allocated",
                     allocation.allocated_at.text());
}

}  // namespace

AllocationPointer make_allocation(Allocation wanted) {
  const Device& device = emulated().device;
  require(wanted.bytes <= Emulated::kMemoryBytes - (wanted.is_on_host() ? 0 : used_bytes), Result::MemoryAllocation);
  if (wanted.kind == AllocationKind::Managed || wanted.kind == AllocationKind::Pinned) map_pages(wanted);
  try {
    wanted.memory = wanted.is_on_host() ? device.map(std::span(pointer_to(wanted.address), wanted.bytes))
                                        : device.allocate<std::byte>(wanted.bytes);
  } catch (const Error& error) {
    refuse(Result::MemoryAllocation, error.what());
  }
  wanted.address = wanted.memory->data().address();
  wanted.id = next_handle();
  wanted.allocated_at = Origin::here();
  if (counts_as_used(wanted)) used_bytes += wanted.bytes;
  add_to_pool(wanted.pool, static_cast<std::int64_t>(wanted.bytes));
  const Address address = wanted.address;
  return live_allocations[address] = std::make_shared<Allocation>(std::move(wanted));
}

void add_variable(Allocation variable) {
  variable.id = next_handle();
  const Address address = variable.address;
  live_allocations[address] = std::make_shared<Allocation>(std::move(variable));
}

void release(Allocation& allocation) {
  if (!allocation.memory) return;
  allocation.memory.reset();
  if (counts_as_used(allocation)) used_bytes -= allocation.bytes;
  add_to_pool(allocation.pool, -static_cast<std::int64_t>(allocation.bytes));
  // The addresses stay taken while we remember them, so that the host's use after free is a crash, as with a GPU.
  if (allocation.pages) {
    madvise(pointer_to(allocation.address), allocation.bytes, MADV_DONTNEED);
    mprotect(pointer_to(allocation.address), allocation.bytes, PROT_NONE);
  }
  const bool is_remembered = allocation.pages || !allocation.is_on_host();
  auto record = live_allocations.extract(allocation.address);
  if (!is_remembered) return;
  order_of_frees.push_back(record.key());
  freed_allocations.insert(std::move(record));
  if (order_of_frees.size() <= kFreedRemembered) return;
  freed_allocations.erase(order_of_frees.front());
  order_of_frees.pop_front();
}

void free_allocation(Allocation& allocation, const Origin& origin) {
  allocation.freed_at = origin;
  allocation.is_idle_in_graph = !allocation.graph_node.expired();
  if (!allocation.is_idle_in_graph) release(allocation);
}

AllocationPointer allocation_at(Address address) {
  auto next = live_allocations.upper_bound(address);
  return next != live_allocations.begin() && (--next)->second->holds(address, 1) ? next->second : nullptr;
}

bool overlaps_allocation(Address first, size_t bytes) {
  const auto next = live_allocations.upper_bound(first);
  return allocation_at(first) || (next != live_allocations.end() && next->first - first < bytes);
}

const Allocation* allocation_near(Address address) {
  const Allocation* nearest = nullptr;
  const auto consider = [&](const Allocation& each) {
    if (is_near(each, address) && (nearest == nullptr || distance(each, address) < distance(*nearest, address)))
      nearest = &each;
  };
  for (const auto* all : {&live_allocations, &freed_allocations}) {
    const auto next = all->upper_bound(address);
    if (next != all->begin()) consider(*std::prev(next)->second);
    if (next != all->end()) consider(*next->second);
  }
  return nearest;
}

AllocationPointer allocation_to_free(Address address) {
  AllocationPointer found = allocation_at(address);
  if (found && found->address == address && found->variable.empty() && !found->is_idle_in_graph) return found;
  refuse(Result::InvalidValue, fmt::format("cannot free {:#x}, where no allocation starts", address),
         notes_on(address));
}

bool is_mapped_on_host(Address first, size_t bytes) {
  const Address within = first % page_bytes();
  return first + bytes >= first && msync(pointer_to(first - within), within + bytes, MS_ASYNC) == 0;
}

size_t bytes_in_use() { return used_bytes; }

std::vector<std::string> notes_on(Address address) {
  const Allocation* near = allocation_near(address);
  if (near == nullptr) {
    if (address == 0 || !is_mapped_on_host(address, 1)) return {};
    return {fmt::format("{:#x} is in the host's own memory, which is neither pinned nor managed", address)};
  }
  std::vector<std::string> notes{fmt::format("{:#x} is at offset {} of {}", address,
                                             static_cast<std::int64_t>(address - near->address), describe(*near))};
  if (!near->memory)
    notes.push_back(near->variable.empty() ? "it was freed " + near->freed_at.text() : "its module was unloaded");
  return notes;
}

void report_leaks(CUcontext context) {
  if (!emulated().settings.reports_leaks) return;
  size_t count = 0;
  size_t bytes = 0;
  std::vector<std::string> notes;
  for (const auto& [address, each] : live_allocations) {
    if ((context != CUcontext{} && each->context != context) || !each->variable.empty() || each->is_idle_in_graph)
      continue;
    bytes += each->bytes;
    if (++count <= kLeaksShown) notes.push_back(describe(*each));
  }
  if (count == 0) return;
  if (count > kLeaksShown) notes.push_back(fmt::format("and {} more", count - kLeaksShown));
  complain(fmt::format("the program leaked {} in {}", counted(bytes, "byte"), counted(count, "allocation")), notes);
  record_fault();
}

void forget_memory(CUcontext context) {
  report_leaks(context);
  std::vector<AllocationPointer> owned;
  for (const auto& [address, each] : live_allocations) {
    if (each->context == context) owned.push_back(each);
  }
  const Origin here = Origin::here();
  for (const AllocationPointer& each : owned) {
    each->freed_at = here;
    release(*each);
  }
}

}  // namespace ptxkit::dropin
