#include "schemas/builder.h"

#include <fmt/format.h>

#include <algorithm>

#include "ptxkit/support/text.h"

namespace ptxkit::kernels {
namespace {

void check_cu_seqlens(const Contents& contents, const Sizes& size) {
  const std::vector<std::int64_t> bounds = contents("cu_seqlens");
  if (bounds.empty()) return;
  if (bounds.front() != 0 || bounds.back() != size["T"])
    throw Error(fmt::format("cu_seqlens must start at 0 and end at T = {}", size["T"]));
  if (const auto fall = std::ranges::is_sorted_until(bounds); fall != bounds.end())
    throw Error(fmt::format("cu_seqlens falls from {} to {} at element {}", fall[-1], *fall, fall - bounds.begin()));
}

}  // namespace

std::int64_t check_range(const Contents& contents, std::string_view name, std::int64_t least, std::int64_t most,
                         std::string_view reason) {
  std::int64_t largest = least;
  std::size_t at = 0;
  for (const std::int64_t value : contents(name)) {
    if (value < least || value > most) {
      throw Error(fmt::format("element {} of {} is {}, but must be at {} {}{}", at, name, value,
                              value < least ? "least" : "most", value < least ? least : most, reason));
    }
    largest = std::max(largest, value);
    ++at;
  }
  return largest;
}

TensorOptions TensorOptions::drawn(Draw usual, Draw harsh) {
  tensor.draw = [=](const Sizes& size) { return size["harsh"] != 0 ? harsh : usual; };
  return *this;
}

void ScalarOptions::harsh(double value) {
  scalar.sample = [value, usual = scalar.default_value](const Sizes& size) {
    return size["harsh"] != 0 ? value : usual;
  };
}

void SchemaBuilder::size(const Dimension& dimension) {
  const std::size_t at = index_of(dimension.name);
  dimensions[at] = dimension;
}

std::vector<Extent> SchemaBuilder::extents(std::string_view list) {
  std::vector<Extent> all;
  for (std::string_view text : split(list, ",")) {
    text.remove_prefix(text.find_first_not_of(' '));
    Extent& extent = all.emplace_back(Extent{text});
    const auto has = [&](char sign) { return text.find(sign) != std::string_view::npos; };
    const std::vector<std::string_view> words = split(text, " +-/");
    for (const std::string_view word : words) {
      if (word.find_first_of("0123456789") != 0) {
        extent.dimension = index_of(word);
        continue;
      }
      const std::int64_t number = std::stoll(std::string(word));
      std::int64_t& part = has('/')                                    ? extent.over
                           : has('+') || has('-') || words.size() == 1 ? extent.plus
                                                                       : extent.times;
      part = has('-') ? -number : number;
    }
  }
  return all;
}

void SchemaBuilder::sequences(const Tensor<const std::int32_t>& bounds, const std::optional<std::int64_t>& batch) {
  size({.name = "S", .rule = "positive if T is", .holds = [](const Sizes& of) { return of["S"] > 0 || of["T"] == 0; }});
  input("cu_seqlens", bounds, "S + 1").narrow().drawn({Draw::Kind::SequenceBounds}).checked_by(check_cu_seqlens);
  tensors.back().presence = Presence::UnlessBatch;
  batch_offset = offset_of(&batch);
}

std::size_t SchemaBuilder::offset_of(const void* field) const {
  const std::size_t offset = static_cast<const std::byte*>(field) - arguments_;
  assert(offset < defaults.size());
  return offset;
}

std::size_t SchemaBuilder::index_of(std::string_view dimension) {
  const std::size_t at = std::ranges::find(dimensions, dimension, &Dimension::name) - dimensions.begin();
  if (at == dimensions.size()) dimensions.push_back({dimension});
  return at;
}

TensorOptions SchemaBuilder::add(std::string_view tensor, Direction direction, Type type, std::size_t offset,
                                 std::string_view shape) {
  assert(direction == Direction::Output || tensors.empty() || tensors.back().direction != Direction::Output);
  tensors.push_back({tensor, direction, type, extents(shape), offset});
  return {tensors.back()};
}

ScalarOptions SchemaBuilder::add(std::string_view scalar_name, Type type, std::size_t offset, double default_value) {
  scalars.push_back({scalar_name, type, offset, default_value, {}, [=](const Sizes&) { return default_value; }});
  return {scalars.back()};
}

}  // namespace ptxkit::kernels
