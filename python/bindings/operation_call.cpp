#include "operation_call.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cfloat>
#include <cmath>
#include <map>

#include "interruptible.h"

namespace ptxkit::python {
namespace {

using kernels::Presence;
using kernels::TensorSchema;

struct Runner {
  Device device;
  kernels::Library library{device};
};

// The GIL guards the map. It is never destroyed, since the driver cannot be called once the process is ending.
const Runner& runner_on(std::optional<int> gpu) {
  static auto& runners = *new std::map<std::optional<int>, Runner>;
  if (const auto found = runners.find(gpu); found != runners.end()) return found->second;
  // These kernels are tested with the sanitizer, and they end.
  const Device device = gpu ? Device::cuda(*gpu) : Device::cpu({.sanitize = false, .max_steps = INT64_MAX});
  return runners.emplace(gpu, Runner{device}).first->second;
}

}  // namespace

Operation::Operation(const kernels::Schema& described) : schema(&described) {
  for (const TensorSchema& tensor : described.tensors) {
    if (tensor.presence != Presence::Refused)
      (tensor.direction == kernels::Direction::Output ? outputs : inputs).push_back(&tensor);
  }
  std::stable_partition(inputs.begin(), inputs.end(),
                        [](const auto* tensor) { return tensor->presence == Presence::Required; });
}

OperationCall::OperationCall(const Operation& operation, const nb::tuple& arguments, nb::callable exporter)
    : operation_(operation), schema_(*operation.schema), exporter_(std::move(exporter)), arguments_(schema_.defaults) {
  arrays_.reserve(schema_.tensors.size());
  std::size_t at = 0;
  for (const nb::handle given : arguments) {
    if (at < operation.inputs.size()) {
      take(*operation.inputs[at], given);
    } else {
      take(schema_.scalars.at(at - operation.inputs.size()), given);
    }
    ++at;
  }
  if (batch_ && schema_.batch_offset) {
    const auto bounds = std::ranges::find(schema_.tensors, Presence::UnlessBatch, &TensorSchema::presence);
    if (!kernels::load<kernels::AnyTensor>(arguments_, bounds->offset).is_given())
      kernels::store(arguments_, *schema_.batch_offset, std::optional(batch_->front()));
  }
  sizes_ = schema_.check_inputs(arguments_);
}

void OperationCall::refuse(std::string_view name, std::string_view reason) const {
  throw Error(fmt::format("{}: {} {}", schema_.name, name, reason));
}

void OperationCall::take(const TensorSchema& tensor, nb::handle given) {
  if (given.is_none()) {
    if (tensor.presence == Presence::Required) refuse(tensor.name, "is missing");
    return;
  }
  const Array& array =
      arrays_.emplace_back(nb::isinstance<Array>(given) ? nb::cast<const Array&>(given) : Array(exporter_(given)));
  const Type type = array.type();
  if (!tensor.takes(type)) {
    refuse(tensor.name, fmt::format("is {}, but must be {}{}", array.type_name(), dtype_name(tensor.type),
                                    tensor.bf16_offset ? " or bfloat16" : ""));
  }
  if (array.gpu() != gpu()) {
    refuse(tensor.name, fmt::format("is on {}, but {} is on {}", place_name(array.gpu()),
                                    operation_.inputs.front()->name, place_name(gpu())));
  }
  // Every operation's first input has the tokens.
  if (arrays_.size() == 1 && !schema_.is_one_sequence && array.shape().size() == tensor.shape.size() + 1)
    batch_ = {array.shape()[0], array.shape()[1]};
  kernels::store(arguments_, tensor.offset_for(type), flattened(tensor, array));
}

void OperationCall::take(const kernels::ScalarSchema& scalar, nb::handle given) {
  const bool is_float = scalar.type == Type::F32;
  double value = 0;
  if (!nb::try_cast(given, value) ||
      (is_float ? std::abs(value) > FLT_MAX : value < 0 || value > INT32_MAX || value != std::floor(value))) {
    refuse(scalar.name, fmt::format("is {}, but must be {}", nb::repr(given).c_str(),
                                    is_float ? "a number that fits float32" : "a whole number in [0, 2^31)"));
  }
  store_scalar(arguments_, scalar, value);
}

std::size_t OperationCall::merged_axis(const TensorSchema& tensor) const {
  return batch_ ? tensor.token_axis().value_or(SIZE_MAX) : SIZE_MAX;
}

// With T for [batch, length].
kernels::AnyTensor OperationCall::flattened(const TensorSchema& tensor, const Array& array) const {
  const std::span<const std::int64_t> shape = array.shape(), strides = array.strides();
  const auto refuse_shape = [&](std::string_view rule) {
    refuse(tensor.name, fmt::format("is [{}], but must {}", fmt::join(shape, ", "), rule));
  };
  const std::size_t merged = merged_axis(tensor);
  const bool is_merged = merged != SIZE_MAX;
  if (is_merged &&
      (shape.size() != tensor.shape.size() + 1 || !std::ranges::equal(shape.subspan(merged, 2), *batch_))) {
    refuse_shape(fmt::format("have {} axes, with the [batch, length] = [{}] of {} for T", tensor.shape.size() + 1,
                             fmt::join(*batch_, ", "), operation_.inputs.front()->name));
  }
  if (!is_merged && (shape.empty() || shape.size() > kernels::Shape::kMaxRank))
    refuse_shape(fmt::format("have {} axes", tensor.shape.size()));

  kernels::AnyTensor flat(DevicePtr<const std::byte>::borrow(array.address()), {});
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    flat.shape.sizes[flat.shape.rank++] = shape[axis];
    if (axis == merged) flat.shape.sizes[axis] *= shape[axis + 1], ++axis;
  }
  if (array.is_dense()) return flat;

