// What a request costs on a GPU.
#pragma once

#include "code/lanes.h"
#include "ptxkit/emulator/options.h"

namespace ptxkit::emulator {

Traffic count_global(const PerLane<u64>& addresses, const Row& sizes, Mask lanes);

/// Each `lanes_in_phase` lanes are served together; 0 leaves that to the size.
Counts count_shared(const Row& offsets, Mask lanes, u32 size, unsigned lanes_in_phase);

/// For the copy engine and the tensor cores, which move whole runs of bytes.
Traffic count_global(u64 address, u64 bytes);
Counts count_shared(u64 bytes);

}  // namespace ptxkit::emulator
