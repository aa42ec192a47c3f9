#include "launchers/loaded_kernels.h"
#include "oja_gated.ptx.h"
#include "oja_gated_tokens.ptx.h"
#include "oja_update.ptx.h"

namespace ptxkit::kernels {

void Library::oja_update(const OjaUpdate& given, const Stream& stream) const {
  constexpr std::int64_t kNarrowThreads = 128;
  constexpr std::size_t kRingBytesPerThread = 128;

  const Sizes size = check("oja_update", given);
  const std::int64_t steps = size["T"], units = size["M"], width = size["D"];
  if (steps == 0 || units == 0) return;

  const std::int64_t pieces = width / kPiece;
  const auto lanes = static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(pieces));
  const Dim3 block =
      pieces > kWarpLanes ? Dim3(divide_up(pieces, kWarpLanes) * kWarpLanes) : Dim3(lanes, kNarrowThreads / lanes);
  kernels_->get(ptx::oja_update::oja_update)
      .kernel.launch({.grid = divide_up(units, block.y),
                      .block = block,
                      .shared_bytes = block.x * block.y * kRingBytesPerThread,
                      .stream = stream},
                     given.x.data, given.w.data, given.y.data, steps, units, width, given.lr);
}

void Library::oja_gated(const OjaGated& given, const Stream& stream) const {
  // A chunk of 16 costs about as much as this many single tokens.
  constexpr std::int64_t kMostStepped = 4;

  const Sizes size = check("oja_gated", given);
  const std::int64_t tokens = size["T"], sequences = size["S"], heads = size["H"], width = size["K"];
  if (sequences == 0) return;

  const bool is_chunked = tokens > kMostStepped * sequences;
  kernels_
      ->get(is_chunked ? ptx::oja_gated::oja_gated_chunks : ptx::oja_gated_tokens::oja_gated_tokens,
            VariantName("K={}", width))
      .launch(sequences * heads, stream, given.q.data, given.k.data, given.v.data, given.beta.data, given.g.data,
              given.cu_seqlens.data, given.state_init.data, given.o.data, given.state.data, heads, given.scale);
}

}  // namespace ptxkit::kernels
