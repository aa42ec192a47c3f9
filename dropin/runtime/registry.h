// The kernels and variables that nvcc's code registers as a program starts, by their addresses on the host.
#pragma once

#include "types.h"

namespace ptxkit::dropin::runtime {

/// Loads the kernel's module if need be. Takes a cudaKernel_t or a cudaFunction_t too.
CUfunction kernel_of(const void* symbol);

struct Variable {
  Address address;
  size_t bytes;
};

Variable variable_of(const void* symbol);

}  // namespace ptxkit::dropin::runtime
