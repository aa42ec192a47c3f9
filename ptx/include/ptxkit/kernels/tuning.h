// For benchmarks and tests: a library with other kernels than it would choose. Not part of the stable interface.
#pragma once

#include "ptxkit/kernels.h"
#include "ptxkit/preprocessor/expand.h"

namespace ptxkit::kernels {

struct Tuning {
  bool avoids_hopper = false;            ///< It takes the kernels for sm_80 on any GPU.
  std::filesystem::path source = {};     ///< A folder like ptx/, whose files replace the embedded ones.
  preprocessor::Settings settings = {};  ///< For those of its files that have such constants.
  /// Is told of each kernel that is loaded, and whether its file took any of the settings.
  std::function<void(std::string_view kernel, const VerifiedModule& module, bool is_tuned)> on_load = {};
};

Library tuned_library(Device device, Tuning tuning);

}  // namespace ptxkit::kernels
