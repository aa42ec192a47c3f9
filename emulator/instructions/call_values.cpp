#include "instructions/call_values.h"

#include <cstring>

namespace ptxkit::emulator {
namespace {

Region local_bytes(Warp& warp, const ValueLocation& location, unsigned lane) {
  return warp.local.at(lane, warp.frame.values[kLocalBase][lane] + location.local_offset, location.bytes);
}

}  // namespace

CallValues::CallValues(Warp& warp, std::span<const ValueLocation> from, Mask lanes) {
  for (const ValueLocation& location : from) {
    const u32 bytes = location.bytes;
    Item& item =
        items_.emplace_back(Item{bytes, std::vector<u8>(kLanes * bytes), std::vector<u8>(kLanes * bytes, 0xFF)});
    for (const unsigned lane : Each{bytes == 0 ? 0 : lanes}) {
      u8* const data = &item.data[lane * bytes];
      u8* const known = &item.known[lane * bytes];
      if (location.local_offset != kNone) {
        const Region region = local_bytes(warp, location, lane);
        std::copy_n(region.data, bytes, data);
        if (warp.block.launch.options.sanitize) std::copy_n(region.known, bytes, known);
        continue;
      }
      for (u32 at = 0; at < bytes; ++at) {
        data[at] = warp.rows(location.slot)[at / 4][lane] >> at % 4 * 8;
        if (warp.is_tainted) known[at] = ~warp.shadow(location.slot)[at / 4][lane] >> at % 4 * 8;
      }
    }
  }
}

CallValues::CallValues(const PerLane<u64>& numbers) {
  const auto* bytes = reinterpret_cast<const u8*>(numbers.data());
  items_.push_back({sizeof(u64), {bytes, bytes + sizeof numbers}, std::vector<u8>(sizeof numbers, 0xFF)});
}

void CallValues::deliver(Warp& warp, std::span<const ValueLocation> to, Mask lanes) const {
  for (std::size_t index = 0; index < std::min(to.size(), items_.size()); ++index) {
    const Item& item = items_[index];
    const ValueLocation& location = to[index];
    const u32 bytes = std::min(item.bytes, location.bytes);
    if (location.local_offset != kNone) {
      for (const unsigned lane : Each{bytes == 0 ? 0 : lanes}) {
        const Region region = local_bytes(warp, location, lane);
        std::copy_n(&item.data[lane * item.bytes], bytes, region.data);
        std::copy_n(&item.known[lane * item.bytes], bytes, region.known);
      }
      continue;
    }
    for (u32 word = 0; word * 4 < bytes; ++word) {
      const auto words_of = [&](const std::vector<u8>& plane, u32 flip) {
        return row_of([&](unsigned lane) {
          u32 value = flip;
          std::memcpy(&value, &plane[lane * item.bytes + word * 4], std::min(bytes - word * 4, 4U));
          return value ^ flip;
        });
      };
      warp.put(warp.target(location.slot)[word], words_of(item.data, 0), lanes);
      warp.mark(location.slot.row + word, words_of(item.known, ~0U), lanes, warp.step_index);
    }
  }
}

std::optional<u64> CallValues::number(std::size_t item, unsigned lane) const {
  const Item& found = items_[item];
  u64 value = 0;
  for (u32 at = 0; at < std::min<u32>(found.bytes, sizeof value); ++at) {
    if (found.known[lane * found.bytes + at] != 0xFF) return std::nullopt;
    value |= u64{found.data[lane * found.bytes + at]} << at * 8;
  }
  return value;
}

}  // namespace ptxkit::emulator
