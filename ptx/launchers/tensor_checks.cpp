#include "launchers/tensor_checks.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "ptxkit/diagnostics/diagnostic.h"
#include "ptxkit/support/text.h"

namespace ptxkit::kernels {
namespace {

std::span<const std::int64_t> sizes_of(const Shape& shape) {
  return std::span(shape.sizes).first(std::min(shape.rank, Shape::kMaxRank));
}

// "[T = 3, 4, C]"
std::string describe(TensorChecks::Axes axes) {
  std::vector<std::string> parts;
  for (const auto& [size, dimension] : axes) {
    if (size >= 0) parts.push_back(std::to_string(size));
    if (dimension == nullptr) continue;
    parts.emplace_back(dimension->name);
    if (dimension->value >= 0) parts.back() += fmt::format(" = {}", dimension->value);
  }
  return fmt::format("[{}]", fmt::join(parts, ", "));
}

}  // namespace

void TensorChecks::match(std::string_view name, const Shape& shape, Axes axes) const {
  const auto is_there = [](const Axis& axis) { return axis.size >= 0 || axis.dimension != nullptr; };
  bool fits = shape.rank == static_cast<std::size_t>(std::ranges::count_if(axes, is_there));
  const auto* size = shape.sizes.begin();
  for (const Axis& axis : axes) {
    if (!fits || !is_there(axis)) continue;
    if (*size < 0 || *size > INT32_MAX) refuse(name, "has a size of", fmt::format("{}, outside [0, 2^31)", *size));
    if (axis.dimension != nullptr && axis.dimension->value < 0) *axis.dimension = {axis.dimension->name, *size, name};
    fits = *size++ == (axis.dimension != nullptr ? axis.dimension->value : axis.size);
  }
  if (fits) return;
  const std::string found = shape.rank == 0 ? "missing" : fmt::format("[{}]", fmt::join(sizes_of(shape), ", "));
  refuse(name, "is", fmt::format("{}, but must be {}", found, describe(axes)));
}

void TensorChecks::check(Region region, const Shape& shape, Axes axes, Storage storage) {
  match(region.name, shape, axes);
  if (std::ranges::count(sizes_of(shape), 0) > 0) return;
  std::int64_t bytes = storage.element_bytes;
  for (const std::int64_t size : sizes_of(shape)) {
    if (__builtin_mul_overflow(bytes, size, &bytes)) refuse(region.name, "has", "more than 2^63 bytes");
  }
  region.bytes = bytes;
  if (const std::uint64_t elements = region.bytes / storage.element_bytes; elements > storage.capacity)
    refuse(region.name, "has",
           fmt::format("{}, but its buffer only {}", counted(elements, "element"), storage.capacity));
  if (region.address == 0) refuse(region.name, "is", "a null pointer");
  if (region.address % storage.alignment != 0)
    refuse(region.name, "is at",
           fmt::format("{:#x}, but must be aligned to {} bytes", region.address, storage.alignment));
  keep_apart(region);
}

void TensorChecks::keep_apart(const Region& region) {
  for (const Region& other : std::span(regions_).first(region_count_)) {
    const bool overlaps = region.address < other.address + other.bytes && other.address < region.address + region.bytes;
    const bool replaces = region.may_replace == other.name && region.address == other.address;
    if (overlaps && !replaces && (region.is_written || other.is_written)) refuse(region.name, "overlaps", other.name);
  }
  regions_.at(region_count_++) = region;
}

Dimension TensorChecks::sequences(const Tensor<const std::int32_t>& cu_seqlens, std::int64_t tokens) {
  Dimension bounds{"S + 1"};
  narrow("cu_seqlens", cu_seqlens, {bounds});
  within(bounds, tokens == 0 ? 1 : 2);
  return {"S", bounds - 1, bounds.source};
}

void TensorChecks::one_of(const Dimension& dimension, std::initializer_list<std::int64_t> values) const {
  if (std::ranges::count(values, dimension.value) > 0) return;
  std::vector<std::string> choices;
  for (const std::int64_t value : values) choices.push_back(std::to_string(value));
  refuse(dimension, ptxkit::one_of(choices));
}

void TensorChecks::within(const Dimension& dimension, std::int64_t least, std::int64_t most) const {
  if (dimension < least) refuse(dimension, fmt::format("at least {}", least));
  if (dimension > most) refuse(dimension, fmt::format("at most {}", most));
}

void TensorChecks::multiple_of(const Dimension& dimension, std::int64_t step) const {
  if (dimension == 0 || dimension % step != 0) refuse(dimension, fmt::format("a positive multiple of {}", step));
}

void TensorChecks::refuse(std::string_view subject, std::string_view verb, std::string_view rest) const {
  throw Error(fmt::format("{}: {} {} {}", operation_, subject, verb, rest));
}

void TensorChecks::refuse(const Dimension& dimension, std::string_view rule) const {
  refuse(dimension.source, "has", fmt::format("{} = {}, which must be {}", dimension.name, dimension.value, rule));
}

}  // namespace ptxkit::kernels
