#include <algorithm>

#include "launchers/loaded_kernels.h"
#include "mhc_kernels.ptx.h"
#include "mhc_post.ptx.h"
#include "mhc_pre_sm90.ptx.h"
#include "mhc_project.ptx.h"
#include "sinkhorn_fused.ptx.h"

namespace ptxkit::kernels {
namespace {

constexpr int kStreams = 4;
constexpr int kChannelStep = 64;

// Returns false if not even 8 tokens fit in the shared memory of a cluster.
bool pre_in_one_launch(detail::LoadedKernels& kernels, const Sizes& size, const MhcPre& given, const Stream& stream) {
  constexpr std::int64_t kGroupTokens = 8;
  constexpr std::int64_t kMostGroups = 3;
  constexpr std::int64_t kPaddingBytes = 32;
  constexpr std::int64_t kStaticBytesOfAToken = 1024;  // Rounded up.

  const std::int64_t tokens = size["T"], channels = size["C"];
  const std::int64_t blocks = std::min(channels / kChannelStep, kMostClusterBlocks);
  const std::int64_t own_channels = divide_up(channels / kChannelStep, blocks) * kChannelStep;
  const std::int64_t token_bytes = kStreams * own_channels * std::int64_t{sizeof(Bf16)} + kPaddingBytes;
  const auto room = static_cast<std::int64_t>(kernels.device().info().max_shared_bytes_per_block);
  // More tokens to a cluster read fn less often, but must not leave multiprocessors idle.
  const std::int64_t groups = std::min({kMostGroups, room / (kGroupTokens * (token_bytes + kStaticBytesOfAToken)),
                                        divide_up(tokens * blocks, kGroupTokens * kernels.multiprocessors())});
  if (groups == 0) return false;
  kernels.get(ptx::mhc_pre_sm90::mhc_pre_sm90, VariantName("GROUPS={}", groups))
      .launch({.grid = divide_up(tokens, groups * kGroupTokens) * blocks,
               .shared_bytes = static_cast<std::size_t>(groups * kGroupTokens * token_bytes),
               .cluster = blocks,
               .stream = stream},
              given.residual.data, given.fn.data, given.scale.data, given.base.data, given.layer_input.data,
              given.post_mix.data, given.comb_mix.data, tokens, channels, stride_bytes(given.residual), given.rms_eps,
              given.pre_eps, given.sinkhorn_eps, given.post_mult, given.iters);
  return true;
}

void pre_in_two_launches(detail::LoadedKernels& kernels, const Sizes& size, const MhcPre& given, const Stream& stream) {
  constexpr int kProjectBlocksPerSm = 2;
  constexpr int kTileTokens = 128;
  // Tokens go in slabs of this much residual, so that the second launch finds it in L2: about half of an H100's.
  constexpr std::int64_t kSlabBytes = std::int64_t{28} << 20;

  const std::int64_t tokens = size["T"], channels = size["C"];
  const std::int64_t width = kStreams * channels;
  const auto& project = kernels.get(ptx::mhc_project::mhc_project);
  const auto& mix = kernels.get(ptx::mhc_kernels::mhc_mix);
  const std::int64_t tile_bytes = kTileTokens * width * std::int64_t{sizeof(Bf16)};
  const std::int64_t slab_tokens = kTileTokens * std::max<std::int64_t>(kSlabBytes / tile_bytes, 1);
  for (std::int64_t first = 0; first < tokens; first += slab_tokens) {
    const std::int64_t count = std::min(slab_tokens, tokens - first);
    const std::int64_t tiles = divide_up(count, kTileTokens);
    // As many slices as fill the GPU once, and as there is room for in layer_input.
    const std::int64_t slices =
        std::clamp<std::int64_t>(kProjectBlocksPerSm * kernels.multiprocessors() / tiles, 1, channels / kChannelStep);
    const DevicePtr<const Bf16> residual = given.residual.data + first * stride_of(given.residual);
    const DevicePtr<Bf16> layer_input = given.layer_input.data + first * channels;
    project.launch({.grid = tiles * slices, .stream = stream}, residual, given.fn.data, layer_input, count, channels,
                   slices, stride_bytes(given.residual));
    mix.launch({.grid = count, .stream = stream}, residual, given.scale.data, given.base.data, layer_input,
               given.post_mix.data + first * kStreams, given.comb_mix.data + first * kStreams * kStreams, channels,
               slices, stride_bytes(given.residual), given.rms_eps, given.pre_eps, given.sinkhorn_eps, given.post_mult,
               given.iters);
  }
}

}  // namespace

void Library::sinkhorn_fused(const SinkhornFused& given, const Stream& stream) const {
  const std::int64_t tokens = check("sinkhorn_fused", given)["T"];
  if (tokens == 0) return;
  const auto& sinkhorn = kernels_->get(ptx::sinkhorn_fused::sinkhorn_fused);
  sinkhorn.launch({.grid = divide_up(tokens, sinkhorn.shape.threads), .stream = stream}, given.logits.data,
                  given.matrix.data, tokens, given.iters, given.eps, stride_bytes(given.logits));
}

void Library::mhc_pre(const MhcPre& given, const Stream& stream) const {
  const Sizes size = check("mhc_pre", given);
  if (size["T"] == 0 || (kernels_->is_hopper() && pre_in_one_launch(*kernels_, size, given, stream))) return;
  pre_in_two_launches(*kernels_, size, given, stream);
}

void Library::mhc_post(const MhcPost& given, const Stream& stream) const {
  constexpr std::int64_t kThreads = 128;

  const Sizes size = check("mhc_post", given);
  const std::int64_t tokens = size["T"], channels = size["C"];
  if (tokens == 0) return;

  const std::int64_t pieces = channels / kPiece;
  const Dim3 block(std::min(pieces, kThreads), std::max<std::int64_t>(kThreads / pieces, 1));
  const std::int64_t row_blocks = divide_up(pieces, block.x);
  kernels_->get(ptx::mhc_post::mhc_post)
      .kernel.launch({.grid = divide_up(tokens, block.y) * row_blocks, .block = block, .stream = stream}, given.x.data,
                     given.residual.data, given.post_mix.data, given.comb_mix.data, given.out.data, tokens, pieces,
                     row_blocks, stride_bytes(given.x), stride_bytes(given.residual), stride_bytes(given.post_mix),
                     stride_bytes(given.comb_mix));
}

}  // namespace ptxkit::kernels
