// One call of an operation: its tensors and scalars by name, on the host and on a device.
#pragma once

#include <map>

#include "ptxkit/harness/value.h"
#include "ptxkit/kernels/schema.h"

namespace ptxkit::harness {

template <typename Value>
using ByName = std::map<std::string, Value, std::less<>>;

/// Where inputs come from.
struct Source {
  std::function<std::optional<Array>(const std::string& name)> tensor;
  ByName<double> scalars;
};

class Operands {
 public:
  struct Operand {
    const kernels::TensorSchema& schema;
    Array host;  ///< As it was before the call. An output has no bytes.
    Buffer<std::byte> buffer;
    std::size_t bytes;    ///< Without the margins.
    std::uint64_t first;  ///< The address after the first margin.

    [[nodiscard]] bool is_written() const { return schema.is_written(); }
  };

  static constexpr std::byte kMarginByte{0xA5};

  /// Uploads the inputs, checks them and what they hold, and allocates the outputs. With a `margin`, each tensor lies
  /// between that many bytes of kMarginByte, which shows stray writes on a GPU too.
  Operands(const kernels::Schema& schema, const Device& device, const Source& source, std::size_t margin = 0);

  void launch(const kernels::Library& library, const Stream& stream = {}) const {
    schema_.launch(library, arguments_, stream);
  }

  [[nodiscard]] const ByName<Operand>& all() const { return operands_; }
  /// The operation's struct of arguments.
  [[nodiscard]] const std::vector<std::byte>& arguments() const { return arguments_; }
  [[nodiscard]] Array download(const Operand& operand) const;

 private:
  void place(const Device& device, const kernels::TensorSchema& tensor, Array host);
  [[nodiscard]] std::vector<std::int64_t> integers(std::string_view name) const;

  const kernels::Schema& schema_;
  std::size_t margin_;
  std::vector<std::byte> arguments_;
  ByName<Operand> operands_;
};

}  // namespace ptxkit::harness
