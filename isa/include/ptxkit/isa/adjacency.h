#pragma once

#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace ptxkit::isa {

/// A list of values for each of the keys 0, 1, ..., all in one array.
template <typename Value = std::uint32_t>
class Adjacency {
 public:
  using Entry = std::pair<std::uint32_t, Value>;

  Adjacency() = default;

  /// Each key's values keep the order of `entries`.
  Adjacency(std::size_t keys, const std::vector<Entry>& entries) : starts_(keys + 2), values_(entries.size()) {
    for (const Entry& entry : entries) ++starts_[entry.first + 2];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (const Entry& entry : entries) values_[starts_[entry.first + 1]++] = entry.second;
  }

  std::span<const Value> operator[](std::size_t key) const {
    return {values_.data() + starts_[key], values_.data() + starts_[key + 1]};
  }

 private:
  std::vector<std::uint32_t> starts_;
  std::vector<Value> values_;
};

}  // namespace ptxkit::isa
