#include "operations/contents.h"

#include <fmt/format.h>

namespace ptxkit::harness {
namespace {

// Returns the largest, or `least` if there is none.
std::int64_t check_range(const Operands& operands, std::string_view name, std::int64_t least, std::int64_t most,
                         std::string_view reason = {}) {
  std::int64_t largest = least;
  std::size_t at = 0;
  for (const std::int64_t value : operands.integers(name)) {
    if (value < least || value > most) {
      throw Error(fmt::format("element {} of {} is {}, but must be at {} {}{}", at, name, value,
                              value < least ? "least" : "most", value < least ? least : most, reason));
    }
    largest = std::max(largest, value);
    ++at;
  }
  return largest;
}

}  // namespace

void check_cu_seqlens(const Operands& operands, std::int64_t tokens) {
  const std::vector<std::int64_t> bounds = operands.integers("cu_seqlens");
  if (bounds.empty() || bounds.front() != 0 || bounds.back() != tokens)
    throw Error(fmt::format("cu_seqlens must start at 0 and end at T = {}", tokens));
  if (const auto fall = std::ranges::is_sorted_until(bounds); fall != bounds.end())
    throw Error(fmt::format("cu_seqlens falls from {} to {} at element {}", fall[-1], *fall, fall - bounds.begin()));
}

void check_slots(const Operands& operands, std::int64_t states) {
  check_range(operands, "slots", INT32_MIN, states - 1, ", the last state");
  std::set<std::int64_t> taken;
  for (const std::int64_t slot : operands.integers("slots")) {
    if (slot >= 0 && !taken.insert(slot).second) throw Error(fmt::format("slots names the state {} twice", slot));
  }
}

void check_engram(const Operands& operands, const kernels::EngramHash& arguments) {
  check_cu_seqlens(operands, arguments.tokens.shape.sizes[0]);
  const bool is_mapped = arguments.token_map.is_given();
  const std::int64_t last_id = is_mapped ? arguments.token_map.shape.sizes[0] - 1 : INT32_MAX;
  const std::string_view reason = is_mapped ? ", to index token_map" : "";
  const std::int64_t largest_given = std::max(check_range(operands, "tokens", 0, last_id, reason),
                                              check_range(operands, "history", INT32_MIN, last_id, reason));
  const std::int64_t largest_mapped = check_range(operands, "token_map", 0, INT32_MAX);
  const auto largest = std::max<std::int64_t>({is_mapped ? largest_mapped : largest_given, arguments.pad_id, 1});
  check_range(operands, "multipliers", 1, INT64_MAX / largest,
              fmt::format(", so that its product with the id {} is in (0, 2^63)", largest));

  check_range(operands, "sizes", 1, INT32_MAX);
  check_range(operands, "offsets", 0, INT32_MAX);
  const std::vector<std::int64_t> sizes = operands.integers("sizes");
  const std::vector<std::int64_t> offsets = operands.integers("offsets");
  for (std::size_t at = 0; at < std::min(sizes.size(), offsets.size()); ++at) {
    if (offsets[at] + sizes[at] - 1 > INT32_MAX)
      throw Error(fmt::format("by sizes and offsets, table {} ends past row 2^31", at));
  }
}

}  // namespace ptxkit::harness
