// The commands that work through many files. Both return the exit status.
#pragma once

#include "ptxkit/harness/tests.h"

namespace ptxkit::tools {

struct TestRequest {
  std::vector<std::filesystem::path> paths;
  harness::TestOptions options;
  std::string junit;
};

struct SplitRequest {
  std::vector<std::filesystem::path> paths;
  std::string module;
  std::string out;
  std::size_t max_entries = 1;
};

int test_command(const TestRequest& request);
int split_command(const SplitRequest& request);

}  // namespace ptxkit::tools
