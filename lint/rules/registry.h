#pragma once

#include "ptxkit/lint/rules.h"

namespace ptxkit::lint {

// Each is defined in the file of its name.
extern const Rule kAddressSpaceMismatch;
extern const Rule kClusterExit;
extern const Rule kDivergentBarrier;
extern const Rule kDoublePrecisionUse;
extern const Rule kDumpAssembly;
extern const Rule kDynamicStackSize;
extern const Rule kGlobalMemoryRace;
extern const Rule kIncompleteAnalysis;
extern const Rule kLocalMemoryUse;
extern const Rule kMbarrierMisuse;
extern const Rule kMisalignedAccess;
extern const Rule kMissingAsyncWait;
extern const Rule kMissingFence;
extern const Rule kMissingReturn;
extern const Rule kMmaVectorDestination;
extern const Rule kNewerPtx;
extern const Rule kOutOfBoundsAccess;
extern const Rule kOverBudget;
extern const Rule kPtxasWarning;
extern const Rule kReadOnlyViolation;
extern const Rule kRegisterBudget;
extern const Rule kRegisterSpills;
extern const Rule kSharedMemoryRace;
extern const Rule kTensorMemoryMisuse;
extern const Rule kUninitializedRegister;
extern const Rule kUnreachableCode;
extern const Rule kUnresolvedExtern;
extern const Rule kUnusedSuppression;
extern const Rule kUnusedValue;
extern const Rule kVerbose;

}  // namespace ptxkit::lint
