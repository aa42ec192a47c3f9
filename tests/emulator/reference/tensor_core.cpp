#include "emulator/reference/tensor_core.h"

#include <cmath>

namespace ptxkit::test::reference {
namespace {

using Real = long double;

struct FloatLayout {
  int exponent_bits;
  int fraction_bits;

  [[nodiscard]] int bias() const { return (1 << (exponent_bits - 1)) - 1; }
};

// A .tf32 has the bits of an .f32, of which the last 13 are ignored.
std::optional<FloatLayout> factor_layout(Type type) {
  switch (type) {
    case Type::E4M3: return {{4, 3}};
    case Type::E5M2: return {{5, 2}};
    case Type::F16: return {{5, 10}};
    case Type::BF16: return {{8, 7}};
    case Type::TF32:
    case Type::F32: return {{8, 23}};
    default: return std::nullopt;
  }
}

Real value_of(Type type, Bits bits) {
  if (type == Type::TF32) return number_in(Type::F32, bits >> 13 << 13);
  return factor_layout(type) ? number_in(type, bits) : static_cast<Real>(integer_in(type, bits));
}

int stored_exponent(Type type, Real value) {
  return value == 0 ? -9999 : std::max(std::ilogb(value), 1 - factor_layout(type).value_or(FloatLayout{8, 23}).bias());
}

Real cut_below(Real value, int place) { return std::ldexp(std::trunc(std::ldexp(value, -place)), place); }

Bits nearest(Type type, Real value) {
  static const differential::Sample plain{.signature = {.mnemonic = "cvt.rn"}};
  if (std::isnan(value)) return type == Type::F16 ? 0x7FFF : 0x7FFF'FFFF;
  return rounded(Instruction(plain), type, value);
}

struct Adder {
  std::array<Type, 3> types;  // Of the sum and the factors.
  int kept_bits;
  int least_alignment;

