// Runs all blocks of a launch, spread over threads of the host.
#pragma once

#include <exception>

#include "sanitizer/global_shadow.h"
#include "state/cluster.h"

namespace ptxkit::emulator {

struct GridResult {
  std::string output;
  std::vector<Counts> counts;         ///< By step.
  std::vector<Counts> leader_counts;  ///< Those of the first block of each cluster.
  std::map<u64, Counts> buffer_counts;
  std::exception_ptr fault;  ///< That of the first cluster that had one.
};

GridResult run_grid(Launch& launch, GlobalShadow& shadow);

}  // namespace ptxkit::emulator
