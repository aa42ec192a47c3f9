#include "instructions/shared_matrix.h"

#include <cstring>

namespace ptxkit::emulator {
namespace {

// A matrix is made of atoms of 8 lines, each as long as the swizzle. A line runs along k or, if transposed, along the
// rows' axis.
class Descriptor {
 public:
  explicit Descriptor(u64 bits)
      : start_(address_at(bits, 0)),
        leading_(address_at(bits, 16)),
        stride_(address_at(bits, 32)),
        first_line_(bits >> 49 & 7),
        span_(bits >> 62 == 0 ? kChunkBytes : 256 >> (bits >> 62)) {}

  /// Of the chunk that starts `along` bytes into a line's direction, on the line with that number.
  [[nodiscard]] u32 offset_of(u32 line, u32 along, bool is_transposed) const {
    const bool is_swapped = is_transposed && span_ == kChunkBytes;
    const u32 between_atoms = line / 8 * (is_swapped ? leading_ : stride_) +
                              (along >> std::countr_zero(span_)) * (is_swapped ? stride_ : leading_);
    return swizzled((start_ + between_atoms + line % 8 * span_ + (along & (span_ - 1))) % kReach, span_, first_line_);
  }

 private:
  static constexpr u32 kReach = 1 << 18;

  static u32 address_at(u64 bits, unsigned first) { return (bits >> first) * kChunkBytes % kReach; }

  u32 start_;
  u32 leading_;
  u32 stride_;
  u32 first_line_;
  u32 span_;
};

}  // namespace

SharedMatrix::SharedMatrix(Warp& warp, unsigned warps, u64 descriptor, const MatrixWindow& window)
    : window_(window), side_(warp, 0, Space::Shared, AccessKind::Read, 0, kChunkBytes) {
  const Descriptor layout(descriptor);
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
