#include "settings/source_comments.h"

#include <fmt/format.h>

#include "names.h"
#include "ptxkit/support/files.h"
#include "ptxkit/support/text.h"

namespace ptxkit::lint {

const SourceFile* SourceComments::file_named(const std::string& name) {
  constexpr std::uintmax_t kLargestRead = 16 << 20;
  const auto [known, is_new] = files_.try_emplace(name);
  if (is_new) {
    const std::filesystem::path path = locate_source(name, ptx_.name());
    std::error_code no_size;
    // The name is the input's word, so it may be that of a pipe, a device or something huge.
    const std::uintmax_t size = std::filesystem::file_size(path, no_size);
    try {
      std::string text = no_size || size == 0 || size > kLargestRead ? "" : read_file(path, kLargestRead);
      if (text.find("ptxlint:") != std::string::npos) known->second.emplace(name, std::move(text));
    } catch (const Error&) {
      return nullptr;
    }
  }
  return known->second ? &*known->second : nullptr;
}

std::span<const Setting> SourceComments::at(const SourcePosition& position, std::uint32_t offset) {
  const SourceFile* file = file_named(position.file);
  if (file == nullptr || position.line > file->line_of(file->text().size())) return {};
  const auto [known, is_new] = lines_.try_emplace({file, position.line});
  for (std::uint32_t line = std::max(position.line, 2U) - 1; is_new && line <= position.line; ++line) {
    const std::string_view text = file->text(file->line_span(line));
    const std::size_t start = text.find_first_not_of(" \t");
    if (line < position.line && (start == std::string_view::npos || (text[start] != '/' && text[start] != '#')))
      continue;
    try {
      std::ranges::copy(settings_on_line(text), std::back_inserter(known->second));
    } catch (const Error& error) {
      diagnostics_.push_back(invalid_comment(
          ptx_, {offset, offset + 1}, fmt::format("on line {} of {}: {}", line, quote(position.file), error.what())));
    }
  }
  return known->second;
}

}  // namespace ptxkit::lint
