#pragma once

#include "ptxkit/lint/lint.h"

namespace ptxkit::lint {

/// What follows from the options for ptxas that a binary records with a module.
Build build_from(std::string_view options);

}  // namespace ptxkit::lint
