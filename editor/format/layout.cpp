// Indents statements, aligns their operands and comments, and wraps what is too long.
#include "format/layout.h"

#include <algorithm>

#include "format/spacing.h"
#include "ptxkit/support/text.h"

namespace ptxkit::editor {
namespace {

constexpr std::size_t kColumns = 120;
constexpr std::size_t kIndent = 4;
constexpr std::size_t kMostLevels = 16;
// A longer guard and mnemonic would push the operands of a whole paragraph too far out.
constexpr std::size_t kLongestAlignedHead = 40;
constexpr std::size_t kCommentGap = 2;

class Layout {
  using Kind = WrittenStatement::Kind;
  using Statements = std::span<const WrittenStatement>;

 public:
  Layout(const WrittenFile& file, std::string_view line_end) : file_(file), pieces_(file.pieces), line_end_(line_end) {}

  std::string run() {
    const Statements all = file_.statements;
    for (std::size_t first = 0, end = 1; first < all.size(); ++end) {
      if (end < all.size() && pieces_[all[end].first].gap != Gap::BlankLine && !stands_apart(all[end - 1]) &&
          !stands_apart(all[end]))
        continue;
      if (first > 0 && pieces_[all[first].first].gap == Gap::BlankLine) text_ += line_end_;
      paragraph(all.subspan(first, end - first));
      first = end;
    }
    return std::move(text_);
  }

 private:
  struct Line {
    std::string code;
    std::string comment = {};  // That ends it.
  };

  [[nodiscard]] bool stands_apart(const WrittenStatement& statement) const {
    const std::uint32_t last = statement.end - 1;
    return statement.kind == Kind::OpenBlock || statement.kind == Kind::CloseBlock ||
           file_.directive_of(statement) == "macro" ||
           (pieces_[last].is(Piece::Kind::Comment) && fence_in(file_.text(last)) != Fence::None);
  }

  static std::size_t indent_of(const WrittenStatement& statement) {
    const std::size_t outdent = statement.kind == Kind::Label && statement.depth > 0 ? 1 : 0;
    return kIndent * std::min(statement.depth - outdent, kMostLevels);
  }

  // The least column of its operands, or 0 if they are not aligned with others.
  [[nodiscard]] std::size_t operand_column(const WrittenStatement& statement, const std::vector<bool>& spaces) const {
    if (statement.kind != Kind::Instruction || statement.operands >= statement.code_end ||
        !spaces[statement.operands - statement.first])
      return 0;
    std::size_t width = 0;
    for (std::uint32_t at = statement.first; at <= statement.operands; ++at) {
      if (pieces_[at].is(Piece::Kind::Comment)) return 0;
      width += (spaces[at - statement.first] ? 1 : 0) + (at < statement.operands ? pieces_[at].span.size() : 0);
    }
    return width <= kLongestAlignedHead + 1 ? indent_of(statement) + width : 0;
  }

  void paragraph(Statements statements) {
    std::vector<std::vector<bool>> spaces;
    std::size_t column = 0;
    for (const WrittenStatement& statement : statements)
      column = std::max(column, operand_column(statement, spaces.emplace_back(spaces_in(file_, statement))));
    lines_.clear();
    for (std::size_t at = 0; at < statements.size(); ++at) {
      const WrittenStatement& statement = statements[at];
      lines_.push_back({std::string(indent_of(statement), ' ')});
      if (statement.kind == Kind::Verbatim) {
        lines_.back().code += file_.source.text(file_.span_of(statement));
      } else {
        add_code(statement, spaces[at], operand_column(statement, spaces[at]) == 0 ? 0 : column);
      }
      for (std::uint32_t piece = statement.code_end; piece < statement.end; ++piece)
        lines_.back().comment.append(piece > statement.code_end ? " " : "").append(file_.text(piece));
    }
    write_lines();
  }

