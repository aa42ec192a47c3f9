#include "layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "ptxkit/preprocessor/expand.h"

namespace ptxkit::preprocessor {
namespace {

constexpr std::size_t kColumns = 120;
constexpr int kIndent = 4;
constexpr int kMostLevels = 16;

// Whether two words that were not written side by side would be read as something else.
bool would_merge(const Word& left, const Word& right) {
  if (left.use == right.use && left.span.end == right.span.begin && !left.is_substituted && !right.is_substituted)
    return false;
  const auto is_in_name = [](unsigned char each) { return std::isalnum(each) != 0 || each == '_' || each == '$'; };
  const char last = left.text.back();
  const char first = right.text.front();
  return ((is_in_name(last) || last == '%') && is_in_name(first)) || (last == '/' && (first == '/' || first == '*')) ||
         (is_integer(left.kind) && first == '.');
}

// Up to the next place where a line could break.
std::size_t width_from(Words words, std::size_t at) {
  std::size_t width = 0;
  for (const std::size_t first = at; at < words.size() && width < kColumns; ++at) {
    if (at > first && (words[at].starts_line() || words[at].is_comment() || words[at - 1].is(TokenKind::Comma))) break;
    width += words[at].text.size() + (words[at].gap == Gap::Spaces ? words[at].spaces : 0);
  }
  return width;
}

}  // namespace

std::string lay_out(Words words, SourceMap& map) {
  std::string text;
  std::size_t line_start = 0;
  int braces = 0;
  int brackets = 0;
  bool follows_comma = false;
  map.pieces.reserve(words.size());
  for (std::size_t at = 0; at < words.size(); ++at) {
    const Word& word = words[at];
    if (word.nesting() < 0) (word.is(TokenKind::RBrace) ? braces : brackets) -= 1;
    Gap gap = word.gap;
    if (at > 0) {
      const Word& previous = words[at - 1];
      const bool is_too_long = previous.is(TokenKind::Comma) && !word.is_comment() &&
                               text.size() - line_start + width_from(words, at) > kColumns;
      const bool ends_line = previous.text.starts_with("//") || previous.is(TokenKind::LineMarker) ||
                             (previous.is(TokenKind::Semicolon) && previous.use != word.use);
      // Two runs of comments must not join, as one may be a test block.
      const bool parts_runs = previous.is_comment() && word.is_comment() && previous.starts_line() &&
                              gap == Gap::Line && previous.use == word.use &&
                              word.span.begin - previous.span.end > word.spaces;
      if (is_too_long || ends_line) gap = std::max(gap, Gap::Line);
      if (parts_runs) gap = Gap::BlankLine;
      if (gap == Gap::BlankLine && previous.is(TokenKind::LBrace)) gap = Gap::Line;
      if (gap == Gap::None && would_merge(previous, word)) text += ' ';
    }
    if (at > 0 && gap >= Gap::Line) {
      text.append(gap == Gap::Line ? 1 : 2, '\n');
      line_start = text.size();
      const bool is_label = is_name(word.kind) && at + 1 < words.size() && words[at + 1].is(TokenKind::Colon);
      const int levels = braces + (brackets > 0 || follows_comma) - is_label;
      text.append(static_cast<std::size_t>(kIndent * std::clamp(levels, 0, kMostLevels)), ' ');
    } else if (at > 0 && gap == Gap::Spaces) {
      text.append(std::max<std::size_t>(word.spaces, 1), ' ');
    }
    if (word.nesting() > 0) (word.is(TokenKind::LBrace) ? braces : brackets) += 1;
    if (!word.is_comment()) follows_comma = word.is(TokenKind::Comma);

    if (text.size() + word.text.size() > kMaxBytes)
      throw Mistake::limit(word, fmt::format("the expansion is larger than {} MiB", kMaxBytes >> 20));
    const auto begin = static_cast<std::uint32_t>(text.size());
    text += word.text;
    map.pieces.push_back({{begin, static_cast<std::uint32_t>(text.size())}, word.span, word.use});
  }
  return text + '\n';
}

}  // namespace ptxkit::preprocessor
