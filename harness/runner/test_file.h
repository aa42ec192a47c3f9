#pragma once

#include <future>
#include <mutex>
#include <unordered_map>

#include "blocks/blocks.h"
#include "ptxkit/lint/assembler.h"

namespace ptxkit::harness {

/// A file with test blocks. What its tests share is worked out once, by the first that asks, on any thread.
class TestFile {
 public:
  TestFile(preprocessor::Expanded source, Blocks found);

  /// Both throw a VerifyError. Only the first keeps its result.
  [[nodiscard]] const VerifiedModule& verified() const { return std::shared_future(verified_).get(); }
  [[nodiscard]] VerifiedModule verify(bool use_ptxas) const;
  [[nodiscard]] const std::vector<Diagnostic>& findings() const { return std::shared_future(findings_).get(); }
  /// With its SASS. It needs ptxas and nvdisasm.
  [[nodiscard]] const lint::Assembly& assembly_for(isa::Target gpu) const;
  /// As choose_kernel.
  [[nodiscard]] const isa::Function& kernel(std::string_view name) const;
  [[nodiscard]] std::filesystem::path folder() const {
    return std::filesystem::path(checked.source.name()).parent_path();
  }

  const std::shared_ptr<const lint::CheckedFile> owner;
  const lint::CheckedFile& checked = *owner;
  const Blocks blocks;

 private:
  std::unordered_map<std::string_view, const isa::Function*> kernels_;
  std::shared_future<VerifiedModule> verified_;
  std::shared_future<std::vector<Diagnostic>> findings_;
  mutable std::mutex mutex_;
  mutable std::map<std::string, std::shared_future<lint::Assembly>> assemblies_;
};

}  // namespace ptxkit::harness
