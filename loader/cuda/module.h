#pragma once

#include "backend.h"
#include "cuda/context.h"

namespace ptxkit::cuda {

/// Compiles the module with the driver. `backend` owns `context`.
std::shared_ptr<detail::LoadedModule> load_module(std::shared_ptr<detail::Backend> backend, Context& context,
                                                  std::shared_ptr<const lint::CheckedFile> file,
                                                  const JitOptions& options);

}  // namespace ptxkit::cuda
