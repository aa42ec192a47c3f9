#include "operations/sampler.h"

#include <random>

namespace ptxkit::harness {
namespace {

using kernels::Draw;
using kernels::Sizes;

// Larger tensors repeat, since drawing gigabytes would take longer than any benchmark. A prime lines up with no row.
constexpr std::size_t kPeriod = 1'048'583;

std::uint64_t bits_as(Type type, double value) {
  const auto single = static_cast<float>(value);
  return type == Type::BF16 ? kernels::Bf16::from(single).bits : std::bit_cast<std::uint32_t>(single);
}

template <typename Next>
void fill_repeating(Array& array, Next next) {
  const std::size_t bytes = Array::bytes_for(array.type, array.shape);
  const std::size_t drawn = std::min(bytes, kPeriod * bytes_of(array.type));
  array.bytes.reserve(bytes);
  while (array.bytes.size() < drawn) array.append(next());
  array.bytes.resize(bytes);
  for (std::size_t at = drawn; at < bytes; at += drawn)
    std::copy_n(array.bytes.begin(), std::min(drawn, bytes - at), array.bytes.begin() + at);
}

std::vector<std::uint64_t> sequence_bounds(const Sizes& size, std::mt19937_64& engine) {
  const std::uint64_t tokens = size["T"];
  const std::uint64_t count = size["S"];
  std::vector<std::uint64_t> bounds;
  for (std::uint64_t at = 0; at <= count; ++at) {
    const bool is_random = size["ragged"] != 0 && at > 0 && at < count;
    const bool closes_an_empty_one = is_random && at == 2;
    bounds.push_back(closes_an_empty_one ? bounds.back() : is_random ? engine() % (tokens + 1) : tokens * at / count);
  }
  std::ranges::sort(bounds);
  return bounds;
}

void draw_into(Array& array, Draw draw, const Sizes& size, std::mt19937_64& engine) {
  if (draw.kind == Draw::Kind::SequenceBounds) {
    for (const std::uint64_t bound : sequence_bounds(size, engine)) array.append(bound);
  } else if (draw.kind == Draw::Kind::Slots) {
    for (std::int64_t token = 0; token < size["T"]; ++token) array.append(token == 0 ? -1 : size["S"] - 1 - token);
  } else if (draw.kind == Draw::Kind::Normal) {
    std::normal_distribution<double> numbers(draw.first, draw.second);
    fill_repeating(array, [&] { return bits_as(array.type, numbers(engine)); });
  } else if (is_integer(array.type)) {
    std::uniform_int_distribution numbers(static_cast<std::int64_t>(draw.first),
                                          static_cast<std::int64_t>(draw.second));
    fill_repeating(array, [&] { return numbers(engine); });
  } else {
    std::uniform_real_distribution<double> numbers(draw.first, draw.second);
    fill_repeating(array, [&] { return bits_as(array.type, numbers(engine)); });
  }
}

const kernels::TensorSchema& tensor_named(const kernels::Schema& schema, std::string_view name) {
  return *std::ranges::find(schema.tensors, name, &kernels::TensorSchema::name);
}

bool is_drawn(const kernels::Schema& schema, const kernels::TensorSchema& tensor, const Sizes& size) {
  using enum kernels::Presence;
  if (tensor.presence == WithLeader) return is_drawn(schema, tensor_named(schema, tensor.leader), size);
  if (tensor.presence == UnlessBatch) return size["batch"] == 0;
  if (tensor.presence != Optional) return tensor.presence == Required;
  return tensor.sample_switch.empty() ? size["bare"] == 0 : size[tensor.sample_switch] != 0;
}

}  // namespace

Source sample(const kernels::Schema& schema, std::string_view text) {
  Source source{[&schema, text = std::string(text)](const std::string& name) -> std::optional<Array> {
    const Sizes size = schema.sample_sizes(text);
    const kernels::TensorSchema& tensor = tensor_named(schema, name);
    if (!is_drawn(schema, tensor, size)) return std::nullopt;
    const kernels::Shape shape = schema.shape_of(tensor, size);
    Array array{size["bf16"] != 0 && tensor.takes(Type::BF16) ? Type::BF16 : tensor.type,
                {shape.sizes.begin(), shape.sizes.begin() + shape.rank}};
    std::seed_seq seeds{size["seed"], std::int64_t{&tensor - schema.tensors.data()}};
    std::mt19937_64 engine(seeds);
    draw_into(array, tensor.draw(size), size, engine);
    return array;
  }};
  const Sizes size = schema.sample_sizes(text);
  for (const kernels::ScalarSchema& scalar : schema.scalars)
    source.scalars.emplace(scalar.name, size.has(scalar.name) ? size[scalar.name] : scalar.sample(size));
  if (size["batch"] != 0) source.scalars.emplace("batch", size["S"]);
  return source;
}

}  // namespace ptxkit::harness
