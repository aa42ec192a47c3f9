#pragma once

#include "modules.h"

namespace ptxkit::dropin {

/// With the cluster that the launch, the kernel's attributes or its directives give. It is not checked.
LaunchConfig config_of(const Function& function, const LaunchDescription& launch);
int largest_cluster_of(const Function& function);
/// The blocks of this launch that the device holds at once.
int resident_on_device(const Function& function, const LaunchConfig& config);

inline std::int64_t count_of(Dim3 size) { return size.x * size.y * size.z; }

}  // namespace ptxkit::dropin
