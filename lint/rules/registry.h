#pragma once

#include "ptxkit/lint/rules.h"

namespace ptxkit::lint {

// Each is defined in the file of its name.
extern const Rule kDoublePrecisionUse;
extern const Rule kDumpAssembly;
extern const Rule kDynamicStackSize;
extern const Rule kLocalMemoryUse;
extern const Rule kRegisterSpills;
extern const Rule kUnresolvedExtern;
extern const Rule kVerbose;

}  // namespace ptxkit::lint
