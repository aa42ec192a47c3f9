// The documents that the editor has open. Their text goes before what the disk has.
#pragma once

#include <map>

#include "features/view.h"

namespace ptxkit::editor {

struct Document {
  std::string uri;
  std::int64_t version = 0;
  std::shared_ptr<const SourceFile> source;  ///< Its name is the path.
  std::string module_path = {};              ///< Its own or, for an include, that of a file that includes it, if any.
};

/// A copy costs little, and is not changed by later edits.
class Workspace {
 public:
  void open(const std::string& uri, std::int64_t version, std::string text);
  void replace(const std::string& uri, std::int64_t version, std::string text);
  void close(const std::string& uri);
  /// After files on the disk have changed.
  void find_modules();

  /// Throws an Error if it is not open.
  [[nodiscard]] const Document& document(const std::string& uri) const;
  [[nodiscard]] const std::map<std::string, Document>& documents() const { return documents_; }
  /// As the client spells it, if it is open.
  [[nodiscard]] std::string uri_for(const std::string& path) const;

  [[nodiscard]] std::string read(const std::filesystem::path& path) const;
  /// They refer to this workspace.
  [[nodiscard]] preprocessor::Options expansion_options() const;
  View view_of(const std::string& uri);

 private:
  using Files = std::vector<std::shared_ptr<const IndexedFile>>;

  [[nodiscard]] const Document* find_by_path(const std::filesystem::path& path) const;
  [[nodiscard]] std::string module_of(const SourceFile& source) const;
  /// Also all that it includes. Those that cannot be read are left out: a diagnostic tells of them.
  void add_with_includes(const std::string& path, Files& files) const;

  std::map<std::string, Document> documents_;
  std::shared_ptr<const IndexedFile> last_indexed_;
};

}  // namespace ptxkit::editor
