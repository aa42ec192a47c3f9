// Outputs take their shapes from inputs that are not checked yet. The launcher then names the input that is wrong.
#include "operations/bindings.h"

#include "operations/contents.h"

namespace ptxkit::harness {
namespace {

using kernels::Library;

template <typename Arguments>
BoundCall bound(void (Library::*operation)(const Arguments&, const Stream&) const, const Arguments& arguments) {
  return {[=](const Library& library, const Stream& stream) { (library.*operation)(arguments, stream); }, arguments};
}

kernels::MambaInputs mamba_inputs(Operands& tensors) {
  return {.x = tensors.input("x"),
          .z = tensors.optional("z"),
          .b = tensors.input("b"),
          .c = tensors.input("c"),
          .dt = tensors.input("dt"),
          .adt = tensors.input("adt"),
          .trap = tensors.input("trap"),
          .theta = tensors.input("theta"),
          .b_bias = tensors.input("b_bias"),
          .c_bias = tensors.input("c_bias"),
          .d = tensors.optional("d"),
          .mimo_x = tensors.optional("mimo_x"),
          .mimo_o = tensors.optional("mimo_o"),
          .mimo_z = tensors.optional("mimo_z")};
}

// One fewer than cu_seqlens has, which is checked.
std::int64_t count_sequences(const Operands& tensors, std::int64_t tokens) {
  check_cu_seqlens(tensors, tokens);
  return std::ssize(tensors.integers("cu_seqlens")) - 1;
}

kernels::MambaPrefill prefill_arguments(Operands& tensors) {
  kernels::MambaPrefill given{mamba_inputs(tensors), tensors.input("cu_seqlens")};
  given.init.ssm = tensors.optional("ssm_init");
  given.init.angle = tensors.optional("angle_init");
  given.init.k = tensors.optional("k_init");
  given.init.v = tensors.optional("v_init");
  const auto [tokens, heads, head_size, unused] = given.inputs.x.shape.sizes;
  const kernels::Shape& keys = given.inputs.b.shape;
  const std::int64_t width = keys.sizes[keys.rank - 1];
  const std::int64_t count = count_sequences(tensors, tokens);
  const bool has_rank = keys.rank == kernels::Shape::kMaxRank;
  given.y = tensors.output("y", given.inputs.x.shape);
  given.state = {tensors.output("ssm_state", {count, heads, head_size, width}),
                 tensors.output("angle_state", {count, heads, given.inputs.theta.shape.sizes[1]}),
                 tensors.output("k_state", has_rank ? kernels::Shape(count, keys.sizes[1], heads, width)
                                                    : kernels::Shape(count, heads, width)),
                 tensors.output("v_state", {count, heads, head_size})};
  return given;
}

kernels::MambaDecode decode_arguments(Operands& tensors) {
  kernels::MambaDecode given{mamba_inputs(tensors),
                             tensors.optional("slots"),
                             {tensors.update("ssm_state"), tensors.update("angle_state"), tensors.update("k_state"),
                              tensors.update("v_state")}};
  given.y = tensors.output("y", given.inputs.x.shape);
  check_slots(tensors, given.state.ssm.shape.sizes[0]);
  return given;
}

}  // namespace

BoundCall bind_bcnorm_fused(Operands& tensors) {
  kernels::BcnormFused given{.b = tensors.input("b"),
                             .c = tensors.input("c"),
                             .b_weight = tensors.input("b_weight"),
                             .c_weight = tensors.input("c_weight"),
                             .dt_raw = tensors.optional("dt_raw"),
                             .a_raw = tensors.optional("a_raw"),
                             .dt_bias = tensors.optional("dt_bias"),
                             .eps = tensors.real("eps"),
                             .a_floor = tensors.real("a_floor")};
  given.b_out = tensors.output("b_out", given.b.shape);
  given.c_out = tensors.output("c_out", given.b.shape);
  given.dt = tensors.output("dt", given.dt_raw.shape);
  given.adt = tensors.output("adt", given.dt_raw.shape);
  return bound(&Library::bcnorm_fused, given);
}

BoundCall bind_ssd_exp_trap(Operands& tensors) { return bound(&Library::ssd_exp_trap, prefill_arguments(tensors)); }

BoundCall bind_ssd_mimo_prefill(Operands& tensors) {
  return bound(&Library::ssd_mimo_prefill, prefill_arguments(tensors));
}

BoundCall bind_decode_siso(Operands& tensors) { return bound(&Library::decode_siso, decode_arguments(tensors)); }

BoundCall bind_decode_mimo(Operands& tensors) { return bound(&Library::decode_mimo, decode_arguments(tensors)); }

BoundCall bind_sinkhorn_fused(Operands& tensors) {
  kernels::SinkhornFused given{.logits = tensors.input("logits"),
                               .iters = static_cast<std::uint32_t>(tensors.count("iters")),
                               .eps = tensors.real("eps")};
  given.matrix = tensors.output("matrix", given.logits.shape);
  return bound(&Library::sinkhorn_fused, given);
}

BoundCall bind_mhc_pre(Operands& tensors) {
  kernels::MhcPre given{.residual = tensors.input("residual"),
                        .fn = tensors.input("fn"),
                        .scale = tensors.input("scale"),
                        .base = tensors.input("base"),
                        .rms_eps = tensors.real("rms_eps"),
                        .pre_eps = tensors.real("pre_eps"),
                        .sinkhorn_eps = tensors.real("sinkhorn_eps"),
                        .post_mult = tensors.real("post_mult"),
                        .iters = static_cast<std::uint32_t>(tensors.count("iters"))};
  const auto [tokens, streams, channels, unused] = given.residual.shape.sizes;
  given.layer_input = tensors.output("layer_input", {tokens, channels});
  given.post_mix = tensors.output("post_mix", {tokens, 4});
  given.comb_mix = tensors.output("comb_mix", {tokens, 4, 4});
  return bound(&Library::mhc_pre, given);
}

BoundCall bind_mhc_post(Operands& tensors) {
  kernels::MhcPost given{.x = tensors.input("x"),
                         .residual = tensors.input("residual"),
                         .post_mix = tensors.input("post_mix"),
                         .comb_mix = tensors.input("comb_mix")};
  given.out = tensors.output("out", given.residual.shape);
  return bound(&Library::mhc_post, given);
}

BoundCall bind_engram_hash(Operands& tensors) {
  kernels::EngramHash given{.tokens = tensors.input("tokens"),
                            .cu_seqlens = tensors.input("cu_seqlens"),
                            .history = tensors.optional("history"),
                            .token_map = tensors.optional("token_map"),
                            .multipliers = tensors.input("multipliers"),
                            .sizes = tensors.input("sizes"),
                            .offsets = tensors.input("offsets"),
                            .pad_id = tensors.count("pad_id")};
  check_engram(tensors, given);
  const auto [layers, ngrams, tables, unused] = given.sizes.shape.sizes;
  given.indices = tensors.output("indices", {layers, given.tokens.shape.sizes[0], layers == 0 ? 0 : ngrams * tables});
  return bound(&Library::engram_hash, given);
}

BoundCall bind_engram_lookup(Operands& tensors) {
  kernels::EngramLookup given{.indices = tensors.input("indices"), .table = tensors.input("table")};
  given.out =
      tensors.output("out", {given.indices.shape.sizes[0], given.indices.shape.sizes[1], given.table.shape.sizes[1]});
  return bound(&Library::engram_lookup, given);
}

BoundCall bind_oja_update(Operands& tensors) {
  kernels::OjaUpdate given{.x = tensors.input("x"), .lr = tensors.real("lr"), .w = tensors.update("w")};
  given.y = tensors.output("y", {given.x.shape.sizes[0], given.x.shape.sizes[1]});
  return bound(&Library::oja_update, given);
}

BoundCall bind_oja_gated(Operands& tensors) {
  kernels::OjaGated given{.q = tensors.input("q"),
                          .k = tensors.input("k"),
                          .v = tensors.input("v"),
                          .beta = tensors.input("beta"),
                          .g = tensors.optional("g"),
                          .cu_seqlens = tensors.input("cu_seqlens"),
                          .state_init = tensors.optional("state_init"),
                          .scale = tensors.real("scale")};
  const auto [tokens, heads, width, unused] = given.q.shape.sizes;
  given.o = tensors.output("o", given.q.shape);
  given.state = tensors.output("state", {count_sequences(tensors, tokens), heads, width, width});
  return bound(&Library::oja_gated, given);
}

}  // namespace ptxkit::harness
