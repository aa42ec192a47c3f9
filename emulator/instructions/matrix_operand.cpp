#include "instructions/matrix_operand.h"

#include "instructions/families.h"
#include "instructions/halves.h"

namespace ptxkit::emulator {
namespace {

const std::array<float, 256>& byte_floats(Type type) {
  static const auto tables = [] {
    std::array<std::array<float, 256>, 2> made{};
    for (u64 bits = 0; bits < 256; ++bits) {
      made[0][bits] = static_cast<float>(decode(Type::E4M3, bits));
      made[1][bits] = static_cast<float>(decode(Type::E5M2, bits));
    }
    return made;
  }();
  return tables[type == Type::E4M3 ? 0 : 1];
}

template <typename T, typename Function>
void fill(PerLane<T>& values, const Row& row, const Function& value_of) {
  for (unsigned lane = 0; lane < kLanes; ++lane) values[lane] = value_of(row[lane]);
}

// In mma.m8n8k4 of halves, lanes 4q to 4q + 3 and the four that are 16 higher compute product q.
Fragment::Position quad_pair_position(const isa::Signature& signature, Matrix matrix, Type type, unsigned lane,
                                      unsigned element) {
  const unsigned half = lane / 16 * 4;
  if (matrix == Matrix::Accumulator && type == Type::F32) {
    return {(lane & 1) + (element & 2) + half, (element & 4) + (lane & 2) + (element & 1)};
  }
  const bool holds_a_row = matrix == Matrix::Accumulator ||
                           (matrix == Matrix::A ? signature.layouts[0] == Mod::Row : signature.layouts[1] == Mod::Col);
  return holds_a_row ? Fragment::Position{lane % 4 + half, element} : Fragment::Position{element + half, lane % 4};
}

PTXKIT_VECTORIZED void encode_floats(Type type, const PerLane<float>& values, unsigned part, Row* rows) {
  if (type != Type::F16) {
    for (unsigned lane = 0; lane < kLanes; ++lane) lane_loop::write(rows, lane, values[lane]);
    return;
  }
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    const u32 half = float_to_f16(std::bit_cast<u32>(values[lane]));
    rows[0][lane] = part == 0 ? half : rows[0][lane] | half << 16;
  }
}

}  // namespace

PTXKIT_VECTORIZED void decode_part(Type type, const Row* rows, unsigned part, PerLane<float>& values) {
  const unsigned shift = part * bits_of(type);
  switch (type) {
    case Type::F16: return fill(values, *rows, [&](u32 word) { return f16_to_float(word >> shift); });
    case Type::BF16: return fill(values, *rows, [&](u32 word) { return std::bit_cast<float>(word >> shift << 16); });
    case Type::TF32: return fill(values, *rows, [](u32 word) { return std::bit_cast<float>(word >> 13 << 13); });
    case Type::F32: return fill(values, *rows, [](u32 word) { return std::bit_cast<float>(word); });
    default:
      return fill(values, *rows, [&table = byte_floats(type), shift](u32 word) { return table[word >> shift & 0xFF]; });
  }
}

void decode_part(Type, const Row* rows, unsigned, PerLane<double>& values) {
  for (unsigned lane = 0; lane < kLanes; ++lane) values[lane] = lane_loop::read<double>(rows, lane);
}

void decode_part(Type type, const Row* rows, unsigned part, PerLane<s32>& values) {
  const unsigned down = 32 - bits_of(type);
  const unsigned up = down - part * bits_of(type);
  const bool has_sign = is_signed(type) || type == Type::S4;
  fill(values, *rows, [&](u32 word) {
    return has_sign ? static_cast<s32>(word << up) >> down : static_cast<s32>(word << up >> down);
  });
}

MatrixOperand::MatrixOperand(const isa::Signature& signature, isa::MatrixShape shape, unsigned products, Matrix matrix,
                             Type type, unsigned first_slot, unsigned registers)
    : type_(type), first_slot_(first_slot) {
  const Fragment fragment(shape, matrix, type);
  per_register_ = fragment.per_register();
  // Copies, which some of wmma's fragments have, are left out.
  registers_ = std::min(registers, products * fragment.rows * fragment.columns / kLanes / per_register_);
  for (unsigned element = 0; element < registers_ * per_register_; ++element) {
    for (unsigned lane = 0; lane < kLanes; ++lane) {
      const auto [row, column] =
          products == 1 ? fragment.position(lane, element) : quad_pair_position(signature, matrix, type, lane, element);
      const unsigned product = lane / 4 % products;
      places_.push_back(matrix == Matrix::B
                            ? (product * fragment.rows + row) * fragment.columns + column
                            : ((product + row / kTileHeight) * fragment.columns + column) * kTileHeight +
                                  row % kTileHeight);
    }
  }
}

void MatrixOperand::encode_part(const PerLane<float>& values, unsigned part, Row* rows) const {
  encode_floats(type_, values, part, rows);
}

void MatrixOperand::for_each_unwritten(const Warp& warp, const Step& step, StepId& origin,
                                       const std::function<void(unsigned)>& spoil) const {
  if (!warp.is_tainted) return;
  const unsigned bits = bits_of(type_);
  for_each_element(step, [&](const Slot& slot, unsigned part, const u16* places) {
    const Mask lanes =
        bits >= 32 ? warp.unwritten_lanes(slot) : lanes_with(*warp.shadow(slot), low_bits(bits) << part * bits);
    if (lanes != 0) origin = warp.frame.origins[slot.row];
    for (const unsigned lane : Each{lanes}) spoil(places[lane]);
  });
}

void MatrixOperand::mark_unwritten(Warp& warp, const Step& step, const Elements<bool>& is_spoiled,
                                   StepId origin) const {
  const unsigned bits = std::min(bits_of(type_), 32U);
  for_each_element(step, [&](const Slot& slot, unsigned part, const u16* places) {
    const Row unwritten = row_of([&](unsigned lane) {
      return (part == 0 || !warp.is_tainted ? 0 : (*warp.shadow(slot))[lane]) |
             (is_spoiled[places[lane]] ? low_bits(bits) << part * bits : 0);
    });
    for (unsigned row = 0; row < slot.rows(); ++row) warp.mark(slot.row + row, unwritten, kAllLanes, origin);
  });
}

// Four bits of metadata say which two of four units a chunk has. A unit is 16 bits, or 8 for narrower types.
Sparsity::Sparsity(Type type, unsigned k, const Row& metadata, unsigned selector) : count_(k / 2 * kTileHeight) {
  const unsigned bits = bits_of(type);
  const unsigned unit = bits >= 16 ? 16 : 8;
  const unsigned first_lane = selector * (k * bits / unit / 4) / 4;
  absent.fill(low_bits(kTileHeight));
  for (unsigned at = 0; at < count_; ++at) {
    const unsigned row = at % kTileHeight;
    const unsigned bit = at / kTileHeight * bits;
    const unsigned chunk = bit / unit / 2;
    // A word serves one row of narrow elements, and else its halves serve two rows, 8 apart.
    const unsigned lane = row % 8 * 4 + first_lane + (unit == 8 ? chunk / 8 * 2 + row / 8 : chunk / 4);
    const unsigned nibble = unit == 8 ? chunk % 8 : row / 8 * 4 + chunk % 4;
    const unsigned index = metadata[lane] >> (4 * nibble + bit / unit % 2 * 2) & 3;
    columns_[at] = ((4 * chunk + index) * unit + bit % unit) / bits;
    absent[columns_[at]] &= ~lane_bit(row);
  }
}

}  // namespace ptxkit::emulator
