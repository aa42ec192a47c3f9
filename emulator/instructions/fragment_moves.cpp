// ldmatrix, stmatrix, movmatrix, wmma.load and wmma.store. A warp's lanes are in step before and after each access.
#include <fmt/format.h>

#include "instructions/families.h"
#include "instructions/fragment.h"
#include "state/access.h"
#include "state/faults.h"

namespace ptxkit::emulator {
namespace {

constexpr unsigned kTileRows = 8;
constexpr u32 kRowBytes = 16;

// An 8 by 8 tile of halves has two in each lane, row after row.
Row transposed(const Row& tile) {
  return row_of([&](unsigned lane) {
    const unsigned source = lane % 4 * 8 + lane / 8;
    const unsigned shift = lane / 4 % 2 * 16;
    return (tile[source] >> shift & 0xFFFF) | tile[source + 4] >> shift << 16;
  });
}

// Four signed nibbles as bytes.
u32 widened_nibbles(u32 nibbles) {
  u32 bytes = 0;
  for (unsigned at = 0; at < 4; ++at) bytes |= ((((nibbles >> at * 4 & 0xF) ^ 8) - 8) & 0xFF) << at * 8;
  return bytes;
}

Row oriented(const Step& step, const Row& tile) { return step.has(Mod::Trans) ? transposed(tile) : tile; }

// Each of the first lanes names one row of a tile.
Mask addressing_lanes(Warp& warp, const Step& step, Mask lanes, Addresses& addresses) {
  require_whole_warp(warp, lanes);
  const auto addressing = static_cast<Mask>(low_bits(kTileRows * step.signature->repeats));
  require_written(warp, addressing, step.in(0), "is used as an address");
  compute_addresses(warp, step.in(0), step.immediate, addresses);
  synchronize_lanes(warp, step, lanes);
  return addressing;
}

void finish_tiles(Warp& warp, const Step& step, const Request& request) {
  request.require_shared("a row");
  request.count(kTileRows);
  synchronize_lanes(warp, step, kAllLanes);
}

void load_tiles(Warp& warp, const Step& step, Mask lanes) {
  Addresses addresses;
  const Mask addressing = addressing_lanes(warp, step, lanes, addresses);
  const bool has_nibbles = step.type(1) == Type::S4;
  Request request(warp, step.get<Space>(), AccessKind::Read, addressing, has_nibbles ? kRowBytes / 2 : kRowBytes,
                  addresses);
  Payload payload;
  request.load(payload);
  finish_tiles(warp, step, request);
  for (unsigned tile = 0; tile < step.output_count; ++tile) {
    const auto tile_of = [&](const auto& words) {
      if (has_nibbles) {
        return row_of([&](unsigned lane) {
          return widened_nibbles(words[lane % 4 / 2][tile * kTileRows + lane / 4] >> lane % 2 * 16);
        });
      }
      return oriented(step, row_of([&](unsigned lane) { return words[lane % 4][tile * kTileRows + lane / 4]; }));
    };
    *warp.target(step.out(tile)) = tile_of(payload.words);
    if (!payload.is_tainted && !warp.is_tainted) continue;
    warp.mark(step.out(tile).row, payload.is_tainted ? tile_of(payload.unwritten) : Row{}, lanes, warp.step_index);
  }
}

void store_tiles(Warp& warp, const Step& step, Mask lanes) {
  Addresses addresses;
  const Mask addressing = addressing_lanes(warp, step, lanes, addresses);
  Request request(warp, step.get<Space>(), AccessKind::Write, addressing, kRowBytes, addresses);
  const std::span<const Slot> tiles = step.inputs().subspan(1);
  Payload payload;
  payload.is_tainted = warp.is_tainted;
  for (unsigned tile = 0; tile < tiles.size(); ++tile) {
    const auto spread = [&](const Row& given, auto& words) {
      const Row row = oriented(step, given);
      for (unsigned lane = 0; lane < kLanes; ++lane) words[lane % 4][tile * kTileRows + lane / 4] = row[lane];
    };
    spread(*warp.rows(tiles[tile]), payload.words);
    if (warp.is_tainted) spread(*warp.shadow(tiles[tile]), payload.unwritten);
  }
  request.store(payload, tiles.first(1));
  finish_tiles(warp, step, request);
}

void lower_tiles(Lowering& to) {
  const bool loads = to.effects().kind == Effect::Load;
  const Address address = to.address();
  Slots inputs = to.ins(Role::Value);
  inputs.insert(inputs.begin(), address.base);
  Step& step = to.emit(loads ? load_tiles : store_tiles, to.outs(), inputs);
  step.flow = Flow::Aligned;
  step.taint = Taint::Own;
  step.immediate = address.offset;
  to.attach(address.space);
}

void transpose_tile(Warp& warp, const Step& step, Mask lanes) {
  require_whole_warp(warp, lanes);
  *warp.target(step.out()) = transposed(*warp.rows(step.in(0)));
}

// The manual has each row aligned to the size of a lane's fragment, yet its own default strides are not. CUDA asks for
// a start at a multiple of 32 bytes, and a stride of 16. What both forbid is a fault.
void start_matrix_access(Warp& warp, const Step& step, Mask lanes) {
  require_whole_warp(warp, lanes);
  const u64 base = warp.get(step.in(0), 0);
  const u64 stride = warp.get(step.in(1), 0);
  for (const unsigned lane : Each{lanes}) {
    if (warp.get(step.in(0), lane) == base && warp.get(step.in(1), lane) == stride) continue;
    fail(warp, lane,
         {kDivergentBarrier, "names another matrix or stride than the rest of its warp",
          "all lanes must give the same address and stride"});
  }
  const u32 fragment_bytes = step.get<u32>();
  if (const u32 multiple = std::min(fragment_bytes, 2 * kRowBytes); (base + step.immediate) % multiple != 0) {
    fail(warp, 0,
         {kMisaligned, fmt::format("names a matrix at {:#x}, but the address must be a multiple of {}",
                                   base + step.immediate, multiple)});
  }
  if (const u32 multiple = std::min(fragment_bytes, kRowBytes) * 8 / bits_of(step.type()); stride % multiple != 0) {
    fail(
        warp, 0,
        {kMisaligned, fmt::format("gives a stride of {} elements, but it must be a multiple of {}", stride, multiple)});
  }
  synchronize_lanes(warp, step, lanes);
}

// A matrix in memory, as one wmma.load or wmma.store sees it.
class StoredMatrix {
 public:
  StoredMatrix(Lowering& to, Matrix matrix, u32 fragment_bytes)
      : fragment(to.signature().shape, matrix, to.type()),
        is_by_rows(to.has(Mod::Row) != (matrix == Matrix::B)),
        to_(to),
        start_(to.address()),
        stride_(to.in_or(Role::Stride, is_by_rows ? fragment.columns : fragment.rows)) {
    Step& step = to.emit(start_matrix_access, {}, {start_.base, stride_});
    step.flow = Flow::Aligned;
    step.required = 0b11;
    step.immediate = start_.offset;
    to.attach(fragment_bytes);
  }

