#pragma once

#include "backend.h"
#include "cuda/context.h"

namespace ptxkit::cuda {

/// Compiles the module with the driver. `backend` owns `context`. The version is 12080 for CUDA 12.8.
std::shared_ptr<detail::LoadedModule> load_module(std::shared_ptr<detail::Backend> backend, Context& context,
                                                  int driver_version, std::shared_ptr<const lint::CheckedFile> file,
                                                  const JitOptions& options);

}  // namespace ptxkit::cuda
