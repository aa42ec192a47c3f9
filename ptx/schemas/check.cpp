// Holds a call to its schema. This runs at every launch, so it allocates only to refuse.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "ptxkit/kernels/schema.h"
#include "ptxkit/support/text.h"

namespace ptxkit::kernels {
namespace {

std::span<const std::int64_t> sizes_of(const Shape& shape) {
  return std::span(shape.sizes).first(std::min(shape.rank, Shape::kMaxRank));
}

class Checker {
 public:
  Checker(const Schema& schema, std::span<const std::byte> arguments) : schema_(schema), arguments_(arguments) {
    for (const Dimension& dimension : schema.dimensions) sizes_.add(dimension.name, -1);
  }

  Sizes check(bool has_outputs) {
    for (const TensorSchema& tensor : schema_.tensors) {
      if (tensor.direction == Direction::Output && !has_outputs) continue;
      const Type type = type_given(tensor);
      const auto given = load<AnyTensor>(arguments_, tensor.offset_for(type));
      if (!is_expected(tensor, given.is_given())) continue;
      check_shape(tensor, given.shape);
      if (std::ranges::count(sizes_of(given.shape), 0) == 0) check_storage(tensor, type, given);
    }
    for (const ScalarSchema& scalar : schema_.scalars) {
      if (scalar.least && load_scalar(arguments_, scalar) < *scalar.least)
        refuse("{} must be at least {}", scalar.name, *scalar.least);
    }
    for (std::size_t at = 0; at < schema_.dimensions.size(); ++at) {
      const std::vector<Extent>& factors = schema_.dimensions[at].factors;
      if (!factors.empty()) sizes_.at(at) = schema_.product_of(factors, sizes_);
    }
    return sizes_;
  }

 private:
  static constexpr std::size_t kMostTensors = 32;

  struct Region {
    const TensorSchema* tensor;
    std::uint64_t begin, end;
  };

  Type type_given(const TensorSchema& tensor) const {
    if (!tensor.bf16_offset || !load<AnyTensor>(arguments_, *tensor.bf16_offset).is_given()) return tensor.type;
    if (load<AnyTensor>(arguments_, tensor.offset).is_given())
      refuse("{} is given both as {} and as bf16", tensor.name, name_of(tensor.type));
    return Type::BF16;
  }

  bool takes_batch(const TensorSchema& bounds, bool has_bounds) {
    const auto batch = load<std::optional<std::int64_t>>(arguments_, *schema_.batch_offset);
    if (!batch) return false;
    const std::int64_t tokens = sizes_["T"];
    if (has_bounds) refuse("{} is given, but so is batch", bounds.name);
    if (*batch < 0 || *batch > INT32_MAX || (*batch == 0 ? tokens : tokens % *batch) != 0)
      refuse("batch is {}, but must be a divisor of T = {}", *batch, tokens);
    sizes_.at(*bounds.shape.front().dimension) = *batch;
    return true;
  }

  bool is_expected(const TensorSchema& tensor, bool is_given) {
    switch (tensor.presence) {
      case Presence::Required: return true;
      case Presence::Optional:
        if (is_given) sizes_.add(tensor.name, 1);
        return is_given;
      case Presence::WithLeader:
        if (sizes_.has(tensor.leader)) return true;
        if (is_given) refuse("{} is given, but {} is not", tensor.name, tensor.leader);
        return false;
      case Presence::UnlessBatch: return !takes_batch(tensor, is_given);
      case Presence::Refused:
        if (is_given) refuse("{} is given, but {}", tensor.name, tensor.refusal);
    }
    return false;
  }

  void check_shape(const TensorSchema& tensor, const Shape& shape) {
    if (shape.rank != tensor.shape.size()) refuse_shape(tensor, shape);
    std::array<std::size_t, Shape::kMaxRank> found{};
    std::size_t found_count = 0;
    for (std::size_t at = 0; at < shape.rank; ++at) {
      const Extent& axis = tensor.shape[at];
      const std::int64_t size = shape.sizes[at];
      if (size < 0 || size > INT32_MAX) refuse("{} has a size of {}, outside [0, 2^31)", tensor.name, size);
      const std::int64_t expected = schema_.value_of(axis, sizes_);
      if (expected < 0 ? size < axis.plus : size != expected) refuse_shape(tensor, shape);
      if (expected >= 0) continue;
      assert(axis.times == 1 && axis.over == 1);
      sizes_.at(*axis.dimension) = size - axis.plus;
      found[found_count++] = *axis.dimension;
    }
    for (const std::size_t dimension : std::span(found).first(found_count))
      check_dimension(tensor, schema_.dimensions[dimension], sizes_.at(dimension));
  }