  Address address_of(unsigned element) {
    const auto coordinate = [&](bool is_row) {
      return to_.constant(row_of([&](unsigned lane) {
        const Fragment::Position position = fragment.position(lane, element);
        return is_row ? position.row : position.column;
      }));
    };
    const Scalar locate = [](const Step& step, u64 start, u64 stride, u64 major, u64 minor) {
      return start + (major * stride + minor) * bits_of(step.type()) / 8;
    };
    const Type type = start_.base.is_wide ? Type::U64 : Type::U32;
    return {to_.compute(locate, type, {start_.base, stride_, coordinate(is_by_rows), coordinate(!is_by_rows)}),
            start_.offset, start_.space};
  }

  const Fragment fragment;
  const bool is_by_rows;

 private:
  Lowering& to_;
  Address start_;
  Slot stride_;
};

void lower_matrix_access(Lowering& to) {
  const bool stores = to.effects().kind == Effect::Store;
  const Slots registers = stores ? to.ins(Role::Value) : to.outs();
  StoredMatrix stored(to,
                      to.op() == Op::WmmaLoadA   ? Matrix::A
                      : to.op() == Op::WmmaLoadB ? Matrix::B
                                                 : Matrix::Accumulator,
                      registers.size() * registers[0].rows() * sizeof(u32));
  // The elements of one register are neighbours in memory, or else each has an access of its own.
  const unsigned per_register = stored.fragment.per_register();
  const unsigned parts = stored.is_by_rows ? 1 : per_register;
  const Type part = to.type() == Type::F64 ? Type::B64 : parts == 1 ? Type::B32 : parts == 2 ? Type::B16 : Type::B8;
  Slots loaded;
  for (unsigned index = 0; index < registers.size(); ++index) {
    Slots pieces;
    for (unsigned at = 0; at < parts; ++at) {
      const Address address = stored.address_of(index * per_register + at);
      pieces.push_back(stores ? part_of(to, registers[index], part, at) : to.temporary(part));
      stores ? emit_store(to, {pieces.back()}, address) : emit_load(to, {pieces.back()}, address);
    }
    if (!stores) loaded.push_back(packed(to, pieces));
  }
  to.emit(synchronize_lanes, {}, {});
  for (unsigned index = 0; index < loaded.size(); ++index) to.assign(registers[index], loaded[index]);
}

}  // namespace

void require_whole_warp(const Warp& warp, Mask lanes) {
  if (lanes == kAllLanes) return;
  fail(warp, first_lane(lanes),
       {kDivergentBarrier,
        fmt::format("runs a matrix instruction with {} of the 32 lanes that it needs", std::popcount(lanes)),
        "no lane of the warp may have exited, and the block must be of whole warps"});
}

void lower_fragment_move(Lowering& to) {
  if (to.op() == Op::Ldmatrix || to.op() == Op::Stmatrix) return lower_tiles(to);
  if (to.op() != Op::Movmatrix) return lower_matrix_access(to);
  Step& step = to.emit(transpose_tile, to.outs(), {to.in(Role::A)});
  step.flow = Flow::Aligned;
  step.taint = Taint::Moved;
  step.moved_inputs = 1;
}

}  // namespace ptxkit::emulator
