// Holds an operation's tensors to their shapes, sizes and alignments, and keeps outputs apart from everything else.
#pragma once

#include <initializer_list>
#include <string_view>

#include "ptxkit/kernels/tensor.h"

namespace ptxkit::kernels {

/// A size with a name. Unless it is given one, it takes its value from the first tensor that has it.
struct Dimension {
  std::string_view name;
  std::int64_t value = -1;
  std::string_view source = {};  ///< That tensor.

  operator std::int64_t() const { return value; }
};

class TensorChecks {
 public:
  /// One entry of an expected shape. A null pointer is an axis that this form of the operation lacks.
  struct Axis {
    Axis(int fixed) : size(fixed) {}
    Axis(Dimension& named) : dimension(&named) {}
    Axis(Dimension* optional) : dimension(optional) {}

    int size = -1;
    Dimension* dimension = nullptr;
  };
  using Axes = std::initializer_list<Axis>;

  explicit TensorChecks(std::string_view operation) : operation_(operation) {}

  /// A tensor that is read or written 16 bytes at a time. An output may be the very tensor that `may_replace` names.
  template <typename T>
  void wide(std::string_view name, const Tensor<T>& tensor, Axes axes, std::string_view may_replace = {}) {
    check({name, tensor.data.address(), 0, !std::is_const_v<T>, may_replace}, tensor.shape, axes,
          {sizeof(T), kWideBytes, tensor.capacity});
  }
  /// One that needs only the alignment of its elements.
  template <typename T>
  void narrow(std::string_view name, const Tensor<T>& tensor, Axes axes, std::string_view may_replace = {}) {
    check({name, tensor.data.address(), 0, !std::is_const_v<T>, may_replace}, tensor.shape, axes,
          {sizeof(T), sizeof(T), tensor.capacity});
  }
  template <typename T>
  void absent(std::string_view name, const Tensor<T>& tensor, std::string_view reason) const {
    if (tensor.is_given()) refuse(name, "is given, but", reason);
  }
  /// Checks the shape of `cu_seqlens`, and returns the number of sequences.
  Dimension sequences(const Tensor<const std::int32_t>& cu_seqlens, std::int64_t tokens);

  void one_of(const Dimension& dimension, std::initializer_list<std::int64_t> values) const;
  void within(const Dimension& dimension, std::int64_t least, std::int64_t most = INT32_MAX) const;
  /// A positive multiple.
  void multiple_of(const Dimension& dimension, std::int64_t step) const;
  void require(bool holds, std::string_view subject, std::string_view rule) const {
    if (!holds) refuse(subject, "must", rule);
  }

  static constexpr std::size_t kWideBytes = 16;

 private:
  static constexpr std::size_t kMostTensors = 24;

  struct Region {
    std::string_view name;
    std::uint64_t address = 0;
    std::uint64_t bytes = 0;
    bool is_written = false;
    std::string_view may_replace;
  };
  struct Storage {
    std::size_t element_bytes;
    std::size_t alignment;
    std::size_t capacity;
  };

  void check(Region region, const Shape& shape, Axes axes, Storage storage);
  void match(std::string_view name, const Shape& shape, Axes axes) const;
  void keep_apart(const Region& region);
  [[noreturn]] void refuse(std::string_view subject, std::string_view verb, std::string_view rest) const;
  [[noreturn]] void refuse(const Dimension& dimension, std::string_view rule) const;

  std::string_view operation_;
  std::array<Region, kMostTensors> regions_;
  std::size_t region_count_ = 0;
};

}  // namespace ptxkit::kernels