  void check_dimension(const TensorSchema& source, const Dimension& dimension, std::int64_t value) const {
    const auto must_be = [&](std::string_view rule) {
      refuse("{} has {} = {}, which must be {}", source.name, dimension.name, value, rule);
    };
    const auto is_it = [&](const Extent& choice) { return schema_.value_of(choice, sizes_) == value; };
    if (!dimension.choices.empty() && std::ranges::none_of(dimension.choices, is_it)) {
      std::vector<std::string> values;
      for (const Extent& choice : dimension.choices) values.push_back(std::to_string(schema_.value_of(choice, sizes_)));
      must_be(one_of(values));
    }
    if (dimension.step > 1 && (value == 0 || value % dimension.step != 0))
      must_be(fmt::format("a positive multiple of {}", dimension.step));
    if (value < dimension.least) must_be(fmt::format("at least {}", dimension.least));
    if (value > dimension.most) must_be(fmt::format("at most {}", dimension.most));
    if (dimension.holds != nullptr && !dimension.holds(sizes_)) must_be(dimension.rule);
  }

  // Returns the elements between one token and the next.
  std::int64_t check_stride(const TensorSchema& tensor, std::int64_t element_bytes, const AnyTensor& given) const {
    const std::int64_t dense = token_elements(given.shape), stride = stride_of(given);
    if (stride == dense) return 0;
    const auto must = [&](std::string_view rule) {
      refuse("{} has a stride of {}, but {}", tensor.name, stride, rule);
    };
    if (!tensor.is_per_token_input()) must("it must be dense");
    if (stride < dense) must(fmt::format("a token has {}", counted(dense, "element")));
    if (stride > INT32_MAX / element_bytes) must("it must be below 2^31 bytes");
    if (stride * element_bytes % tensor.alignment != 0)
      must(fmt::format("it must be a multiple of {}, to align each token", tensor.alignment / element_bytes));
    return stride - dense;
  }

  void check_storage(const TensorSchema& tensor, Type type, const AnyTensor& given) {
    std::int64_t bytes = bytes_of(type);
    for (const std::int64_t size : sizes_of(given.shape)) {
      if (__builtin_mul_overflow(bytes, size, &bytes)) refuse("{} has more than 2^63 bytes", tensor.name);
    }
    const std::int64_t tokens = given.shape.sizes[0];
    const std::uint64_t elements =
        tokens * token_elements(given.shape) + (tokens - 1) * check_stride(tensor, bytes_of(type), given);
    if (elements > given.capacity)
      refuse("{} has {}, but its buffer only {}", tensor.name, counted(elements, "element"), given.capacity);
    const std::uint64_t begin = given.data.address();
    if (begin == 0) refuse("{} is a null pointer", tensor.name);
    if ((begin & (tensor.alignment - 1)) != 0)
      refuse("{} is at {:#x}, but must be aligned to {} bytes", tensor.name, begin, tensor.alignment);

    const Region region{&tensor, begin, begin + elements * bytes_of(type)};
    for (const Region& other : std::span(regions_).first(region_count_)) {
      if (region.begin >= other.end || other.begin >= region.end) continue;
      const bool replaces =
          tensor.may_replace == other.tensor->name && region.begin == other.begin && region.end == other.end;
      if (!replaces && (tensor.is_written() || other.tensor->is_written()))
        refuse("{} overlaps {}", tensor.name, other.tensor->name);
    }
    regions_.at(region_count_++) = region;
  }

  // "x is [384], but must be [T = 3, 4, C]"
  [[noreturn]] void refuse_shape(const TensorSchema& tensor, const Shape& shape) const {
    std::vector<std::string> axes;
    for (const Extent& axis : tensor.shape) {
      const std::int64_t value = schema_.value_of(axis, sizes_);
      axes.push_back(axis.dimension && value >= 0 ? fmt::format("{} = {}", axis.text, value) : std::string(axis.text));
    }
    const std::string found = shape.rank == 0 ? "missing" : fmt::format("[{}]", fmt::join(sizes_of(shape), ", "));
    refuse("{} is {}, but must be [{}]{}", tensor.name, found, fmt::to_string(fmt::join(axes, ", ")),
           tensor.presence == Presence::UnlessBatch && shape.rank == 0 ? ", unless the tokens are a batch" : "");
  }

  template <typename... Values>
  [[noreturn]] void refuse(fmt::format_string<Values...> pattern, Values&&... values) const {
    throw Error(fmt::format("{}: {}", schema_.name, fmt::format(pattern, std::forward<Values>(values)...)));
  }

  const Schema& schema_;
  std::span<const std::byte> arguments_;
  Sizes sizes_;
  std::array<Region, kMostTensors> regions_;
  std::size_t region_count_ = 0;
};

}  // namespace

Sizes Schema::check(std::span<const std::byte> arguments) const {
  assert(arguments.size() == defaults.size());
  return Checker(*this, arguments).check(true);
}

Sizes Schema::check_inputs(std::span<const std::byte> arguments) const {
  return Checker(*this, arguments).check(false);
}

}  // namespace ptxkit::kernels
