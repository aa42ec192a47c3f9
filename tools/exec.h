#pragma once

#include <string>
#include <vector>

#include "ptxkit/dropin/settings.h"

namespace ptxkit::tools {

struct ExecRequest {
  std::vector<std::string> command;
  dropin::Settings settings;
};

int exec_command(const ExecRequest& request);

}  // namespace ptxkit::tools
