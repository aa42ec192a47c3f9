// Runs one case. Both may throw an Error.
#pragma once

#include "runner/test_file.h"
#include "runner/verdicts.h"

namespace ptxkit::harness {

struct CaseRun {
  const TestFile& file;
  const Case& test;
  const isa::Function& kernel;
  const TestOptions& options;
};

/// A GPU lets most faults pass, or hangs on them.
bool can_run_on_gpu(const Case& test);

Verdict run_on_emulator(const CaseRun& run);

/// For TestDevice::Both, on the emulator first. An alarm ends the process if the GPU takes too long.
/// Sets `is_spoiled` if the process can make no more use of the GPU.
Verdict run_on_gpu(const CaseRun& run, const Device& gpu, bool& is_spoiled);

}  // namespace ptxkit::harness
