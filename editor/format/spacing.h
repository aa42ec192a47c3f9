#pragma once

#include "written/written_file.h"

namespace ptxkit::editor {

/// For each piece of a statement's code, whether a space comes before it when it does not start a line.
std::vector<bool> spaces_in(const WrittenFile& file, const WrittenStatement& statement);

}  // namespace ptxkit::editor
