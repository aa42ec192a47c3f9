#pragma once

#include "ptxkit/binaries/binary.h"

namespace ptxkit::binaries {

/// The module's text. It takes no more memory than the payload says that it unpacks to. Throws Unreadable.
std::string unpack(const Module& module);
/// The same, with the padding, and with any NUL bytes in it.
std::string unpack_bytes(const Module& module);

}  // namespace ptxkit::binaries
