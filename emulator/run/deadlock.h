// Reports of threads that get nowhere.
#pragma once

#include "state/faults.h"

namespace ptxkit::emulator {

bool waits_for_mbarrier(const Cluster& cluster);

/// Adds to a fault where each thread waits, and what each barrier has and lacks.
[[noreturn]] void fail_waiting(Cluster& cluster, Fault fault);
[[noreturn]] void fail_deadlock(Cluster& cluster);

[[noreturn]] void fail_step_limit(const Warp& warp, unsigned lane);
/// `spender` is "a warp", or whatever else has used up its effort.
[[noreturn]] void fail_effort_limit(const Warp& warp, unsigned lane, std::string_view spender);

}  // namespace ptxkit::emulator
