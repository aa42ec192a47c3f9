#include <algorithm>

#include "decode_kernels.ptx.h"
#include "launchers/loaded_kernels.h"
#include "launchers/tensor_checks.h"
#include "ssd_exp_trap.ptx.h"
#include "ssd_mimo_prefill.ptx.h"

namespace ptxkit::kernels {
namespace {

constexpr int kHeadSize = 64;
constexpr int kMimoRank = 4;

using StateNames = std::array<std::string_view, 4>;
constexpr StateNames kStateNames{"ssm_state", "angle_state", "k_state", "v_state"};
constexpr StateNames kInitNames{"ssm_init", "angle_init", "k_init", "v_init"};

// The checks that all four forms of the recurrence share, and the sizes that they find.
struct MambaChecks {
  MambaChecks(std::string_view operation, int ranks, const MambaInputs& given) : check(operation), rank{"R", ranks} {
    check.wide("x", given.x, {tokens, heads, kHeadSize});
    check.within(tokens, 0, kMostTokens);
    check.within(heads, 1, kMostHeads);
    if (given.z.is_given()) check.wide("z", given.z, {tokens, heads, kHeadSize});
    check.wide("b", given.b, {tokens, rank_axis(), groups, width});
    check.one_of(width, {64, 128});
    check.require(groups > 0 && heads % groups == 0, "b", "have a number of groups G that divides the heads H");
    check.wide("c", given.c, {tokens, rank_axis(), groups, width});
    check.narrow("dt", given.dt, {tokens, heads});
    check.narrow("adt", given.adt, {tokens, heads});
    check.narrow("trap", given.trap, {tokens, heads});
    check.wide("theta", given.theta, {tokens, pairs});
    check.one_of(pairs, {width / 4, width / 2});
    check.wide("b_bias", given.b_bias, {heads, rank_axis(), width});
    check.wide("c_bias", given.c_bias, {heads, rank_axis(), width});
    if (given.d.is_given()) check.narrow("d", given.d, {heads});

    const auto projection = [&](std::string_view name, const Tensor<const float>& tensor, bool is_used) {
      if (rank == 1) return check.absent(name, tensor, "only MIMO has it");
      is_used ? check.wide(name, tensor, {heads, rank, kHeadSize}) : check.absent(name, tensor, "z is not");
    };
    projection("mimo_x", given.mimo_x, true);
    projection("mimo_o", given.mimo_o, true);
    projection("mimo_z", given.mimo_z, given.z.is_given());
  }

  Dimension* rank_axis() { return rank > 1 ? &rank : nullptr; }

  template <typename State>
  void check_state(const State& state, Dimension& count, const StateNames& names, const StateNames& may_replace = {}) {
    check.wide(names[0], state.ssm, {count, heads, kHeadSize, width}, may_replace[0]);
    check.wide(names[1], state.angle, {count, heads, pairs}, may_replace[1]);
    check.wide(names[2], state.k, {count, rank_axis(), heads, width}, may_replace[2]);
    check.wide(names[3], state.v, {count, heads, kHeadSize}, may_replace[3]);
  }

