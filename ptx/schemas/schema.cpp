#include <fmt/format.h>

#include <fmt/ranges.h>
#include <charconv>

#include <algorithm>

#include "ptxkit/support/text.h"
#include "schemas/builder.h"

namespace ptxkit::kernels {

const std::vector<Schema>& all_schemas() {
  static const std::vector<Schema> all = [] {
    std::vector<Schema> schemas;
    for (const auto family : {mamba_schemas, mhc_schemas, engram_schemas, oja_schemas})
      std::ranges::move(family(), std::back_inserter(schemas));
    return schemas;
  }();
  return all;
}

const Schema& schema_named(std::string_view name) {
  const auto found = std::ranges::find(all_schemas(), name, &Schema::name);
  if (found != all_schemas().end()) return *found;
  std::vector<std::string_view> names;
  for (const Schema& schema : all_schemas()) names.push_back(schema.name);
  const std::string near = did_you_mean(name, names);
  throw Error(fmt::format("there is no operation {}; {}", quote(name),
                          near.empty() ? fmt::format("there are {}", fmt::join(names, ", ")) : near));
}

std::int64_t Sizes::operator[](std::string_view name) const {
  for (const auto& [each, value] : std::span(entries_).first(count_)) {
    if (each == name) return value;
  }
  return 0;
}

bool Sizes::has(std::string_view name) const {
  return std::ranges::any_of(std::span(entries_).first(count_), [&](const auto& each) { return each.first == name; });
}

std::optional<std::size_t> TensorSchema::token_axis() const {
  const auto found = std::ranges::find(shape, "T", &Extent::text);
  return found == shape.end() ? std::nullopt : std::optional<std::size_t>(found - shape.begin());
}

std::int64_t Schema::product_of(std::span<const Extent> factors, const Sizes& sizes) const {
  std::int64_t product = 1;
  for (const Extent& factor : factors) product *= value_of(factor, sizes);
  return product;
}

std::int64_t Schema::value_of(const Extent& extent, const Sizes& sizes) const {
  if (!extent.dimension) return extent.plus;
  const std::vector<Extent>& factors = dimensions[*extent.dimension].factors;
  const std::int64_t value = factors.empty() ? sizes.at(*extent.dimension) : product_of(factors, sizes);
  return value < 0 ? -1 : (extent.over == 1 ? value : value / extent.over) * extent.times + extent.plus;
}

Shape Schema::shape_of(const TensorSchema& tensor, const Sizes& sizes) const {
  Shape shape;
  for (const Extent& axis : tensor.shape) shape.sizes.at(shape.rank++) = value_of(axis, sizes);
  return shape;
}

Sizes Schema::sample_sizes(std::string_view text) const {
  Sizes sizes;
  for (const Dimension& dimension : dimensions) sizes.add(dimension.name, -1);
  for (const std::string_view setting : split(text, " ")) {
    const std::vector<std::string_view> sides = split(setting, "=");
    std::int32_t value = -1;
    if (sides.size() != 2 || std::from_chars(sides[1].begin(), sides[1].end(), value).ptr != sides[1].end() ||
        value < 0)
      throw Error(fmt::format("a size is written as in T=64, not {}", quote(setting)));
    const auto named = std::ranges::find(dimensions, sides[0], &Dimension::name);
    if (named == dimensions.end()) sizes.add(sides[0], value);
    if (named != dimensions.end()) sizes.at(named - dimensions.begin()) = value;
  }
  for (std::size_t at = 0; at < dimensions.size(); ++at) {
    const Dimension& dimension = dimensions[at];
    if (sizes.at(at) >= 0) continue;
    sizes.at(at) = !dimension.factors.empty()  ? product_of(dimension.factors, sizes)
                   : dimension.sampled_as      ? value_of(*dimension.sampled_as, sizes)
                   : dimension.choices.empty() ? std::max(dimension.least, dimension.step)
                                               : value_of(dimension.choices.front(), sizes);
  }
  return sizes;
}

double load_scalar(std::span<const std::byte> arguments, const ScalarSchema& scalar) {
  if (scalar.type == Type::F32) return load<float>(arguments, scalar.offset);
  if (scalar.type == Type::U32) return load<std::uint32_t>(arguments, scalar.offset);
  return load<std::int32_t>(arguments, scalar.offset);
}

void store_scalar(std::span<std::byte> arguments, const ScalarSchema& scalar, double value) {
  if (scalar.type == Type::F32) return store(arguments, scalar.offset, static_cast<float>(value));
  store(arguments, scalar.offset, static_cast<std::uint32_t>(static_cast<std::int64_t>(value)));
}

}  // namespace ptxkit::kernels
