// The commands that run kernels.
#pragma once

#include <string>
#include <vector>

#include "ptxkit/harness/operations.h"

namespace ptxkit::tools {

struct DeviceChoice {
  std::string name = "auto";
  CpuOptions cpu;
  bool counts = false;
};

struct RunRequest {
  std::string path;
  std::string module;
  std::string entry;
  std::string grid;
  std::string block;
  std::string cluster;
  std::size_t shared_bytes = 0;
  bool is_cooperative = false;
  std::string out;
  std::vector<std::string> values;
};

/// Each returns the exit status.
int run_command(const RunRequest& request, const DeviceChoice& choice);
int operation_command(const std::string& name, const std::string& in, const std::string& out,
                      const DeviceChoice& choice);
int bench_command(const harness::BenchRequest& request, const std::string& device);

}  // namespace ptxkit::tools
