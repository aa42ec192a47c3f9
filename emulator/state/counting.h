// What a request costs on a GPU.
#pragma once

#include "code/lanes.h"
#include "ptxkit/emulator/options.h"

namespace ptxkit::emulator {

Traffic count_global(const PerLane<u64>& addresses, const Row& sizes, Mask lanes);

/// Each `lanes_in_phase` lanes are served together; 0 leaves that to the size.
Counts count_shared(const Row& offsets, Mask lanes, u32 size, unsigned lanes_in_phase);

}  // namespace ptxkit::emulator
