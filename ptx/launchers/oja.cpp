#include "launchers/loaded_kernels.h"
#include "launchers/tensor_checks.h"
#include "oja_update.ptx.h"

namespace ptxkit::kernels {

void Library::oja_update(const OjaUpdate& given, const Stream& stream) const {
  constexpr std::int64_t kNarrowThreads = 128;
  constexpr std::size_t kRingBytesPerThread = 128;
  constexpr int kMostWidth = 4096;

  TensorChecks check("oja_update");
  Dimension steps{"T"}, units{"M"}, width{"D"};
  check.wide("x", given.x, {steps, units, width});
  check.within(steps, 0, INT32_MAX - kPiece);
  check.multiple_of(width, kPiece);
  check.within(width, kPiece, kMostWidth);
  check.wide("w", given.w, {units, width});
  check.narrow("y", given.y, {steps, units});
  if (steps == 0 || units == 0) return;

  const std::int64_t pieces = width / kPiece;
  const auto lanes = static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(pieces));
  const Dim3 block =
      pieces > kWarpLanes ? Dim3(divide_up(pieces, kWarpLanes) * kWarpLanes) : Dim3(lanes, kNarrowThreads / lanes);
  kernels_->get(ptx::oja_update::oja_update)
      .launch({.grid = divide_up(units, block.y),
               .block = block,
               .shared_bytes = block.x * block.y * kRingBytesPerThread,
               .stream = stream},
              given.x.data, given.w.data, given.y.data, steps, units, width, given.lr);
}

}  // namespace ptxkit::kernels
