#pragma once

#include "modules.h"

namespace ptxkit::dropin {

/// With the cluster that the launch, the kernel's attributes or its directives give. It is not checked.
LaunchConfig config_of(const Function& function, const LaunchDescription& launch);
int largest_cluster_of(const Function& function);
/// On one multiprocessor.
int resident_blocks_of(const Function& function, std::int64_t threads, size_t dynamic_shared_bytes);

}  // namespace ptxkit::dropin
