#pragma once

#include "analysis/walk/walk.h"

namespace ptxkit::lint {

/// The size of a tensor copy is in its map, which the text does not have. This gives it the size that the other
/// accesses show: as far as one that has its first byte goes on, but not into the next box.
void infer_tensor_boxes(Walk& walk);

}  // namespace ptxkit::lint
