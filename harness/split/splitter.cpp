#include <fmt/format.h>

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

// The comments before `.version` may be of any length.
bool starts_like_ptx(std::string_view start) {
  constexpr std::size_t kLongComments = 32 << 10;
  return start.find(".version") != std::string_view::npos ||
         (start.size() > kLongComments && (start.starts_with("//") || start.starts_with("/*")));
}

void update(const fs::path& path, std::string_view text) {
  if (fs::is_regular_file(path) && fs::file_size(path) == text.size() && read_file(path) == text) return;
  write_file(path, text, {"PTX", starts_like_ptx});  // claim_names has kept clear of the inputs.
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
