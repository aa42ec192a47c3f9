// One call of a bundled operation, on arrays.
#pragma once

#include "array.h"
#include "ptxkit/kernels/schema.h"

namespace ptxkit::python {

/// A schema, in the order that Python has its arguments: the inputs, those that are required first, and the scalars.
struct Operation {
  explicit Operation(const kernels::Schema& described);

  const kernels::Schema* schema;
  std::vector<const kernels::TensorSchema*> inputs, outputs;
};

class OperationCall {
 public:
  /// Checks the inputs. Arguments may be None, or missing at the end. `exporter` makes a capsule of each array that is
  /// not yet an Array.
  OperationCall(const Operation& operation, const nb::tuple& arguments, nb::callable exporter);

  [[nodiscard]] std::optional<int> gpu() const { return arrays_.front().gpu(); }
  /// A list for each output, or None if this call lacks it.
  [[nodiscard]] nb::list output_shapes() const;
  void run(const nb::list& outputs, std::uintptr_t stream);

 private:
  void take(const kernels::TensorSchema& tensor, nb::handle given);
  void take(const kernels::ScalarSchema& scalar, nb::handle given);
  /// Where it has [batch, length] for T, or SIZE_MAX.
  [[nodiscard]] std::size_t merged_axis(const kernels::TensorSchema& tensor) const;
  [[nodiscard]] kernels::AnyTensor flattened(const kernels::TensorSchema& tensor, const Array& array) const;
  [[nodiscard]] std::vector<std::int64_t> integers(std::string_view name) const;
  [[noreturn]] void refuse(std::string_view name, std::string_view reason) const;

  const Operation& operation_;
  const kernels::Schema& schema_;
  nb::callable exporter_;
  std::vector<std::byte> arguments_;
  std::vector<Array> arrays_;
  std::optional<std::array<std::int64_t, 2>> batch_;  // And the length, where those two axes stand for T.
  kernels::Sizes sizes_;
};

}  // namespace ptxkit::python
