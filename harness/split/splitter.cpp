#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "ptxkit/harness/split.h"
#include "ptxkit/lint/lint.h"
#include "split/part_writer.h"

namespace ptxkit::harness {
namespace {

namespace fs = std::filesystem;

fs::path resolved(const fs::path& path) {
  std::error_code unreadable;
  return fs::weakly_canonical(fs::absolute(path), unreadable);
}

// By renaming, so that a build never reads half a part, and no file that is linked to the old one changes.
void update(const fs::path& path, std::string_view text) {
  if (fs::is_regular_file(path) && fs::file_size(path) == text.size() && read_file(path) == text) return;
  const fs::path draft = fmt::format("{}.{}.tmp", path.string(), getpid());
  try {
    write_file(draft, text, kAnyFile);
    fs::rename(draft, path);
  } catch (const std::exception&) {
    fs::remove(draft);
    throw;
  }
}

}  // namespace

Splitter::Splitter(const std::vector<fs::path>& inputs, fs::path folder, std::size_t max_kernels)
    : folder_(std::move(folder)), max_kernels_(max_kernels) {
  for (const fs::path& input : inputs) taken_.insert(resolved(input));
}

std::vector<fs::path> Splitter::claim_names(const std::string& stem, std::size_t count) {
  std::vector<fs::path> paths;
  for (std::size_t attempt = 1; paths.size() < count;) {
    paths.push_back(folder_ /
                    fmt::format("{}{}_{:03}.ptx", stem, attempt == 1 ? "" : fmt::format("-{}", attempt), paths.size()));
    if (!taken_.contains(resolved(paths.back()))) continue;
    paths.clear();
    ++attempt;
  }
  for (const fs::path& path : paths) taken_.insert(resolved(folder_) / path.filename());
  return paths;
}

Splitter::Result Splitter::split(const fs::path& input) {
  const lint::CheckedFile file(SourceFile::read(input));
  if (!file.errors.empty()) return {{}, file.errors};
  isa::Split split = isa::split_module(file.module, max_kernels_);
  if (split.parts.empty() && input != "-") return {{input}};

  fs::create_directories(folder_);
  Result result{
      claim_names(input == "-" ? "stdin" : input.stem().string(), std::max<std::size_t>(split.parts.size(), 1)),
      std::move(split.warnings)};
  if (split.parts.empty()) {
    update(result.paths.front(), file.source.text());
    return result;
  }
  const PartWriter writer(file.source,
                          resolved(fs::absolute(input).parent_path()).lexically_relative(resolved(folder_)));
  for (std::size_t at = 0; at < split.parts.size(); ++at) update(result.paths[at], writer.text_of(split.parts[at]));
  writer.warn(split.parts, result.diagnostics);
  return result;
}

}  // namespace ptxkit::harness
