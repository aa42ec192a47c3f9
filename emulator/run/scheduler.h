// Runs one cluster: each warp in turn until it must wait, and in a warp always the lanes that are furthest behind.
#pragma once

#include "state/cluster.h"

namespace ptxkit::emulator {

/// Thrown out of a cluster that need not go on, because one before it has failed.
struct Cancelled {};

/// Returns true when the cluster is done, and false once it has polled for a while, perhaps for another.
bool run_cluster(Cluster& cluster);

}  // namespace ptxkit::emulator
