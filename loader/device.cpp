// Devices, their memory and their events.
#include <fmt/format.h>

#include "backend.h"

namespace ptxkit {
namespace {

void check_copy(std::size_t host_bytes, std::size_t device_bytes) {
  if (host_bytes == device_bytes) return;
  throw Error(fmt::format("cannot copy between {} bytes on the host and a buffer of {}", host_bytes, device_bytes));
}

}  // namespace

Device Device::cuda(int ordinal) { return Device(detail::open_cuda(ordinal)); }

Device Device::cpu(CpuOptions options) { return Device(detail::open_cpu(std::move(options))); }

Device detail::Internals::surveying_cpu(const emulator::Survey& survey) {
  return Device(open_cpu({.sanitize = false}, survey));
}

Device Device::best(CpuOptions options) {
  try {
    return cuda();
  } catch (const DeviceUnavailable&) {
    return cpu(std::move(options));
  }
}

const DeviceInfo& Device::info() const { return backend_->info; }

Module Device::load(const VerifiedModule& module, const JitOptions& options) const {
  constexpr unsigned kHighestLevel = 4;
  if (options.optimization_level > kHighestLevel) throw Error("the optimization level must be from 0 to 4");
  return Module(backend_->load(module.file_, options));
}

std::shared_ptr<detail::LoadedKernel> detail::Internals::load_kernel(const Device& device, const VerifiedModule& module,
                                                                     const isa::Function& kernel) {
  return device.backend_->load_for(module.file_, kernel)->kernel(kernel);
}

detail::Memory Device::allocate_bytes(std::size_t count, std::size_t element_bytes) const {
  if (count > SIZE_MAX / element_bytes)
    throw Error(fmt::format("cannot allocate {} elements of {} bytes", count, element_bytes));
  return count == 0 ? detail::Memory{} : backend_->allocate(count * element_bytes);
}

detail::Memory Device::map_bytes(std::span<std::byte> host) const {
  return host.empty() ? detail::Memory{} : backend_->map(host);
}

Stream Device::create_stream() const { return Stream(backend_->create_stream()); }

Event Device::record(const Stream& stream) const { return {backend_, backend_->record_event(stream)}; }

void Device::synchronize() const { backend_->synchronize(); }

void Device::synchronize(const Stream& stream) const { backend_->synchronize(stream); }

void detail::Memory::write(std::span<const std::byte> source, const Stream& stream) const {
  check_copy(source.size(), bytes);
  if (bytes > 0) backend->write(address, source, stream);
}

void detail::Memory::read(std::span<std::byte> destination, const Stream& stream) const {
  check_copy(destination.size(), bytes);
  if (bytes > 0) backend->read(address, destination, stream);
}

void detail::Memory::copy(const Memory& source, const Stream& stream) const {
  if (source.bytes != bytes)
    throw Error(fmt::format("cannot copy a buffer of {} bytes to one of {}", source.bytes, bytes));
  if (bytes == 0) return;
  if (source.backend != backend) throw Error("the two buffers were allocated through different Devices");
  backend->copy(address, source.address, bytes, stream);
}

detail::Memory detail::Memory::slice(std::size_t first, std::size_t count, std::size_t element_bytes) const {
  const std::size_t size = bytes / element_bytes;
  if (first > size || count > size - first)
    throw Error(fmt::format("cannot take {} elements from element {} of a buffer of {}", count, first, size));
  return {backend, owner, address + first * element_bytes, count * element_bytes};
}

bool Event::is_done() const { return backend_->is_done(handle_.get()); }

void Event::wait() const { backend_->wait_for(handle_.get()); }

void Event::hold_back(const Stream& stream) const { backend_->hold_back(stream, handle_.get()); }

std::chrono::duration<double> Event::since(const Event& start) const {
  if (backend_ != start.backend_) throw Error("the two events were recorded through different Devices");
  start.wait();
  wait();
  return backend_->time_between(start.handle_.get(), handle_.get());
}

}  // namespace ptxkit
