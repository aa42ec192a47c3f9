// What a program can ask about an address.
#include <cstring>

#include "allocations.h"
#include "calls.h"

namespace ptxkit::dropin {
namespace {

// With no allocation, the attribute's default.
void tell_attribute(void* answer, PointerAttribute attribute, const Allocation* found, Address address) {
  constexpr unsigned kReadWrite = 3;
  constexpr int kNoDevice = -2;
  require(answer != nullptr);
  const Allocation nothing;
  const Allocation& allocation = found != nullptr ? *found : nothing;
  const auto tell = [&](auto value) {
    if (found == nullptr) value = {};
    std::memcpy(answer, &value, sizeof value);
  };
  const bool is_managed = allocation.kind == Allocation::Kind::Managed;
  switch (attribute) {
    case PointerAttribute::Context: return tell(allocation.pool == CUmemoryPool{} ? allocation.context : CUcontext{});
    case PointerAttribute::Type:
      return tell(allocation.is_on_host() && !is_managed ? MemoryType::Host : MemoryType::Device);
    case PointerAttribute::DevicePointer: return tell(address);
    case PointerAttribute::HostPointer: return tell(allocation.is_on_host() ? address : 0);
    case PointerAttribute::SyncsCopies: return tell(static_cast<int>(allocation.syncs_copies));
    case PointerAttribute::BufferId:
    case PointerAttribute::BlockId: return tell(allocation.id);
    case PointerAttribute::IsManaged: return tell(static_cast<int>(is_managed));
    case PointerAttribute::Ordinal: *static_cast<int*>(answer) = found != nullptr ? 0 : kNoDevice; return;
    case PointerAttribute::RangeStart:
    case PointerAttribute::MappingStart: return tell(allocation.address);
    case PointerAttribute::RangeSize:
    case PointerAttribute::MappingSize: return tell(allocation.bytes);
    case PointerAttribute::IsMapped: return tell(1);
    case PointerAttribute::AccessFlags: return tell(kReadWrite);
    case PointerAttribute::Pool: return tell(allocation.pool);
    case PointerAttribute::IsForIpc:
    case PointerAttribute::HandleTypes:
    case PointerAttribute::IsForRdma:
    case PointerAttribute::CanDecompress: return tell(0);
    case PointerAttribute::PeerTokens: break;
  }
  throw Refusal{Result::InvalidValue};
}

}  // namespace

void get_address_range(Address* start, size_t* bytes, Address address) {
  const AllocationPointer found = allocation_at(address);
  require(found != nullptr, Result::SymbolNotFound);
  set_if_asked(start, found->address);
  set_if_asked(bytes, found->bytes);
}

void get_pointer_attribute(void* answer, PointerAttribute attribute, Address address) {
  const AllocationPointer found = allocation_at(address);
  require(found && (attribute != PointerAttribute::HostPointer || found->is_on_host()));
  tell_attribute(answer, attribute, found.get(), address);
}

void get_pointer_attributes(unsigned count, const PointerAttribute* attributes, void** answers, Address address) {
  require(count > 0 && attributes != nullptr && answers != nullptr);
  for (unsigned index = 0; index < count; ++index)
    tell_attribute(answers[index], attributes[index], allocation_at(address).get(), address);
}

void set_pointer_attribute(const void* value, PointerAttribute attribute, Address address) {
  require(attribute == PointerAttribute::SyncsCopies);
  at(allocation_at(address).get()).syncs_copies = at(static_cast<const int*>(value)) != 0;
}

}  // namespace ptxkit::dropin
