#include "ptx/reference/reference.h"

namespace ptxkit::test::reference {
namespace {

void engram_hash(Problem& given) {
  const std::vector<std::int64_t>& bounds = given["cu_seqlens"].integers;
  const auto tokens = static_cast<std::int64_t>(given["tokens"].width());
  const auto order = static_cast<std::int64_t>(given["multipliers"].width());
  const Index tables = given["sizes"].width();
  const auto id_before = [&](std::int64_t token, std::int64_t back) -> std::int64_t {
    const auto sequence = std::ranges::upper_bound(bounds, token) - bounds.begin() - 1;
    const std::int64_t missing = bounds[sequence] - (token - back);
    const std::int64_t id = missing <= 0           ? given["tokens"].integers[token - back]
                            : given.has("history") ? given["history"].integers[sequence * (order - 1) + missing - 1]
                                                   : -1;
    if (id < 0) return static_cast<std::int64_t>(given.scalar("pad_id"));
    return given.has("token_map") ? given["token_map"].integers[id] : id;
  };
  auto result = given["indices"].data.begin();
  for (Index layer = 0; layer < given["sizes"].shape[0]; ++layer) {
    for (std::int64_t token = 0; token < tokens; ++token) {
      std::int64_t mix = 0;
      for (std::int64_t back = 0; back < order; ++back) {
        mix ^= id_before(token, back) * given["multipliers"].integers[layer * order + back];
        for (Index table = 0; back > 0 && table < tables; ++table) {
          const Index at = (layer * (order - 1) + back - 1) * tables + table;
          *result++ = static_cast<double>(mix % given["sizes"].integers[at] + given["offsets"].integers[at]);
        }
      }
    }
  }
}

void engram_lookup(Problem& given) {
  Values& table = given["table"];
  auto target = given["out"].data.begin();
  for (const std::int64_t row : given["indices"].integers) {
    if (row >= 0 && static_cast<Index>(row) < table.shape[0])
      std::copy_n(&table[row * table.width()], table.width(), target);
    target += static_cast<std::int64_t>(table.width());
  }
}

const bool kHasEngramHash = add({
    .operation = "engram_hash",
    .compute = engram_hash,
    .tolerances = {{"indices", kExact}},
    .trials = {"T=1000 S=8 L=2 n=3 K=8 rows=646400 ragged=1", "T=1 S=1 L=1 n=2 K=1 rows=1 bare=1",
               "T=258 S=200 L=3 n=4 K=5 rows=2147483647 ragged=1", "T=9 S=9 L=7 n=3 K=21 rows=3",
               "T=66000 S=3 L=1 n=2 K=4 rows=65536 bare=1", "T=300 S=5 L=1 n=4 K=4 rows=90000000 bare=1"},
});

const bool kHasEngramLookup = add({
    .operation = "engram_lookup",
    .compute = engram_lookup,
    .tolerances = {{"out", kExact}},
    .trials = {"T=40 J=24 E=256 rows=500", "T=66000 J=1 E=8 rows=9 harsh=1", "T=7 J=3 E=104 rows=9 harsh=1",
               "T=5 J=1 E=2056 rows=3"},
    .huge_trials = {"T=131200 J=16 E=1024 rows=1000"},
});

}  // namespace
}  // namespace ptxkit::test::reference
