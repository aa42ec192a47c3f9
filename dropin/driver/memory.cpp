// Allocating and freeing, outside of streams, and hints on managed memory.
#include <algorithm>

#include "allocations.h"
#include "calls.h"
#include "streams.h"

namespace ptxkit::dropin {
namespace {

using MemoryKind = Allocation::Kind;

constexpr unsigned kAttachGlobal = 1;
constexpr unsigned kAttachHost = 2;
constexpr unsigned kAttachSingle = 4;

void allocate_as(Address* address, MemoryKind kind, size_t bytes, unsigned flags = 0) {
  require(address != nullptr && bytes > 0);
  *address =
      make_allocation({.kind = kind, .bytes = bytes, .context = current_context()->handle, .flags = flags})->address;
}

// As with a GPU, the work that has been queued ends first.
void free_as(Address address, std::initializer_list<MemoryKind> kinds) {
  if (address == 0) return;
  const ContextPointer context = current_context();
  const AllocationPointer allocation = allocation_to_free(address);
  require(std::ranges::count(kinds, allocation->kind) > 0);
  wait_for_all();
  free_allocation(*allocation, Origin::here());
  context->require_sound();
}

const Allocation& page_locked_at(Address address) {
  const AllocationPointer found = allocation_at(address);
  require(found && found->is_on_host());
  return *found;
}

void require_managed(Address address, size_t bytes) {
  const AllocationPointer found = allocation_at(address);
  require(found && found->kind == MemoryKind::Managed && found->holds(address, bytes));
}

void require_location(Location location) {
  require(location.type > Location::Type::Invalid && location.type <= Location::Type::HostNumaCurrent);
  if (location.type == Location::Type::Device) require_device(location.id);
}

Location location_of(int device) { return {device == -1 ? Location::Type::Host : Location::Type::Device, device}; }

}  // namespace

void get_free_bytes(size_t* free, size_t* total) {
  set_if_asked(free, Emulated::kMemoryBytes - bytes_in_use());
  set_if_asked(total, Emulated::kMemoryBytes);
}

void allocate(Address* address, size_t bytes) { allocate_as(address, MemoryKind::Device, bytes); }

void allocate_rows(Address* address, size_t* pitch, size_t width, size_t height, unsigned element_bytes) {
  constexpr size_t kPitchAlignment = 512;
  require(element_bytes == 4 || element_bytes == 8 || element_bytes == 16);
  require(width <= Emulated::kMemoryBytes / std::max<size_t>(height, 1), Result::MemoryAllocation);
  at(pitch) = (width + kPitchAlignment - 1) / kPitchAlignment * kPitchAlignment;
  allocate(address, *pitch * height);
}

void allocate_managed(Address* address, size_t bytes, unsigned flags) {
  require(flags == kAttachGlobal || flags == kAttachHost);
  allocate_as(address, MemoryKind::Managed, bytes);
}

void free_memory(Address address) { free_as(address, {MemoryKind::Device, MemoryKind::Managed}); }

void allocate_pinned_with_flags(Address* address, size_t bytes, unsigned flags) {
  constexpr unsigned kMapped = 2;  // With unified addresses, it always is.
  constexpr unsigned kAllFlags = 7;
  require(flags <= kAllFlags);
  at(address) = 0;
  if (bytes > 0) allocate_as(address, MemoryKind::Pinned, bytes, flags | kMapped);
}

void allocate_pinned(Address* address, size_t bytes) { allocate_pinned_with_flags(address, bytes, 0); }

void free_pinned(Address address) { free_as(address, {MemoryKind::Pinned}); }

void register_host(Address address, size_t bytes, unsigned flags) {
  constexpr unsigned kAllFlags = 15;
  require(address != 0 && bytes > 0 && flags <= kAllFlags && is_mapped_on_host(address, bytes));
  require(!overlaps_allocation(address, bytes), Result::HostMemoryAlreadyRegistered);
  make_allocation({MemoryKind::Registered, address, bytes, current_context()->handle, flags});
}

void unregister_host(Address address) {
  const AllocationPointer found = allocation_at(address);
  require(address != 0);
  require(found && found->kind == MemoryKind::Registered, Result::HostMemoryNotRegistered);
  free_as(address, {MemoryKind::Registered});
}

void get_mapped_address(Address* on_device, Address on_host, unsigned flags) {
  require(flags == 0);
  page_locked_at(on_host);
  at(on_device) = on_host;
}

void get_pinned_flags(unsigned* flags, Address address) { at(flags) = page_locked_at(address).flags; }

void advise(Address address, size_t bytes, int advice, Location location) {
  constexpr int kLastWithoutLocation = 2;
  constexpr int kUnsetPreferred = 4;
  constexpr int kLastAdvice = 6;
  require(advice >= 1 && advice <= kLastAdvice && bytes > 0);
  require_managed(address, bytes);
  if (advice > kLastWithoutLocation && advice != kUnsetPreferred) require_location(location);
}

void advise_device(Address address, size_t bytes, int advice, int device) {
  advise(address, bytes, advice, location_of(device));
}

void prefetch(Address address, size_t bytes, Location location, unsigned flags, CUstream stream) {
  require(flags == 0);
  require_managed(address, bytes);
  require_location(location);
  enqueue(*stream_of(stream), {});
}

void prefetch_to_device(Address address, size_t bytes, int device, CUstream stream) {
  prefetch(address, bytes, location_of(device), 0, stream);
}

void attach_managed(CUstream stream, Address address, size_t bytes, unsigned flags) {
  require(flags == kAttachGlobal || flags == kAttachHost || flags == kAttachSingle);
  require_managed(address, bytes);
  enqueue(*stream_of(stream), {});
}

}  // namespace ptxkit::dropin
