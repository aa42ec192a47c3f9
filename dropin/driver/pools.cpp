// Stream-ordered memory. A pool only keeps the books: nothing is reused, so a use after a free is always seen.
#include <algorithm>

#include "allocations.h"
#include "calls.h"
#include "reports.h"
#include "streams.h"
#include "table.h"

namespace ptxkit::dropin {
namespace {

constexpr int kPinnedType = 1;
constexpr int kPoolReadWrite = 3;

// As CUmemPool_attribute. Those up to LastSwitch are ints.
enum PoolAttribute { FirstSwitch = 1, LastSwitch = 3, Threshold, Reserved, MostReserved, Used, MostUsed };

struct Pool {
  CUmemoryPool handle{};
  size_t most_bytes = 0;  // 0 for no limit.
  std::array<uint64_t, MostUsed + 1> attributes{0, 1, 1, 1};
};

Table<Pool, Result::InvalidValue> all_pools;
CUmemoryPool chosen_pool{};

CUmemoryPool default_pool() {
  static const CUmemoryPool handle = all_pools.add({})->handle;
  return handle;
}

CUmemoryPool current_pool() { return all_pools.has(chosen_pool) ? chosen_pool : default_pool(); }

void require_device_pool(const Location& location, int type) {
  require(location.type != Location::Type::Invalid && type != 0);
  if (location.type != Location::Type::Device || type != kPinnedType)
    refuse(Result::NotSupported, "a pool of host or managed memory is not supported on the emulator");
  require(location.id == 0);
}

Work graph_allocation(const AllocationPointer& allocation) {
  const std::shared_ptr<void> life(allocation.get(), [allocation](void*) {
    if (allocation->is_idle_in_graph) release(*allocation);
  });
  allocation->graph_node = life;
  allocation->is_idle_in_graph = true;
  return {Work::Kind::Allocate, [life] { static_cast<Allocation*>(life.get())->is_idle_in_graph = false; }};
}

}  // namespace

void add_to_pool(CUmemoryPool pool, std::int64_t bytes) {
  if (!all_pools.has(pool)) return;
  auto& figures = all_pools[pool].attributes;
  figures[Reserved] = figures[Used] += bytes;
  for (const PoolAttribute most : {MostReserved, MostUsed}) figures[most] = std::max(figures[most], figures[Used]);
}

void allocate_from_pool(Address* address, size_t bytes, CUmemoryPool handle, CUstream stream_handle) {
  const StreamPointer stream = stream_of(stream_handle);
  const std::shared_ptr<Pool> pool = all_pools.share(handle);
  stream->context->require_sound();
  at(address) = 0;
  if (bytes == 0) return;
  const auto fits = [&] {
    const size_t room = pool->most_bytes == 0 ? SIZE_MAX : pool->most_bytes - pool->attributes[Used];
    return bytes <= std::min(room, Emulated::kMemoryBytes - bytes_in_use());
  };
  // Frees that are still queued may make room.
  if (!fits() && !stream->capture) wait_for_all();
  require(fits(), Result::MemoryAllocation);
  const AllocationPointer allocation =
      make_allocation({.bytes = bytes, .context = stream->context->handle, .pool = handle});
  *address = allocation->address;
  if (stream->capture) enqueue(*stream, graph_allocation(allocation));
}

void allocate_in_stream(Address* address, size_t bytes, CUstream stream) {
  allocate_from_pool(address, bytes, current_pool(), stream);
}

void free_in_stream(Address address, CUstream stream_handle) {
  const StreamPointer stream = stream_of(stream_handle);
  if (address == 0) return;
  // The launch that will allocate a graph's memory may not have run yet.
  AllocationPointer allocation = allocation_at(address);
  const bool is_of_graph = allocation && allocation->address == address && !allocation->graph_node.expired();
  if (!is_of_graph) allocation = allocation_to_free(address);
  require(allocation->kind == Allocation::Kind::Device && (is_of_graph || !stream->capture));
  const auto run = [allocation, origin = Origin::here()] {
    if (!allocation->memory) refuse(Result::InvalidValue, "memory is freed twice", notes_on(allocation->address));
    free_allocation(*allocation, origin);
  };
  enqueue(*stream, {.kind = Work::Kind::Free, .run = run, .runs_after_error = true});
}

void get_default_pool(CUmemoryPool* pool, int device) {
  require_device(device);
  at(pool) = default_pool();
}

void get_current_pool(CUmemoryPool* pool, int device) {
  require_device(device);
  at(pool) = current_pool();
}

void set_current_pool(int device, CUmemoryPool pool) {
  require_device(device);
  chosen_pool = all_pools[pool].handle;
}

void get_default_pool_at(CUmemoryPool* pool, const Location* location, int type) {
  require_device_pool(at(location), type);
  at(pool) = default_pool();
}

void get_current_pool_at(CUmemoryPool* pool, const Location* location, int type) {
  require_device_pool(at(location), type);
  at(pool) = current_pool();
}

void create_pool(CUmemoryPool* pool, const PoolProperties* properties) {
  require(pool != nullptr);
  require_device_pool(at(properties).location, properties->allocation_type);
  if (properties->handle_types != 0)
    refuse(Result::NotSupported, "a pool that other processes share is not supported on the emulator");
  *pool = all_pools.add({.most_bytes = properties->most_bytes})->handle;
}

void destroy_pool(CUmemoryPool pool) {
  require(pool != default_pool());
  all_pools.erase(pool);
}

void trim_pool(CUmemoryPool pool, size_t) { require(all_pools.has(pool)); }

void get_pool_attribute(CUmemoryPool pool, int attribute, void* answer) {
  require(attribute >= FirstSwitch && attribute <= MostUsed && answer != nullptr);
  const uint64_t value = all_pools[pool].attributes[attribute];
  if (attribute <= LastSwitch)
    *static_cast<int*>(answer) = static_cast<int>(value);
  else
    *static_cast<uint64_t*>(answer) = value;
}

void set_pool_attribute(CUmemoryPool pool, int attribute, const void* given) {
  require(attribute >= FirstSwitch && attribute <= MostUsed && attribute != Reserved && attribute != Used);
  const uint64_t value =
      attribute <= LastSwitch ? at(static_cast<const unsigned*>(given)) : at(static_cast<const uint64_t*>(given));
  require(attribute <= Threshold || value == 0);
  all_pools[pool].attributes[attribute] = value;
  add_to_pool(pool, 0);
}

void get_pool_access(int* flags, CUmemoryPool pool, const Location* location) {
  require(all_pools.has(pool));
  at(flags) = at(location).type == Location::Type::Device && location->id == 0 ? kPoolReadWrite : 0;
}

void set_pool_access(CUmemoryPool pool, const PoolAccess* accesses, size_t count) {
  require(all_pools.has(pool) && accesses != nullptr);
  for (const PoolAccess& access : std::span(accesses, count)) {
    require(access.location.type == Location::Type::Device && access.flags == kPoolReadWrite);
    require_device(access.location.id);
  }
}

}  // namespace ptxkit::dropin
