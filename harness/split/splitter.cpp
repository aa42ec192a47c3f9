#include <fmt/format.h>

#include <algorithm>
#include <cctype>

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

// "libk.k.cu.sm_80" for libk.so.1(k.cu@sm_80). The module's name is the binary's word, so little of it is trusted.
std::string stem_for(const binaries::Binary& binary, const binaries::Module& module) {
  constexpr std::size_t kLongestSource = 100;
  const std::string file = fs::path(binary.name()).filename();
  std::string source = module.name.substr(0, std::min(module.name.rfind('@'), kLongestSource));
  if (source.starts_with('#')) source.erase(0, 1);
  std::ranges::replace_if(
      source, [](unsigned char each) { return std::isalnum(each) == 0 && each != '.'; }, '_');
  return fmt::format("{}.{}.{}", file.substr(0, file.find('.', 1)), source, module.arch);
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
  return split(preprocessor::expand(SourceFile::read(input)), input == "-" ? "stdin" : input.stem().string(),
               input == "-" ? fs::path() : input);
}

Splitter::Result Splitter::split(const binaries::Binary& binary, const binaries::Module& module) {
  return split({SourceFile(binary.label_of(module), binary.text_of(module))}, stem_for(binary, module), {});
}

Splitter::Result Splitter::split(preprocessor::Expanded source, const std::string& stem, const fs::path& input) {
  for (const SourceFile* each : source.files()) taken_.insert(resolved(each->name()));
  const lint::CheckedFile file(std::move(source));
  if (!file.errors.empty()) return {{}, file.errors};
  isa::Split split = isa::split_module(file.module, max_kernels_);
  const bool is_expanded = file.source.map() != nullptr;
  if (split.parts.empty() && !input.empty() && !is_expanded) return {{input}};

  fs::create_directories(folder_);
  Result result{claim_names(stem, std::max<std::size_t>(split.parts.size(), 1)), std::move(split.warnings)};
  if (split.parts.empty()) {
    update(result.paths.front(), file.source.text());
    return result;
  }
  const fs::path source_folder = input.empty() ? fs::current_path() : fs::absolute(input).parent_path();
  const PartWriter writer(file.source, resolved(source_folder).lexically_relative(resolved(folder_)));
  for (std::size_t at = 0; at < split.parts.size(); ++at) update(result.paths[at], writer.text_of(split.parts[at]));
  writer.warn(split.parts, result.diagnostics);
  return result;
}

}  // namespace ptxkit::harness
