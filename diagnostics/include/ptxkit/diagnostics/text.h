// Moved: include these two instead.
#pragma once

#include "ptxkit/support/demangle.h"
#include "ptxkit/support/text.h"
