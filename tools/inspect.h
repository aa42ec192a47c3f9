// The commands that show a stage of the front end. They print what they can of a broken file, then its errors.
#pragma once

#include <string>

namespace ptxkit::tools {

/// Both return the exit status.
int tokenize_command(const std::string& path, const std::string& format);
int dump_command(const std::string& path, const std::string& format);

}  // namespace ptxkit::tools
