// One argument of a kernel, as the command line and test blocks write it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ptxkit/loader/tensor_map.h"
#include "ptxkit/parser/types.h"

namespace ptxkit::harness {

using Shape = std::vector<std::uint64_t>;

/// The limits on one array.
inline constexpr std::uint64_t kMaxArrayBytes = std::uint64_t{16} << 30;
inline constexpr std::size_t kMaxRank = 32;

/// Numbers of one type, in row-major order. NumPy's booleans are of type Pred, one to a byte.
struct Array {
  Type type = Type::None;
  Shape shape;
  std::vector<std::byte> bytes;

  /// Throws LimitExceeded if it would be too large.
  static std::uint64_t bytes_for(Type type, const Shape& shape);

  [[nodiscard]] std::size_t size() const { return bytes.size() / bytes_of(type); }
  [[nodiscard]] std::uint64_t bits_at(std::size_t index) const;
  void append(std::uint64_t bits);
  /// "[64][128]bf16"
  [[nodiscard]] std::string describe() const;
  /// The elements, nested by shape. Those after the first `most` are left out.
  [[nodiscard]] std::string print(std::size_t most) const;
};

/// The settings of a `tensormap { }`, as written.
struct WrittenMap {
  TensorMapSettings settings;
  bool has_dtype = false;

  /// With what they leave out taken from the array. Throws an Error if the tensor does not fit in that.
  [[nodiscard]] TensorMapSettings settings_for(const Array& array) const;
};

struct Value {
  enum class Kind : std::uint8_t { Scalar, Literal, Random, File, Unwritten };

  Kind kind = Kind::Scalar;
  bool is_output = false;  ///< Marked `out` or `inout`.
  Array array;             ///< Random, File and Unwritten have no bytes before `fill`.
  std::filesystem::path file;
  std::optional<WrittenMap> map = {};  ///< If the kernel gets a tensor map of the array.

  /// Reads the file or draws the numbers. Each argument's `position` gives it numbers of its own.
  void fill(std::size_t position);
};

/// Parses one argument of the command line, but does not fill it. Throws an Error that says what is wrong.
Value parse_argument(const std::string& text, std::size_t position);

/// A type that NumPy lacks is saved as its bits, so that the file can be given to a kernel again.
Type saved_type_of(Type type);

/// Each throws an Error that names the file and the cause. A file to read may be gzipped.
Array read_npy(const std::filesystem::path& path);
/// Refuses one of the inputs, and what write_npy would. Check all outputs before writing any.
void check_npy_output(const std::filesystem::path& path, std::span<const std::filesystem::path> inputs);
void write_npy(const std::filesystem::path& path, const Array& array);

}  // namespace ptxkit::harness
