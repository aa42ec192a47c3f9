// How a schema is written. Each tensor and scalar names its field in the struct of arguments, which gives its type and
// its default. Schemas are built once, on first use.
#pragma once

#include "ptxkit/kernels/schema.h"

namespace ptxkit::kernels {

std::vector<Schema> mamba_schemas();
std::vector<Schema> mhc_schemas();
std::vector<Schema> engram_schemas();
std::vector<Schema> oja_schemas();

/// It leaves room to count a few chunks past the end in 32 bits.
constexpr std::int64_t kMostTokens = INT32_MAX - 255;
constexpr std::int64_t kMostHeads = 1 << 20;

constexpr Draw normal(double mean, double deviation) { return {Draw::Kind::Normal, mean, deviation}; }
constexpr Draw uniform(double least, double most) { return {Draw::Kind::Uniform, least, most}; }

/// Throws an Error if an element is outside the range. Returns the largest, or `least` if there is none.
std::int64_t check_range(const Contents& contents, std::string_view name, std::int64_t least, std::int64_t most,
                         std::string_view reason = {});

/// Sets what TensorSchema explains. Without any, a tensor is required, aligned to 16 bytes and standard normal.
struct TensorOptions {
  /// It needs only the alignment of its elements.
  TensorOptions narrow() { return set(tensor.alignment, bytes_of(tensor.type)); }
  TensorOptions aligned(std::size_t bytes) { return set(tensor.alignment, bytes); }
  TensorOptions optional(std::string_view sample_switch = {}) {
    return is(Presence::Optional).set(tensor.sample_switch, sample_switch);
  }
  TensorOptions with(std::string_view leader) { return is(Presence::WithLeader).set(tensor.leader, leader); }
  TensorOptions refused(std::string_view reason) { return is(Presence::Refused).set(tensor.refusal, reason); }
  TensorOptions may_replace(std::string_view input) { return set(tensor.may_replace, input); }
  TensorOptions gathered_into(std::string_view output) { return set(tensor.gathered_into, output); }
  TensorOptions checked_by(void (*check)(const Contents&, const Sizes&)) { return set(tensor.check_contents, check); }
  TensorOptions drawn(Draw (*draw)(const Sizes&)) { return set(tensor.draw, draw); }
  TensorOptions drawn(Draw always) { return drawn(always, always); }
  TensorOptions drawn(Draw usual, Draw harsh);

  TensorSchema& tensor;

 private:
  TensorOptions is(Presence presence) { return set(tensor.presence, presence); }
  TensorOptions set(auto& field, const auto& value) {
    field = value;
    return *this;
  }
};

/// Without any, a scalar has no limit, and samples have its default.
struct ScalarOptions {
  ScalarOptions at_least(std::int64_t least) {
    scalar.least = least;
    return *this;
  }
  void harsh(double value);
  void sampled(double (*sample)(const Sizes&)) { scalar.sample = sample; }

  ScalarSchema& scalar;
};

/// A shape or a list of choices is Extents between commas. A dimension is free until `size` restricts it.
class SchemaBuilder : public Schema {
 public:
  SchemaBuilder(const SchemaBuilder&) = delete;

  void size(const Dimension& dimension);
  std::vector<Extent> extents(std::string_view list);
  void one_of(std::string_view dimension, std::string_view choices) { size({dimension, extents(choices)}); }

  template <typename T>
  TensorOptions input(std::string_view tensor, const Tensor<const T>& field, std::string_view shape) {
    return add(tensor, Direction::Input, kTypeOf<T>, offset_of(&field), shape);
  }
  template <typename T>
  TensorOptions update(std::string_view tensor, const Tensor<T>& field, std::string_view shape) {
    return add(tensor, Direction::Update, kTypeOf<T>, offset_of(&field), shape);
  }
  template <typename T>
  TensorOptions output(std::string_view tensor, const Tensor<T>& field, std::string_view shape) {
    return add(tensor, Direction::Output, kTypeOf<T>, offset_of(&field), shape);
  }
  template <typename T>
  ScalarOptions scalar(std::string_view scalar_name, const T& field) {
    return add(scalar_name, kTypeOf<T>, offset_of(&field), field);
  }
  /// The last tensor may be given in this field instead.
  void or_as_bf16(const Tensor<Bf16>& field) { tensors.back().bf16_offset = offset_of(&field); }
  /// `cu_seqlens` or `batch`, which divide the T tokens of an earlier tensor into S sequences.
  void sequences(const Tensor<const std::int32_t>& bounds, const std::optional<std::int64_t>& batch);

  Schema finish() { return std::move(*this); }

 protected:
  explicit SchemaBuilder(const void* arguments) : arguments_(static_cast<const std::byte*>(arguments)) {}

 private:
  template <typename T>
  static constexpr Type kTypeOf = [] {
    if constexpr (std::is_same_v<T, Bf16>) return Type::BF16;
    if constexpr (std::is_same_v<T, float>) return Type::F32;
    if constexpr (std::is_same_v<T, std::uint32_t>) return Type::U32;
    if constexpr (std::is_same_v<T, std::int32_t>) return Type::S32;
    if constexpr (std::is_same_v<T, std::int64_t>) return Type::S64;
  }();

  std::size_t offset_of(const void* field) const;
  std::size_t index_of(std::string_view dimension);
  TensorOptions add(std::string_view tensor, Direction direction, Type type, std::size_t offset,
                    std::string_view shape);
  ScalarOptions add(std::string_view scalar_name, Type type, std::size_t offset, double default_value);

  const std::byte* arguments_;
};

template <typename Arguments>
using Launcher = void (Library::*)(const Arguments&, const Stream&) const;

/// A builder for the operation that a launcher runs. Its fields are those of `given`, which must outlive it.
template <typename Arguments>
struct Operation : SchemaBuilder {
  Operation(std::string_view operation, Launcher<Arguments> launcher, const Arguments& given,
            std::string_view source_file, std::string_view computes)
      : SchemaBuilder(&given) {
    name = operation;
    file = source_file;
    summary = computes;
    defaults.resize(sizeof(Arguments));
    store(defaults, 0, given);
    launch = [launcher](const Library& library, std::span<const std::byte> arguments, const Stream& stream) {
      (library.*launcher)(load<Arguments>(arguments), stream);
    };
  }
};

}  // namespace ptxkit::kernels
