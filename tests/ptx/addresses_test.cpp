// Offsets past 4 GiB, outputs that replace inputs, and sequences beside NaN. Each for Hopper and for Ampere.
#include "operations/sampler.h"
#include "support/catch.h"

namespace ptxkit::test {
namespace {

using harness::Operands;
using kernels::Library;
using kernels::Tensor;

// The tensor as the end of a longer one. The emulator's allocations are far apart, and it faults on the rows before.
template <typename T>
void prepend_rows(std::int64_t rows, Tensor<T>& tensor) {
  if (!tensor.is_given()) return;
  std::int64_t bytes = rows * std::int64_t{sizeof(T)};
  for (std::size_t axis = 1; axis < tensor.shape.rank; ++axis) bytes *= tensor.shape.sizes[axis];
  tensor.data = DevicePtr<T>::borrow(tensor.data.address() - bytes);
  tensor.shape.sizes[0] += rows;
}

template <typename... Tensors>
void prepend_to_all(std::int64_t rows, Tensors&... tensors) {
  (prepend_rows(rows, tensors), ...);
}

// Runs an operation twice on the same inputs, the second time with `change` made to its arguments.
template <typename Arguments, typename Change>
void check_same_after(EmulatedGpu gpu, std::string_view name, std::string_view sizes,
                      void (Library::*call)(const Arguments&, const Stream&) const, const Change& change) {
  INFO(name);
  const Device device = Device::cpu({.gpu = gpu});
  const Library library(device);
  const kernels::Schema& schema = kernels::schema_named(name);
  const Operands plain(schema, device, harness::sample(schema, sizes));
  plain.launch(library);

  const Operands changed(schema, device, harness::sample(schema, sizes));
  auto arguments = kernels::load<Arguments>(changed.arguments());
  [[maybe_unused]] const Buffer<std::int32_t> kept_alive = change(arguments, device);
  (library.*call)(arguments, {});
  for (const auto& [tensor, operand] : plain.all()) {
    INFO(tensor);
    if (operand.is_written())
      CHECK((changed.download(changed.all().at(tensor)).bytes == plain.download(operand).bytes));
  }
}

Buffer<std::int32_t> point_at(Tensor<const std::int32_t>& tensor, const Device& device,
                              const std::vector<std::int32_t>& values) {
  Buffer<std::int32_t> buffer = device.upload(std::span(values));
  tensor.data = buffer;
  return buffer;
}

// Runs an operation twice on the same inputs, the second time with each output in the input that it may replace.
void check_same_in_place(EmulatedGpu gpu, const kernels::Schema& schema, std::string_view sizes) {
  INFO(schema.name << " " << sizes);
  const Device device = Device::cpu({.gpu = gpu});
  const Library library(device);
  const Operands plain(schema, device, harness::sample(schema, sizes));
  plain.launch(library);

  const Operands changed(schema, device, harness::sample(schema, sizes));
  const auto place_of = [&](const kernels::TensorSchema& tensor) -> const Operands::Operand& {
    return changed.all().at(std::string(tensor.may_replace.empty() ? tensor.name : tensor.may_replace));
  };
  std::vector<std::byte> arguments = changed.arguments();
  for (const auto& [name, operand] : plain.all()) {
    const auto replaced = kernels::load<kernels::AnyTensor>(arguments, place_of(operand.schema).schema.offset);
    kernels::store(arguments, operand.schema.offset, replaced);
  }
  schema.launch(library, arguments, {});
  for (const auto& [name, operand] : plain.all()) {
    INFO(name);
    if (operand.is_written())
      CHECK((changed.download(place_of(operand.schema)).bytes == plain.download(operand).bytes));
  }
}

}  // namespace

TEST_CASE("the scans reach tokens past 4 GiB", "[addresses]") {
  const EmulatedGpu gpu = GENERATE(EmulatedGpu::Sm80, EmulatedGpu::Sm90);
  // With so many heads, no sequence is split.
  constexpr int kSkipped = 9'000'000;
  const auto move_prefill = [&](kernels::MambaPrefill& given, const Device& device) {
    kernels::MambaInputs& in = given.inputs;
    prepend_to_all(kSkipped, in.x, in.z, in.b, in.c, in.dt, in.adt, in.trap, in.theta, given.y);
    return point_at(given.cu_seqlens, device, {kSkipped, kSkipped + 70});
  };
  check_same_after(gpu, "ssd_exp_trap", "T=70 S=1 H=16 G=2 N=128 A=32", &Library::ssd_exp_trap, move_prefill);
  check_same_after(gpu, "ssd_mimo_prefill", "T=70 S=1 H=16 G=2 N=128 A=32", &Library::ssd_mimo_prefill, move_prefill);
  check_same_after(gpu, "oja_gated", "T=20 S=1 H=5 K=128", &Library::oja_gated,
                   [&](kernels::OjaGated& given, const Device& device) {
                     prepend_to_all(kSkipped, given.q, given.k, given.v, given.beta, given.g, given.o);
                     return point_at(given.cu_seqlens, device, {kSkipped, kSkipped + 20});
                   });
}

TEST_CASE("states and tables may pass 4 GiB", "[addresses]") {
  const EmulatedGpu gpu = GENERATE(EmulatedGpu::Sm80, EmulatedGpu::Sm90);
  constexpr int kStates = 200'000;
  check_same_after(gpu, "decode_mimo", "T=2 S=2 H=2 N=128 A=32 slots=1", &Library::decode_mimo,
                   [&](kernels::MambaDecode& given, const Device& device) {
                     prepend_to_all(kStates, given.state.ssm, given.state.angle, given.state.k, given.state.v);
                     return point_at(given.slots, device, {-1, kStates});
                   });
  constexpr int kRows = 30'000'000;
  check_same_after(gpu, "engram_lookup", "T=1 J=1 E=256 rows=1", &Library::engram_lookup,
                   [&](kernels::EngramLookup& given, const Device& device) {
                     prepend_rows(kRows, given.table);
                     return point_at(given.indices, device, {kRows});
                   });
}

TEST_CASE("outputs may replace the inputs that their schemas name", "[addresses]") {
  const EmulatedGpu gpu = GENERATE(EmulatedGpu::Sm80, EmulatedGpu::Sm90);
  for (const kernels::Schema& schema : kernels::all_schemas()) {
    if (std::ranges::any_of(schema.tensors, [](const auto& tensor) { return !tensor.may_replace.empty(); }))
      check_same_in_place(gpu, schema, "T=200 S=2 C=128 iters=3 init=1");
  }
  // On Ampere, only the first of the two runs is split into parts, which must not change a bit.
  check_same_in_place(gpu, kernels::schema_named("ssd_exp_trap"), "T=600 S=1 H=1 N=64 A=16 init=1");
  check_same_in_place(gpu, kernels::schema_named("ssd_mimo_prefill"), "T=150 S=1 H=3 N=64 A=16 init=1");
  check_same_in_place(gpu, kernels::schema_named("ssd_exp_trap"), "T=70 S=1 H=2 P=128 N=64 A=16 init=1");
}

TEST_CASE("NaN in a sequence leaves its neighbours' results as they are", "[addresses]") {
  constexpr std::size_t kLength = 37;
  const Device device = Device::cpu({.gpu = GENERATE(EmulatedGpu::Sm80, EmulatedGpu::Sm90)});
  for (const std::string_view name : {"ssd_exp_trap", "ssd_mimo_prefill", "oja_gated"}) {
    const kernels::Schema& schema = kernels::schema_named(name);
    const harness::Source clean = harness::sample(schema, "T=111 S=3 H=2 init=1");
    harness::Source spoiled = clean;
    spoiled.tensor = [&](const std::string& tensor) {
      std::optional<harness::Array> array = clean.tensor(tensor);
      if (array && array->shape.front() == 3 * kLength)
        std::fill_n(&array->bytes[array->bytes.size() / 3], array->bytes.size() / 3, std::byte{0xFF});
      return array;
    };
    const Operands wanted(schema, device, clean), got(schema, device, spoiled);
    wanted.launch(Library(device));
    got.launch(Library(device));
    for (const auto& [tensor, operand] : got.all()) {
      INFO(name << " " << tensor);
      if (!operand.is_written()) continue;
      const std::vector<std::byte> with = got.download(operand).bytes;
      const std::vector<std::byte> without = wanted.download(wanted.all().at(tensor)).bytes;
      const std::size_t third = with.size() / 3;
      for (const std::size_t at : {0, 1, 2})
        CHECK(std::equal(&with[at * third], &with[at * third] + third, &without[at * third]) == (at != 1));
    }
  }
}

}  // namespace ptxkit::test
