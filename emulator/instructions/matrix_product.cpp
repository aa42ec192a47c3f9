// mma, dense and sparse, and wmma.mma.
#include "instructions/families.h"
#include "instructions/matrix_operand.h"

namespace ptxkit::emulator {
namespace {

struct Product {
  isa::MatrixShape shape;
  unsigned count;  ///< Of separate products, whose matrices follow each other.
  Type factor_type;
  MatrixOperand d, a, b, c;
  Summation summation;
  std::optional<unsigned> selector;  ///< If A is sparse. The metadata are the last input.

  [[nodiscard]] unsigned tiles() const { return count * round_up(shape.m, kTileHeight) / kTileHeight; }
};

// An unwritten element of A spoils its row of the result, and one of B its column.
void follow_unwritten(Warp& warp, const Step& step) {
  const auto& product = step.get<Product>();
  const unsigned n = product.shape.n;
  const unsigned k = product.shape.k;
  Elements<bool> is_spoiled;
  std::fill_n(is_spoiled.begin(), product.tiles() * n * kTileHeight, false);
  StepId origin{0};
  product.a.for_each_unwritten(warp, step, origin, [&](unsigned place) {
    for (unsigned column = 0; column < n; ++column)
      is_spoiled[(place / kTileHeight / k * n + column) * kTileHeight + place % kTileHeight] = true;
  });
  product.b.for_each_unwritten(warp, step, origin, [&](unsigned place) {
    for (unsigned tile = 0; tile < product.tiles() / product.count; ++tile)
      std::fill_n(&is_spoiled[(tile * n + place / k) * kTileHeight], kTileHeight, true);
  });
  product.c.for_each_unwritten(warp, step, origin, [&](unsigned place) { is_spoiled[place] = true; });
  product.d.mark_unwritten(warp, step, is_spoiled, origin);
}

// Only the first wmma could.
void make_finite(Type type, std::span<float> sums) {
  const auto most = static_cast<float>(decode(type, encode(type, INFINITY, Rounding::Nearest, true)));
  for (float& sum : sums) sum = std::isnan(sum) ? 0 : std::clamp(sum, -most, most);
}

template <typename T>
void run_product(Warp& warp, const Step& step, Mask lanes) {
  require_whole_warp(warp, lanes);
  const auto& product = step.get<Product>();
  const auto [m, n, k] = product.shape;
  Elements<T> a;
  Elements<T> b;
  Elements<T> sums;
  if (m < kTileHeight) {
    std::fill_n(a.begin(), product.tiles() * k * kTileHeight, T{});
    std::fill_n(sums.begin(), product.tiles() * n * kTileHeight, T{});
  }
  product.a.collect(warp, step, a.data());
  product.b.collect(warp, step, b.data());
  product.c.collect(warp, step, sums.data());
  std::optional<Sparsity> sparsity;
  if (product.selector)
    sparsity.emplace(product.factor_type, k, *warp.rows(step.inputs().back()), *product.selector).expand(a.data());
  for (unsigned tile = 0; tile < product.tiles(); ++tile) {
    const Factors<T> factors{&a[tile * k * kTileHeight],
                             &b[tile % product.count * n * k],
                             n,
                             k,
                             k,
                             1,
                             sparsity ? sparsity->absent.data() : nullptr};
    add_products(product.summation, factors, &sums[tile * n * kTileHeight]);
  }
  if constexpr (std::is_same_v<T, float>) {
    if (step.has(Mod::Satfinite)) make_finite(step.type(), std::span(sums).first(product.tiles() * n * kTileHeight));
  }
  product.d.distribute(warp, step, sums.data());
  if (warp.is_tainted) follow_unwritten(warp, step);
  if (warp.observer != nullptr) warp.observer->exchange(warp);
  if (std::vector<Counts>& counts = warp.block.counts; !counts.empty())
    counts[warp.step_index].multiply_adds += product.count * m * n * k / (sparsity ? 2 : 1);
}

}  // namespace

void lower_matrix_product(Lowering& to) {
  const isa::Signature& signature = to.signature();
  const bool implies_halves = to.type(2) == Type::None;
  const std::array types = implies_halves ? std::array{to.type(0), Type::F16, Type::F16, to.type(1)}
                                          : std::array{to.type(0), to.type(1), to.type(2), to.type(3)};
  const isa::MatrixShape shape = signature.shape;
  const unsigned products = to.op() == Op::Mma && shape.m == 8 && types[1] == Type::F16 ? 4 : 1;
  const Slots outputs = to.outs();
  Slots inputs;
  const auto input = [&](Role role, Matrix matrix, Type type) {
    const Slots given = to.ins(role);
    const unsigned first_slot = outputs.size() + inputs.size();
    inputs.insert(inputs.end(), given.begin(), given.end());
    const unsigned k = role == Role::A && to.has(Mod::Sparse) ? shape.k / 2 : shape.k;
    return MatrixOperand(signature, {shape.m, shape.n, k}, products, matrix, type, first_slot, given.size());
  };
  Product product{shape,
                  products,
                  types[1],
                  {signature, shape, products, Matrix::Accumulator, types[0], 0, static_cast<unsigned>(outputs.size())},
                  input(Role::A, Matrix::A, types[1]),
                  input(Role::B, Matrix::B, types[2]),
                  input(Role::C, Matrix::Accumulator, types[3]),
                  {to.draft.options.gpu, signature, types},
                  to.literal(Role::Selector)};
  if (product.selector) inputs.push_back(to.in(Role::Metadata));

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
