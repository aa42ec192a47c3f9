#include "ptxkit/support/temporary_folder.h"

#include <fmt/format.h>

#include <cstdlib>

#include "leftovers.h"
#include "ptxkit/support/error.h"
#include "ptxkit/support/files.h"

namespace ptxkit {

namespace fs = std::filesystem;

TemporaryFolder::TemporaryFolder() {
  // Not temp_directory_path, which refuses an empty TMPDIR, and does not name one that is missing.
  const char* const chosen = std::getenv("TMPDIR");
  const fs::path parent = chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
  std::string name = fs::absolute(parent) / "ptxkit-XXXXXX";
  const Leftovers leftovers;
  if (mkdtemp(name.data()) == nullptr) {
    const std::string cause = std::generic_category().message(errno);
    throw Error(fmt::format("cannot make a temporary folder in {}: {}; set TMPDIR to a folder that can be written",
                            parent.string(), cause));
  }
  path_ = name;
  leftovers.paths.insert(path_);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
  Leftovers().paths.erase(path_);
}

fs::path TemporaryFolder::write(const fs::path& name, std::string_view contents) const {
  const Leftovers not_being_removed;
  fs::path file = path_ / name;
  fs::create_directories(file.parent_path());
  write_file(file, contents, kAnyFile);
  return file;
}

}  // namespace ptxkit
