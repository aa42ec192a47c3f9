// The commands that show a stage of the front end. They print what they can of a broken file, then its errors.
#pragma once

#include <string>

namespace ptxkit::tools {

struct InspectRequest {
  std::string path;
  std::string format;
  std::string module;  ///< These two choose among a binary's modules.
  std::string entry;
};

/// Both return the exit status.
int tokenize_command(const InspectRequest& request);
int dump_command(const InspectRequest& request);

}  // namespace ptxkit::tools
