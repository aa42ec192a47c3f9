// The commands that show a stage of the front end. They print what they can of a broken file, then its errors.
#pragma once

#include <string>
#include <vector>

namespace ptxkit::tools {

struct InspectRequest {
  std::string path;
  std::string format;
  std::string module;  ///< These two choose among a binary's modules.
  std::string entry;
};

struct ExpandRequest {
  std::string path;
  std::vector<std::string> settings;  ///< NAME=VALUE
};

/// Each returns the exit status.
int expand_command(const ExpandRequest& request);
int tokenize_command(const InspectRequest& request);
int dump_command(const InspectRequest& request);

}  // namespace ptxkit::tools
