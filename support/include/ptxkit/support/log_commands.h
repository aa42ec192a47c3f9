// CI services obey commands that they find in a job's output, so users' text must not spell one.
#pragma once

#include <string>
#include <string_view>

namespace ptxkit {

/// Whether a `[` after this would open a command, such as `##[error]` or `##vso[`. Those count anywhere in a line.
bool would_open_log_command(std::string_view before);

/// `printable`, for a line that starts with a path. One that could pass for `::error::` gets `./` in front.
std::string printable_path_line(std::string_view line);

}  // namespace ptxkit
