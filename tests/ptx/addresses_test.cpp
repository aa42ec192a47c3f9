// Offsets past 4 GiB, and outputs that replace inputs.
#include "ptx/trial.h"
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
void check_same_after(std::string_view name, std::string_view sizes,
                      void (Library::*call)(const Arguments&, const Stream&) const, const Change& change,
                      const harness::ByName<std::string>& moved_outputs = {}) {
  INFO(name);
  const Device device = Device::cpu();
  const Library library(device);
  const harness::Operation& operation = harness::operation_named(name);
  Operands plain(device, operation.inputs(sizes));
  operation.bind(plain)(library, {});

  Operands changed(device, operation.inputs(sizes));
  auto arguments = std::any_cast<Arguments>(operation.bind(changed).arguments);
  [[maybe_unused]] const Buffer<std::int32_t> kept_alive = change(arguments, device);
  (library.*call)(arguments, {});
  for (const auto& [tensor, operand] : plain.all()) {
    INFO(tensor);
    const std::string place = moved_outputs.contains(tensor) ? moved_outputs.at(tensor) : tensor;
    if (operand.is_written()) CHECK((changed.download(changed.all().at(place)).bytes == plain.download(operand).bytes));
  }
}

Buffer<std::int32_t> point_at(Tensor<const std::int32_t>& tensor, const Device& device,
                              const std::vector<std::int32_t>& values) {
  Buffer<std::int32_t> buffer = device.upload(std::span(values));
  tensor.data = buffer;
  return buffer;
}

template <typename T>
Tensor<T> writable(const Tensor<const T>& tensor) {
  return {DevicePtr<T>::borrow(tensor.data.address()), tensor.shape};
}

}  // namespace

TEST_CASE("the scans reach tokens past 4 GiB", "[addresses]") {
  constexpr int kSkipped = 18'000'000;
  const auto move_prefill = [&](kernels::MambaPrefill& given, const Device& device) {
    kernels::MambaInputs& in = given.inputs;
    prepend_to_all(kSkipped, in.x, in.z, in.b, in.c, in.dt, in.adt, in.trap, in.theta, given.y);
    return point_at(given.cu_seqlens, device, {kSkipped, kSkipped + 70});
  };
  check_same_after("ssd_exp_trap", "T=70 S=1 H=8 N=128 A=32", &Library::ssd_exp_trap, move_prefill);
  check_same_after("ssd_mimo_prefill", "T=70 S=1 H=8 N=128 A=32", &Library::ssd_mimo_prefill, move_prefill);
  check_same_after("oja_gated", "T=20 S=1 H=1 K=128", &Library::oja_gated,
                   [&](kernels::OjaGated& given, const Device& device) {
                     prepend_to_all(kSkipped, given.q, given.k, given.v, given.beta, given.g, given.o);
                     return point_at(given.cu_seqlens, device, {kSkipped, kSkipped + 20});
                   });
}

TEST_CASE("states and tables may pass 4 GiB", "[addresses]") {
  constexpr int kStates = 200'000;
  check_same_after("decode_mimo", "T=2 S=2 H=2 N=128 A=32", &Library::decode_mimo,
                   [&](kernels::MambaDecode& given, const Device& device) {
                     prepend_to_all(kStates, given.state.ssm, given.state.angle, given.state.k, given.state.v);
                     return point_at(given.slots, device, {-1, kStates});
                   });
  constexpr int kRows = 30'000'000;
  check_same_after("engram_lookup", "T=1 J=1 E=256 rows=1", &Library::engram_lookup,
                   [&](kernels::EngramLookup& given, const Device& device) {
                     prepend_rows(kRows, given.table);
                     return point_at(given.indices, device, {kRows});
                   });
}

TEST_CASE("outputs may replace the inputs that their documentation names", "[addresses]") {
  const auto in_place = [](const auto& assign) {
    return [assign](auto& given, const Device& device) {
      assign(given);
      return device.allocate<std::int32_t>(0);
    };
  };
  check_same_after("bcnorm_fused", "T=70 K=1 N=128 bare=1", &Library::bcnorm_fused, in_place([](auto& given) {
                     given.b_out = writable(given.b);
                     given.c_out = writable(given.c);
                   }),
                   {{"b_out", "b"}, {"c_out", "c"}});
  check_same_after("sinkhorn_fused", "T=200 iters=3", &Library::sinkhorn_fused,
                   in_place([](auto& given) { given.matrix = writable(given.logits); }), {{"matrix", "logits"}});
  check_same_after("mhc_post", "T=5 C=128", &Library::mhc_post,
                   in_place([](auto& given) { given.out = writable(given.residual); }), {{"out", "residual"}});
  check_same_after("oja_gated", "T=40 S=2 H=1 K=64 init=1", &Library::oja_gated,
                   in_place([](auto& given) { given.state = writable(given.state_init); }), {{"state", "state_init"}});
  // Only the first of the two runs is split into parts, which must not change a bit.
  const auto continue_in_place = in_place([](kernels::MambaPrefill& given) {
    given.state = {writable(given.init.ssm), writable(given.init.angle), writable(given.init.k),
                   writable(given.init.v)};
  });
  const harness::ByName<std::string> states{
      {"ssm_state", "ssm_init"}, {"angle_state", "angle_init"}, {"k_state", "k_init"}, {"v_state", "v_init"}};
  check_same_after("ssd_exp_trap", "T=600 S=1 H=1 N=64 A=16 init=1", &Library::ssd_exp_trap, continue_in_place, states);
  check_same_after("ssd_mimo_prefill", "T=150 S=1 H=3 N=64 A=16 init=1", &Library::ssd_mimo_prefill, continue_in_place,
                   states);
}

}  // namespace ptxkit::test
