// The functions behind the driver's calls. Each runs under the one lock, and fails by throwing a Refusal.
#pragma once

#include "abi/driver_calls.h"
#include "abi/exporting.h"
#include "abi/types.h"

namespace ptxkit::dropin {

#define PTXKIT_DECLARE(name, suffix, twin, since, needs, function, ...) void function(__VA_ARGS__);
PTXKIT_DRIVER_CALLS(PTXKIT_DECLARE)
#undef PTXKIT_DECLARE

}  // namespace ptxkit::dropin