  // From a piece through the next comma: any, or only one that ends the piece's own item.
  [[nodiscard]] std::size_t width_from(const WrittenStatement& statement, const std::vector<bool>& spaces,
                                       std::uint32_t first, bool is_whole_item) const {
    std::size_t width = 0;
    int nesting = 0;
    for (std::uint32_t at = first; at < statement.code_end && width <= kColumns && !is_line_comment(at); ++at) {
      width += (spaces[at - statement.first] ? 1 : 0) + pieces_[at].span.size();
      nesting += pieces_[at].is(Piece::Kind::Open) ? 1 : pieces_[at].is(Piece::Kind::Close) ? -1 : 0;
      if (pieces_[at].is(Piece::Kind::Comma) && (nesting <= 0 || !is_whole_item)) break;
    }
    return width;
  }

  [[nodiscard]] bool is_line_comment(std::uint32_t at) const { return file_.text(at).starts_with("//"); }

  void add_code(const WrittenStatement& statement, const std::vector<bool>& spaces, std::size_t column) {
    const std::size_t hanging = column != 0 ? column : indent_of(statement) + kIndent;
    // An item moves to a new line if it fits there whole, or if not even its start fits here.
    const auto is_too_long = [&](std::uint32_t at) {
      const std::size_t used = lines_.back().code.size(), whole = width_from(statement, spaces, at, true);
      return used + whole > kColumns &&
             (hanging + whole <= kColumns + 1 || used + width_from(statement, spaces, at, false) > kColumns);
    };
    for (std::uint32_t at = statement.first; at < statement.code_end; ++at) {
      const Piece& piece = pieces_[at];
      const bool is_comment = piece.is(Piece::Kind::Comment);
      if (at > statement.first) {
        const bool may_wrap =
            pieces_[at - 1].is(Piece::Kind::Comma) && statement.kind != Kind::Directive && !is_line_comment(at);
        if (is_line_comment(at - 1) || (is_line_comment(at) && piece.starts_line()) || (may_wrap && is_too_long(at))) {
          if (is_comment && piece.gap == Gap::BlankLine) lines_.emplace_back();
          lines_.push_back({std::string(hanging, ' ')});
        } else if (is_line_comment(at)) {
          lines_.back().comment = file_.text(at);
          continue;
        } else if (spaces[at - statement.first]) {
          std::string& code = lines_.back().code;
          code.resize(std::max(code.size() + 1, at == statement.operands ? column : 0), ' ');
        }
      }
      lines_.back().code += file_.text(at);
    }
  }

  // The comments of neighbouring lines start in one column, as far as they fit.
  void write_lines() {
    const auto is_bare = [](const Line& line) { return line.comment.empty(); };
    for (auto line = lines_.begin(); line != lines_.end();) {
      const auto end = is_bare(*line) ? line + 1 : std::find_if(line, lines_.end(), is_bare);
      std::size_t column = 0;
      for (auto other = line; other != end; ++other) column = std::max(column, other->code.size() + kCommentGap);
      for (; line != end; ++line) {
        const std::size_t gap = column + line->comment.size() <= kColumns ? column - line->code.size() : kCommentGap;
        text_.append(line->code).append(is_bare(*line) ? 0 : gap, ' ').append(line->comment).append(line_end_);
      }
    }
  }

  const WrittenFile& file_;
  const std::vector<Piece>& pieces_;
  std::string_view line_end_;
  std::vector<Line> lines_;  // Of the paragraph.
  std::string text_;
};

}  // namespace

Fence fence_in(std::string_view comment) {
  if (comment.find("ptxkit:") == std::string_view::npos) return Fence::None;
  const std::vector<std::string_view> words = split(comment, "/*:,;. \t\r");
  if (words.size() < 3 || words[0] != "ptxkit" || words[1] != "fmt") return Fence::None;
  return words[2] == "off" ? Fence::Off : words[2] == "on" ? Fence::On : Fence::None;
}

std::string lay_out(const WrittenFile& file, std::string_view line_end) { return Layout(file, line_end).run(); }

}  // namespace ptxkit::editor