  const auto refuse_strides = [&](std::string_view rule) {
    refuse(tensor.name,
           fmt::format("has the strides [{}], but {}; make it contiguous", fmt::join(strides, ", "), rule));
  };
  if (!tensor.is_per_token_input()) refuse_strides("must be dense");
  if (!array.is_dense(is_merged ? 2 : 1)) refuse_strides("each of its tokens must be dense");
  flat.stride = is_merged && shape[1] > 1 ? strides[1] : strides[0];
  if (is_merged && shape[0] > 1 && strides[0] != shape[1] * *flat.stride)
    refuse_strides("all its tokens must be evenly spaced");
  return flat;
}

nb::list OperationCall::output_shapes() const {
  nb::list shapes;
  for (const TensorSchema* tensor : operation_.outputs) {
    if (!tensor->leader.empty() && !sizes_.has(tensor->leader)) {
      shapes.append(nb::none());
      continue;
    }
    const kernels::Shape shape = schema_.shape_of(*tensor, sizes_);
    const std::size_t merged = merged_axis(*tensor);
    nb::list sizes;
    for (std::size_t axis = 0; axis < shape.rank; ++axis) {
      if (axis == merged) sizes.append(batch_->front());
      sizes.append(axis == merged ? batch_->back() : shape.sizes[axis]);
    }
    shapes.append(sizes);
  }
  return shapes;
}

std::vector<std::int64_t> OperationCall::integers(std::string_view name) const {
  const auto scalar = std::ranges::find(schema_.scalars, name, &kernels::ScalarSchema::name);
  if (scalar != schema_.scalars.end()) return {static_cast<std::int64_t>(load_scalar(arguments_, *scalar))};
  const TensorSchema& tensor = *std::ranges::find(schema_.tensors, name, &TensorSchema::name);
  const auto given = kernels::load<kernels::AnyTensor>(arguments_, tensor.offset);
  std::vector<std::int64_t> values;
  const auto append = [&](const auto* first) {
    for (std::int64_t row = 0; row < given.shape.sizes[0]; ++row)
      std::copy_n(first + row * stride_of(given), token_elements(given.shape), std::back_inserter(values));
  };
  if (tensor.type == Type::S32) append(std::bit_cast<const std::int32_t*>(given.data.address()));
  if (tensor.type == Type::S64) append(std::bit_cast<const std::int64_t*>(given.data.address()));
  return values;
}

void OperationCall::run(const nb::list& outputs, std::uintptr_t stream) {
  const std::size_t input_count = arrays_.size();
  for (std::size_t at = 0; at < operation_.outputs.size(); ++at) take(*operation_.outputs[at], outputs[at]);
  // On a GPU, reading them would wait for the stream.
  if (!gpu()) {
    try {
      for (const TensorSchema* tensor : operation_.inputs) {
        if (tensor->check_contents != nullptr)
          tensor->check_contents([&](std::string_view name) { return integers(name); }, sizes_);
      }
    } catch (const Error& error) {
      throw Error(fmt::format("{}: {}", schema_.name, error.what()));
    }
  }
  if (std::ranges::all_of(std::span(arrays_).subspan(input_count), &Array::is_empty)) {
    schema_.check(arguments_);
    return;
  }
  const Runner& runner = runner_on(gpu());
  run_launch(runner.device, arrays_, [&] { schema_.launch(runner.library, arguments_, stream_from(stream)); });
}

}  // namespace ptxkit::python
