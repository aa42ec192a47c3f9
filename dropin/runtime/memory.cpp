// Unlike the driver, the runtime answers a request for no bytes with a null pointer.
#include "entry.h"
#include "registry.h"

namespace ptxkit::dropin::runtime {

void allocate(Address* address, size_t bytes) {
  at(address) = 0;
  if (bytes > 0) check(cuMemAlloc_v2(address, bytes));
}

void allocate_rows(Address* address, size_t* pitch, size_t width, size_t height) {
  at(address) = at(pitch) = 0;
  if (width > 0 && height > 0) check(cuMemAllocPitch_v2(address, pitch, width, height, 4));
}

void allocate_3d(PitchedPointer* memory, Extent extent) {
  size_t rows = 0;
  require(!__builtin_mul_overflow(extent.height, extent.depth, &rows), Result::MemoryAllocation);
  at(memory) = {0, 0, extent.width, extent.height};
  allocate_rows(&memory->address, &memory->pitch, extent.width, rows);
}

void allocate_managed(Address* address, size_t bytes, unsigned flags) {
  at(address) = 0;
  if (bytes > 0) check(cuMemAllocManaged(address, bytes, flags));
}

void allocate_pinned_with_flags(Address* address, size_t bytes, unsigned flags) {
  check(cuMemHostAlloc(address, bytes, flags));
}

void allocate_pinned(Address* address, size_t bytes) { allocate_pinned_with_flags(address, bytes, 0); }

void get_pointer_attributes(PointerAttributes* attributes, Address address) {
  using enum PointerAttribute;
  using Kind = PointerAttributes::Type;
  MemoryType type{};
  int is_managed = 0;
  constexpr std::array kAsked{Type, IsManaged, Ordinal, DevicePointer, HostPointer};
  std::array<void*, kAsked.size()> answers{&type, &is_managed, &at(attributes).device, &attributes->on_device,
                                           &attributes->on_host};
  check(cuPointerGetAttributes(kAsked.size(), kAsked.data(), answers.data(), address));
  attributes->type = is_managed != 0 ? Kind::Managed : static_cast<Kind>(type);
  if (attributes->type == Kind::Unregistered) attributes->on_host = address;
}

void get_symbol_address(Address* address, const void* symbol) { at(address) = variable_of(symbol).address; }

void get_symbol_size(size_t* bytes, const void* symbol) { at(bytes) = variable_of(symbol).bytes; }

}  // namespace ptxkit::dropin::runtime
