#include <fmt/format.h>

#include <algorithm>

#include "schemas/builder.h"

namespace ptxkit::kernels {
namespace {

void check_ids(const Contents& contents, const Sizes& size) {
  const bool is_mapped = size.has("token_map");
  const std::int64_t last_id = is_mapped ? size["V"] - 1 : INT32_MAX;
  const std::string_view reason = is_mapped ? ", to index token_map" : "";
  const std::int64_t largest_given = std::max(check_range(contents, "tokens", 0, last_id, reason),
                                              check_range(contents, "history", INT32_MIN, last_id, reason));
  const std::int64_t largest_mapped = check_range(contents, "token_map", 0, INT32_MAX);
  const auto largest = std::max<std::int64_t>({is_mapped ? largest_mapped : largest_given, contents("pad_id")[0], 1});
  check_range(contents, "multipliers", 1, INT64_MAX / largest,
              fmt::format(", so that its product with the id {} is in (0, 2^63)", largest));
}

void check_tables(const Contents& contents, const Sizes& /*size*/) {
  check_range(contents, "sizes", 1, INT32_MAX);
  check_range(contents, "offsets", 0, INT32_MAX);
  const std::vector<std::int64_t> sizes = contents("sizes");
  const std::vector<std::int64_t> offsets = contents("offsets");
  for (std::size_t at = 0; at < sizes.size(); ++at) {
    if (offsets[at] + sizes[at] - 1 > INT32_MAX)
      throw Error(fmt::format("by sizes and offsets, table {} ends past row 2^31", at));
  }
}

Draw any_id(const Sizes& size) { return uniform(0, size["V"] - 1); }

// The switch `rows` is about how many a sample's tables have.
double table_rows(const Sizes& size) { return std::max<std::int64_t>(size["rows"], 1); }

Schema engram_hash() {
  const EngramHash given;
  Operation op("engram_hash", &Library::engram_hash, given, "hash_kernel.ptx", "Engram's n-gram hashes");
  op.one_of("n", "2, 3, 4");
  op.size({.name = "V", .least = 1, .sampled_as = op.extents("129280").front()});
  op.size({.name = "K", .rule = "such that L (n - 1) K < 2^31", .holds = [](const Sizes& size) {
             return 1.0 * size["L"] * (size["n"] - 1) * size["K"] <= INT32_MAX;
           }});
  op.size({.name = "J", .rule = "(n - 1) K", .factors = op.extents("n - 1, K")});
  op.input("tokens", given.tokens, "T").narrow().drawn(any_id).checked_by(check_ids);
  op.sequences(given.cu_seqlens, given.batch);
  op.input("multipliers", given.multipliers, "L, n").narrow().drawn([](const Sizes& size) {
    const std::int64_t most = INT64_MAX / size["V"];
    return uniform(0.5 * most, most);
  });
  op.input("history", given.history, "S, n - 1").narrow().optional().drawn([](const Sizes& size) {
    return uniform(-0.5 * size["V"], size["V"] - 1);
  });
  op.input("token_map", given.token_map, "V").narrow().optional().drawn(any_id);
  op.input("sizes", given.sizes, "L, n - 1, K").narrow().checked_by(check_tables).drawn([](const Sizes& size) {
    return uniform(std::max(0.99 * table_rows(size), 1.0), table_rows(size));
  });
  op.input("offsets", given.offsets, "L, n - 1, K").narrow().drawn([](const Sizes& size) {
    return uniform(0, INT32_MAX - table_rows(size));
  });
  op.scalar("pad_id", given.pad_id).at_least(0).sampled([](const Sizes&) { return 2.0; });
  op.output("indices", given.indices, "L, T, J").narrow();
  op.benchmarks = {"T=16384 S=8 L=2 n=3 K=8 rows=646400", "T=1048576 S=512 L=2 n=3 K=8 rows=646400"};
  op.counted_runs = {{"T=2048 S=2 L=2 n=3 K=8 rows=646400", "tokens indices"}};
  return op.finish();
}

Schema engram_lookup() {
  const EngramLookup given;
  Operation op("engram_lookup", &Library::engram_lookup, given, "engram_lookup.ptx", "the rows that the hashes select");
  op.size({.name = "E", .step = 8});
  op.input("indices", given.indices, "T, J").narrow().drawn([](const Sizes& size) {
    const int beyond = size["harsh"] != 0 ? 3 : 0;
    return uniform(-beyond, size["rows"] - 1 + beyond);
  });
  op.input("table", given.table, "rows, E").gathered_into("out");
  op.output("out", given.out, "T, J, E");
  op.benchmarks = {"T=16384 J=16 E=64 rows=8000000", "T=16384 J=24 E=256 rows=4000000"};
  op.counted_runs = {{"T=64 J=16 E=64 rows=1024", "indices table out"}};
  return op.finish();
}

}  // namespace

std::vector<Schema> engram_schemas() { return {engram_hash(), engram_lookup()}; }

}  // namespace ptxkit::kernels
