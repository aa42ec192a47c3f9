// The tensors and scalars of one call of an operation, by name, on the host and on a device.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>

#include "ptxkit/harness/value.h"
#include "ptxkit/kernels.h"

namespace ptxkit::harness {

template <typename Value>
using ByName = std::map<std::string, Value, std::less<>>;

/// Where inputs come from.
struct Source {
  std::function<std::optional<Array>(const std::string& name)> tensor;
  ByName<double> scalars;
};

template <typename T>
inline constexpr Type kTypeOf = std::is_same_v<T, kernels::Bf16> ? Type::BF16
                                : std::is_same_v<T, float>       ? Type::F32
                                : sizeof(T) == 4                 ? Type::S32
                                                                 : Type::S64;

class Operands {
 public:
  enum class Use : std::uint8_t { Input, Optional, Update, Output };

  struct Operand {
    Use use;
    Array host;  ///< As it was before the call. An output has no bytes.
    Buffer<std::byte> buffer;
    std::size_t bytes;    ///< Without the margins.
    std::uint64_t first;  ///< The address after the first margin.

    [[nodiscard]] bool is_written() const { return use == Use::Update || use == Use::Output; }
  };

  /// Becomes a tensor of whatever type it initialises.
  struct Request {
    template <typename T>
    operator kernels::Tensor<T>() const {
      const Operand* placed = operands.place(name, use, kTypeOf<std::remove_const_t<T>>, shape);
      if (placed == nullptr) return {};
      return {DevicePtr<T>::borrow(placed->first), shape_of(placed->host)};
    }

    Operands& operands;
    std::string name;
    Use use;
    kernels::Shape shape = {};
  };

  static constexpr std::byte kMarginByte{0xA5};

  /// With a `margin`, each tensor lies between that many bytes of kMarginByte, which shows stray writes on a GPU too.
  Operands(Device device, Source source, std::size_t margin = 0)
      : device_(std::move(device)), source_(std::move(source)), margin_(margin) {}

  Request input(std::string name) { return {*this, std::move(name), Use::Input}; }
  Request optional(std::string name) { return {*this, std::move(name), Use::Optional}; }
  Request update(std::string name) { return {*this, std::move(name), Use::Update}; }
  /// A shape of no axes leaves it out.
  Request output(std::string name, kernels::Shape shape) { return {*this, std::move(name), Use::Output, shape}; }
  float real(const std::string& name);
  /// A whole number below 2^31.
  std::int32_t count(const std::string& name);

  [[nodiscard]] const ByName<Operand>& all() const { return operands_; }
  /// An input of integers, or nothing if it was left out.
  [[nodiscard]] std::vector<std::int64_t> integers(std::string_view name) const;
  [[nodiscard]] Array download(const Operand& operand) const;
  [[nodiscard]] std::vector<std::string> unused_scalars() const;

 private:
  static kernels::Shape shape_of(const Array& array);
  const Operand* place(const std::string& name, Use use, Type type, const kernels::Shape& shape);
  double scalar(const std::string& name);

  Device device_;
  Source source_;
  std::size_t margin_;
  ByName<Operand> operands_;
  std::set<std::string> used_scalars_;
};

}  // namespace ptxkit::harness
