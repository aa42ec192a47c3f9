// The indices of a walk.
#pragma once

#include <utility>

#include "ptxkit/isa/module.h"

namespace ptxkit::lint {

using ConditionId = Id<struct ConditionTag>;
using ConjunctionId = Id<struct ConjunctionTag>;
using StepId = Id<struct StepTag>;
using TableId = Id<struct TableTag>;
using ThreadSetId = Id<struct ThreadSetTag>;

}  // namespace ptxkit::lint
