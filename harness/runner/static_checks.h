// The checks that run no kernel. Each may throw an Error.
#pragma once

#include "runner/test_file.h"
#include "runner/verdicts.h"

namespace ptxkit::harness {

/// Counts in a kernel and the functions that it calls, or with no kernel in the whole file.
Verdict check_structure(const TestFile& file, const isa::Function* kernel, const Structure& structure);
Verdict check_warning(const TestFile& file, const Pattern& pattern);
Verdict check_rejection(const TestFile& file, const Pattern& pattern);

}  // namespace ptxkit::harness