  [[nodiscard]] Real add(Real sum, std::span<const std::pair<Real, Real>> pairs) const {
    Real plain = sum;
    for (const auto& [a, b] : pairs) plain += a * b;
    if (!std::isfinite(plain)) return plain;
    int top = std::max(least_alignment, stored_exponent(types[0], sum));
    for (const auto& [a, b] : pairs) top = std::max(top, stored_exponent(types[1], a) + stored_exponent(types[2], b));
    Real total = cut_below(sum, top - kept_bits);
    for (const auto& [a, b] : pairs) total += cut_below(a * b, top - kept_bits);
    if (types[0] == Type::F32 && total != 0)
      total = cut_below(total, stored_exponent(Type::F32, total) - std::min(kept_bits, 23));
    return value_of(types[0], nearest(types[0], total)) + 0;
  }
};

Bits float_sum(const isa::Signature& signature, int gpu, Real sum, const std::vector<std::pair<Real, Real>>& pairs) {
  const bool is_hopper = gpu == 0 || gpu == 90;
  const unsigned bytes = bytes_of(signature.types[1]);
  Adder adder{{signature.types[0], signature.types[1], signature.types[2]},
              bytes == 1  ? 13
              : is_hopper ? 25
                          : 24,
              (signature.type() == Type::F16 ? -20 : -132) - (is_hopper ? 1 : 0)};
  if (bytes == 1 && is_hopper && signature.op == isa::Op::Mma) {
    adder = {{signature.type(), Type::F16, Type::F16}, 25, adder.least_alignment};
    std::array<std::vector<std::pair<Real, Real>>, 2> halves;
    for (std::size_t at = 0; at < pairs.size(); ++at) halves[at / 2 % 2].push_back(pairs[at]);
    return nearest(signature.type(), sum + adder.add(adder.add(0, halves[0]), halves[1]));
  }
  const std::size_t block = std::min<std::size_t>((is_hopper ? 32 : 16) / bytes, pairs.size());
  for (std::size_t first = 0; first < pairs.size(); first += block)
    sum = adder.add(sum, std::span(pairs).subspan(first, block));
  return nearest(signature.type(), sum);
}

Bits integer_sum(const isa::Signature& signature, Real sum, const std::vector<std::pair<Real, Real>>& pairs) {
  for (const auto& [a, b] : pairs) sum += signature.has(isa::Mod::Xor) ? std::abs(a - b) : a * b;
  const auto total = static_cast<Integer>(sum);
  return static_cast<std::uint32_t>(signature.has(isa::Mod::Satfinite) ? clamped(total, 32, true) : total);
}

// The column of the whole that a stored element of a sparse row lies in.
unsigned column_of(const Matrix& a, const ProductOperands& operands, unsigned row, unsigned stored) {
  if (operands.metadata.empty()) return stored;
  const unsigned bits = bits_of(a.type);
  const unsigned in_chunk = bits == 32 ? 1 : bits == 4 ? 4 : 2;
  const unsigned chunk = stored / in_chunk;
  const unsigned threads_for_a_row_pair = a.columns / in_chunk / 4;
  const unsigned quad = row / 16 * 32 + row % 8 * 4 + operands.selector * threads_for_a_row_pair;
  const unsigned lower = row / 8 % 2;
  const Bits nibble = bits >= 16 ? field(operands.metadata[quad + chunk / 4], lower * 16 + chunk % 4 * 4, 4)
                                 : field(operands.metadata[quad + chunk / 8 * 2 + lower], chunk % 8 * 4, 4);
  if (bits == 32) return 2 * chunk + (nibble == 0b1110 ? 1 : 0);
  if (bits == 4) return 8 * chunk + 2 * field(nibble, stored / 2 % 2 * 2, 2) + stored % 2;
  return 4 * chunk + field(nibble, stored % 2 * 2, 2);
}

}  // namespace

Matrix Matrix::drawn(Type type, unsigned rows, unsigned columns, std::mt19937& random) {
  Matrix matrix{type, rows, columns, {}};
  const std::optional<FloatLayout> layout = factor_layout(type);
  for (unsigned row = 0; row < rows; ++row) {
    const unsigned style = random() % 16;
    for (unsigned column = 0; column < columns; ++column) {
      Bits bits = field(random(), 0, bits_of(type));
      if (type == Type::S32 && style < 8) bits = 0x8000'0000 + random() % 60000 - 30000;
      if (layout && style > 0) {
        const int spread = std::min<int>(style / 2, layout->bias() - 1);
        const Bits exponent = style == 1 ? random() % 2 : layout->bias() + random() % (2 * spread + 1) - spread;
        const Bits fraction =
            style == 2 ? field(~Bits{0}, 0, layout->fraction_bits) : field(bits, 0, layout->fraction_bits);
        const Bits sign = style == 2 ? 0 : bits >> (bits_of(type) - 1);
        bits = style == 3 && random() % 2 == 0
                   ? 0
                   : (sign << layout->exponent_bits | exponent) << layout->fraction_bits | fraction;
      }
      matrix.elements.push_back(bits);
    }
  }
  return matrix;
}

std::vector<std::uint32_t> fragments_of(const Matrix& matrix, bool is_accumulator) {
  const unsigned bits = bits_of(matrix.type);
  const unsigned warps = std::max(matrix.rows / 16, 1U);
  const unsigned halves = matrix.rows / warps / 8;
  const unsigned run = is_accumulator ? 2 : 32 / bits;
  const unsigned elements = matrix.rows * matrix.columns / warps / 32;
  std::vector<std::uint32_t> words(elements * bits / 32 * warps * 32);
  for (unsigned thread = 0; thread < warps * 32; ++thread) {
    for (unsigned element = 0; element < elements; ++element) {
      const unsigned row = thread / 32 * 16 + thread % 32 / 4 + element / run % halves * 8;
      const unsigned column = element / run / halves * 4 * run + thread % 4 * run + element % run;
      words[element * bits / 32 * warps * 32 + thread] |= matrix.at(row, column) << element * bits % 32;
    }
  }
  return words;
}

std::vector<std::uint32_t> drawn_metadata(Type type, unsigned threads, std::mt19937& random) {
  constexpr std::array kOrderedPairs{4, 14, 8, 9, 12, 13};
  std::vector<std::uint32_t> words(threads);
  for (std::uint32_t& word : words) {
    for (int nibble = 0; nibble < 8; ++nibble)
      word = word << 4 | kOrderedPairs[random() % (type == Type::TF32 ? 2 : 6)];
  }
  return words;
}

// The manual's canonical layouts: atoms of 8 lines, each as long as the swizzle.
Bits place_in_shared(const Matrix& matrix, bool is_transposed, std::vector<std::uint8_t>& image, std::mt19937& random) {
  const unsigned bits = bits_of(matrix.type);
  const unsigned lines = is_transposed ? matrix.columns : matrix.rows;
  const unsigned line_bytes = (is_transposed ? matrix.rows : matrix.columns) * bits / 8;
  const unsigned mode = random() % 4;
  const unsigned span = mode == 0 ? 16 : 256 >> mode;
  const unsigned atoms_along = (line_bytes + span - 1) / span;
  const bool runs_along_first = random() % 2 == 0;
  const unsigned step_along = runs_along_first ? 8 * span : lines * span;
  const unsigned step_across = runs_along_first ? 8 * span * atoms_along : 8 * span;
  const std::size_t start = image.size();
  image.resize(start + (lines * span * atoms_along + 2047) / 2048 * 2048);
  for (unsigned row = 0; row < matrix.rows; ++row) {
    for (unsigned column = 0; column < matrix.columns; ++column) {
      const unsigned line = is_transposed ? column : row;
      for (unsigned bit = 0; bit < bits; bit += 8) {
        const unsigned position = (is_transposed ? row : column) * bits + bit;
        std::size_t at =
            start + line / 8 * step_across + line % 8 * span + position / 8 / span * step_along + position / 8 % span;
        at ^= (at >> 7) % (span / 16) << 4;
        image[at] |= field(matrix.at(row, column), bit, 8) << position % 8;
      }
    }
  }
  const bool leads_across = is_transposed && mode == 0;
  return start / 16 | Bits{leads_across ? step_across : step_along} / 16 << 16 |
         Bits{leads_across ? step_along : step_across} / 16 << 32 | Bits{mode} << 62;
}

Matrix product(const isa::Signature& signature, int gpu, const ProductOperands& operands, const Matrix& a,
               const Matrix& b, const Matrix& c) {
  const auto values_of = [](const Matrix& matrix) {
    std::vector<Real> values(matrix.elements.size());
    std::ranges::transform(matrix.elements, values.begin(), [&](Bits bits) { return value_of(matrix.type, bits); });
    return values;
  };
  const std::vector<Real> left = values_of(a);
  const std::vector<Real> right = values_of(b);
  Matrix d = c;
  std::vector<std::pair<Real, Real>> pairs(a.columns);
  for (unsigned row = 0; row < d.rows; ++row) {
    for (unsigned column = 0; column < d.columns; ++column) {
      for (unsigned at = 0; at < a.columns; ++at) {
        pairs[at] = {left[row * a.columns + at] * (operands.is_negated ? -1 : 1),
                     right[column * b.columns + column_of(a, operands, row, at)]};
      }
      const Real sum = operands.accumulates ? value_of(c.type, c.at(row, column)) : 0;
      d.elements[row * d.columns + column] =
          c.type == Type::S32 ? integer_sum(signature, sum, pairs) : float_sum(signature, gpu, sum, pairs);
    }
  }
  return d;
}

}  // namespace ptxkit::test::reference
