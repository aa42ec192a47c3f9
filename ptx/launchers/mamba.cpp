#include <algorithm>

#include "bcnorm_fused.ptx.h"
#include "decode_kernels.ptx.h"
#include "launchers/scans.h"
#include "ssd_exp_trap.ptx.h"
#include "ssd_exp_trap_sm90.ptx.h"
#include "ssd_mimo_prefill.ptx.h"
#include "ssd_mimo_prefill_sm90.ptx.h"

namespace ptxkit::kernels {
namespace {

// SISO has no axis for it.
std::int64_t rank_of(const Sizes& size) { return size.has("R") ? size["R"] : 1; }

// Every kernel of the recurrence takes the same inputs first, and their strides between `rest` and `last`.
template <typename Signature, typename... Last, typename... Rest>
void launch_recurrence(const Launchable<Signature>& kernel, const LaunchConfig& config, const MambaInputs& in,
                       const std::tuple<Rest...>& rest, const Last&... last) {
  const auto launch = [&](const Rest&... middle) {
    kernel.launch(config, in.x.data, in.z.data, in.b.data, in.c.data, in.dt.data, in.adt.data, in.trap.data,
                  in.theta.data, in.b_bias.data, in.c_bias.data, in.d.data, middle..., stride_bytes(in.x),
                  stride_bytes(in.z), stride_bytes(in.b), stride_bytes(in.c), stride_bytes(in.dt), stride_bytes(in.adt),
                  stride_bytes(in.trap), stride_bytes(in.theta), last...);
  };
  std::apply(launch, rest);
}

void decode(detail::LoadedKernels& kernels, const Sizes& size, const MambaDecode& given, const Stream& stream) {
  const auto& [in, slots, state, y, ssm_bf16] = given;
  const std::int64_t tokens = size["T"], heads = size["H"], groups = size["G"];
  if (tokens == 0) return;
  const bool starts_early = kernels.starts_early(), is_bf16 = ssm_bf16.is_given();
  const VariantName variant("N={} P={} R={} SM={} W_BITS={}", size["N"], size["P"], rank_of(size),
                            starts_early ? 90 : 80, is_bf16 ? 16 : 32);
  const DevicePtr<void> ssm = is_bf16 ? DevicePtr<void>(ssm_bf16.data) : state.ssm.data;
  launch_recurrence(
      kernels.get(ptx::decode_kernels::decode, variant),
      {.grid = tokens * heads, .stream = stream, .starts_early = starts_early}, in,
      std::tuple(in.mimo_x.data, in.mimo_o.data, in.mimo_z.data, slots.data, ssm, state.angle.data, state.k.data,
                 state.v.data, y.data, heads, groups, heads / groups, size["A"], size["S"], stride_bytes(slots)));
}

constexpr std::int64_t kChunkRows = 64;
// The rows of a state that one warpgroup takes.
constexpr std::int64_t kBand = 64;

// `scales` are the tensors that only MIMO has.
template <typename... Scales>
auto sequence_arguments(const Sizes& size, const MambaPrefill& given, const Scales&... scales) {
  const auto& [in, cu_seqlens, init, y, state, batch] = given;
  return std::tuple(scales.data..., cu_seqlens.data, init.ssm.data, init.angle.data, init.k.data, init.v.data, y.data,
                    state.ssm.data, state.angle.data, state.k.data, state.v.data, size["H"], size["G"],
                    size["P"] / kBand, even_length(size));
}

template <typename Signature, typename... Scales>
void prefill_on_ampere(detail::LoadedKernels& kernels, const EmbeddedKernel<Signature>& kernel, const Sizes& size,
                       const MambaPrefill& given, const Stream& stream, const Scales&... scales) {
  // Where each of up to four parts starts, in 128ths, from the low byte up. Replaying a chunk costs about half as much
  // as making its outputs, so each part is half as long as the one before, and all end together.
  constexpr std::array<std::uint64_t, 4> kCuts{0x8000, 0x805500, 0x806E4900, 0x8077664400};

  if (size["S"] == 0) return;

  // One part or band could overwrite a state before another has read it.
  const MambaInit& init = given.init;
  const MambaState& state = given.state;
  const bool is_in_place =
      init.ssm.data.address() == state.ssm.data.address() || init.angle.data.address() == state.angle.data.address() ||
      init.k.data.address() == state.k.data.address() || init.v.data.address() == state.v.data.address();
  const std::int64_t blocks = size["S"] * size["H"], bands = size["P"] / kBand;
  const std::int64_t bands_at_once = is_in_place ? 1 : bands;
  const std::int64_t chunks = divide_up(size["T"] * rank_of(size), kChunkRows);
  const std::int64_t parts = std::clamp<std::int64_t>(
      std::min(divide_up(kernels.multiprocessors(), blocks * bands), chunks), 1, is_in_place ? 1 : kCuts.size());
  for (std::int64_t first_band = 0; first_band < bands; first_band += bands_at_once) {
    launch_recurrence(kernels.get(kernel, VariantName("A={} N={}", size["A"], size["N"])),
                      {.grid = {blocks, parts, bands_at_once}, .stream = stream}, given.inputs,
                      sequence_arguments(size, given, scales...), stride_bytes(given.y), kCuts[parts - 1], first_band);
  }
}

template <typename Signature, typename... Scales>
void prefill_on_hopper(detail::LoadedKernels& kernels, const EmbeddedKernel<Signature>& kernel, const Sizes& size,
                       const MambaPrefill& given, const Stream& stream, const Scales&... scales) {
  constexpr std::int64_t kBandsOfABlock = 2;

  const MambaInputs& in = given.inputs;
  const std::int64_t groups = size["G"], chunk_tokens = kChunkRows / rank_of(size);
  const std::int64_t scans = size["S"] * groups * divide_up(size["H"] / groups * size["P"] / kBand, kBandsOfABlock);
  const auto map = [&](const auto& tensor, std::int64_t width) {
    return map_of(kernels.device(), tensor, width, chunk_tokens);
  };
  launch_recurrence(kernels.get(kernel, VariantName("A={} N={}", size["A"], size["N"])),
                    split_scans(kernels, scans, size, 2 * chunk_tokens, stream), in,
                    sequence_arguments(size, given, scales...), map(in.x, kBand), map(in.z, kBand), map(given.y, kBand),
                    map(in.b, size["N"]), map(in.c, size["N"]));
}

// A tensor map cannot be empty.
template <typename Signature, typename HopperSignature, typename... Scales>
void prefill(detail::LoadedKernels& kernels, const EmbeddedKernel<Signature>& ampere,
             const EmbeddedKernel<HopperSignature>& hopper, const Sizes& size, const MambaPrefill& given,
             const Stream& stream, const Scales&... scales) {
  if (kernels.is_hopper() && size["T"] > 0) return prefill_on_hopper(kernels, hopper, size, given, stream, scales...);
  prefill_on_ampere(kernels, ampere, size, given, stream, scales...);
}

}  // namespace

void Library::bcnorm_fused(const BcnormFused& given, const Stream& stream) const {
  constexpr int kPiecesPerBlock = 512;
  constexpr int kStepsPerBlock = 2048;

  const Sizes size = check("bcnorm_fused", given);
  const std::int64_t tokens = size["T"], width = size["N"];
  const std::int64_t heads = given.dt_raw.is_given() ? size["H"] : 0;
  const std::int64_t pieces = tokens * size["K"] * (width / kPiece);
  const std::int64_t steps = tokens * heads;
  const std::int64_t norm_blocks = divide_up(pieces, kPiecesPerBlock);
  const std::int64_t blocks = norm_blocks + divide_up(steps, kStepsPerBlock);
  if (blocks == 0) return;
  const std::int64_t b_gap = gap_bytes(given.b), c_gap = gap_bytes(given.c);
  const std::int64_t dt_gap = gap_bytes(given.dt_raw), a_gap = gap_bytes(given.a_raw);
  check_strided_rows("bcnorm_fused: T K of b and c", b_gap | c_gap, tokens * size["K"]);
  const bool has_wide_steps =
      (given.dt_raw.data.address() | given.a_raw.data.address() | dt_gap | a_gap) % kWideBytes == 0 &&
      ((dt_gap | a_gap) == 0 || heads % kPiece == 0);
  const bool starts_early = kernels_->starts_early();
  kernels_->get(ptx::bcnorm_fused::bcnorm_fused, VariantName("N={} SM={}", width, starts_early ? 90 : 80))
      .launch({.grid = blocks, .stream = stream, .starts_early = starts_early}, given.b.data, given.c.data,
              given.b_weight.data, given.c_weight.data, given.b_out.data, given.c_out.data, pieces, given.eps,
              norm_blocks, given.dt_raw.data, given.a_raw.data, given.dt_bias.data, given.dt.data, given.adt.data,
              steps, heads, given.a_floor, size["K"], b_gap, c_gap, dt_gap, a_gap, has_wide_steps);
}

void Library::ssd_exp_trap(const MambaPrefill& given, const Stream& stream) const {
  prefill(*kernels_, ptx::ssd_exp_trap::ssd_exp_trap, ptx::ssd_exp_trap_sm90::ssd_exp_trap_sm90,
          check("ssd_exp_trap", given), given, stream);
}

void Library::ssd_mimo_prefill(const MambaPrefill& given, const Stream& stream) const {
  const MambaInputs& in = given.inputs;
  prefill(*kernels_, ptx::ssd_mimo_prefill::ssd_mimo_prefill, ptx::ssd_mimo_prefill_sm90::ssd_mimo_prefill_sm90,
          check("ssd_mimo_prefill", given), given, stream, in.mimo_x, in.mimo_o, in.mimo_z);
}

void Library::decode_siso(const MambaDecode& given, const Stream& stream) const {
  decode(*kernels_, check("decode_siso", given), given, stream);
}

void Library::decode_mimo(const MambaDecode& given, const Stream& stream) const {
  decode(*kernels_, check("decode_mimo", given), given, stream);
}

}  // namespace ptxkit::kernels
