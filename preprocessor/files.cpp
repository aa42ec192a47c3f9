#include "files.h"

#include <fmt/format.h>

#include "marks.h"
#include "ptxkit/lexer/lexer.h"

namespace ptxkit::preprocessor {
namespace {

namespace fs = std::filesystem;

fs::path identity_of(const fs::path& path) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? path : resolved;
}

}  // namespace

std::string read_included_file(const fs::path& path) {
  if (std::error_code missing; fs::is_other(path, missing))
    throw Error(fmt::format("cannot read {}: it is a pipe, a socket or a device", path.string()));
  return read_file(path == "-" ? "./-" : path, kMaxBytes);
}

Files::File& Files::add(const fs::path& key, SourceFile source) {
  const bool is_included = !files_.empty();
  File& file = files_[key];
  file.source = &map_.files.emplace_back(set_marks(std::move(source), options_.settings, used_marks));
  map_.uses.back().file = file.source;
  const auto use = static_cast<std::uint32_t>(map_.uses.size() - 1);
  if (file.source->text().size() > kMaxBytes)
    throw Mistake::limit({.use = use}, fmt::format("a file that is expanded may have {} MiB", kMaxBytes >> 20));
  Reporter reporter(*file.source);
  check_encoding(reporter);
  if (reporter.error_count() > 0) throw Unreadable{reporter.take()};
  file.outline = outline_of(*file.source, use, is_included);
  return file;
}

Files::File& Files::add_input(SourceFile source) {
  const fs::path key = identity_of(source.name());
  return add(key, std::move(source));
}

Files::File& Files::include(const Word& path) {
  const SourceFile* includer = map_.uses[path.use].file;
  File*& file = by_mention_[{includer, path.text}];
  if (file == nullptr) {
    const fs::path name = fs::path(includer->name()).parent_path() / path.text.substr(1, path.text.size() - 2);
    const fs::path key = identity_of(name);
    const auto read = [&] {
      try {
        return options_.read(name);
      } catch (const Error& error) {
        throw Mistake(path, error.what(), "a path starts at the folder of the file that has the '#include'");
      }
    };
    file = files_.contains(key) ? &files_.at(key) : &add(key, SourceFile(name.string(), read()));
  }
  map_.uses.back().file = file->source;
  return *file;
}

}  // namespace ptxkit::preprocessor
