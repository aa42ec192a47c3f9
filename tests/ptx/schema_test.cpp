// Every launcher refuses, by name, each way of breaking its schema.
#include <fmt/format.h>

#include "operations/sampler.h"
#include "support/driver_watch.h"

namespace ptxkit::test {
namespace {

using kernels::AnyTensor;
using kernels::Presence;
using kernels::Schema;
using kernels::TensorSchema;

// A small call that is right, with all its optional tensors.
class Spoiler {
 public:
  explicit Spoiler(const Schema& schema) : schema_(schema), tensors_(schema, device_, sample_of(schema)) {}

  [[nodiscard]] AnyTensor operator[](const TensorSchema& tensor) const {
    return kernels::load<AnyTensor>(tensors_.arguments(), tensor.offset);
  }

  [[nodiscard]] std::string refusal(const TensorSchema& tensor, const std::function<void(AnyTensor&)>& spoil) const {
    AnyTensor spoiled = (*this)[tensor];
    spoil(spoiled);
    std::vector<std::byte> arguments = tensors_.arguments();
    kernels::store(arguments, tensor.offset, spoiled);
    return refusal(arguments);
  }

  [[nodiscard]] std::string refusal(const kernels::ScalarSchema& scalar, double value) const {
    std::vector<std::byte> arguments = tensors_.arguments();
    store_scalar(arguments, scalar, value);
    return refusal(arguments);
  }

 private:
  static harness::Source sample_of(const Schema& schema) {
    std::string sizes = "T=2";
    for (const TensorSchema& tensor : schema.tensors) {
      if (!tensor.sample_switch.empty()) sizes += fmt::format(" {}=1", tensor.sample_switch);
    }
    return harness::sample(schema, sizes);
  }

  [[nodiscard]] std::string refusal(std::span<const std::byte> arguments) const {
    return message_of([&] { schema_.launch(kernels::Library(device_), arguments, {}); });
  }

  const Schema& schema_;
  Device device_ = Device::cpu();
  harness::Operands tensors_;
};

void check_refusals(const Schema& schema, const Spoiler& call, const TensorSchema& tensor) {
  const auto expect = [&](std::string_view words, const std::function<void(AnyTensor&)>& spoil) {
    check_contains(call.refusal(tensor, spoil), fmt::format("{}: {} {}", schema.name, tensor.name, words));
  };
  if (tensor.presence == Presence::Refused)
    return expect("is given, but", [&](AnyTensor& given) { given = call[schema.tensors.front()]; });

  if (tensor.presence != Presence::Optional) expect("is missing", [](AnyTensor& given) { given = {}; });
  expect("is a null pointer", [](AnyTensor& given) { given.data = nullptr; });
  expect("is at 0x", [&](AnyTensor& given) { given.data = given.data + tensor.alignment / 2; });
  expect("is [", [](AnyTensor& given) { given.shape.rank = given.shape.rank == 1 ? 2 : 1; });
  expect("has a size of -1", [](AnyTensor& given) { given.shape.sizes[0] = -1; });
  check_contains(call.refusal(tensor, [](AnyTensor& given) { given.capacity = 0; }), "but its buffer only 0");
  if (call[tensor].shape.sizes[0] > 1) {
    expect("has a stride of 0", [](AnyTensor& given) { given.stride = 0; });
    expect("has a stride of 2147483648", [](AnyTensor& given) { given.stride = std::int64_t{1} << 31; });
  }

  for (const TensorSchema& other : schema.tensors) {
    if (&other == &tensor) break;
    if (other.presence == Presence::Refused || !tensor.is_written() || other.name == tensor.may_replace) continue;
    expect("overlaps", [&](AnyTensor& given) { given.data = call[other].data; });
  }
}

// Each dimension is spoiled in the first tensor that has it, and then in each of the others.
void check_dimensions(const Schema& schema, const Spoiler& call) {
  std::vector<bool> is_known(schema.dimensions.size());
  for (const TensorSchema& tensor : schema.tensors) {
    for (std::size_t axis = 0; axis < tensor.shape.size(); ++axis) {
      const auto expect = [&](std::int64_t size, const std::string& words) {
        check_contains(call.refusal(tensor, [&](AnyTensor& given) { given.shape.sizes[axis] = size; }), words);
      };
      const std::int64_t right = call[tensor].shape.sizes[axis];
      const std::size_t index = tensor.shape[axis].dimension.value_or(SIZE_MAX);
      if (index == SIZE_MAX || is_known[index] || !schema.dimensions[index].factors.empty()) {
        expect(right + 1, fmt::format(": {} is [", tensor.name));
        continue;
      }
      is_known[index] = true;
      const kernels::Dimension& dimension = schema.dimensions[index];
      const std::string named = fmt::format(": {} has {} = ", tensor.name, dimension.name);
      if (!dimension.choices.empty() || dimension.step > 1) expect(right - 1, named);
      if (dimension.least > 0) expect(dimension.least - 1, named);
      if (dimension.most < INT32_MAX) expect(dimension.most + dimension.step, named);
    }
  }
}

}  // namespace

TEST_CASE("whatever breaks a schema is refused by its name", "[refusals]") {
  for (const Schema& schema : kernels::all_schemas()) {
    const Spoiler call(schema);
    for (const TensorSchema& tensor : schema.tensors) check_refusals(schema, call, tensor);
    check_dimensions(schema, call);
    for (const kernels::ScalarSchema& scalar : schema.scalars) {
      if (scalar.least) check_contains(call.refusal(scalar, *scalar.least - 1), fmt::format("{} must be", scalar.name));
    }
  }
}

}  // namespace ptxkit::test
