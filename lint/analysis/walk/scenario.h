// What a walk takes as given, beyond the function's own text.
#pragma once

#include <optional>

#include "ptxkit/isa/module.h"

namespace ptxkit::lint {

struct Scenario {
  std::optional<isa::Extent> block;           ///< In place of the function's directives.
  std::optional<std::uint64_t> shared_bytes;  ///< Dynamic.
  /// With a guess, the walk is *directed*: integer parameters have this value, and each block's index is known. So
  /// branches are decided, loops run to their ends, and the stages and parities of rings are numbers.
  std::optional<std::int64_t> guess;
  isa::Extent cluster{1, 1, 1};
  std::uint32_t blocks = 1;     ///< The whole grid of a directed walk. They are walked one after the other.
  bool decides_bounds = false;  ///< The guess also says which threads pass `tid < n`.
  /// Of a counted loop in a directed walk. After 70, a ring of 16 stages has been round twice.
  std::uint32_t most_trips = 70;

  [[nodiscard]] std::uint32_t cluster_size() const { return cluster[0] * cluster[1] * cluster[2]; }
};

/// The instructions of callees that one walk may follow.
inline constexpr std::uint32_t kMostCalledSteps = 20'000;

/// In a directed walk, an offset in shared memory has its block's number, plus 1, from this bit on.
inline constexpr unsigned kBlockShift = 24;

constexpr std::int64_t offset_of_blocks(std::int64_t count) { return count << kBlockShift; }

/// -1 if it names none.
constexpr std::int64_t block_named_by(std::int64_t offset) { return ((offset >> (kBlockShift - 1)) + 1) / 2 - 1; }

}  // namespace ptxkit::lint
