// Dense mma and wmma.mma. The manual leaves the order and precision of a floating-point sum open; here it runs along
// k, in .f32 or .f64.
#include "instructions/families.h"
#include "instructions/fragment.h"
#include "instructions/halves.h"
#include "instructions/lanewise.h"

namespace ptxkit::emulator {
namespace {

constexpr unsigned kMaxElements = 16 * 256;

struct MatrixOperand {
  Type type;
  unsigned first_slot;
  unsigned registers;
  unsigned per_register;
  std::vector<u16> places;  ///< For each element and lane, its place in an array that holds A, B or C by rows.
};

struct Product {
  isa::MatrixShape shape;
  unsigned count;  ///< Of separate products, whose matrices follow each other.
  MatrixOperand d, a, b, c;
};

template <typename T>
using Elements = std::array<T, kMaxElements>;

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

// Calls `visit(slot, part, places)` for each element that the lanes hold.
template <typename Visit>
void for_each_element(const Step& step, const MatrixOperand& operand, const Visit& visit) {
  const u16* places = operand.places.data();
  for (const Slot& slot : std::span(step.slots + operand.first_slot, operand.registers)) {
    for (unsigned part = 0; part < operand.per_register; ++part, places += kLanes) visit(slot, part, places);
  }
}

template <typename T>
void collect(const Warp& warp, const Step& step, const MatrixOperand& operand, Elements<T>& matrix) {
  for_each_element(step, operand, [&](const Slot& slot, unsigned part, const u16* places) {
    PerLane<T> values;
    decode_part(operand.type, warp.rows(slot), part, values);
    for (unsigned lane = 0; lane < kLanes; ++lane) matrix[places[lane]] = values[lane];
  });
}

template <typename T>
void distribute(Warp& warp, const Step& step, const MatrixOperand& operand, const Elements<T>& matrix) {
  for_each_element(step, operand, [&](const Slot& slot, unsigned part, const u16* places) {
    Row* rows = warp.target(slot);
    for (unsigned lane = 0; lane < kLanes; ++lane) {
      const T value = matrix[places[lane]];
      if (operand.type != Type::F16) {
        lane_loop::write(rows, lane, value);
        continue;
      }
      const u32 half = float_to_f16(std::bit_cast<u32>(static_cast<float>(value)));
      rows[0][lane] = part == 0 ? half : rows[0][lane] | half << 16;
    }
  });
}

// Eight rows by eight columns at a time, which fills the host's vector registers. `add` gets a sum and two factors.
template <typename T, typename Add>
[[gnu::always_inline]] inline void accumulate(const Product& product, const T* a, const T* b, T* sums, const Add& add) {
  constexpr unsigned kTile = 8;
  const auto [m, n, k] = product.shape;
  for (unsigned row = 0; row < product.count * m; row += kTile) {
    for (unsigned column = 0; column < n; column += kTile) {
      std::array<std::array<T, kTile>, kTile> tile;
      for (unsigned i = 0; i < kTile; ++i) std::copy_n(sums + (row + i) * n + column, kTile, tile[i].begin());
      for (unsigned inner = 0; inner < k; ++inner) {
        const T* right = b + (row / m * k + inner) * n + column;
#pragma GCC unroll 8
        for (unsigned i = 0; i < kTile; ++i) {
          const T left = a[(row + i) * k + inner];
#pragma omp simd
          for (unsigned j = 0; j < kTile; ++j) tile[i][j] = add(tile[i][j], left, right[j]);
        }
      }
      for (unsigned i = 0; i < kTile; ++i) std::ranges::copy(tile[i], sums + (row + i) * n + column);
    }
  }
}

// The product of two narrow floats is exact in a float.
PTXKIT_VECTORIZED void multiply(const Step& step, const float* a, const float* b, float* sums) {
  accumulate(step.get<Product>(), a, b, sums, [](float sum, float x, float y) { return sum + x * y; });
}

PTXKIT_VECTORIZED void multiply(const Step& step, const double* a, const double* b, double* sums) {
  accumulate(step.get<Product>(), a, b, sums, [](double sum, double x, double y) { return std::fma(x, y, sum); });
}

PTXKIT_VECTORIZED void multiply(const Step& step, const s32* a, const s32* b, s32* sums) {
  const auto& product = step.get<Product>();
  std::array<s32, 256> added{};
  if (step.has(Mod::Xor)) {
    accumulate(product, a, b, added.data(), [](s32 sum, s32 x, s32 y) { return sum + (x ^ y); });
  } else {
    accumulate(product, a, b, added.data(), [](s32 sum, s32 x, s32 y) { return sum + x * y; });
  }
  for (unsigned at = 0; at < product.shape.m * product.shape.n; ++at) {
    const s64 sum = s64{sums[at]} + added[at];
    sums[at] = static_cast<s32>(step.has(Mod::Satfinite) ? std::clamp<s64>(sum, INT32_MIN, INT32_MAX) : sum);
  }
}

// An unwritten element of A spoils its row of the result, and one of B its column.
void follow_unwritten(Warp& warp, const Step& step) {
  const auto& product = step.get<Product>();
  const isa::MatrixShape& shape = product.shape;
  std::array<bool, 256> is_spoiled{};
  StepId origin{0};
  const auto for_each_unwritten = [&](const MatrixOperand& operand, const auto& spoil) {
    const unsigned bits = bits_of(operand.type);
    for_each_element(step, operand, [&](const Slot& slot, unsigned part, const u16* places) {
      const Mask lanes =
          bits >= 32 ? warp.unwritten_lanes(slot) : lanes_with(*warp.shadow(slot), low_bits(bits) << part * bits);
      if (lanes != 0) origin = warp.frame.origins[slot.row];
      for (const unsigned lane : Each{lanes}) spoil(places[lane]);
    });
  };
  for_each_unwritten(product.a,
                     [&](unsigned place) { std::fill_n(&is_spoiled[place / shape.k * shape.n], shape.n, true); });
  for_each_unwritten(product.b, [&](unsigned place) {
    const unsigned first_row = place / (shape.k * shape.n) * shape.m;
    for (unsigned row = 0; row < shape.m; ++row) is_spoiled[(first_row + row) * shape.n + place % shape.n] = true;
  });
  for_each_unwritten(product.c, [&](unsigned place) { is_spoiled[place] = true; });

  const unsigned bits = std::min(bits_of(product.d.type), 32U);
  for_each_element(step, product.d, [&](const Slot& slot, unsigned part, const u16* places) {
    const Row unwritten = row_of([&](unsigned lane) {
      return (part == 0 ? 0 : (*warp.shadow(slot))[lane]) |
             (is_spoiled[places[lane]] ? low_bits(bits) << part * bits : 0);
    });
    for (unsigned row = 0; row < slot.rows(); ++row) warp.mark(slot.row + row, unwritten, kAllLanes, origin);
  });
}

template <typename T>
void run_product(Warp& warp, const Step& step, Mask lanes) {
  require_whole_warp(warp, lanes);
  const auto& product = step.get<Product>();
  Elements<T> a;
  Elements<T> b;
  Elements<T> sums;
  collect(warp, step, product.a, a);
  collect(warp, step, product.b, b);
  collect(warp, step, product.c, sums);
  multiply(step, a.data(), b.data(), sums.data());
  distribute(warp, step, product.d, sums);
  if (warp.is_tainted) follow_unwritten(warp, step);
  if (warp.block.races) warp.block.races->order.finish_reads(warp.index);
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

MatrixOperand lay_out(const isa::Signature& signature, unsigned products, Matrix matrix, Type type, unsigned first_slot,
                      unsigned registers) {
  const Fragment fragment(signature.shape, matrix, type);
  MatrixOperand operand{type, first_slot, registers, fragment.per_register()};
  const unsigned size = fragment.rows * fragment.columns;
  // Copies, which some of wmma's fragments have, are left out.
  operand.registers = std::min(registers, products * size / kLanes / operand.per_register);
  for (unsigned element = 0; element < operand.registers * operand.per_register; ++element) {
    for (unsigned lane = 0; lane < kLanes; ++lane) {
      const auto [row, column] =
          products == 1 ? fragment.position(lane, element) : quad_pair_position(signature, matrix, type, lane, element);
      operand.places.push_back(lane / 4 % products * size +
                               (matrix == Matrix::B ? column * fragment.rows + row : row * fragment.columns + column));
    }
  }
  return operand;
}

}  // namespace

void lower_matrix_product(Lowering& to) {
  const isa::Signature& signature = to.signature();
  const bool implies_halves = to.type(2) == Type::None;
  const std::array types = implies_halves ? std::array{to.type(0), Type::F16, Type::F16, to.type(1)}
                                          : std::array{to.type(0), to.type(1), to.type(2), to.type(3)};
  const unsigned products = to.op() == Op::Mma && signature.shape.m == 8 && types[1] == Type::F16 ? 4 : 1;
  const Slots outputs = to.outs();
  Slots inputs;
  const auto input = [&](Role role, Matrix matrix, Type type) {
    const Slots given = to.ins(role);
    const unsigned first_slot = outputs.size() + inputs.size();
    inputs.insert(inputs.end(), given.begin(), given.end());
    return lay_out(signature, products, matrix, type, first_slot, given.size());
  };
  Product product{signature.shape,
                  products,
                  lay_out(signature, products, Matrix::Accumulator, types[0], 0, outputs.size()),
                  input(Role::A, Matrix::A, types[1]),
                  input(Role::B, Matrix::B, types[2]),
                  input(Role::C, Matrix::Accumulator, types[3])};

  const Handler run = types[0] == Type::F64   ? run_product<double>
                      : types[0] == Type::S32 ? run_product<s32>
                                              : run_product<float>;
  Step& step = to.emit(run, outputs, inputs);
  step.flow = Flow::Aligned;
  step.taint = Taint::Own;
  step.effort = kGreatEffort;
  to.attach(std::move(product));
  apply_rounding(to);
}

}  // namespace ptxkit::emulator
