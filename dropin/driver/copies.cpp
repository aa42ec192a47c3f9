// Copies of one to three dimensions. Each waits exactly where CUDA's reference says that the host may go on only then.
#include "calls.h"
#include "capture.h"
#include "ranges.h"
#include "reports.h"

namespace ptxkit::dropin {
namespace {

struct Transfer {
  struct End {
    Address first;
    bool is_on_device;  // As the program says.
    size_t pitch = 0, slice_pitch = 0;
  };

  End to, from;
  size_t width, height = 1, depth = 1;
  std::shared_ptr<std::vector<std::byte>> staging = {};

  [[nodiscard]] bool empty() const { return width == 0 || height == 0 || depth == 0; }
  [[nodiscard]] size_t span(const End& end) const {
    return span_of(depth, end.slice_pitch, span_of(height, end.pitch, width));
  }
  [[nodiscard]] Range target() const { return {to.first, span(to), to.is_on_device, "a copy writes"}; }
  [[nodiscard]] Range source() const { return {from.first, span(from), from.is_on_device, "a copy reads"}; }

  // It looks its memory up again, which may have been freed since it was queued.
  void operator()() const {
    const Range written = target();
    const Range read = source();
    for (size_t slice = 0; slice < depth; ++slice) {
      for (size_t row = 0; row < height; ++row)
        written.copy(slice * to.slice_pitch + row * to.pitch, read, slice * from.slice_pitch + row * from.pitch, width);
    }
  }
};

Transfer transfer_of(const Copy3D& copy) {
  const auto end_of = [&](const Copy3D::Side& side) -> Transfer::End {
    if (side.type == MemoryType::Array) refuse(Result::NotSupported, "CUDA arrays are not supported on the emulator");
    require(side.type >= MemoryType::Host && side.type <= MemoryType::Unified && side.level == 0);
    const bool has_slices = copy.depth > 1 || side.z > 0;
    if (has_slices || copy.height > 1 || side.y > 0)
      require(side.pitch >= copy.width && side.x <= side.pitch - copy.width);
    if (has_slices) require(side.height >= copy.height && side.y <= side.height - copy.height);
    const size_t slice_pitch = side.pitch * side.height;
    const Address base = side.type == MemoryType::Host ? side.host : side.device;
    return {base + side.z * slice_pitch + side.y * side.pitch + side.x, side.type == MemoryType::Device, side.pitch,
            slice_pitch};
  };
  return {end_of(copy.to), end_of(copy.from), copy.width, copy.height, copy.depth};
}

Transfer transfer_of(const Copy2D& copy) {
  const auto side_of = [](const Copy2D::Side& side) -> Copy3D::Side {
    return {side.x, side.y, 0, 0, side.type, side.host, side.device, side.array, {}, side.pitch, 0};
  };
  return transfer_of(Copy3D{side_of(copy.from), side_of(copy.to), copy.width, copy.height, 1});
}

void copy_now(const Transfer& transfer) {
  if (transfer.empty()) return;
  const StreamPointer stream = stream_of(CUstream::Default);
  forbid_outside_capture(*stream);
  const bool writes_host = transfer.target().is_on_host();
  const bool reads_host = transfer.source().is_on_host();
  const TaskPointer task = enqueue(*stream, {Work::Kind::Copy, transfer});
  if (writes_host || reads_host) finish(*stream, {task});
}

// The program may reuse a pageable source, and read a pageable target, as soon as the call returns.
void copy_later(Transfer transfer, CUstream handle) {
  const StreamPointer stream = stream_of(handle);
  stream->context->require_sound();
  if (transfer.empty()) return;
  const Range target = transfer.target();
  const Range source = transfer.source();
  const bool waits = !stream->capture && (target.is_pageable() || (source.is_pageable() && target.is_on_host()));
  if (source.is_pageable() && !stream->capture && !waits) {
    transfer.staging = std::make_shared<std::vector<std::byte>>(transfer.width * transfer.height * transfer.depth);
    Transfer gathering = transfer;
    gathering.to = {reinterpret_cast<Address>(transfer.staging->data()), false, transfer.width,
                    transfer.width * transfer.height};
    gathering();
    transfer.from = gathering.to;
  }
  const TaskPointer task = enqueue(*stream, {Work::Kind::Copy, std::move(transfer)});
  if (waits) finish(*stream, {task});
}

Transfer flat(Address to, bool is_to_device, Address from, bool is_from_device, size_t bytes) {
  return {{to, is_to_device}, {from, is_from_device}, bytes};
}

}  // namespace

Work copy_work(const Copy3D& copy) {
  const Transfer transfer = transfer_of(copy);
  require(!transfer.empty());
  std::ignore = std::pair(transfer.target(), transfer.source());
  return {Work::Kind::Copy, transfer};
}

void copy_any(Address to, Address from, size_t bytes) { copy_now(flat(to, false, from, false, bytes)); }
void upload(Address to, Address from, size_t bytes) { copy_now(flat(to, true, from, false, bytes)); }
void download(Address to, Address from, size_t bytes) { copy_now(flat(to, false, from, true, bytes)); }
void copy_on_device(Address to, Address from, size_t bytes) { copy_now(flat(to, true, from, true, bytes)); }
void copy_to_peer(Address to, CUcontext, Address from, CUcontext, size_t bytes) { copy_on_device(to, from, bytes); }
void copy_2d(const Copy2D* copy) { copy_now(transfer_of(at(copy))); }
void copy_3d(const Copy3D* copy) { copy_now(transfer_of(at(copy))); }

void queue_copy_any(Address to, Address from, size_t bytes, CUstream stream) {
  copy_later(flat(to, false, from, false, bytes), stream);
}
void queue_upload(Address to, Address from, size_t bytes, CUstream stream) {
  copy_later(flat(to, true, from, false, bytes), stream);
}
void queue_download(Address to, Address from, size_t bytes, CUstream stream) {
  copy_later(flat(to, false, from, true, bytes), stream);
}
void queue_copy_on_device(Address to, Address from, size_t bytes, CUstream stream) {
  copy_later(flat(to, true, from, true, bytes), stream);
}
void queue_copy_to_peer(Address to, CUcontext, Address from, CUcontext, size_t bytes, CUstream stream) {
  queue_copy_on_device(to, from, bytes, stream);
}
void queue_copy_2d(const Copy2D* copy, CUstream stream) { copy_later(transfer_of(at(copy)), stream); }
void queue_copy_3d(const Copy3D* copy, CUstream stream) { copy_later(transfer_of(at(copy)), stream); }

}  // namespace ptxkit::dropin
