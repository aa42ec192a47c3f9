// Finding the files below a folder.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "ptxkit/lint/inputs.h"

namespace ptxkit::lint {
namespace {

namespace fs = std::filesystem;

// Walks by hand, so that one unreadable folder is reported and hides nothing else. Links to folders are not followed.
void search(const fs::path& folder, Inputs& inputs) {
  std::error_code error;
  std::vector<fs::directory_entry> entries;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    entries.push_back(*entry);
  }
  if (error) inputs.problems.push_back(fmt::format("cannot search {}: {}", folder.string(), error.message()));
  std::sort(entries.begin(), entries.end());
  for (const fs::directory_entry& entry : entries) {
    if (entry.is_directory(error)) {
      if (!entry.is_symlink(error)) search(entry.path(), inputs);
    } else if (entry.path().extension() == ".ptx" && !entry.is_other(error)) {
      inputs.files.push_back(entry.path());
    }
  }
}

}  // namespace

Inputs find_inputs(std::span<const fs::path> paths) {
  Inputs inputs;
  std::error_code ignored;
  for (const fs::path& path : paths) {
    if (path == "-" || !fs::is_directory(path, ignored)) {
      inputs.files.push_back(path);
      continue;
    }
    const std::size_t before = inputs.files.size();
    search(path, inputs);
    if (inputs.files.size() == before) inputs.problems.push_back(fmt::format("no .ptx files in {}", path.string()));
  }
  std::set<fs::path> seen;
  std::erase_if(inputs.files, [&](const fs::path& path) {
    return !seen.insert(fs::absolute(path, ignored).lexically_normal()).second;
  });
  return inputs;
}

}  // namespace ptxkit::lint
