#pragma once

#include <functional>

#include "array.h"

namespace ptxkit::python {

/// Calls `launch` without the GIL. On the emulator, kernels reach `arrays` meanwhile, and no other memory of the host;
/// and a signal whose handler raises, as Ctrl-C does, stops them.
void run_launch(const Device& device, std::span<const Array> arrays, const std::function<void()>& launch);

}  // namespace ptxkit::python
