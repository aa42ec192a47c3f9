#pragma once

#include <filesystem>
#include <vector>

namespace ptxkit::tools {

struct FormatRequest {
  std::vector<std::filesystem::path> paths;
  std::string stdin_name = "<stdin>";
  bool only_checks = false;
};

int format_command(const FormatRequest& request);

}  // namespace ptxkit::tools
