#pragma once

#include <future>

#include "blocks/blocks.h"
#include "ptxkit/lint/lint.h"

namespace ptxkit::harness {

class TestFile {
 public:
  TestFile(SourceFile source, Blocks found) : checked(std::move(source)), blocks(std::move(found)) {}

  /// Both throw a VerifyError. The first does its work once.
  [[nodiscard]] const VerifiedModule& verified() const { return std::shared_future(verified_).get(); }
  [[nodiscard]] VerifiedModule verify(bool use_ptxas) const {
    return ptxkit::verify(std::string(checked.source.text()), {.use_ptxas = use_ptxas, .name = checked.source.name()});
  }
  [[nodiscard]] const std::vector<Diagnostic>& findings() const { return std::shared_future(findings_).get(); }
  [[nodiscard]] std::filesystem::path folder() const {
    return std::filesystem::path(checked.source.name()).parent_path();
  }

  const lint::CheckedFile checked;
  const Blocks blocks;

 private:
  std::shared_future<VerifiedModule> verified_ = std::async(std::launch::deferred, [this] { return verify(false); });
  std::shared_future<std::vector<Diagnostic>> findings_ = std::async(std::launch::deferred, [this] {
    return lint::lint(checked, {.ptxas = lint::find_toolkit_program("ptxas")}).diagnostics;
  });
};

}  // namespace ptxkit::harness
