#include "ptxkit/emulator/tensor_map.h"

#include <fmt/format.h>

#include "ptxkit/emulator/formats.h"

namespace ptxkit::emulator {

Type TensorMapFields::element_type() const {
  using enum Type;
  constexpr std::array kTypes{U8, U16, U32, S32, U64, S64, F16, F32, F32, F64, BF16, TF32, TF32};
  return static_cast<std::size_t>(element) < kTypes.size() ? kTypes[static_cast<std::size_t>(element)] : None;
}

std::string TensorMapFields::complaint() const {
  constexpr std::uint64_t kMaxDimension = std::uint64_t{1} << 32;
  constexpr std::uint64_t kStrideLimit = std::uint64_t{1} << 40;
  constexpr unsigned kMaxBox = 256;
  constexpr unsigned kMaxElementStride = 8;
  constexpr unsigned kUnit = 16;

  if (rank() > kMaxRank || element_type() == Type::None || interleave > 2 || swizzle > 3)
    return "its rank, dtype, interleave or swizzle is none that exists";
  const unsigned alignment = interleave == 2 ? 2 * kUnit : kUnit;
  if (address == 0 || address % alignment != 0)
    return fmt::format("the address is {:#x}, but must be a multiple of {}, and not null", address, alignment);
  for (unsigned at = 0; at < rank(); ++at) {
    if (dims[at] == 0 || dims[at] > kMaxDimension)
      return fmt::format("dims[{}] is {}, but must be from 1 to 2^32", at, dims[at]);
    if (at > 0 && (strides[at - 1] % alignment != 0 || strides[at - 1] >= kStrideLimit)) {
      return fmt::format("strides[{}] is {} bytes, but must be a multiple of {} below 2^40", at - 1, strides[at - 1],
                         alignment);
    }
    if (box[at] == 0 || box[at] > kMaxBox)
      return fmt::format("box[{}] is {}, but must be from 1 to {}", at, box[at], kMaxBox);
    if (element_strides[at] == 0 || element_strides[at] > kMaxElementStride)
      return fmt::format("element_strides[{}] must be from 1 to {}", at, kMaxElementStride);
  }
  const unsigned row_bytes = box[0] * bytes_of(element_type());
  if (interleave == 0 && row_bytes % kUnit != 0)
    return fmt::format("box[0] makes rows of {} bytes, which is no multiple of {}", row_bytes, kUnit);
  if (interleave == 0 && swizzle != 0 && row_bytes > kUnit << swizzle)
    return fmt::format("box[0] makes rows of {} bytes, but the swizzle spans only {}", row_bytes, kUnit << swizzle);
  if (interleave != 0 && rank() < 3) return fmt::format("an interleave needs 3 dims or more, but there are {}", rank());
  if (interleave == 2 && swizzle != 1) return "an interleave of 32 bytes needs a swizzle of 32 bytes";
  if (fills_nan != 0 && !is_float_format(element_type()))
    return fmt::format("oob_fill is nan, but the dtype is {}", name_of(element_type()));
  return {};
}

}  // namespace ptxkit::emulator
