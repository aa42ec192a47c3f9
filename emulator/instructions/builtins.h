// The functions that the driver supplies: vprintf, __assertfail, malloc and free.
#pragma once

#include "state/warp.h"

namespace ptxkit::emulator {

struct Builtin;

/// Null if there is none that takes so many arguments.
const Builtin* find_builtin(std::string_view name, std::size_t arguments);

void call_builtin(Warp& warp, const Builtin& builtin, const CallSite& site, Mask lanes);

}  // namespace ptxkit::emulator
