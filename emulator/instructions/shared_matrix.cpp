#include "instructions/shared_matrix.h"

#include <cstring>

namespace ptxkit::emulator {

SharedMatrix::SharedMatrix(Warp& warp, unsigned warps, u64 descriptor, const MatrixWindow& window)
    : window_(window), side_(warp, 0, Space::Shared, AccessKind::Read, 0, kChunkBytes) {
  const isa::MatrixDescriptor layout(descriptor);
  const unsigned bits = bits_of(window.type);
  const u32 lines = window.is_transposed ? window.k : window.rows;
  const u32 line_bytes = (window.is_transposed ? window.rows : window.k) * bits / 8;
  const u32 first_line = window.is_transposed ? 0 : window.first_row;
  const u32 first_byte = window.is_transposed ? window.first_row * bits / 8 : 0;
  side_.reserve(lines * line_bytes / kChunkBytes);
  for (u32 line = 0; line < lines; ++line) {
    for (u32 at = 0; at < line_bytes; at += kChunkBytes)
      side_.add({layout.offset_of(first_line + line, first_byte + at, window.is_transposed), kChunkBytes,
                 line * line_bytes + at});
  }
  side_.count();
  BulkAccess access = side_.access();
  access.warps = warps;
  if (warp.observer != nullptr) warp.observer->access(warp, access);
}

std::vector<Row> SharedMatrix::gather() const {
  std::vector<Row> words(round_up(window_.rows * window_.k * bits_of(window_.type) / 8, sizeof(Row)) / sizeof(Row));
  for (const Run& run : side_.runs())
    std::memcpy(reinterpret_cast<u8*>(words.data()) + run.position, side_.data(run), run.bytes);
  return words;
}

void SharedMatrix::for_each_unwritten(const std::function<void(unsigned)>& spoil) const {
  for (const Run& run : side_.runs()) {
    const u8* const known = side_.known(run);
    if (known == nullptr) return;
    if (is_all_written(known, run.bytes)) continue;
    for (u32 at = 0; at < run.bytes; ++at) {
      const unsigned element = (run.position + at) * 8 / bits_of(window_.type);
      if (known[at] != 0xFF) spoil(window_.is_transposed ? element % window_.rows : element / window_.k);
    }
  }
}

}  // namespace ptxkit::emulator
