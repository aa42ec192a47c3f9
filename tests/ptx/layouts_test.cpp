// Strides between tokens, and batches, give the very bits that dense and packed tokens give.
#include "operations/sampler.h"
#include "support/driver_watch.h"

namespace ptxkit::test {
namespace {

using harness::Operands;
using kernels::AnyTensor;
using kernels::Schema;

void check_same_results(const Operands& got, const Operands& wanted) {
  for (const auto& [name, operand] : wanted.all()) {
    INFO(name);
    if (operand.is_written()) CHECK((got.download(got.all().at(name)).bytes == wanted.download(operand).bytes));
  }
}

// Each input gets a gap of its own. Nothing is written there, so the sanitizer reports any use of it.
void check_strided(const Device& device, const Schema& schema, std::string_view sizes, std::size_t least_gap) {
  INFO(schema.name << " " << sizes << ", gaps of " << least_gap);
  const Operands dense(schema, device, harness::sample(schema, sizes));
  const Operands strided(schema, device, harness::sample(schema, sizes));
  std::vector<std::byte> arguments = strided.arguments();
  std::vector<Buffer<std::byte>> spread;
  for (const auto& [name, operand] : strided.all()) {
    if (!operand.schema.is_per_token_input()) continue;
    const std::size_t tokens = operand.host.shape.front(), row = operand.bytes / tokens;
    const std::size_t gap = (spread.size() + 1) * std::max(operand.schema.alignment, least_gap);
    Buffer<std::byte>& buffer = spread.emplace_back(device.allocate<std::byte>(tokens * (gap + row)));
    for (std::size_t token = 0; token < tokens; ++token)
      buffer.slice(gap + token * (gap + row), row).upload(std::span(operand.host.bytes).subspan(token * row, row));
    const kernels::Shape shape = kernels::load<AnyTensor>(arguments, operand.schema.offset).shape;
    kernels::store(arguments, operand.schema.offset,
                   AnyTensor(buffer.data() + gap, shape, (gap + row) / bytes_of(operand.schema.type)));
  }
  CHECK(!spread.empty());
  const kernels::Library library(device);
  dense.launch(library);
  schema.launch(library, arguments, {});
  check_same_results(strided, dense);
}

}  // namespace

TEST_CASE("every per-token input takes a stride", "[layouts]") {
  const Device device = Device::cpu({.gpu = GENERATE(EmulatedGpu::Sm80, EmulatedGpu::Sm90)});
  for (const auto& [name, sizes] : std::initializer_list<std::pair<std::string_view, std::string_view>>{
           {"bcnorm_fused", "T=700 K=3 H=7"},
           {"ssd_exp_trap", "T=150 S=2 H=2 G=2 init=1 ragged=1"},
           {"ssd_exp_trap", "T=70 S=1 H=1 P=128"},
           {"ssd_mimo_prefill", "T=40 S=2 H=4 G=2 init=1 ragged=1"},
           {"decode_siso", "T=3 S=4 H=2 G=2 slots=1"},
           {"decode_mimo", "T=3 H=2 P=128 bf16=1"},
           {"sinkhorn_fused", "T=200 iters=2"},
           {"mhc_pre", "T=140 C=128 iters=2"},
           {"mhc_post", "T=9 C=128"},
           {"engram_hash", "T=300 S=3 L=2 n=3 K=4 V=100 rows=97 ragged=1"},
           {"engram_lookup", "T=300 J=5 E=16 rows=50"},
           {"oja_update", "T=20 M=3 D=24"},
           {"oja_gated", "T=40 S=2 H=2 init=1"},
           {"oja_gated", "T=6 S=2 H=2"}})
    check_strided(device, kernels::schema_named(name), sizes, 1);
  // Aligned steps have a way of their own.
  check_strided(device, kernels::schema_named("bcnorm_fused"), "T=300 K=1 H=24", kernels::kWideBytes);
}

TEST_CASE("a batch is sequences of one length", "[layouts]") {
  const Device device = Device::cpu({.gpu = GENERATE(EmulatedGpu::Sm80, EmulatedGpu::Sm90)});
  const kernels::Library library(device);
  for (const Schema& schema : kernels::all_schemas()) {
    if (!schema.batch_offset) continue;
    for (const std::string sizes : {"T=57 S=3 n=3 V=64 rows=97 init=1", "T=3 S=3", "T=0 S=2 init=1"}) {
      INFO(schema.name << " " << sizes);
      const Operands packed(schema, device, harness::sample(schema, sizes));
      const Operands batched(schema, device, harness::sample(schema, sizes + " batch=1"));
      CHECK(!batched.all().contains("cu_seqlens"));
      packed.launch(library);
      batched.launch(library);
      check_same_results(batched, packed);
    }
  }
}

}  // namespace ptxkit::test