  TensorChecks check;
  Dimension rank;
  Dimension tokens{"T"}, heads{"H"}, groups{"G"}, width{"N"}, pairs{"A"};
};

void decode(detail::LoadedKernels& kernels, MambaChecks sizes, const MambaDecode& given, const Stream& stream) {
  constexpr int kThreads = 256;

  const auto& [in, slots, state, y] = given;
  Dimension pool{"S"};
  if (slots.is_given()) sizes.check.narrow("slots", slots, {sizes.tokens});
  Dimension& states = slots.is_given() ? pool : sizes.tokens;
  sizes.check_state(state, states, kStateNames);
  sizes.check.wide("y", y, {sizes.tokens, sizes.heads, kHeadSize});
  if (sizes.tokens == 0) return;
  kernels.get(ptx::decode_kernels::decode, VariantName("N={} R={}", sizes.width.value, sizes.rank.value))
      .launch({.grid = sizes.tokens * sizes.heads, .block = kThreads, .stream = stream}, in.x.data, in.z.data,
              in.b.data, in.c.data, in.dt.data, in.adt.data, in.trap.data, in.theta.data, in.b_bias.data,
              in.c_bias.data, in.d.data, in.mimo_x.data, in.mimo_o.data, in.mimo_z.data, slots.data, state.ssm.data,
              state.angle.data, state.k.data, state.v.data, y.data, sizes.heads, sizes.groups,
              sizes.heads / sizes.groups, sizes.pairs, states);
}

// `scales` are the tensors that only MIMO has.
template <typename Signature, typename... Scales>
void prefill(detail::LoadedKernels& kernels, const EmbeddedKernel<Signature>& kernel, MambaChecks sizes,
             const MambaPrefill& given, const Stream& stream, const Scales&... scales) {
  constexpr int kThreads = 128;
  constexpr int kChunkRows = 64;
  // Where each of up to four parts starts, in 128ths, from the low byte up. Replaying a chunk costs about half as much
  // as making its outputs, so each part is half as long as the one before, and all end together.
  constexpr std::array<std::uint64_t, 4> kCuts{0x8000, 0x805500, 0x806E4900, 0x8077664400};

  const auto& [in, cu_seqlens, init, y, state] = given;
  Dimension sequences = sizes.check.sequences(cu_seqlens, sizes.tokens);
  const bool has_init = init.ssm.is_given() || init.angle.is_given() || init.k.is_given() || init.v.is_given();
  if (has_init) sizes.check_state(init, sequences, kInitNames);
  sizes.check.wide("y", y, {sizes.tokens, sizes.heads, kHeadSize});
  sizes.check_state(state, sequences, kStateNames, kInitNames);
  if (sequences == 0) return;

  // One part could overwrite a state before another has read it.
  const bool is_in_place =
      init.ssm.data.address() == state.ssm.data.address() || init.angle.data.address() == state.angle.data.address() ||
      init.k.data.address() == state.k.data.address() || init.v.data.address() == state.v.data.address();
  const std::int64_t blocks = sequences * sizes.heads;
  const std::int64_t chunks = divide_up(sizes.tokens * sizes.rank, kChunkRows);
  const std::int64_t parts = std::clamp<std::int64_t>(std::min(divide_up(kernels.multiprocessors(), blocks), chunks), 1,
                                                      is_in_place ? 1 : kCuts.size());
  const std::size_t shared_bytes = (sizes.rank == 1 ? 32768 : 24576) + 512 * sizes.width;
  kernels.get(kernel, VariantName("A={} N={}", sizes.pairs.value, sizes.width.value))
      .launch({.grid = {blocks, parts}, .block = kThreads, .shared_bytes = shared_bytes, .stream = stream}, in.x.data,
              in.z.data, in.b.data, in.c.data, in.dt.data, in.adt.data, in.trap.data, in.theta.data, in.b_bias.data,
              in.c_bias.data, in.d.data, scales.data..., cu_seqlens.data, init.ssm.data, init.angle.data, init.k.data,
              init.v.data, y.data, state.ssm.data, state.angle.data, state.k.data, state.v.data, sizes.heads,
              sizes.groups, kCuts[parts - 1]);
}

}  // namespace

void Library::ssd_exp_trap(const MambaPrefill& given, const Stream& stream) const {
  prefill(*kernels_, ptx::ssd_exp_trap::ssd_exp_trap, {"ssd_exp_trap", 1, given.inputs}, given, stream);
}

void Library::ssd_mimo_prefill(const MambaPrefill& given, const Stream& stream) const {
  const MambaInputs& in = given.inputs;
  prefill(*kernels_, ptx::ssd_mimo_prefill::ssd_mimo_prefill, {"ssd_mimo_prefill", kMimoRank, in}, given, stream,
          in.mimo_x, in.mimo_o, in.mimo_z);
}

void Library::decode_siso(const MambaDecode& given, const Stream& stream) const {
  decode(*kernels_, {"decode_siso", 1, given.inputs}, given, stream);
}

void Library::decode_mimo(const MambaDecode& given, const Stream& stream) const {
  decode(*kernels_, {"decode_mimo", kMimoRank, given.inputs}, given, stream);
}

}  // namespace ptxkit::kernels
