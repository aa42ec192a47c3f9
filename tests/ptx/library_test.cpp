// What the library refuses, and what it asks of the driver.
#include <set>

#include "operations/sampler.h"
#include "support/driver_watch.h"

namespace ptxkit::test {
namespace {

using kernels::Library;

// The message for an operation's arguments after `spoil`.
template <typename Arguments>
auto refusals_of(std::string_view name, std::string_view sizes,
                 void (Library::*call)(const Arguments&, const Stream&) const) {
  return [=](const std::function<void(Arguments&)>& spoil) {
    const Device device = Device::cpu();
    const kernels::Schema& schema = kernels::schema_named(name);
    const harness::Operands tensors(schema, device, harness::sample(schema, sizes));
    auto arguments = kernels::load<Arguments>(tensors.arguments());
    spoil(arguments);
    return message_of([&] { (Library(device).*call)(arguments, {}); });
  };
}

// The message for a sample of these sizes.
std::string refusal_of(std::string_view name, std::string_view sizes) {
  const kernels::Schema& schema = kernels::schema_named(name);
  return message_of([&] { return harness::Operands(schema, Device::cpu(), harness::sample(schema, sizes)); });
}

}  // namespace

TEST_CASE("a wrong tensor is refused by its name", "[refusals]") {
  const auto post = refusals_of("mhc_post", "T=3 C=128", &Library::mhc_post);
  CHECK(post([](auto& given) {
          given.residual.shape = {3, 4, 64};
        }) == "mhc_post: residual is [3, 4, 64], but must be [T = 3, 4, C = 128]");
  CHECK(post([](auto& given) { given.x.shape = {384}; }) == "mhc_post: x is [384], but must be [T, C]");
  CHECK(post([](auto& given) {
          given.x.shape = {3, 96};
        }) == "mhc_post: x has C = 96, which must be a positive multiple of 64");
  CHECK(post([](auto& given) { given.x.shape = {-1, 128}; }) == "mhc_post: x has a size of -1, outside [0, 2^31)");
  CHECK(post([](auto& given) { given.out = {}; }) == "mhc_post: out is missing, but must be [T = 3, 4, C = 128]");
  CHECK(post([](auto& given) { given.post_mix.data = nullptr; }) == "mhc_post: post_mix is a null pointer");
  check_contains(post([](auto& given) { given.x.data = given.x.data + 4; }), "but must be aligned to 16 bytes");
  CHECK(post([](auto& given) { given.x.data = given.out.data; }) == "mhc_post: out overlaps x");
  CHECK(post([](auto& given) { given.residual.data = given.out.data + 8; }) == "mhc_post: out overlaps residual");
  CHECK(post([](auto& given) { given.x.stride = 132; }) ==
        "mhc_post: x has a stride of 132, but it must be a multiple of 8, to align each token");
  CHECK(post([](auto& given) { given.out.stride = 520; }) == "mhc_post: out has a stride of 520, but it must be dense");
  const Buffer<float> small = Device::cpu().allocate<float>(47);
  CHECK(post([&](auto& given) {
          given.comb_mix = {small, {3, 4, 4}};
        }) == "mhc_post: comb_mix has 48 elements, but its buffer only 47");
}

// These limits are the kernels' own, so they are written out and not taken from the schemas.
TEST_CASE("each operation refuses what its kernels cannot do", "[refusals]") {
  const auto norm = refusals_of("bcnorm_fused", "T=2 K=1 N=64 H=2", &Library::bcnorm_fused);
  check_contains(norm([](auto& given) { given.b.shape = {2, 1, 32}; }), "b has N = 32, which must be 64 or 128");
  check_contains(norm([](auto& given) { given.dt_bias = {}; }), "dt_bias is missing");
  check_contains(norm([](auto& given) { given.b.shape = {INT32_MAX, INT32_MAX, 64}; }), "b has more than 2^63 bytes");

  const auto prefill = refusals_of("ssd_mimo_prefill", "T=2 S=1 H=3 N=64 A=16 init=1", &Library::ssd_mimo_prefill);
  check_contains(prefill([](auto& given) { given.inputs.z = {}; }), "mimo_z is given, but z is not");
  check_contains(prefill([](auto& given) { given.init.k = {}; }), "k_init is missing");
  check_contains(prefill([](auto& given) {
                   given.inputs.b.shape = {2, 4, 2, 64};
                 }),
                 "b has G = 2, which must be a divisor of H");
  check_contains(prefill([](auto& given) {
                   given.inputs.theta.shape = {2, 8};
                 }),
                 "theta has A = 8, which must be 16 or 32");
  check_contains(prefill([](auto& given) { given.cu_seqlens.shape = {1}; }),
                 "cu_seqlens has S = 0, which must be positive");
  check_contains(prefill([](auto& given) { given.cu_seqlens.shape = {0}; }), "cu_seqlens is [0], but must be [S + 1]");
  check_contains(prefill([](auto& given) { given.batch = 1; }), "cu_seqlens is given, but so is batch");
  check_contains(refusal_of("ssd_exp_trap", "T=5 S=2 batch=1"), "batch is 2, but must be a divisor of T = 5");
  check_contains(refusal_of("ssd_exp_trap", "T=2 S=1 P=96"), "x has P = 96, which must be 64 or 128");

  const auto decode = refusals_of("decode_siso", "T=2 S=3 H=1 N=64 A=16 slots=1", &Library::decode_siso);
  check_contains(decode([](auto& given) { given.slots = {}; }),
                 "ssm_state has S = 3, which must be T if there are no slots");
  check_contains(decode([](auto& given) { given.inputs.mimo_x = given.inputs.d; }), "only MIMO has it");
  check_contains(decode([](auto& given) { given.ssm_bf16 = given.y; }), "ssm_state is given both as f32 and as bf16");

  check_contains(refusal_of("sinkhorn_fused", "T=1 iters=0"), "iters must be at least 1");
  check_contains(refusal_of("oja_update", "T=1 M=1 D=4104"), "must be at most 4096");
  check_contains(refusal_of("oja_gated", "T=1 S=1 H=1 K=32"), "must be 64 or 128");
  check_contains(refusal_of("engram_lookup", "T=1 J=1 E=12 rows=1"), "table has E = 12");
  check_contains(refusal_of("engram_hash", "T=1 S=1 L=1 n=5 K=1 rows=7"),
                 "multipliers has n = 5, which must be 2, 3 or 4");
}

TEST_CASE_METHOD(DriverWatch, "after its first use, an operation only launches, on the caller's stream", "[standin]") {
  REQUIRE(standin != nullptr);
  const Device device = Device::cuda();
  const Library library(device);
  const Stream stream = device.create_stream();
  for (const kernels::Schema& schema : kernels::all_schemas()) {
    INFO(schema.name);
    const harness::Operands tensors(schema, device, harness::sample(schema, "T=2"));
    tensors.launch(library, stream);
    standin->calls.clear();
    standin->launches.clear();
    tensors.launch(library, stream);
    // What surrounds a launch. None of it waits, loads or takes memory.
    const std::set<std::string_view> around{
        "cuCtxPushCurrent_v2", "cuCtxPopCurrent_v2",    "cuThreadExchangeStreamCaptureMode",
        "cuStreamIsCapturing", "cuEventQuery",          "cuEventCreate",
        "cuEventRecord",       "cuTensorMapEncodeTiled"};
    for (const std::string& name : standin->calls) CHECK((name.starts_with("cuLaunch") || around.contains(name)));
    CHECK(!standin->launches.empty());
    for (const auto& launch : standin->launches) CHECK(launch.stream == stream.native());
  }
}

TEST_CASE_METHOD(DriverWatch, "on Hopper, a step's kernels start early, and mhc_pre is one launch", "[standin]") {
  REQUIRE(standin != nullptr);
  const Device device = Device::cuda();
  for (const std::string_view name : {"decode_siso", "decode_mimo", "bcnorm_fused", "mhc_pre"}) {
    INFO(name);
    const kernels::Schema& schema = kernels::schema_named(name);
    standin->launches.clear();
    harness::Operands(schema, device, harness::sample(schema, "T=600 C=7168")).launch(Library(device));
    REQUIRE(standin->launches.size() == 1);
    CHECK(standin->launches.front().starts_early == (name != "mhc_pre"));
  }
}

}  // namespace ptxkit::test
