// Every copy becomes the driver's most general one.
#include "entry.h"
#include "registry.h"

namespace ptxkit::dropin::runtime {
namespace {

Copy3D copy_of(const CopyParameters& given) {
  using enum MemoryType;
  constexpr std::array<std::array<MemoryType, 2>, 5> kEnds{
      {{Host, Host}, {Host, Device}, {Device, Host}, {Device, Device}, {Unified, Unified}}};
  require(static_cast<size_t>(given.kind) < kEnds.size(), Result::InvalidMemcpyDirection);
  const Extent& extent = given.extent;
  const auto side_of = [&](const CopyParameters::Side& side, MemoryType type) -> Copy3D::Side {
    const PitchedPointer& memory = side.memory;
    require(side.array != nullptr || extent.width <= memory.pitch || extent.height * extent.depth <= 1,
            Result::InvalidPitchValue);
    return {side.x,         side.y,         side.z,     0,  side.array != nullptr ? Array : type,
            memory.address, memory.address, side.array, {}, memory.pitch,
            memory.height};
  };
  const auto [from, to] = kEnds[static_cast<size_t>(given.kind)];
  return {side_of(given.from, from), side_of(given.to, to), extent.width, extent.height, extent.depth};
}

CopyParameters rows(Address to, size_t to_pitch, Address from, size_t from_pitch, size_t width, size_t height,
                    CopyKind kind) {
  return {{.memory = {from, from_pitch}}, {.memory = {to, to_pitch}}, {width, height, 1}, kind};
}

// `on_host` is the one kind in which the other end is not on the device.
Address within_symbol(const void* symbol, size_t offset, size_t bytes, CopyKind kind, CopyKind on_host) {
  const Variable variable = variable_of(symbol);
  require(offset <= variable.bytes && bytes <= variable.bytes - offset);
  require(kind == on_host || kind == CopyKind::DeviceToDevice || kind == CopyKind::Inferred,
          Result::InvalidMemcpyDirection);
  return variable.address + offset;
}

template <typename FillRows>
void fill_slices(const PitchedPointer& memory, const Extent& extent, const FillRows& fill_rows) {
  for (size_t slice = 0; slice < extent.depth; ++slice)
    fill_rows(memory.address + slice * memory.pitch * memory.height);
}

}  // namespace

void copy_3d(const CopyParameters* parameters) {
  const Copy3D general = copy_of(at(parameters));
  check((is_per_thread() ? cuMemcpy3D_v2_ptds : cuMemcpy3D_v2)(&general));
}

void queue_copy_3d(const CopyParameters* parameters, CUstream stream) {
  const Copy3D general = copy_of(at(parameters));
  check(cuMemcpy3DAsync_v2(&general, stream));
}

void copy_2d(Address to, size_t to_pitch, Address from, size_t from_pitch, size_t width, size_t height, CopyKind kind) {
  const CopyParameters parameters = rows(to, to_pitch, from, from_pitch, width, height, kind);
  copy_3d(&parameters);
}

void queue_copy_2d(Address to, size_t to_pitch, Address from, size_t from_pitch, size_t width, size_t height,
                   CopyKind kind, CUstream stream) {
  const CopyParameters parameters = rows(to, to_pitch, from, from_pitch, width, height, kind);
  queue_copy_3d(&parameters, stream);
}

void copy(Address to, Address from, size_t bytes, CopyKind kind) { copy_2d(to, bytes, from, bytes, bytes, 1, kind); }

void queue_copy(Address to, Address from, size_t bytes, CopyKind kind, CUstream stream) {
  queue_copy_2d(to, bytes, from, bytes, bytes, 1, kind, stream);
}

void copy_to_peer(Address to, int to_device, Address from, int from_device, size_t bytes) {
  require(to_device == 0 && from_device == 0, Result::InvalidDevice);
  copy(to, from, bytes, CopyKind::DeviceToDevice);
}

void queue_copy_to_peer(Address to, int to_device, Address from, int from_device, size_t bytes, CUstream stream) {
  require(to_device == 0 && from_device == 0, Result::InvalidDevice);
  queue_copy(to, from, bytes, CopyKind::DeviceToDevice, stream);
}

void copy_to_symbol(const void* symbol, Address from, size_t bytes, size_t offset, CopyKind kind) {
  copy(within_symbol(symbol, offset, bytes, kind, CopyKind::HostToDevice), from, bytes, kind);
}

void queue_copy_to_symbol(const void* symbol, Address from, size_t bytes, size_t offset, CopyKind kind,
                          CUstream stream) {
  queue_copy(within_symbol(symbol, offset, bytes, kind, CopyKind::HostToDevice), from, bytes, kind, stream);
}

void copy_from_symbol(Address to, const void* symbol, size_t bytes, size_t offset, CopyKind kind) {
  copy(to, within_symbol(symbol, offset, bytes, kind, CopyKind::DeviceToHost), bytes, kind);
}

void queue_copy_from_symbol(Address to, const void* symbol, size_t bytes, size_t offset, CopyKind kind,
                            CUstream stream) {
  queue_copy(to, within_symbol(symbol, offset, bytes, kind, CopyKind::DeviceToHost), bytes, kind, stream);
}

void fill_2d(Address to, size_t pitch, int value, size_t width, size_t height) {
  check((is_per_thread() ? cuMemsetD2D8_v2_ptds : cuMemsetD2D8_v2)(to, pitch, value, width, height));
}

void fill(Address to, int value, size_t bytes) { fill_2d(to, bytes, value, bytes, 1); }

void fill_3d(PitchedPointer memory, int value, Extent extent) {
  fill_slices(memory, extent, [&](Address to) { fill_2d(to, memory.pitch, value, extent.width, extent.height); });
}

void queue_fill_3d(PitchedPointer memory, int value, Extent extent, CUstream stream) {
  fill_slices(memory, extent, [&](Address to) {
    check(cuMemsetD2D8Async(to, memory.pitch, value, extent.width, extent.height, stream));
  });
}

void add_copy_node(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                   const CopyParameters* parameters) {
  const Copy3D general = copy_of(at(parameters));
  check(cuGraphAddMemcpyNode(node, graph, after, count, &general, bound_context()));
}

void add_flat_copy_node(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count, Address to,
                        Address from, size_t bytes, CopyKind kind) {
  const CopyParameters parameters = rows(to, bytes, from, bytes, bytes, 1, kind);
  add_copy_node(node, graph, after, count, &parameters);
}

void update_copy_node(CUgraphExec instance, CUgraphNode node, const CopyParameters* parameters) {
  const Copy3D general = copy_of(at(parameters));
  check(cuGraphExecMemcpyNodeSetParams(instance, node, &general, bound_context()));
}

void add_fill_node(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count, const Fill* parameters) {
  check(cuGraphAddMemsetNode(node, graph, after, count, parameters, bound_context()));
}

void update_fill_node(CUgraphExec instance, CUgraphNode node, const Fill* parameters) {
  check(cuGraphExecMemsetNodeSetParams(instance, node, parameters, bound_context()));
}

}  // namespace ptxkit::dropin::runtime
