#include "launchers/loaded_kernels.h"

namespace ptxkit::kernels {

Library::Library(Device device) : kernels_(std::make_shared<detail::LoadedKernels>(std::move(device))) {}

}  // namespace ptxkit::kernels
