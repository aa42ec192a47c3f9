// wgmma.mma_async. The four warps of a warpgroup meet at it, and the last does the work of all.
//
// The sums are written at once, since compilers copy accumulators before the wait, and leave it to ptxas to undo that.
#include <fmt/format.h>

#include "instructions/families.h"
#include "instructions/shared_matrix.h"
#include "state/faults.h"

namespace ptxkit::emulator {
namespace {

enum WgmmaInput : unsigned { kDescriptorB, kDescriptorA, kAccumulates, kMetadata, kFirstOfA };

// A descriptor has 18 bits for an address.
constexpr u32 kDescriptorReach = 256 << 10;

struct GroupProduct {
  MatrixWindow a_window;  ///< Of the first warp, and as it is stored.
  MatrixWindow b_window;
  MatrixOperand d;
  std::optional<MatrixOperand> a;  ///< If it is in registers.
  Summation summation;
  std::optional<unsigned> selector;
};

// What is spoiled by bits that were never written.
struct Spoilage {
  std::vector<unsigned> columns;
  Mask rows = 0;
};

template <typename T>
void collect_a(Warp& warp, const Step& step, T* a, Spoilage& spoiled, StepId& origin) {
  const auto& product = step.get<GroupProduct>();
  MatrixWindow window = product.a_window;
  if (product.a) {
    product.a->collect(warp, step, a);
    for (unsigned at = 0; window.is_negated && at < window.k * kTileHeight; ++at) a[at] = -a[at];
    product.a->for_each_unwritten(warp, step, origin,
                                  [&](unsigned place) { spoiled.rows |= lane_bit(place % kTileHeight); });
    return;
  }
  window.first_row = warp.index % kWarpsOfAWarpgroup * kTileHeight;
  const SharedMatrix stored(warp, 1, warp.get(step.in(kDescriptorA), 0), window);
  stored.for_each_unwritten([&](unsigned row) { spoiled.rows |= lane_bit(row); });
  if (window.is_transposed) return stored.read(a);
  Elements<T> by_rows;
  stored.read(by_rows.data());
  for (unsigned k = 0; k < window.k; ++k) {
    for (unsigned row = 0; row < kTileHeight; ++row) a[k * kTileHeight + row] = by_rows[row * window.k + k];
  }
}

void mark_spoiled(Warp& warp, const Step& step, bool accumulates, const Spoilage& spoiled, StepId origin) {
  if (!warp.is_tainted && spoiled.rows == 0 && spoiled.columns.empty()) return;
  const auto& product = step.get<GroupProduct>();
  Elements<bool> is_spoiled;
  for (unsigned place = 0; place < product.b_window.rows * kTileHeight; ++place)
    is_spoiled[place] = has_lane(spoiled.rows, place % kTileHeight);
  for (const unsigned column : spoiled.columns) std::fill_n(&is_spoiled[column * kTileHeight], kTileHeight, true);
  if (accumulates) product.d.for_each_unwritten(warp, step, origin, [&](unsigned place) { is_spoiled[place] = true; });
  product.d.mark_unwritten(warp, step, is_spoiled, origin);
}

template <typename T>
void multiply_rows(Warp& warp, const Step& step, const T* b, Spoilage spoiled) {
  const auto& product = step.get<GroupProduct>();
  const MatrixWindow& right = product.b_window;
  Elements<T> a;
  StepId origin = warp.step_index;
  collect_a(warp, step, a.data(), spoiled, origin);
  std::optional<Sparsity> sparsity;
  if (product.selector)
    sparsity.emplace(product.a_window.type, right.k, *warp.rows(step.in(kMetadata)), *product.selector)
        .expand(a.data());

  Elements<T> sums;
  const bool accumulates = warp.get(step.in(kAccumulates), 0) != 0;
  if (accumulates) {
    product.d.collect(warp, step, sums.data());
  } else {
    std::fill_n(sums.begin(), right.rows * kTileHeight, T{});
  }
  add_products(product.summation,
               Factors<T>{a.data(), b, right.rows, right.k, right.row_stride(), right.k_stride(),
                          sparsity ? sparsity->absent.data() : nullptr},
               sums.data());
  product.d.distribute(warp, step, sums.data());
  mark_spoiled(warp, step, accumulates, spoiled, origin);

  const u64 multiply_adds = u64{kTileHeight} * right.rows * product.a_window.k;
  warp.run.effort += multiply_adds / kLanes / 4;
  if (std::vector<Counts>& counts = warp.block.counts; !counts.empty())
    counts[warp.step_index].multiply_adds += multiply_adds;
}

void require_agreement(const Warp& first, const Warp& warp, const Step& step) {
  if (warp.wait_step != first.wait_step) {
    fail(warp, 0,
         {kDivergentBarrier,
          "runs another wgmma than the first warp of its warpgroup",
          "all four warps of a warpgroup must run the same ones",
          {note_at(warp.block.program, first.wait_step, "that warp runs this")}});
  }
  for (const unsigned input : {kDescriptorB, kDescriptorA}) {
    const Slot& slot = step.in(input);
    Mask agreeing = kAllLanes;
    for (unsigned row = 0; row < slot.rows(); ++row)
      agreeing &= lanes_equal(warp.rows(slot)[row], first.rows(slot)[row][0]);
    if (agreeing == kAllLanes) continue;
    fail(warp, first_lane(~agreeing),
         {kDivergentBarrier, "gives another descriptor than the first thread of its warpgroup",
          "all 128 threads must give the same"});
  }
}

template <typename T>
void issue_product(Warp& warp, const Step& step, Mask lanes) {
  require_whole_warp(warp, lanes);
  Block& block = warp.block;
  const unsigned first = warp.index - warp.index % kWarpsOfAWarpgroup;
  if (first + kWarpsOfAWarpgroup > block.warps.size()) {
    fail(warp, 0,
         {kDivergentBarrier,
          fmt::format("runs a wgmma with {} of the 4 warps that it needs", block.warps.size() - first),
          "the block must be of whole warpgroups of 128 threads"});
  }
  if (block.shared.size() > kDescriptorReach) {
    fail(warp, 0,
         {kLimitExceeded,
          "the emulator lays out .shared variables 2 KiB apart, and these need more than the 256 KiB that a descriptor "
          "reaches",
          "put small variables into one array"});
  }
  synchronize_lanes(warp, step, lanes);
  warp.start_waiting(Wait::Warpgroup);
  const auto group = std::span(block.cluster.warps).subspan(block.warps[first].index_in_cluster, kWarpsOfAWarpgroup);
  if (std::ranges::count(group, Wait::Warpgroup, &Warp::wait) < kWarpsOfAWarpgroup) return;

  for (const Warp* each : group) require_agreement(*group.front(), *each, step);
  const MatrixWindow& window = step.get<GroupProduct>().b_window;
  const SharedMatrix stored(*group.front(), kWarpsOfAWarpgroup, warp.get(step.in(kDescriptorB), 0), window);
  thread_local std::vector<T> b;
  b.resize(std::max<std::size_t>(b.size(), window.rows * window.k));
  stored.read(b.data());
  Spoilage spoiled;
  stored.for_each_unwritten([&](unsigned column) {
    if (spoiled.columns.empty() || spoiled.columns.back() != column) spoiled.columns.push_back(column);
  });
  for (Warp* each : group) {
    multiply_rows(*each, step, b.data(), spoiled);
    each->wait = Wait::None;
  }
}

}  // namespace

void lower_wgmma(Lowering& to) {
  const isa::Signature& signature = to.signature();
  const auto [m, n, k] = signature.shape;
  const unsigned stored_k = to.has(Mod::Sparse) ? k / 2 : k;
  const auto is_set = [&](Role role) { return to.literal(role).value_or(0) != 0; };
  const auto is_negated = [&](Role role) { return to.literal(role).value_or(1) != 1; };
  const Slots outputs = to.outs();
  Slots inputs{to.in(Role::DescriptorB), to.in_or(Role::DescriptorA, 0), to.in(Role::Accumulates),
               to.in_or(Role::Metadata, 0)};

  const isa::MatrixShape of_warp{m / kWarpsOfAWarpgroup, n, stored_k};
  GroupProduct product{
      {to.type(1), 0, of_warp.m, stored_k, is_set(Role::TransposeA), is_negated(Role::ScaleA)},
      {to.type(2), 0, n, k, is_set(Role::TransposeB), is_negated(Role::ScaleB)},
      {signature, of_warp, 1, Matrix::Accumulator, to.type(0), 0, static_cast<unsigned>(outputs.size())},
      std::nullopt,
      {to.draft.options.gpu, signature, {to.type(0), to.type(1), to.type(2), to.type(0)}},
      to.literal(Role::Selector)};
  if (to.has(Role::A)) {
    for (const Slot& each : to.ins(Role::A)) inputs.push_back(each);
    product.a.emplace(signature, of_warp, 1, Matrix::A, to.type(1), outputs.size() + kFirstOfA,
                      inputs.size() - kFirstOfA);
  }
  Step& step = to.emit(to.type(0) == Type::S32 ? issue_product<s32> : issue_product<float>, outputs, inputs);
  step.flow = Flow::Aligned;
  step.taint = Taint::Own;
  step.required = low_bits(kMetadata);
  step.effort = kGreatEffort;
  to.attach(std::move(product));
}

}  // namespace ptxkit::emulator
