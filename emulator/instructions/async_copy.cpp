// cp.async.
#include <fmt/format.h>

#include <cstring>

#include "instructions/families.h"
#include "state/access.h"
#include "state/faults.h"

namespace ptxkit::emulator {
namespace {

struct Copy {
  s64 destination_offset;
  s64 source_offset;
  u32 size;
};

// Reads as many bytes as each lane asks for, and fills up with zeros.
void read_source(Warp& warp, const Step& step, Mask lanes, Payload& payload) {
  const auto& copy = step.get<Copy>();
  const Row& sizes = *warp.rows(step.in(2));
  const Mask reading = lanes & ~lanes_equal(sizes, 0);
  const Mask partial = reading & ~lanes_equal(sizes, copy.size);
  for (const unsigned lane : Each{partial}) {
    if (sizes[lane] < copy.size) continue;
    fail(warp, lane, {kOutOfBounds, fmt::format("reads {} bytes for a copy of {}", sizes[lane], copy.size)});
  }
  require_written(warp, reading, step.in(1), "is used as an address");
  Addresses addresses;
  compute_addresses(warp, step.in(1), copy.source_offset, addresses);
  Request source(warp, Space::Global, AccessKind::Read, reading, copy.size, addresses, partial != 0 ? &sizes : nullptr);
  std::fill_n(payload.words.begin(), copy.size / 4, Row{});
  source.load(payload);
  source.count();
}

void start_copy(Warp& warp, const Step& step, Mask lanes) {
  const auto& copy = step.get<Copy>();
  Payload payload;
  read_source(warp, step, lanes, payload);
  Addresses addresses;
  compute_addresses(warp, step.in(0), copy.destination_offset, addresses);
  Request destination(warp, Space::Shared, AccessKind::AsyncWrite, lanes, copy.size, addresses);
  destination.count();
  if (warp.observer != nullptr) return destination.store(payload, {});
  std::array<Row, 4> words;
  std::copy_n(payload.words.begin(), copy.size / 4, words.begin());
  const Row offsets = destination.addresses_in_cluster();
  warp.block.cluster.queue.add(
      warp, lanes, [words, offsets, size = copy.size, data = warp.block.shared.data](Mask due) {
        for (const unsigned lane : Each{due}) {
          for (u32 word = 0; word * 4 < size; ++word)
            std::memcpy(data + offset_in_block(offsets[lane]) + word * 4, &words[word][lane], 4);
        }
      });
}

}  // namespace

void lower_async_copy(Lowering& to) {
  const Address destination = to.address();
  const Address source = to.address(Role::SourceAddress);
  const auto size = static_cast<u32>(to.literal(Role::ByteCount).value_or(0));
  Slot source_size = to.constant(size);
  if (to.has(Role::SourceByteCount)) {
    const Slot given = to.in(Role::SourceByteCount);
    source_size = given.type == Type::Pred ? select(to, given, to.constant(0), source_size) : given;
  }
  Step& step = to.emit(start_copy, {}, {destination.base, source.base, source_size});
  step.required = 0b101;
  step.has_effect = true;
  to.attach(Copy{destination.offset, source.offset, size});
}

}  // namespace ptxkit::emulator
