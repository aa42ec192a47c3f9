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
      const auto given = load<AnyTensor>(arguments_, tensor.offset);
      if (!is_expected(tensor, given.is_given())) continue;
      check_shape(tensor, given.shape);
      if (std::ranges::count(sizes_of(given.shape), 0) == 0) check_storage(tensor, given);
    }
    for (const ScalarSchema& scalar : schema_.scalars) {
      if (scalar.least && load_scalar(arguments_, scalar) < *scalar.least)
        refuse("{} must be at least {}", scalar.name, *scalar.least);
    }
    for (std::size_t at = 0; at < schema_.dimensions.size(); ++at) {
      if (const auto derive = schema_.dimensions[at].derive) sizes_.at(at) = derive(sizes_);
    }
    return sizes_;
  }

 private:
  static constexpr std::size_t kMostTensors = 32;

  struct Region {
    const TensorSchema* tensor;
    std::uint64_t begin, end;
  };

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

  void check_storage(const TensorSchema& tensor, const AnyTensor& given) {
    std::int64_t bytes = bytes_of(tensor.type);
    std::uint64_t elements = 1;
    for (const std::int64_t size : sizes_of(given.shape)) {
      if (__builtin_mul_overflow(bytes, size, &bytes)) refuse("{} has more than 2^63 bytes", tensor.name);
      elements *= size;
    }
    if (elements > given.capacity)
      refuse("{} has {}, but its buffer only {}", tensor.name, counted(elements, "element"), given.capacity);
    const std::uint64_t begin = given.data.address();
    if (begin == 0) refuse("{} is a null pointer", tensor.name);
    if ((begin & (tensor.alignment - 1)) != 0)
      refuse("{} is at {:#x}, but must be aligned to {} bytes", tensor.name, begin, tensor.alignment);

    const Region region{&tensor, begin, begin + bytes};
    for (const Region& other : std::span(regions_).first(region_count_)) {
      if (region.begin >= other.end || other.begin >= region.end) continue;
      const bool replaces = tensor.may_replace == other.tensor->name && region.begin == other.begin;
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
    refuse("{} is {}, but must be [{}]", tensor.name, found, fmt::to_string(fmt::join(axes, ", ")));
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
