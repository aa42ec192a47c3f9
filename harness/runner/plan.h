// Turns a file's blocks into tests: one for each check and kernel.
#pragma once

#include "runner/test_file.h"
#include "runner/verdicts.h"

namespace ptxkit::harness {

struct Test {
  std::shared_ptr<const TestFile> file;
  std::uint32_t line = 0;
  std::string name;
  const Check* check = nullptr;  ///< Null for a mistake, which no tag leaves out.
  const isa::Function* kernel = nullptr;
  std::optional<Verdict> verdict;  ///< If it is known without trying.

  [[nodiscard]] const Case* as_case() const { return verdict ? nullptr : std::get_if<Case>(&check->what); }
  [[nodiscard]] bool has_any_tag(std::span<const std::string> tags) const;
};

/// Throws an Error if the file cannot be read.
std::vector<Test> plan_tests(const std::filesystem::path& path);

}  // namespace ptxkit::harness
