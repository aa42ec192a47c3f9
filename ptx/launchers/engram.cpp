#include "engram_lookup.ptx.h"
#include "hash_kernel.ptx.h"
#include "launchers/loaded_kernels.h"

namespace ptxkit::kernels {

void Library::engram_hash(const EngramHash& given, const Stream& stream) const {
  constexpr int kVectorColumns = 4;

  const Sizes size = check("engram_hash", given);
  const std::int64_t tokens = size["T"], layers = size["L"], tables = size["K"];
  if (tokens == 0 || layers == 0 || tables == 0) return;

  const std::uint64_t addresses =
      given.sizes.data.address() | given.offsets.data.address() | given.indices.data.address();
  const bool is_wide = tables % kVectorColumns == 0 && addresses % kWideBytes == 0;
  const auto& hash = kernels_->get(ptx::hash_kernel::engram_hash,
                                   VariantName("COLUMNS={} ORDER={}", is_wide ? kVectorColumns : 1, size["n"]));
  hash.launch({.grid = divide_up(tokens, hash.shape.threads), .stream = stream}, given.tokens.data,
              given.cu_seqlens.data, given.history.data, given.token_map.data, given.multipliers.data, given.sizes.data,
              given.offsets.data, given.indices.data, tokens, size["S"], layers, tables, given.pad_id,
              even_length(size), stride_bytes(given.tokens));
}

void Library::engram_lookup(const EngramLookup& given, const Stream& stream) const {
  constexpr std::int64_t kThreads = 256;
  constexpr int kRowsPerThread = 4;

  const Sizes size = check("engram_lookup", given);
  const std::int64_t count = size["T"] * size["J"];
  if (count == 0) return;
  check_strided_rows("engram_lookup: T J of indices", gap_bytes(given.indices), count);

  const std::int64_t pieces = size["E"] / kPiece;
  const Dim3 block(std::min(pieces, kThreads), std::max<std::int64_t>(kThreads / pieces, 1));
  kernels_->get(ptx::engram_lookup::engram_lookup)
      .kernel.launch({.grid = divide_up(count, kRowsPerThread * block.y), .block = block, .stream = stream},
                     given.indices.data, given.table.data, given.out.data, count, size["rows"], pieces, size["J"],
                     gap_bytes(given.indices));
}

}  // namespace ptxkit::kernels
