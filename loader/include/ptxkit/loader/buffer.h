#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "ptxkit/loader/stream.h"

namespace ptxkit {

namespace detail {

/// Device memory without a type. `owner` keeps it allocated.
struct Memory {
  std::shared_ptr<Backend> backend;
  std::shared_ptr<void> owner;
  std::uint64_t address = 0;
  std::size_t bytes = 0;

  void write(std::span<const std::byte> source, const Stream& stream) const;
  void read(std::span<std::byte> destination, const Stream& stream) const;
  void copy(const Memory& source, const Stream& stream) const;
  [[nodiscard]] Memory slice(std::size_t first, std::size_t count, std::size_t element_bytes) const;
};

}  // namespace detail

/// An address on a device. It owns nothing, and a host pointer does not convert to it.
template <typename T>
class DevicePtr {
 public:
  DevicePtr(std::nullptr_t = nullptr) {}
  template <typename Other>
  requires std::is_convertible_v<Other*, T*> DevicePtr(DevicePtr<Other> other) : address_(other.address()) {}

  /// Uses memory that someone else owns: a CUdeviceptr, or a tensor's data pointer.
  static DevicePtr borrow(std::uint64_t address) {
    DevicePtr pointer;
    pointer.address_ = address;
    return pointer;
  }
  static DevicePtr borrow(T* address) { return borrow(reinterpret_cast<std::uintptr_t>(address)); }

  [[nodiscard]] std::uint64_t address() const { return address_; }
  DevicePtr operator+(std::size_t elements) const { return borrow(address_ + elements * sizeof(T)); }

 private:
  std::uint64_t address_ = 0;
};

/// An array in a device's memory, freed with this object. It may outlive its Device.
/// For memory without a type, T is std::byte.
template <typename T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T> && !std::is_const_v<T>);

 public:
  Buffer(Buffer&& other) noexcept : memory_(std::exchange(other.memory_, {})) {}
  Buffer& operator=(Buffer&& other) noexcept {
    memory_ = std::exchange(other.memory_, {});
    return *this;
  }

  [[nodiscard]] std::size_t size() const { return memory_.bytes / sizeof(T); }
  [[nodiscard]] DevicePtr<T> data() { return DevicePtr<T>::borrow(memory_.address); }
  [[nodiscard]] DevicePtr<const T> data() const { return DevicePtr<const T>::borrow(memory_.address); }

  template <typename Other>
  requires std::is_convertible_v<T*, Other*>
  operator DevicePtr<Other>() & { return data(); }
  template <typename Other>
  requires std::is_convertible_v<const T*, Other*>
  operator DevicePtr<Other>() const& { return data(); }

  /// Some of its elements, for a copy at an offset. The memory is freed with the last Buffer that has a part of it.
  [[nodiscard]] Buffer slice(std::size_t first, std::size_t count) const {
    return Buffer(memory_.slice(first, count, sizeof(T)));
  }

  /// Copies are ordered after the stream's earlier work, and are complete on return. The sizes must be equal.
  void upload(std::span<const T> values, const Stream& stream = {}) { memory_.write(std::as_bytes(values), stream); }
  void download(std::span<T> values, const Stream& stream = {}) const {
    memory_.read(std::as_writable_bytes(values), stream);
  }
  [[nodiscard]] std::vector<T> download(const Stream& stream = {}) const {
    std::vector<T> values(size());
    download(values, stream);
    return values;
  }
  /// Queues a copy from a buffer of the same size and Device.
  void copy_from(const Buffer& source, const Stream& stream = {}) { memory_.copy(source.memory_, stream); }

 private:
  friend class Device;
  friend class Module;
  explicit Buffer(detail::Memory memory) : memory_(std::move(memory)) {}

  detail::Memory memory_;
};

}  // namespace ptxkit
