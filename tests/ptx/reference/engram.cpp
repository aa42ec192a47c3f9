#include "ptx/reference/reference.h"

namespace ptxkit::test::reference {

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

}  // namespace ptxkit::test::reference
