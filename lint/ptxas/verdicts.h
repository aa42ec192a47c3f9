#pragma once

#include "ptxkit/lint/assembler.h"
#include "settings/level_map.h"

namespace ptxkit::lint {

/// Runs ptxas for each GPU. Returns the runs that succeeded, and adds to `result` what the others had to say.
std::vector<Assembly> assemble_for_gpus(const isa::Module& module, const Options& options, LevelMap& levels,
                                        Result& result);

}  // namespace ptxkit::lint
