#pragma once

#include "ptxkit/diagnostics/diagnostic.h"

namespace ptxkit {

/// The PTX is invalid, or has a denied finding.
class VerifyError : public Error {
 public:
  using Error::Error;
};

/// There is no such device: no driver, a stub in its place, or no GPU. The message says which.
class DeviceUnavailable : public Error {
 public:
  using Error::Error;
};

/// A call to the CUDA driver failed.
class DriverError : public Error {
 public:
  DriverError(const std::string& message, int code) : Error(message), code_(code) {}

  /// The CUresult.
  [[nodiscard]] int code() const { return code_; }
  /// Whether a running kernel caused it. The process can then make no more use of the GPU.
  [[nodiscard]] bool is_kernel_fault() const;

 private:
  int code_;
};

}  // namespace ptxkit
