#pragma once

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

#include "ptxkit/lint/lint.h"
#include "support/catch.h"

namespace ptxkit::test {

/// The variable serves programs that were built elsewhere.
inline const std::filesystem::path kSourceDir =
    std::getenv("PTXKIT_SOURCE_DIR") != nullptr ? std::getenv("PTXKIT_SOURCE_DIR") : PTXKIT_SOURCE_DIR;

inline std::string module_with(std::string_view body, std::string_view target = "sm_75",
                               std::string_view version = "7.0") {
  return ".version " + std::string(version) + "\n.target " + std::string(target) + "\n.address_size 64\n" +
         std::string(body);
}

/// The `.ptx` files below a folder of the project, sorted.
inline std::vector<std::filesystem::path> ptx_files(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(kSourceDir / folder)) {
    if (entry.path().extension() == ".ptx") files.push_back(entry.path());
  }
  std::sort(files.begin(), files.end());
  REQUIRE(!files.empty());
  return files;
}

/// The message of the exception that the action throws.
template <typename Exception = Error, typename Action>
std::string message_of(const Action& action) {
  try {
    action();
  } catch (const Exception& error) {
    return error.what();
  }
  return "(nothing was thrown)";
}

inline void check_contains(std::string_view text, std::string_view part) {
  INFO("expected " << part << "\nin " << text);
  CHECK(text.find(part) != std::string_view::npos);
}

}  // namespace ptxkit::test
