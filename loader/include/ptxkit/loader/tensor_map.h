#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace ptxkit {

/// The arguments of cuTensorMapEncodeTiled. Dimensions run from the innermost.
struct TensorMapSettings {
  enum class DataType : std::uint8_t { U8, U16, U32, S32, U64, S64, F16, F32, F64, BF16, F32Ftz, TF32, TF32Ftz };
  enum class Interleave : std::uint8_t { None, Bytes16, Bytes32 };
  enum class Swizzle : std::uint8_t { None, Bytes32, Bytes64, Bytes128 };
  enum class Fill : std::uint8_t { Zero, Nan };

  DataType dtype = DataType::U8;
  std::vector<std::uint64_t> dims = {};
  std::vector<std::uint64_t> strides = {};  ///< In bytes, from dimension 1 on. By default, those of a dense tensor.
  std::vector<std::uint64_t> box = {};
  std::vector<std::uint64_t> element_strides = {};  ///< By default, ones.
  Interleave interleave = Interleave::None;
  Swizzle swizzle = Swizzle::None;
  Fill oob_fill = Fill::Zero;
};

/// A kernel's argument, as a CUtensorMap is. It works only on the kind of device that made it, and owns no memory.
struct alignas(128) TensorMap {
  std::array<std::uint64_t, 16> opaque{};
};

}  // namespace ptxkit
