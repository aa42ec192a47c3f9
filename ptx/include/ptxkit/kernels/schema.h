// What each operation takes and gives, as data. The launchers' checks, `ptxkit op` and `bench`, sample inputs and the
// manual all read it. It is not installed; ptx/schemas/ fills it in.
#pragma once

#include <cassert>
#include <cstring>
#include <functional>
#include <optional>

#include "ptxkit/kernels.h"
#include "ptxkit/parser/types.h"

namespace ptxkit::kernels {

/// A schema's dimensions in its order, and then switches: the optional tensors that a call has, or a sample's settings.
/// It allocates nothing, and does not own the names.
class Sizes {
 public:
  /// 0 if it has no such name, and -1 for a dimension that no given tensor has.
  std::int64_t operator[](std::string_view name) const;
  [[nodiscard]] bool has(std::string_view name) const;
  [[nodiscard]] std::int64_t at(std::size_t dimension) const { return entries_[dimension].second; }
  std::int64_t& at(std::size_t dimension) { return entries_[dimension].second; }
  void add(std::string_view name, std::int64_t value) { entries_.at(count_++) = {name, value}; }

 private:
  std::array<std::pair<std::string_view, std::int64_t>, 20> entries_;
  std::size_t count_ = 0;
};

/// A number, or one dimension with one operation on it: "24", "T", "S + 1", "n - 1", "4 C" or "N/2".
struct Extent {
  std::string_view text;
  std::optional<std::size_t> dimension;
  std::int64_t times = 1, over = 1, plus = 0;
};

/// A size with a name. It takes its value from the first tensor that has it, unless it has factors.
struct Dimension {
  std::string_view name;
  std::vector<Extent> choices;  ///< If there are any, it is one of them.
  std::int64_t least = 0, most = INT32_MAX, step = 1;
  std::string_view rule;  ///< The words for `holds` or `factors`, to follow "must be".
  bool (*holds)(const Sizes&) = nullptr;
  std::vector<Extent> factors;       ///< If there are any, it is their product.
  std::optional<Extent> sampled_as;  ///< Where a sample does not name it. Else it is the least that is not 0.
};

/// How a sample's elements are drawn.
struct Draw {
  enum class Kind : std::uint8_t {
    Normal,          ///< Mean and deviation.
    Uniform,         ///< Least and most.
    SequenceBounds,  ///< S sequences of T tokens in all.
    Slots,           ///< The last of S states in reverse, but the first token is padding.
  };
  Kind kind = Kind::Normal;
  double first = 0, second = 1;
};

/// The elements of an input of integers, or the value of an integer scalar. One that is left out has none.
using Contents = std::function<std::vector<std::int64_t>(std::string_view name)>;

enum class Direction : std::uint8_t { Input, Update, Output };
enum class Presence : std::uint8_t { Required, Optional, WithLeader, UnlessBatch, Refused };

inline constexpr std::size_t kWideBytes = 16;

struct TensorSchema {
  std::string_view name;
  Direction direction;
  Type type;
  std::vector<Extent> shape;
  std::size_t offset;                      ///< In the struct of arguments.
  std::optional<std::size_t> bf16_offset;  ///< Of a field that stands in for it, if it may be bf16 as well.
  std::size_t alignment = kWideBytes;
  Presence presence = Presence::Required;
  std::string_view leader;         ///< The optional tensor that it comes with.
  std::string_view refusal;        ///< Why it is Refused.
  std::string_view may_replace;    ///< The input whose very memory it may be.
  std::string_view gathered_into;  ///< Only as many bytes are read as that output has.
  std::string_view sample_switch;  ///< An optional one is drawn with this switch; if there is none, unless `bare`.
  std::function<Draw(const Sizes&)> draw = [](const Sizes&) { return Draw(); };
  /// Throws an Error. A launcher cannot call it without waiting for the device.
  void (*check_contents)(const Contents&, const Sizes&) = nullptr;

