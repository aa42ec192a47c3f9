#pragma once

#include <array>
#include <concepts>
#include <span>
#include <string_view>
#include <vector>

#include "ptxkit/loader/buffer.h"

namespace ptxkit {

/// A size in up to three dimensions. It holds any integer, so that a bad one is reported and not wrapped.
struct Dim3 {
  template <std::integral X = int, std::integral Y = int, std::integral Z = int>
  constexpr Dim3(X width = 1, Y height = 1, Z depth = 1)
      : x(static_cast<std::int64_t>(width)),
        y(static_cast<std::int64_t>(height)),
        z(static_cast<std::int64_t>(depth)) {}

  std::int64_t x;
  std::int64_t y;
  std::int64_t z;

  bool operator==(const Dim3&) const = default;
};

struct LaunchConfig {
  Dim3 grid = {};
  Dim3 block = {};
  std::size_t shared_bytes = 0;  ///< Dynamic shared memory. Past 48 KiB, the launch opts in by itself.
  Dim3 cluster = 0;              ///< In blocks. 0 leaves it to the kernel's directives.
  Stream stream = {};
  bool cooperative = false;  ///< All blocks are resident at once, so that the grid can synchronise.
  /// Programmatic dependent launch: the kernel may start early, and must run `griddepcontrol.wait` before it touches
  /// what the stream's earlier work does. It needs sm_90.
  bool starts_early = false;
};

/// What the compiled kernel uses.
struct KernelAttributes {
  int registers = 0;
  int max_threads_per_block = 0;
  std::size_t static_shared_bytes = 0;
  std::size_t constant_bytes = 0;
  std::size_t local_bytes = 0;  ///< Of one thread: its stack frame and spills.
};

namespace detail {

struct ParameterType {
  enum class Kind : std::uint8_t { Integer, Float, Pointer, Aggregate };

  Kind kind;
  std::size_t bytes;

  template <typename T>
  static constexpr ParameterType of() {
    static_assert(std::is_trivially_copyable_v<T> && !std::is_reference_v<T>, "a kernel's argument is copied as bytes");
    return {std::is_pointer_v<T>                         ? Kind::Pointer
            : std::is_floating_point_v<T>                ? Kind::Float
            : std::is_integral_v<T> || std::is_enum_v<T> ? Kind::Integer
                                                         : Kind::Aggregate,
            sizeof(T)};
  }
};

/// What a launch takes for a parameter of type T.
template <typename T>
using Argument = std::conditional_t<std::is_pointer_v<T>, DevicePtr<std::remove_pointer_t<T>>, T>;

/// Whether C++ would silently turn a float into an integer, or the reverse.
template <typename Given, typename Parameter>
concept ChangesKind = (std::is_floating_point_v<Given> && std::is_integral_v<Parameter>) ||
                      (std::is_integral_v<Given> && std::is_floating_point_v<Parameter>);

class LoadedKernel;
struct Internals;

const KernelAttributes& attributes_of(const LoadedKernel& kernel);
void launch(LoadedKernel& kernel, const LaunchConfig& config, std::span<const void* const> arguments);

}  // namespace detail

/// A kernel whose parameters the program learns only as it runs. It keeps its module loaded.
class UntypedKernel {
 public:
  /// Its place in one buffer that holds all arguments, laid out as a struct of them would be.
  struct Parameter {
    std::size_t offset;
    std::size_t bytes;
  };

  [[nodiscard]] const std::vector<Parameter>& parameters() const { return parameters_; }
  [[nodiscard]] const KernelAttributes& attributes() const { return detail::attributes_of(*kernel_); }

  /// As a Kernel's. `arguments` is that buffer; throws an Error if it is too short.
  void launch(const LaunchConfig& config, std::span<const std::byte> arguments) const;

 private:
  friend class Module;
  friend struct detail::Internals;

  explicit UntypedKernel(std::shared_ptr<detail::LoadedKernel> kernel);

  std::shared_ptr<detail::LoadedKernel> kernel_;
  std::vector<Parameter> parameters_;
};

template <typename Signature>
class Kernel;

/// A kernel whose signature has been checked against its `.param` list. It keeps its module loaded.
template <typename... Parameters>
class Kernel<void(Parameters...)> {
 public:
  /// Checks the shape against the kernel's directives and the device's limits, then queues the kernel.
  void launch(const LaunchConfig& config, const detail::Argument<Parameters>&... arguments) const {
    const std::array<const void*, sizeof...(Parameters)> addresses{&arguments...};
    detail::launch(*kernel_, config, addresses);
  }

  /// Refuses a float for an integer and the reverse, which most often means that arguments are out of order.
  template <typename... Given>
  std::enable_if_t<(detail::ChangesKind<Given, Parameters> || ...)> launch(const LaunchConfig&,
                                                                           const Given&...) const = delete;

  [[nodiscard]] const KernelAttributes& attributes() const { return detail::attributes_of(*kernel_); }

 private:
  friend class Module;
  static constexpr std::array<detail::ParameterType, sizeof...(Parameters)> kTypes{
      detail::ParameterType::of<Parameters>()...};

  explicit Kernel(std::shared_ptr<detail::LoadedKernel> kernel) : kernel_(std::move(kernel)) {}

  std::shared_ptr<detail::LoadedKernel> kernel_;
};

}  // namespace ptxkit
