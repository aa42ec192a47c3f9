// The files of one expansion, each read once.
#pragma once

#include <set>

#include "outline.h"
#include "ptxkit/diagnostics/source_map.h"
#include "ptxkit/preprocessor/expand.h"

namespace ptxkit::preprocessor {

class Files {
 public:
  struct File {
    const SourceFile* source = nullptr;
    std::vector<Node> outline;
    bool is_open = false;
  };

  /// Thrown for a file that is not ASCII.
  struct Unreadable {
    std::vector<Diagnostic> errors;
  };

  Files(const Options& options, SourceMap& map) : options_(options), map_(map) {}

  /// Each takes the map's last use for the one that reads the file, and names the file in it.
  File& add_input(SourceFile source);
  File& include(const Word& path);

  std::set<std::string> used_marks;

 private:
  File& add(const std::filesystem::path& key, SourceFile source);

  const Options& options_;
  SourceMap& map_;
  std::map<std::filesystem::path, File> files_;
  std::map<std::pair<const SourceFile*, std::string_view>, File*> by_mention_;
};

}  // namespace ptxkit::preprocessor
