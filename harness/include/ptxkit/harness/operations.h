// ptxkit's own kernels, run on folders of .npy files.
#pragma once

#include <filesystem>

#include "ptxkit/loader/device.h"

namespace ptxkit::harness {

/// Reads `in/NAME.npy` and `in/params.json`, and writes `out/NAME.npy`. Throws an Error that names what is wrong.
void run_operation(std::string_view name, const Device& device, const std::filesystem::path& in,
                   const std::filesystem::path& out);

}  // namespace ptxkit::harness
