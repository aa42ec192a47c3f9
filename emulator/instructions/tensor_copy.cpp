// cp.async.bulk.tensor and its reductions, in tiled mode: a box of a tensor, to or from rows in shared memory.
#include <fmt/format.h>

#include <cstring>

#include "instructions/families.h"
#include "instructions/transfer.h"
#include "ptxkit/emulator/tensor_map.h"
#include "state/access.h"
#include "state/faults.h"

namespace ptxkit::emulator {
namespace {

enum TensorInput : unsigned { kMap, kTile, kTileMbarrier, kTileMask, kFirstCoordinate };

constexpr u32 kMapAlignment = 64;
constexpr u32 kTileAlignment = 128;

using Coordinates = std::array<s64, TensorMapFields::kMaxRank>;

TensorMapFields read_map(Warp& warp, unsigned lane, u64 generic) {
  TensorMapFields map;
  Space space = Space::Generic;
  u64 address = generic;
  const Region region = region_at(warp, lane, space, address, sizeof map);
  if (space == Space::Shared || space == Space::Local) {
    fail(warp, lane,
         {kOutOfBounds, fmt::format("names a tensor map in {} memory", name_of(space)),
          "it must be a __grid_constant__ parameter, or lie in constant or global memory"});
  }
  if (!region.holds(address, sizeof map))
    fail_access(warp, lane, Space::Generic, AccessKind::Read, generic, sizeof map);
  if (address % kMapAlignment != 0)
    fail(warp, lane,
         {kMisaligned, fmt::format("names a tensor map whose address is no multiple of {}", kMapAlignment)});
  if (space == Space::Global && warp.observer != nullptr) warp.observer->access_map(warp, lane, address);
  const u8* known = region.known == nullptr ? nullptr : region.known + (address - region.begin);
  if (known != nullptr && !is_all_written(known, sizeof map))
    fail(warp, lane, {kUninitialized, "names a tensor map that was never written"});
  std::memcpy(&map, region.data + (address - region.begin), sizeof map);
  return map;
}

void check_use(const Warp& warp, unsigned lane, const TensorMapFields& map, std::span<const s64> corner, bool loads) {
  if (const std::string complaint = map.complaint(); !complaint.empty())
    fail(warp, lane, {kOutOfBounds, "names a tensor map that is not valid: " + complaint});
  if (map.rank() != corner.size()) {
    fail(warp, lane,
         {kOutOfBounds, fmt::format("gives {} coordinates for a tensor map of rank {}", corner.size(), map.rank())});
  }
  if (map.interleave != 0)
    fail(warp, lane,
         {kUnsupported, "the emulator does not support interleaved tensor maps", "run the kernel on a GPU"});
  if (corner.front() * bytes_of(map.element_type()) % kChunkBytes != 0) {
    fail(warp, lane,
         {kMisaligned, fmt::format("starts a box at element {} of a row, which is no multiple of {} bytes",
                                   corner.front(), kChunkBytes)});
  }
  if (!loads && std::ranges::min(corner) < 0)
    fail(warp, lane, {kOutOfBounds, "stores a box with a negative coordinate, which only loads may have"});
}

// The rows of a box, which lie one after the other in shared memory.
class Box {
 public:
  Box(const TensorMapFields& map, const Coordinates& corner) : map_(map), corner_(corner) {
    for (unsigned axis = 1; axis < map.rank(); ++axis) rows_ *= count_along(axis);
  }

  [[nodiscard]] u64 rows() const { return rows_; }
  [[nodiscard]] u32 row_bytes() const { return map_.box[0] * bytes_of(map_.element_type()); }

  void add_shared(BulkSide& side, u32 row) const {
    const u32 span = map_.swizzle == 0 ? kChunkBytes : kChunkBytes << map_.swizzle;
    const u32 pitch = map_.swizzle == 0 ? row_bytes() : span;
    for (u32 at = 0; at < row_bytes(); at += kChunkBytes)
      side.add({swizzled(side.start() + row * pitch + at, span), kChunkBytes, row * row_bytes() + at});
  }

