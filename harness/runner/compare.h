#pragma once

#include "blocks/blocks.h"

namespace ptxkit::harness {

/// How `actual` differs from `expected`, or nothing. Integers must be equal; a NaN equals only a NaN.
std::string difference_between(const Array& expected, const Array& actual, Tolerance tolerance);

}  // namespace ptxkit::harness
