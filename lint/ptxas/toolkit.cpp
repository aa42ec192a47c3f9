#include <unistd.h>

#include <cstdlib>

#include "ptxkit/lint/lint.h"
#include "ptxkit/support/text.h"

namespace ptxkit::lint {

namespace fs = std::filesystem;

std::optional<fs::path> find_toolkit_program(std::string_view name) {
  const auto variable = [](const char* key) {
    return std::string_view(std::getenv(key) != nullptr ? std::getenv(key) : "");
  };
  std::vector<fs::path> folders;
  if (const std::string_view own = variable("PTXKIT_CUDA_BIN"); !own.empty()) folders.emplace_back(own);
  for (const std::string_view folder : split(variable("PATH"), ":")) folders.emplace_back(folder);
  for (const std::string_view root :
       {variable("CUDA_HOME"), variable("CUDA_PATH"), std::string_view("/usr/local/cuda")}) {
    if (!root.empty()) folders.push_back(fs::path(root) / "bin");
  }
  for (const fs::path& folder : folders) {
    std::error_code ignored;
    if (fs::path program = folder / name; fs::is_regular_file(program, ignored) && access(program.c_str(), X_OK) == 0)
      return program;
  }
  return std::nullopt;
}

}  // namespace ptxkit::lint
