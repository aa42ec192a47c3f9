#include <algorithm>

#include "launchers/loaded_kernels.h"
#include "launchers/tensor_checks.h"
#include "mhc_kernels.ptx.h"
#include "sinkhorn_fused.ptx.h"

namespace ptxkit::kernels {
namespace {

constexpr int kStreams = 4;
constexpr int kMixes = 24;
constexpr int kChannelStep = 64;
constexpr int kMostChannels = 1 << 28;

void check_channels(const TensorChecks& check, const Dimension& channels) {
  check.multiple_of(channels, kChannelStep);
  check.within(channels, kChannelStep, kMostChannels);
}

}  // namespace

void Library::sinkhorn_fused(const SinkhornFused& given, const Stream& stream) const {
  constexpr int kThreads = 128;

  TensorChecks check("sinkhorn_fused");
  Dimension tokens{"T"};
  check.wide("logits", given.logits, {tokens, kStreams, kStreams});
  check.wide("matrix", given.matrix, {tokens, kStreams, kStreams}, "logits");
  check.require(given.iters >= 1, "iters", "be at least 1");
  if (tokens == 0) return;
  kernels_->get(ptx::sinkhorn_fused::sinkhorn_fused)
      .launch({.grid = divide_up(tokens, kThreads), .block = kThreads, .stream = stream}, given.logits.data,
              given.matrix.data, tokens, given.iters, given.eps);
}

void Library::mhc_pre(const MhcPre& given, const Stream& stream) const {
  constexpr int kProjectThreads = 256;
  constexpr int kProjectSharedBytes = 4 * 22528;
  constexpr int kProjectBlocksPerSm = 2;
  constexpr int kTileTokens = 128;
  constexpr int kMixThreads = 288;
  // Tokens go in slabs of this much residual, so that the second launch finds it in L2: about half of an H100's.
  constexpr std::int64_t kSlabBytes = std::int64_t{28} << 20;

  TensorChecks check("mhc_pre");
  Dimension tokens{"T"}, channels{"C"};
  check.wide("residual", given.residual, {tokens, kStreams, channels});
  check_channels(check, channels);
  Dimension width{"4 C", kStreams * channels};
  check.wide("fn", given.fn, {kMixes, width});
  check.narrow("scale", given.scale, {3});
  check.narrow("base", given.base, {kMixes});
  check.wide("layer_input", given.layer_input, {tokens, channels});
  check.narrow("post_mix", given.post_mix, {tokens, kStreams});
  check.narrow("comb_mix", given.comb_mix, {tokens, kStreams, kStreams});
  check.require(given.iters >= 1, "iters", "be at least 1");

  const auto& project = kernels_->get(ptx::mhc_kernels::mhc_project);
  const auto& mix = kernels_->get(ptx::mhc_kernels::mhc_mix);
  const std::int64_t tile_bytes = kTileTokens * width * std::int64_t{sizeof(Bf16)};
  const std::int64_t slab_tokens = kTileTokens * std::max<std::int64_t>(kSlabBytes / tile_bytes, 1);
  for (std::int64_t first = 0; first < tokens; first += slab_tokens) {
    const std::int64_t count = std::min(slab_tokens, tokens - first);
    const std::int64_t tiles = divide_up(count, kTileTokens);
    // As many slices as fill the GPU once, and as there is room for in layer_input.
    const std::int64_t slices =
        std::clamp<std::int64_t>(kProjectBlocksPerSm * kernels_->multiprocessors() / tiles, 1, channels / kChannelStep);
    const DevicePtr<const Bf16> residual = given.residual.data + first * width;
    const DevicePtr<Bf16> layer_input = given.layer_input.data + first * channels;
    project.launch(
        {.grid = tiles * slices, .block = kProjectThreads, .shared_bytes = kProjectSharedBytes, .stream = stream},
        residual, given.fn.data, layer_input, count, channels, slices);
    mix.launch({.grid = count, .block = kMixThreads, .stream = stream}, residual, given.scale.data, given.base.data,
               layer_input, given.post_mix.data + first * kStreams, given.comb_mix.data + first * kStreams * kStreams,
               channels, slices, given.rms_eps, given.pre_eps, given.sinkhorn_eps, given.post_mult, given.iters);
  }
}

void Library::mhc_post(const MhcPost& given, const Stream& stream) const {
  constexpr std::int64_t kThreads = 128;

  TensorChecks check("mhc_post");
  Dimension tokens{"T"}, channels{"C"};
  check.wide("x", given.x, {tokens, channels});
  check_channels(check, channels);
  check.wide("residual", given.residual, {tokens, kStreams, channels});
  check.wide("post_mix", given.post_mix, {tokens, kStreams});
  check.wide("comb_mix", given.comb_mix, {tokens, kStreams, kStreams});
  check.wide("out", given.out, {tokens, kStreams, channels}, "residual");
  if (tokens == 0) return;

  const std::int64_t pieces = channels / kPiece;
  const Dim3 block(std::min(pieces, kThreads), std::max<std::int64_t>(kThreads / pieces, 1));
  const std::int64_t row_blocks = divide_up(pieces, block.x);
  kernels_->get(ptx::mhc_kernels::mhc_post)
      .launch({.grid = divide_up(tokens, block.y) * row_blocks, .block = block, .stream = stream}, given.x.data,
              given.residual.data, given.post_mix.data, given.comb_mix.data, given.out.data, tokens, pieces,
              row_blocks);
}

}  // namespace ptxkit::kernels
