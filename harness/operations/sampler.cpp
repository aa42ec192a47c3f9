#include "operations/sampler.h"

#include "ptxkit/support/text.h"

namespace ptxkit::harness {
namespace {

// Larger tensors repeat, since drawing gigabytes would take longer than any benchmark. A prime lines up with no row.
constexpr std::size_t kPeriod = 1'048'583;

std::uint64_t bits_as(Type type, double value) {
  const auto single = static_cast<float>(value);
  return type == Type::BF16 ? kernels::Bf16::from(single).bits : std::bit_cast<std::uint32_t>(single);
}

}  // namespace

Sizes::Sizes(std::string_view text) {
  for (const std::string_view setting : split(text, " ")) {
    const std::vector<std::string_view> sides = split(setting, "=");
    values_.emplace(sides.at(0), std::stoull(std::string(sides.at(1))));
  }
}

std::uint64_t Sizes::operator[](std::string_view name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? 0 : found->second;
}

template <typename Draw>
void Sampler::fill(const std::string& name, Type type, Shape shape, Draw draw) {
  const std::size_t bytes = Array::bytes_for(type, shape);
  const std::size_t drawn = std::min(bytes, kPeriod * bytes_of(type));
  Array& array = tensors_[name] = {type, std::move(shape)};
  array.bytes.reserve(bytes);
  while (array.bytes.size() < drawn) array.append(draw());
  array.bytes.resize(bytes);
  for (std::size_t at = drawn; at < bytes; at += drawn)
    std::copy_n(array.bytes.begin(), std::min(drawn, bytes - at), array.bytes.begin() + at);
}

void Sampler::normal(const std::string& name, Type type, Shape shape, double mean, double deviation) {
  std::normal_distribution<double> distribution(mean, deviation);
  fill(name, type, std::move(shape), [&] { return bits_as(type, distribution(engine_)); });
}

void Sampler::uniform(const std::string& name, Type type, Shape shape, double least, double most) {
  std::uniform_real_distribution<double> distribution(least, most);
  fill(name, type, std::move(shape), [&] { return bits_as(type, distribution(engine_)); });
}

void Sampler::integers(const std::string& name, Type type, Shape shape, std::int64_t least, std::int64_t most) {
  std::uniform_int_distribution<std::int64_t> distribution(least, most);
  fill(name, type, std::move(shape), [&] { return distribution(engine_); });
}

void Sampler::list(const std::string& name, Shape shape, std::span<const std::int32_t> values) {
  const std::span bytes = std::as_bytes(values);
  tensors_[name] = {Type::S32, std::move(shape), {bytes.begin(), bytes.end()}};
}

void Sampler::sequences() {
  const std::uint64_t tokens = sizes["T"];
  const std::uint64_t count = sizes["S"];
  std::vector<std::int32_t> bounds;
  for (std::uint64_t at = 0; at <= count; ++at) {
    const bool is_random = sizes["ragged"] != 0 && at > 0 && at < count;
    const bool closes_an_empty_one = is_random && at == 2;
    bounds.push_back(closes_an_empty_one ? bounds.back() : is_random ? engine_() % (tokens + 1) : tokens * at / count);
  }
  std::ranges::sort(bounds);
  list("cu_seqlens", {count + 1}, bounds);
}

Source Sampler::take() {
  const auto hand_over = [tensors = std::make_shared<ByName<Array>>(std::move(tensors_))](const std::string& name) {
    auto found = tensors->extract(name);
    return found.empty() ? std::nullopt : std::optional(std::move(found.mapped()));
  };
  return {hand_over, std::move(scalars_)};
}

}  // namespace ptxkit::harness
