#pragma once

#include "ptxkit/diagnostics/reporter.h"

namespace ptxkit::preprocessor {

/// Reports the first malformed or unclosed directive of the reporter's file. It expands nothing and reads no include.
void check_directives(Reporter& reporter);

}  // namespace ptxkit::preprocessor
