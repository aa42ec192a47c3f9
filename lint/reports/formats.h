#pragma once

#include "ptxkit/lint/report.h"

namespace ptxkit::lint {

// Each is defined in the file of its name.
std::string render_github(const Report& report);
std::string render_markdown(const Report& report);
std::string render_sarif(const Report& report);

/// Where a finding is shown among a project's files: its source line, else its PTX. In a binary the line is 0.
SourcePosition position_in_project(const Entry& entry);

}  // namespace ptxkit::lint
