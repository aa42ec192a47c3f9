#pragma once

#include "blocks/blocks.h"
#include "ptxkit/isa/split.h"

namespace ptxkit::harness {

/// Puts a part's text together. A block's checks go to the kernels that they name, wherever the block stands, and
/// are written with the `entry:`, `launch` and tags that they had from other blocks.
class PartWriter {
 public:
  /// `way_back` leads from the parts' folder to the source's, where the data files are.
  PartWriter(const SourceFile& source, std::filesystem::path way_back);

  [[nodiscard]] std::string text_of(const isa::Part& part) const;
  /// Of the tests that the parts will not run as the source does.
  void warn(std::span<const isa::Part> parts, std::vector<Diagnostic>& warnings) const;

 private:
  /// The names that follow the check's `entry:` in this part, or nothing if it does not go there.
  [[nodiscard]] std::optional<std::string> entries_in(const isa::Part& part, const Check& check) const;
  [[nodiscard]] std::string text_of(const Block& block, const isa::Part& part) const;
  [[nodiscard]] std::string text_of(const Check& check, const Block& block) const;
  /// Nothing if a PTX comment cannot hold the new path.
  [[nodiscard]] std::optional<std::string> moved_path(Span path) const;

  const SourceFile& source_;
  std::filesystem::path way_back_;
  Blocks blocks_;
};

}  // namespace ptxkit::harness
