#pragma once

#include "ptxkit/harness/value.h"

namespace ptxkit::fuzz {

void require_text_round_trip(const harness::Array& array);
void require_npy_round_trip(const harness::Array& array);

}  // namespace ptxkit::fuzz
