// The functions behind the runtime's calls, which fail by throwing a Refusal, and the driver's calls that they use.
#pragma once

#include "abi/driver_calls.h"
#include "abi/exporting.h"
#include "abi/runtime_calls.h"
#include "types.h"

namespace ptxkit::dropin::runtime {

extern "C" {
#define PTXKIT_DECLARE_SYMBOL(symbol, is_per_thread, ...) Result symbol(__VA_ARGS__);
#define PTXKIT_IMPORT(name, suffix, twin, since, needs, function, ...) \
  PTXKIT_WITH_TWIN_##twin(PTXKIT_DECLARE_SYMBOL, name##suffix, __VA_ARGS__)
PTXKIT_DRIVER_CALLS(PTXKIT_IMPORT)
}

#define PTXKIT_DECLARE(symbol, twin, needs, function, ...) void function(__VA_ARGS__);
#define PTXKIT_SKIP(...)
PTXKIT_RUNTIME_CALLS(PTXKIT_DECLARE, PTXKIT_SKIP)

}  // namespace ptxkit::dropin::runtime
