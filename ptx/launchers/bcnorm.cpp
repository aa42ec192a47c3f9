#include "bcnorm_fused.ptx.h"
#include "launchers/loaded_kernels.h"
#include "launchers/tensor_checks.h"

namespace ptxkit::kernels {

void Library::bcnorm_fused(const BcnormFused& given, const Stream& stream) const {
  constexpr int kThreads = 256;
  constexpr int kPiecesPerBlock = 512;
  constexpr int kStepsPerBlock = 2048;

  TensorChecks check("bcnorm_fused");
  Dimension tokens{"T"}, rows{"K"}, width{"N"}, heads{"H"};
  check.wide("b", given.b, {tokens, rows, width});
  check.one_of(width, {64, 128});
  check.wide("c", given.c, {tokens, rows, width});
  check.wide("b_weight", given.b_weight, {width});
  check.wide("c_weight", given.c_weight, {width});
  const bool makes_steps = given.dt_raw.is_given() || given.a_raw.is_given() || given.dt_bias.is_given() ||
                           given.dt.is_given() || given.adt.is_given();
  if (makes_steps) {
    check.wide("dt_raw", given.dt_raw, {tokens, heads});
    check.within(heads, 1, kMostHeads);
    check.wide("a_raw", given.a_raw, {tokens, heads});
    check.wide("dt_bias", given.dt_bias, {heads});
    check.wide("dt", given.dt, {tokens, heads});
    check.wide("adt", given.adt, {tokens, heads});
  }
  check.wide("b_out", given.b_out, {tokens, rows, width}, "b");
  check.wide("c_out", given.c_out, {tokens, rows, width}, "c");

  const std::int64_t pieces = tokens * rows * (width / kPiece);
  const std::int64_t steps = makes_steps ? tokens * heads : 0;
  const std::int64_t norm_blocks = divide_up(pieces, kPiecesPerBlock);
  const std::int64_t blocks = norm_blocks + divide_up(steps, kStepsPerBlock);
  if (blocks == 0) return;
  kernels_->get(ptx::bcnorm_fused::bcnorm_fused, width == 64 ? "N=64" : "N=128")
      .launch({.grid = blocks, .block = kThreads, .stream = stream}, given.b.data, given.c.data, given.b_weight.data,
              given.c_weight.data, given.b_out.data, given.c_out.data, pieces, given.eps, norm_blocks,
              given.dt_raw.data, given.a_raw.data, given.dt_bias.data, given.dt.data, given.adt.data, steps, heads,
              given.a_floor);
}

}  // namespace ptxkit::kernels
