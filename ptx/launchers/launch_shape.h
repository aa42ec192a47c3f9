// A kernel's file says how it is launched, so that its constants are written once.
#pragma once

#include <map>

#include "ptxkit/loader/device.h"

namespace ptxkit::kernels {

struct LaunchShape {
  LaunchShape(const VerifiedModule& module, std::string_view kernel);

  std::int64_t threads = 0;  ///< From `.reqntid`; 0 if the launcher chooses.
  /// Each `.visible .const .u32` of the file. `shared_bytes` is the dynamic shared memory.
  std::map<std::string, std::int64_t, std::less<>> constants;

  [[nodiscard]] std::int64_t operator[](std::string_view name) const;
  [[nodiscard]] std::size_t shared_bytes() const {
    return constants.contains("shared_bytes") ? (*this)["shared_bytes"] : 0;
  }
};

}  // namespace ptxkit::kernels
