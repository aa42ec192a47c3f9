#include "server/workspace.h"

#include <algorithm>
#include <set>

#include "ptxkit/support/text.h"
#include "ptxkit/support/uri.h"

namespace ptxkit::editor {

namespace fs = std::filesystem;

void Workspace::open(const std::string& uri, std::int64_t version, std::string text) {
  const auto source =
      std::make_shared<const SourceFile>(fs::path(path_of_uri(uri)).lexically_normal(), std::move(text));
  documents_[uri] = {uri, version, source};
  documents_[uri].module_path = module_of(*source);
}

void Workspace::replace(const std::string& uri, std::int64_t version, std::string text) {
  Document changed = document(uri);
  changed.version = version;
  changed.source = std::make_shared<const SourceFile>(changed.source->name(), std::move(text));
  documents_[uri] = std::move(changed);
}

void Workspace::close(const std::string& uri) { documents_.erase(uri); }

void Workspace::find_modules() {
  for (auto& [uri, each] : documents_) each.module_path = module_of(*each.source);
}

const Document& Workspace::document(const std::string& uri) const {
  const auto found = documents_.find(uri);
  if (found == documents_.end()) throw Error(quote(uri) + " is not open");
  return found->second;
}

const Document* Workspace::find_by_path(const fs::path& path) const {
  const std::string normal = path.lexically_normal();
  for (const auto& [uri, each] : documents_) {
    if (each.source->name() == normal) return &each;
  }
  return nullptr;
}

std::string Workspace::uri_for(const std::string& path) const {
  const Document* opened = find_by_path(path);
  return opened != nullptr ? opened->uri : uri_of(fs::path(path).lexically_normal().string());
}

std::string Workspace::read(const fs::path& path) const {
  const Document* opened = find_by_path(path);
  return opened != nullptr ? std::string(opened->source->text()) : preprocessor::read_included_file(path);
}

preprocessor::Options Workspace::expansion_options() const {
  return {.read = [this](const fs::path& path) { return read(path); }};
}

void Workspace::add_with_includes(const std::string& path, Files& files) const {
  // Links between folders could give one file endless names.
  constexpr std::size_t kMostFiles = 256;
  const auto is_it = [&](const auto& file) { return file->source.name() == path; };
  if (files.size() >= kMostFiles || std::ranges::any_of(files, is_it)) return;
  try {
    files.push_back(std::make_shared<const IndexedFile>(path, read(path)));
  } catch (const Error&) {
    return;
  }
  for (const std::string& included : files.back()->includes()) add_with_includes(included, files);
}

// An include is looked for in the files of its own folder, and then of the one above.
std::string Workspace::module_of(const SourceFile& source) const {
  constexpr std::uintmax_t kLargestHandWritten = 1 << 20;
  if (!source.name().ends_with(".inc")) return source.name();
  const fs::path folder = fs::path(source.name()).parent_path();
  for (const fs::path& searched : {folder, folder.parent_path()}) {
    std::set<fs::path> candidates;
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(searched, ignored)) {
      if (entry.path().extension() == ".ptx" && entry.file_size(ignored) <= kLargestHandWritten)
        candidates.insert(entry);
    }
    for (const fs::path& candidate : candidates) {
      Files files;
      add_with_includes(candidate, files);
      if (std::ranges::any_of(files, [&](const auto& file) { return file->source.name() == source.name(); }))
        return candidate;
    }
  }
  return {};
}

View Workspace::view_of(const std::string& uri) {
  const Document& viewed = document(uri);
  const SourceFile& source = *viewed.source;
  if (!last_indexed_ || last_indexed_->source.name() != source.name() || last_indexed_->source.text() != source.text())
    last_indexed_ = std::make_shared<const IndexedFile>(source.name(), std::string(source.text()));
  Files files{last_indexed_};
  for (const std::string& included : last_indexed_->includes()) add_with_includes(included, files);
  const std::size_t next = files.size();
  if (!viewed.module_path.empty()) add_with_includes(viewed.module_path, files);
  const std::size_t module = files.size() > next ? next : 0;
  return {std::move(files), module, expansion_options()};
}

}  // namespace ptxkit::editor
