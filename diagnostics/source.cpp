#include "ptxkit/diagnostics/source.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <fstream>
#include <memory>
#include <random>
#include <system_error>

#include "ptxkit/diagnostics/pages.h"

namespace ptxkit {
namespace {

// Compilers put megabytes of initialiser on one line; a diagnostic keeps only the part near its column.
constexpr std::uint32_t kExcerptBytes = 200;
constexpr std::uint32_t kExcerptLead = 60;

[[noreturn]] void throw_unreadable(const std::filesystem::path& path) {
  throw Error(fmt::format("cannot read {}: {}", path.string(), std::generic_category().message(errno)));
}

[[noreturn]] void throw_unwritable(const std::filesystem::path& path, int error) {
  throw Error(fmt::format("cannot write {}: {}", path.string(), std::generic_category().message(error)));
}

}  // namespace

std::string read_file(const std::filesystem::path& path, std::size_t limit) {
  const bool is_stdin = path == "-";
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> opened(is_stdin ? nullptr : std::fopen(path.c_str(), "rbe"),
                                                               std::fclose);
  std::FILE* file = is_stdin ? stdin : opened.get();
  if (file == nullptr) throw_unreadable(path);

  std::string bytes;
  std::error_code no_size;
  const std::size_t size = std::filesystem::file_size(path, no_size);
  std::array<char, 1 << 16> chunk;
  if (!no_size) reserve_pages(bytes, std::min(size, limit + chunk.size()));
  while (bytes.size() <= limit) {
    const std::size_t count = std::fread(chunk.data(), 1, chunk.size(), file);
    if (count == 0) break;
    bytes.append(chunk.data(), count);
  }
  if (std::ferror(file) != 0) throw_unreadable(path);
  return bytes;
}

void write_file(const std::filesystem::path& path, std::string_view contents) {
  std::ofstream file(path, std::ios::binary);
  file << contents;
  file.close();
  if (!file) throw_unwritable(path, errno);
}

void replace_file(const std::filesystem::path& path, std::string_view contents) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const fs::file_status old = fs::status(path, ignored);
  // A device or a pipe cannot be replaced, and a link should stay one.
  if (fs::is_other(old)) return write_file(path, contents);
  const fs::path target = fs::exists(old) ? fs::canonical(path) : path;
  const std::string draft = fmt::format("{}.{:08x}.tmp", target.string(), std::random_device{}());
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(draft.c_str(), "wxe"), std::fclose);
  if (!file) throw_unwritable(path, errno);
  if (fs::is_regular_file(old)) fs::permissions(draft, old.permissions(), ignored);
  if (std::fwrite(contents.data(), 1, contents.size(), file.get()) != contents.size() || std::fflush(file.get()) != 0 ||
      fsync(fileno(file.get())) != 0 || std::rename(draft.c_str(), target.c_str()) != 0) {
    const int error = errno;
    fs::remove(draft, ignored);
    throw_unwritable(path, error);
  }
}

SourceFile::SourceFile(std::string name, std::string text) : name_(std::move(name)), text_(std::move(text)) {
  // An oversized text may have been cut short, and must stay oversized for the parser to refuse it.
  if (text_.size() <= kMaxSourceBytes) text_.erase(text_.find_last_not_of('\0') + 1);
}

SourceFile SourceFile::read(const std::filesystem::path& path) {
  return {path == "-" ? "<stdin>" : path.string(), read_file(path)};
}

const std::vector<std::uint32_t>& SourceFile::line_starts() const {
  std::call_once(lines_indexed_, [this] {
    const std::string_view all = text();
    line_starts_.push_back(0);
    for (std::size_t at = all.find('\n'); at != std::string_view::npos; at = all.find('\n', at + 1)) {
      line_starts_.push_back(static_cast<std::uint32_t>(at + 1));
    }
  });
  return line_starts_;
}

std::uint32_t SourceFile::line_of(std::uint32_t offset) const {
  const auto& starts = line_starts();
  return static_cast<std::uint32_t>(std::ranges::upper_bound(starts, offset) - starts.begin());
}

Span SourceFile::line_span(std::uint32_t line) const {
  const auto& starts = line_starts();
  line = std::clamp<std::uint32_t>(line, 1, starts.size());
  Span span{starts[line - 1], line < starts.size() ? starts[line] - 1 : static_cast<std::uint32_t>(text_.size())};
  if (!span.empty() && text_[span.end - 1] == '\r') --span.end;
  return span;
}

Place SourceFile::place(Span span) const {
  Place place{.line = line_of(span.begin), .end_line = line_of(span.end)};
  Span shown = line_span(place.line);
  place.column = span.begin - shown.begin + 1;
  place.end_column = span.end - line_starts()[place.end_line - 1] + 1;
  if (shown.size() > kExcerptBytes) {
    place.excerpt_column = place.column - std::min(place.column - 1, kExcerptLead);
    shown.begin += place.excerpt_column - 1;
    shown.end = std::min(shown.end, shown.begin + kExcerptBytes);
  }
  place.excerpt = text(shown);
  return place;
}

}  // namespace ptxkit
