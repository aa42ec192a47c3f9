// `ptxlint:` comments in the files that a module was compiled from.
#pragma once

#include <map>

#include "settings/comments.h"

namespace ptxkit::lint {

class SourceComments {
 public:
  /// Mistakes in the comments that are read are appended to `diagnostics`.
  SourceComments(const SourceFile& ptx, std::vector<Diagnostic>& diagnostics) : ptx_(ptx), diagnostics_(diagnostics) {}

  /// Those on the line, or alone on the line above. `offset` is a place in the PTX that came from there.
  std::span<const Setting> at(const SourcePosition& position, std::uint32_t offset);

 private:
  /// Null if it is not at hand, or has no such comment.
  const SourceFile* file_named(const std::string& name);

  const SourceFile& ptx_;
  std::vector<Diagnostic>& diagnostics_;
  std::map<std::string, std::optional<SourceFile>> files_;
  std::map<std::pair<const SourceFile*, std::uint32_t>, std::vector<Setting>> lines_;
};

}  // namespace ptxkit::lint
