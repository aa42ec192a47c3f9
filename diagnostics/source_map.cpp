#include "ptxkit/diagnostics/source_map.h"

#include <algorithm>

namespace ptxkit {
namespace {

// The last piece that starts at or before the offset, or else the first.
const SourceMap::Piece& piece_at(const std::vector<SourceMap::Piece>& pieces, std::uint32_t offset) {
  const auto after = std::ranges::upper_bound(pieces, offset, {}, [](const auto& piece) { return piece.made.begin; });
  return after == pieces.begin() ? *after : after[-1];
}

// Within a piece that was copied, as a comment is, each byte has its own place.
std::uint32_t written_offset(const SourceMap::Piece& piece, std::uint32_t offset, std::uint32_t otherwise) {
  if (offset >= piece.made.end) return piece.written.end;
  const bool is_copied = piece.made.size() == piece.written.size() || piece.made.size() + 1 == piece.written.size();
  return is_copied && offset >= piece.made.begin ? piece.written.begin + offset - piece.made.begin : otherwise;
}

}  // namespace

SourceMap::Piece SourceMap::piece_for(Span made) const {
  if (pieces.empty()) return {made, {}, 0};
  // An empty span lies at the end of what precedes it.
  const Piece& first = piece_at(pieces, made.begin - (made.empty() && made.begin > 0));
  const std::uint32_t begin = written_offset(first, made.begin, first.written.begin);
  if (made.empty()) return {made, {begin, begin}, first.use};

  const Piece& last = piece_at(pieces, made.end - 1);
  std::uint32_t end = written_offset(last, made.end, last.written.end);
  std::uint32_t use = last.use;
  for (; use > first.use; use = uses[use].parent) end = uses[use].span.end;
  return {made, {begin, use == first.use && end >= begin ? end : first.written.end}, first.use};
}

Place SourceMap::place(std::uint32_t use, Span written) const {
  Place place = uses[use].file->place(written);
  place.file = uses[use].file->name();
  for (; use != 0; use = uses[use].parent) {
    const SourceFile& file = *uses[uses[use].parent].file;
    const std::uint32_t line = file.line_of(uses[use].span.begin);
    place.uses.push_back({{file.name(), line, uses[use].span.begin - file.line_span(line).begin + 1}, uses[use].what});
  }
  return place;
}

}  // namespace ptxkit
