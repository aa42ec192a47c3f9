#include "launchers/scans.h"
#include "oja_gated.ptx.h"
#include "oja_gated_sm90.ptx.h"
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
                     given.x.data, given.w.data, given.y.data, steps, units, width, given.lr, gap_bytes(given.x));
}

void Library::oja_gated(const OjaGated& given, const Stream& stream) const {
  // A chunk of 16 costs about as much as this many single tokens.
  constexpr std::int64_t kMostStepped = 4;
  constexpr std::int64_t kChunkTokens = 16;

  const Sizes size = check("oja_gated", given);
  const std::int64_t tokens = size["T"], sequences = size["S"], heads = size["H"], width = size["K"];
  if (sequences == 0) return;

  const auto launch = [&](const auto& kernel, const LaunchConfig& config, const auto&... maps) {
    kernels_->get(kernel, VariantName("K={}", width))
        .launch(config, given.q.data, given.k.data, given.v.data, given.beta.data, given.g.data, given.cu_seqlens.data,
                given.state_init.data, given.o.data, given.state.data, heads, given.scale, even_length(size),
                stride_bytes(given.q), stride_bytes(given.k), stride_bytes(given.v), stride_bytes(given.beta),
                stride_bytes(given.g), maps...);
  };
  const LaunchConfig whole{.grid = sequences * heads, .stream = stream};
  if (tokens <= kMostStepped * sequences) return launch(ptx::oja_gated_tokens::oja_gated_tokens, whole);
  if (!kernels_->is_hopper()) return launch(ptx::oja_gated::oja_gated_chunks, whole);
  const auto map = [&](const auto& tensor) { return map_of(kernels_->device(), tensor, width, kChunkTokens); };
  launch(ptx::oja_gated_sm90::oja_gated_sm90, split_scans(*kernels_, sequences * heads, size, 4 * kChunkTokens, stream),
         map(given.q), map(given.k), map(given.v), map(given.g), map(given.o));
}

}  // namespace ptxkit::kernels
