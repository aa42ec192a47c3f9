#include <fmt/format.h>

#include <set>

#include "schemas/builder.h"

namespace ptxkit::kernels {
namespace {

constexpr double kH100TensorFlops = 989e12;
// q M, k q, x S and the update, for 64 rows.
constexpr std::uint64_t kMambaChunkProducts = 256 + 256 + 128 + 256;

constexpr Draw kSsmDraw = normal(0, 0.1);
constexpr Draw kAngleDraw = uniform(0, 6.283);
constexpr Draw kKeyDraw = normal(0, 1.5);

Schema bcnorm_fused() {
  const BcnormFused given;
  Operation op("bcnorm_fused", &Library::bcnorm_fused, given, "bcnorm_fused.ptx",
               "Mamba-3's norms of B and C, and its step sizes");
  op.one_of("N", "64, 128");
  op.size({.name = "H", .least = 1, .most = kMostHeads});
  op.input("b", given.b, "T, K, N").drawn(normal(0, 1), normal(0, 0.03));
  op.input("c", given.c, "T, K, N").drawn(normal(0, 1), normal(0, 0.03));
  op.input("b_weight", given.b_weight, "N").drawn(normal(1, 0.2));
  op.input("c_weight", given.c_weight, "N").drawn(normal(1, 0.2));
  op.input("dt_raw", given.dt_raw, "T, H").narrow().optional().drawn(normal(0, 1), normal(0, 60));
  op.input("a_raw", given.a_raw, "T, H").narrow().with("dt_raw").drawn(normal(-0.5, 1.5));
  op.input("dt_bias", given.dt_bias, "H").with("dt_raw").drawn(uniform(-8, -2));
  op.scalar("eps", given.eps).harsh(1e-3);
  op.scalar("a_floor", given.a_floor).harsh(0.5);
  op.output("b_out", given.b_out, "T, K, N").may_replace("b");
  op.output("c_out", given.c_out, "T, K, N").may_replace("c");
  op.output("dt", given.dt, "T, H").with("dt_raw");
  op.output("adt", given.adt, "T, H").with("dt_raw");
  op.benchmarks = {"T=16384 K=1 N=128 H=64", "T=16384 K=4 N=128 H=64"};
  op.counted_runs = {{"T=128 K=4 N=128 H=64", "b c dt_raw a_raw b_out c_out dt adt"}};
  return op.finish();
}

// What all four forms of the recurrence take. Only MIMO has the axis R. Decode reads its tokens value by value.
void add_recurrence(SchemaBuilder& op, const MambaInputs& given, bool is_mimo, bool is_decode) {
  op.size({.name = "T", .most = kMostTokens});
  op.size({.name = "H", .least = 1, .most = kMostHeads});
  op.size({.name = "G", .rule = "a divisor of H", .holds = [](const Sizes& size) {
             return size["G"] > 0 && size["H"] % size["G"] == 0;
           }});
  op.one_of("P", "64, 128");
  op.one_of("N", "64, 128");
  op.one_of("A", "N/4, N/2");
  if (is_mimo) op.one_of("R", "4");

  const std::string_view keys = is_mimo ? "T, R, G, N" : "T, G, N";
  const std::string_view biases = is_mimo ? "H, R, N" : "H, N";
  const std::size_t alignment = is_decode ? sizeof(Bf16) : kWideBytes;
  op.input("x", given.x, "T, H, P").aligned(alignment);
  op.input("z", given.z, "T, H, P").aligned(alignment).optional();
  op.input("b", given.b, keys).aligned(alignment);
  op.input("c", given.c, keys).aligned(alignment);
  op.input("dt", given.dt, "T, H").narrow().drawn(uniform(0.004, 0.3), uniform(0.004, 3));
  op.input("adt", given.adt, "T, H").narrow().drawn(uniform(-0.05, 0), uniform(-20, 0));
  op.input("trap", given.trap, "T, H").narrow().drawn(normal(0, 1.5));
  op.input("theta", given.theta, "T, A").aligned(is_decode ? sizeof(Bf16) : 8).drawn(normal(0.3, 1.5), normal(0.3, 30));
  op.input("b_bias", given.b_bias, biases).drawn(normal(1, 0.3));
  op.input("c_bias", given.c_bias, biases).drawn(normal(1, 0.3));
  op.input("d", given.d, "H").narrow().optional().drawn(normal(1, 0.3));
  if (is_mimo) {
    op.input("mimo_x", given.mimo_x, "H, R, P").drawn(normal(0.25, 0.12));
    op.input("mimo_o", given.mimo_o, "H, R, P").drawn(normal(0.25, 0.12));
    op.input("mimo_z", given.mimo_z, "H, R, P").with("z").drawn(normal(1, 0.5));
  } else {
    op.input("mimo_x", given.mimo_x, "").refused("only MIMO has it");
    op.input("mimo_o", given.mimo_o, "").refused("only MIMO has it");
    op.input("mimo_z", given.mimo_z, "").refused("only MIMO has it");
  }
}

std::string_view last_keys(bool is_mimo) { return is_mimo ? "S, R, H, N" : "S, H, N"; }

// With full tiles of 64 rows.
double prefill_seconds(const Sizes& size) {
  const double rows = 1.0 * (size.has("R") ? size["R"] : 1) * size["T"] * size["H"];
  return rows * (4 * size["P"] * size["N"] + 128 * (size["N"] + size["P"])) / kH100TensorFlops;
}

Schema prefill_schema(bool is_mimo) {
  const MambaPrefill given;
  auto op = is_mimo
                ? Operation("ssd_mimo_prefill", &Library::ssd_mimo_prefill, given, "ssd_mimo_prefill.ptx",
                            "Mamba-3 prefill, MIMO")
                : Operation("ssd_exp_trap", &Library::ssd_exp_trap, given, "ssd_exp_trap.ptx", "Mamba-3 prefill, SISO");
  add_recurrence(op, given.inputs, is_mimo, false);
  op.sequences(given.cu_seqlens, given.batch);
  op.input("ssm_init", given.init.ssm, "S, H, P, N").optional("init").drawn(kSsmDraw);
  op.input("angle_init", given.init.angle, "S, H, A").with("ssm_init").drawn(kAngleDraw);
  op.input("k_init", given.init.k, last_keys(is_mimo)).with("ssm_init").drawn(kKeyDraw);
  op.input("v_init", given.init.v, "S, H, P").with("ssm_init");
  op.output("y", given.y, "T, H, P");
  op.output("ssm_state", given.state.ssm, "S, H, P, N").may_replace("ssm_init");
  op.output("angle_state", given.state.angle, "S, H, A").may_replace("angle_init");
  op.output("k_state", given.state.k, last_keys(is_mimo)).may_replace("k_init");
  op.output("v_state", given.state.v, "S, H, P").may_replace("v_init");
  op.benchmarks = {"T=16384 S=1 H=64 N=128 A=32", "T=16384 S=8 H=64 N=128 A=32"};
  op.arithmetic_seconds = prefill_seconds;
  const std::string_view sizes = is_mimo ? "T=128 S=1 H=64 N=128 A=32" : "T=256 S=1 H=64 N=128 A=32";
  const std::uint64_t products = (is_mimo ? 8 : 4) * 64 * kMambaChunkProducts;
  op.counted_runs = {{sizes, "x z b c y ssm_state", {{"b", 32}, {"c", 32}}, products},
                     {sizes, "x z b c y ssm_state", {{"b", 64}, {"c", 64}}, products, true}};
  return op.finish();
}

void check_slots(const Contents& contents, const Sizes& size) {
  check_range(contents, "slots", INT32_MIN, size["S"] - 1, ", the last state");
  std::set<std::int64_t> taken;
  for (const std::int64_t slot : contents("slots")) {
    if (slot >= 0 && !taken.insert(slot).second) throw Error(fmt::format("slots names the state {} twice", slot));
  }
}

Schema decode_schema(bool is_mimo) {
  const MambaDecode given;
  auto op = is_mimo ? Operation("decode_mimo", &Library::decode_mimo, given, "decode_kernels.ptx",
                                "one token a sequence, on the states that prefill left, MIMO")
                    : Operation("decode_siso", &Library::decode_siso, given, "decode_kernels.ptx",
                                "one token a sequence, on the states that prefill left, SISO");
  add_recurrence(op, given.inputs, is_mimo, true);
  op.size({.name = "S",
           .rule = "T if there are no slots",
           .holds = [](const Sizes& size) { return size.has("slots") || size["S"] == size["T"]; },
           .sampled_as = op.extents("T").front()});
  op.input("slots", given.slots, "T").narrow().optional("slots").drawn({Draw::Kind::Slots}).checked_by(check_slots);
  op.update("ssm_state", given.state.ssm, "S, H, P, N").drawn(kSsmDraw);
  op.or_as_bf16(given.ssm_bf16);
  op.update("angle_state", given.state.angle, "S, H, A").drawn(kAngleDraw);
  op.update("k_state", given.state.k, last_keys(is_mimo)).drawn(kKeyDraw);
  op.update("v_state", given.state.v, "S, H, P");
  op.output("y", given.y, "T, H, P");
  op.benchmarks = {"T=1 H=64 N=128 A=32", "T=128 H=64 N=128 A=32 bf16=1", "T=128 H=64 N=128 A=32"};
  op.counted_runs = {{"T=2 H=64 N=128 A=32", "ssm_state"}, {"T=2 H=64 N=128 A=32 bf16=1", "ssm_state"}};
  return op.finish();
}

}  // namespace

std::vector<Schema> mamba_schemas() {
  return {bcnorm_fused(), prefill_schema(false), prefill_schema(true), decode_schema(false), decode_schema(true)};
}

}  // namespace ptxkit::kernels
