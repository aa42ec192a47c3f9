#pragma once

#include "ptxkit/harness/value.h"
#include "values/scanner.h"

namespace ptxkit::harness {

/// What follows the array of a `tensormap { }`, to its closing brace. Throws a Mistake.
WrittenMap parse_map_settings(Scanner& scanner);

}  // namespace ptxkit::harness
