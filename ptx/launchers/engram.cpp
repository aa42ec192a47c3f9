#include "hash_kernel.ptx.h"
#include "launchers/loaded_kernels.h"
#include "launchers/tensor_checks.h"

namespace ptxkit::kernels {

void Library::engram_hash(const EngramHash& given, const Stream& stream) const {
  constexpr int kThreads = 256;
  constexpr int kVectorColumns = 4;

  TensorChecks check("engram_hash");
  Dimension tokens{"T"}, layers{"L"}, order{"n"}, tables{"K"}, vocabulary{"V"};
  check.narrow("tokens", given.tokens, {tokens});
  Dimension sequences = check.sequences(given.cu_seqlens, tokens);
  check.narrow("multipliers", given.multipliers, {layers, order});
  check.one_of(order, {2, 3, 4});
  Dimension ngrams{"n - 1", order - 1};
  if (given.history.is_given()) check.narrow("history", given.history, {sequences, ngrams});
  if (given.token_map.is_given()) {
    check.narrow("token_map", given.token_map, {vocabulary});
    check.within(vocabulary, 1);
  }
  check.narrow("sizes", given.sizes, {layers, ngrams, tables});
  check.require(layers * ngrams * tables <= INT32_MAX, "sizes", "have fewer than 2^31 tables");
  check.narrow("offsets", given.offsets, {layers, ngrams, tables});
  Dimension columns{"J", ngrams * tables};
  check.narrow("indices", given.indices, {layers, tokens, columns});
  check.require(given.pad_id >= 0, "pad_id", "not be negative");
  if (tokens == 0 || layers == 0 || tables == 0) return;

  const std::uint64_t addresses =
      given.sizes.data.address() | given.offsets.data.address() | given.indices.data.address();
  const bool is_wide = tables % kVectorColumns == 0 && addresses % TensorChecks::kWideBytes == 0;
  kernels_
      ->get(ptx::hash_kernel::engram_hash,
            VariantName("COLUMNS={} ORDER={}", is_wide ? kVectorColumns : 1, order.value))
      .launch({.grid = divide_up(tokens, kThreads), .block = kThreads, .stream = stream}, given.tokens.data,
              given.cu_seqlens.data, given.history.data, given.token_map.data, given.multipliers.data, given.sizes.data,
              given.offsets.data, given.indices.data, tokens, sequences, layers, tables, given.pad_id);
}

void Library::engram_lookup(const EngramLookup& given, const Stream& stream) const {
  constexpr std::int64_t kThreads = 256;
  constexpr int kRowsPerThread = 4;

  TensorChecks check("engram_lookup");
  Dimension tokens{"T"}, columns{"J"}, rows{"rows"}, width{"E"};
  check.narrow("indices", given.indices, {tokens, columns});
  check.wide("table", given.table, {rows, width});
  check.multiple_of(width, kPiece);
  check.wide("out", given.out, {tokens, columns, width});
  const std::int64_t count = tokens * columns;
  if (count == 0) return;

  const std::int64_t pieces = width / kPiece;
  const Dim3 block(std::min(pieces, kThreads), std::max<std::int64_t>(kThreads / pieces, 1));
  kernels_->get(ptx::hash_kernel::engram_lookup)
      .launch({.grid = divide_up(count, kRowsPerThread * block.y), .block = block, .stream = stream},
              given.indices.data, given.table.data, given.out.data, count, rows, pieces);
}

}  // namespace ptxkit::kernels
