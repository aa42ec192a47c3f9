// Where a descriptor of wgmma puts a matrix in shared memory.
#pragma once

#include <bit>
#include <cstdint>

namespace ptxkit::isa {

/// The unit that a swizzle moves, and that the sizes and addresses of bulk copies are multiples of.
inline constexpr std::uint32_t kChunkBytes = 16;

/// Where a byte lies under a swizzle of so many bytes. The pattern starts `first_line` lines of 128 bytes after a
/// multiple of 1,024.
constexpr std::uint32_t swizzled(std::uint32_t offset, std::uint32_t span, std::uint32_t first_line = 0) {
  return offset ^ ((offset / 128 - first_line) * kChunkBytes & (span - 1));
}

/// A matrix is made of atoms of 8 lines, each as long as the swizzle. A line runs along k or, if transposed, along the
/// rows' axis.
class MatrixDescriptor {
 public:
  static constexpr std::uint32_t kReach = 1 << 18;

  explicit MatrixDescriptor(std::uint64_t bits)
      : start_(address_at(bits, 0)),
        leading_(address_at(bits, 16)),
        stride_(address_at(bits, 32)),
        first_line_(bits >> 49 & 7),
        span_(bits >> 62 == 0 ? kChunkBytes : 256 >> (bits >> 62)) {}

  /// Of the chunk that starts `along` bytes into a line's direction, on the line with that number.
  [[nodiscard]] std::uint32_t offset_of(std::uint32_t line, std::uint32_t along, bool is_transposed) const {
    const bool is_swapped = is_transposed && span_ == kChunkBytes;
    const std::uint32_t between_atoms = line / 8 * (is_swapped ? leading_ : stride_) +
                                        (along >> std::countr_zero(span_)) * (is_swapped ? stride_ : leading_);
    return swizzled((start_ + between_atoms + line % 8 * span_ + (along & (span_ - 1))) % kReach, span_, first_line_);
  }

 private:
  static std::uint32_t address_at(std::uint64_t bits, unsigned first) { return (bits >> first) * kChunkBytes % kReach; }

  std::uint32_t start_;
  std::uint32_t leading_;
  std::uint32_t stride_;
  std::uint32_t first_line_;
  std::uint32_t span_;
};

}  // namespace ptxkit::isa
