// Splits modules into files, with their test blocks.
#pragma once

#include <filesystem>
#include <set>
#include <vector>

#include "ptxkit/binaries/binary.h"
#include "ptxkit/diagnostics/source.h"
#include "ptxkit/preprocessor/expand.h"

namespace ptxkit::harness {

class Splitter {
 public:
  struct Result {
    std::vector<std::filesystem::path>
        paths;  ///< The parts; the input itself if it needs no split; none if it is invalid.
    std::vector<Diagnostic> diagnostics;
  };

  /// No part will take the place of one of `inputs`, or of another part.
  Splitter(const std::vector<std::filesystem::path>& inputs, std::filesystem::path folder, std::size_t max_kernels);

  /// Throws an Error if a file cannot be read or written.
  Result split(const std::filesystem::path& input);
  /// A module that needs no split is written as one part.
  Result split(const binaries::Binary& binary, const binaries::Module& module);

 private:
  /// `input` is the source's own, if it has one.
  Result split(preprocessor::Expanded source, const std::string& stem, const std::filesystem::path& input);
  std::vector<std::filesystem::path> claim_names(const std::string& stem, std::size_t count);

  std::filesystem::path folder_;
  std::size_t max_kernels_;
  std::set<std::filesystem::path> taken_;  // With links resolved.
};

}  // namespace ptxkit::harness