  /// The part of a row that lies within the tensor.
  void add_global(BulkSide& side, u32 row) const {
    u64 address = map_.address;
    for (unsigned axis = 1, rest = row; axis < map_.rank(); rest /= count_along(axis++)) {
      const s64 coordinate = corner_[axis] + s64{rest % count_along(axis)} * map_.element_strides[axis];
      if (coordinate < 0 || static_cast<u64>(coordinate) >= map_.dims[axis]) return;
      address += coordinate * map_.strides[axis - 1];
    }
    const s64 size = bytes_of(map_.element_type());
    const s64 first = std::max<s64>(corner_[0], 0);
    const s64 end = std::min<s64>(corner_[0] + map_.box[0], static_cast<s64>(map_.dims[0]));
    if (first >= end) return;
    side.add({address + first * size, static_cast<u32>((end - first) * size),
              static_cast<u32>(row * row_bytes() + (first - corner_[0]) * size)});
  }

 private:
  // Without an interleave, the innermost element stride counts as 1.
  [[nodiscard]] u32 count_along(unsigned axis) const {
    return (map_.box[axis] + map_.element_strides[axis] - 1) / map_.element_strides[axis];
  }

  const TensorMapFields& map_;
  const Coordinates& corner_;
  u64 rows_ = 1;
};

void copy_box(Warp& warp, const Step& step, unsigned lane) {
  const auto operand = [&](unsigned input) { return warp.get(step.in(input), lane); };
  const bool loads = step.signature->has(Role::Mbarrier);
  const unsigned rank = step.input_count - kFirstCoordinate;
  Coordinates corner{};
  for (unsigned axis = 0; axis < rank; ++axis) corner[axis] = static_cast<s32>(operand(kFirstCoordinate + axis));
  const TensorMapFields map = read_map(warp, lane, operand(kMap));
  check_use(warp, lane, map, std::span(corner).first(rank), loads);

  const AccessKind written = kind_of_destination(step);
  BulkSide tile(warp, lane, Space::Shared, loads ? written : AccessKind::Read, operand(kTile), kTileAlignment);
  BulkSide tensor(warp, lane, Space::Global, loads ? AccessKind::Read : written, map.address, kChunkBytes);
  const Box box(map, corner);
  // A box that is too large for shared memory fails within the first rows.
  for (u32 row = 0; row < box.rows(); ++row) {
    box.add_shared(tile, row);
    box.add_global(tensor, row);
  }
  std::vector<u8> bytes(box.rows() * box.row_bytes());
  for (std::size_t at = 0; map.fills_nan != 0 && at < bytes.size(); at += sizeof kOutOfBoundsNan)
    std::memcpy(&bytes[at], &kOutOfBoundsNan, sizeof kOutOfBoundsNan);
  const bool flushes =
      map.element == TensorMapFields::Element::F32Ftz || map.element == TensorMapFields::Element::TF32Ftz;
  start_transfer(warp, lane,
                 {std::move(loads ? tensor : tile),
                  std::move(loads ? tile : tensor),
                  std::move(bytes),
                  {},
                  map.element_type(),
                  flushes},
                 {Space::Shared, operand(kTileMbarrier), static_cast<u32>(operand(kTileMask))});
}

void copy_boxes(Warp& warp, const Step& step, Mask lanes) {
  for (const unsigned lane : Each{lanes}) copy_box(warp, step, lane);
}

}  // namespace

void lower_tensor_copy(Lowering& to) {
  const bool loads = to.has(Role::Mbarrier);
  Slots inputs{to.address_value(Role::TensorMap), to.address_value(loads ? Role::Address : Role::SourceAddress),
               loads ? to.address_value(Role::Mbarrier) : to.constant(0), to.in_or(Role::MulticastMask, 0)};
  // A map that is named stands for its generic address.
  const isa::Operand& map = to.operands(Role::TensorMap).front();
  if (map.kind == isa::OperandKind::Variable && to.module.variables[map.id].space != Space::Global)
    inputs[kMap] = add(to, inputs[kMap], to.constant(kGenericWindows, Type::U64));
  for (const isa::Operand& coordinate : to.operands(Role::TensorMap).subspan(1))
    inputs.push_back(to.in(coordinate, Type::S32));
  Step& step = to.emit(copy_boxes, {}, inputs);
  step.required = low_bits(inputs.size());
  step.has_effect = true;
}

}  // namespace ptxkit::emulator
