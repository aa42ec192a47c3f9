// Finding the files below a folder.
#include <fmt/format.h>
#include <strings.h>

#include <algorithm>
#include <deque>
#include <set>

#include "ptxkit/lint/inputs.h"
#include "ptxkit/support/text.h"

namespace ptxkit::lint {
namespace {

namespace fs = std::filesystem;

bool is_named_like_binary(const fs::path& file) {
  constexpr std::array kPatterns{"*.so", "*.so.[0-9]*", "*.a", "*.o", "*.fatbin"};
  return std::ranges::any_of(kPatterns, [&](const char* pattern) { return matches(pattern, file.filename()); });
}

// Each folder is searched once, and under its own name rather than a link's.
class FolderSearch {
 public:
  FolderSearch(std::span<const fs::path> paths, bool with_includes, Inputs& inputs)
      : with_includes_(with_includes), inputs_(inputs) {
    for (const fs::path& path : paths) {
      if (std::error_code ignored; fs::is_directory(path, ignored)) roots_.insert(fs::canonical(path, ignored));
    }
  }

  void search(const fs::path& folder) {
    walk(folder, false);
    for (; !links_.empty(); links_.pop_front()) follow(links_.front());
  }

 private:
  void skip(const fs::path& path, std::string_view why) {
    inputs_.remarks.push_back(fmt::format("skipped {}: {}", path.string(), why));
  }

  void follow(const fs::path& link) {
    const fs::path target = fs::canonical(link);
    for (fs::path above = target; !roots_.contains(above); above = above.parent_path()) {
      if (above.has_relative_path()) continue;
      const fs::path here = fs::canonical(link.parent_path());
      if (std::ranges::mismatch(target, here).in1 == target.end()) return skip(link, "it links to a folder above it");
      roots_.insert(target);
      return walk(link, true);
    }
  }

  // By hand, so that one unreadable folder is reported and hides nothing else.
  void walk(const fs::path& folder, bool is_linked) {
    std::error_code error;
    std::vector<fs::directory_entry> entries;
    for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
      entries.push_back(*entry);
    }
    if (error) inputs_.problems.push_back(fmt::format("cannot search {}: {}", folder.string(), error.message()));
    std::sort(entries.begin(), entries.end());
    for (const fs::directory_entry& entry : entries) {
      if (!entry.is_directory(error)) {
        add_file(entry, error);
      } else if (entry.is_symlink(error)) {
        links_.push_back(entry);
      } else if (!is_linked || !roots_.contains(fs::canonical(entry, error))) {
        walk(entry, is_linked);
      }
    }
  }

  void add_file(const fs::directory_entry& entry, std::error_code error) {
    const fs::path extension = entry.path().extension();
    if (extension == ".ptx" || (with_includes_ && entry.path().string().ends_with(".ptx.inc"))) {
      if (entry.is_other(error)) return skip(entry, "it is a pipe, a socket or a device");
      inputs_.files.push_back(entry);
    } else if (error) {
      skip(entry, error.message());  // A broken link may have been to a folder.
    } else if (strcasecmp(extension.c_str(), ".ptx") == 0) {
      skip(entry, "only *.ptx is searched for, in lower case");
    } else if (is_named_like_binary(entry)) {
      inputs_.binaries.push_back(entry);
    }
  }

  bool with_includes_;
  Inputs& inputs_;
  std::set<fs::path> roots_;  // With links resolved. All that is below one gets searched.
  std::deque<fs::path> links_;
};

}  // namespace

Inputs find_inputs(std::span<const fs::path> paths, bool with_includes) {
  Inputs inputs;
  FolderSearch folders(paths, with_includes, inputs);
  std::error_code ignored;
  for (const fs::path& path : paths) {
    if (path == "-" || !fs::is_directory(path, ignored)) {
      inputs.files.push_back(path);
      continue;
    }
    const std::size_t before = inputs.files.size();
    folders.search(path);
    if (inputs.files.size() == before) inputs.problems.push_back(fmt::format("no .ptx files in {}", path.string()));
  }
  std::set<fs::path> seen;
  const auto is_repeat = [&](const fs::path& path) {
    return !seen.insert(fs::absolute(path, ignored).lexically_normal()).second;
  };
  std::erase_if(inputs.files, is_repeat);
  std::erase_if(inputs.binaries, is_repeat);
  return inputs;
}

}  // namespace ptxkit::lint
