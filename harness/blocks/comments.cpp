#include "blocks/comments.h"

#include <algorithm>

#include "ptxkit/lexer/lexer.h"

namespace ptxkit::harness {
namespace {

// Those that have a line to themselves.
std::vector<Span> line_comments(const SourceFile& source) {
  std::vector<Span> comments;
  Lexer lexer(source, StringSyntax::FirstQuote, &comments, dialect_of(source));
  Token token;
  do lexer.next(token);
  while (token.kind != TokenKind::End);
  std::erase_if(comments, [&](Span comment) {
    const std::string_view before = source.text({0, comment.begin});
    const std::size_t last = before.find_last_not_of(" \t\xEF\xBB\xBF");  // A byte-order mark must not hide a block.
    return !source.text(comment).starts_with("//") || (last != std::string_view::npos && before[last] != '\n');
  });
  return comments;
}

bool is_one_line_break(std::string_view gap) {
  return gap.find_first_not_of(" \t\r\n") == std::string_view::npos && std::ranges::count(gap, '\n') == 1;
}

}  // namespace

Comments find_comments(const SourceFile& source) {
  Comments found{.words = std::string(source.text().size(), ' ')};
  for (const Span comment : line_comments(source)) {
    if (found.runs.empty() || !is_one_line_break(source.text({found.runs.back().span.end, comment.begin}))) {
      found.runs.push_back({comment});
    }
    CommentRun& run = found.runs.back();
    run.span.end = comment.end;
    found.words[comment.begin] = '\n';

    std::string_view line = source.text(comment);
    line.remove_prefix(std::min(line.find_first_not_of('/'), line.size()));
    line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
    line = line.substr(0, line.find_last_not_of(" \t\r") + 1);
    if (line == "==" && run.marker.empty()) run.marker = comment;
    // A block may hold remarks of its own, and the linter's comment on the kernel below it.
    if (line == "==" || line.starts_with("//") || line.starts_with("ptxlint:")) continue;
    std::ranges::copy(line, found.words.begin() + (line.data() - source.text().data()));
  }
  return found;
}

}  // namespace ptxkit::harness
