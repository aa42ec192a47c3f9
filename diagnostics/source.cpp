#include "ptxkit/diagnostics/source.h"

#include <algorithm>

#include "ptxkit/diagnostics/source_map.h"

namespace ptxkit {
namespace {

// Compilers put megabytes of initialiser on one line; a diagnostic keeps only the part near its column.
constexpr std::uint32_t kExcerptBytes = 200;
constexpr std::uint32_t kExcerptLead = 60;

}  // namespace

SourceFile::SourceFile(std::string name, std::string text, std::shared_ptr<const SourceMap> map)
    : name_(std::move(name)), text_(std::move(text)), map_(std::move(map)) {
  // An oversized text may have been cut short, and must stay oversized for the parser to refuse it.
  if (text_.size() <= kMaxSourceBytes) text_.erase(text_.find_last_not_of('\0') + 1);
}

SourceFile SourceFile::read(const std::filesystem::path& path) {
  return {path == "-" ? "<stdin>" : path.string(), read_file(path, kMaxSourceBytes)};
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

const std::string& SourceFile::name_at(Span span) const {
  return map_ ? map_->uses[map_->piece_for(span).use].file->name() : name_;
}

std::uint32_t SourceFile::written_line_of(std::uint32_t offset) const {
  if (!map_) return line_of(offset);
  const SourceMap::Piece piece = map_->piece_for({offset, offset + 1});
  return map_->uses[piece.use].file->line_of(piece.written.begin);
}

std::uint64_t SourceFile::origin_of(std::uint32_t offset) const {
  if (!map_) return offset;
  const SourceMap::Piece piece = map_->piece_for({offset, offset + 1});
  return std::uint64_t{map_->uses[piece.use].site} << 32 | piece.written.begin;
}

Place SourceFile::place(Span span) const {
  if (map_) {
    const SourceMap::Piece piece = map_->piece_for(span);
    Place place = map_->place(piece.use, piece.written);
    place.offset = span.begin;
    return place;
  }
  Place place{.line = line_of(span.begin), .end_line = line_of(span.end), .offset = span.begin};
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