  [[nodiscard]] bool is_written() const { return direction != Direction::Input; }
  [[nodiscard]] bool takes(Type given) const { return given == type || (given == Type::BF16 && bf16_offset); }
  /// For a type that it takes.
  [[nodiscard]] std::size_t offset_for(Type given) const { return given == type ? offset : *bf16_offset; }
  /// Such an input may have a stride.
  [[nodiscard]] bool is_per_token_input() const { return !is_written() && token_axis() == 0; }
  [[nodiscard]] std::optional<std::size_t> token_axis() const;
};

struct ScalarSchema {
  std::string_view name;
  Type type;  ///< F32, U32 or S32.
  std::size_t offset;
  double default_value;
  std::optional<std::int64_t> least;
  std::function<double(const Sizes&)> sample;
};

/// A run on the emulator that ptxkit_kernel_counts holds to its targets.
struct CountedRun {
  std::string_view sizes;
  std::string_view large_tensors;
  std::vector<std::pair<std::string_view, double>> passes;  ///< For the tensors that may be moved more than once.
  std::uint64_t full_tile_products = 0;                     ///< Of 16 x 8 x 16.
  bool is_for_ampere = false;                               ///< It takes the kernels that Hopper has its own for.
};

struct Schema {
  std::string_view name;
  std::string_view file;  ///< In ptx/.
  std::string_view summary;
  std::vector<Dimension> dimensions;
  std::vector<TensorSchema> tensors;  ///< The outputs are last.
  std::vector<ScalarSchema> scalars;
  std::optional<std::size_t> batch_offset;  ///< Of the field that stands in for `cu_seqlens`, if it has that.
  bool is_one_sequence = false;             ///< T counts steps, which cannot be [batch, length].

  std::vector<std::string_view> benchmarks;  ///< Each is a text for sample_sizes.
  /// The least time that an H100 needs for the arithmetic, where that rivals the time for the bytes.
  double (*arithmetic_seconds)(const Sizes&) = nullptr;
  std::vector<CountedRun> counted_runs;

  std::vector<std::byte> defaults;  ///< Its struct of arguments, as constructed.
  std::function<void(const Library&, std::span<const std::byte> arguments, const Stream&)> launch;

  /// Negative while its dimension has no value.
  [[nodiscard]] std::int64_t value_of(const Extent& extent, const Sizes& sizes) const;
  [[nodiscard]] std::int64_t product_of(std::span<const Extent> factors, const Sizes& sizes) const;
  [[nodiscard]] Shape shape_of(const TensorSchema& tensor, const Sizes& sizes) const;
  /// From "T=16384 N=128 bare=1", which must outlive the result. A scalar may be named too. The switches are `seed`;
  /// `bare`, for no optional tensors; `ragged`, for sequences of any length; `batch`, for no cu_seqlens; `bf16`, for
  /// the tensors that may be so; `harsh`, for values that break careless kernels; and any that the schema reads.
  [[nodiscard]] Sizes sample_sizes(std::string_view text) const;

  /// Holds the arguments to their shapes, ranges and alignments, and keeps what is written apart from everything else.
  /// Throws an Error that names the wrong one.
  Sizes check(std::span<const std::byte> arguments) const;
  /// The same before there are outputs, whose shapes follow from the result.
  Sizes check_inputs(std::span<const std::byte> arguments) const;
};

const std::vector<Schema>& all_schemas();
/// Throws an Error that suggests a name.
const Schema& schema_named(std::string_view name);

/// A Tensor of any type has this layout. Its capacity still counts the elements of that type.
using AnyTensor = Tensor<const std::byte>;

/// The elements of one token, or one item of any other first axis.
inline std::int64_t token_elements(const Shape& shape) {
  std::int64_t elements = 1;
  for (std::size_t axis = 1; axis < shape.rank; ++axis) elements *= shape.sizes[axis];
  return elements;
}

/// In elements. With fewer than two tokens, any stride that was given means nothing.
template <typename T>
std::int64_t stride_of(const Tensor<T>& tensor) {
  return tensor.stride && tensor.shape.sizes[0] > 1 ? *tensor.stride : token_elements(tensor.shape);
}

/// A field of a struct of arguments, or the whole of it.
template <typename T>
T load(std::span<const std::byte> arguments, std::size_t offset = 0) {
  static_assert(std::is_trivially_copyable_v<T>);
  assert(offset + sizeof(T) <= arguments.size());
  T value{};
  std::memcpy(static_cast<void*>(&value), &arguments[offset], sizeof(T));
  return value;
}

template <typename T>
void store(std::span<std::byte> arguments, std::size_t offset, const T& value) {
  assert(offset + sizeof(T) <= arguments.size());
  std::memcpy(&arguments[offset], &value, sizeof(T));
}

double load_scalar(std::span<const std::byte> arguments, const ScalarSchema& scalar);
/// The value must fit its type.
void store_scalar(std::span<std::byte> arguments, const ScalarSchema& scalar, double value);

}  // namespace ptxkit::kernels
