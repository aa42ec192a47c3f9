// The emulator's form of the 128 bytes of a tensor map. On a GPU they are opaque, so any form will do.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "ptxkit/parser/types.h"

namespace ptxkit::emulator {

/// Dimensions run from the innermost. The numbers are those of `tensormap.replace`, and all zeros is a map to start
/// from.
struct TensorMapFields {
  static constexpr unsigned kMaxRank = 5;
  enum class Element : std::uint8_t { U8, U16, U32, S32, U64, S64, F16, F32, F32Ftz, F64, BF16, TF32, TF32Ftz };

  std::uint64_t address = 0;
  std::array<std::uint64_t, kMaxRank> dims{};
  std::array<std::uint64_t, kMaxRank> strides{};  ///< In bytes. The first is that of dimension 1.
  std::array<std::uint32_t, kMaxRank> box{};
  std::array<std::uint8_t, kMaxRank> element_strides{};
  std::uint8_t last_dimension = 0;  ///< The rank, less one.
  Element element = Element::U8;
  std::uint8_t interleave = 0;  ///< 1 and 2 for 16 and 32 bytes.
  std::uint8_t swizzle = 0;     ///< 1 to 3 for 32, 64 and 128 bytes.
  std::uint8_t fills_nan = 0;
  std::uint8_t is_large = 0;  ///< What `.alloc_large` sets. It changes no result.
  std::array<std::uint8_t, 9> unused{};

  [[nodiscard]] unsigned rank() const { return last_dimension + 1U; }
  [[nodiscard]] Type element_type() const;
  /// What cuTensorMapEncodeTiled would refuse, by the name of the setting, or nothing.
  [[nodiscard]] std::string complaint() const;
};

static_assert(sizeof(TensorMapFields) == 128);

}  // namespace ptxkit::emulator
