#include "format/spacing.h"

namespace ptxkit::editor {
namespace {

class Spacer {
  using enum Piece::Kind;

 public:
  Spacer(const WrittenFile& file, const WrittenStatement& statement)
      : file_(file), pieces_(file.pieces), statement_(statement) {}

  std::vector<bool> run() {
    std::vector<bool> spaces;
    for (std::uint32_t at = statement_.first; at < statement_.code_end; ++at) {
      if (pieces_[at].is(Comment)) {
        spaces.push_back(at > statement_.first && !pieces_[at - 1].is(Open));
        continue;
      }
      const Binding binding = pieces_[at].is(Operator) ? binding_of(at) : Binding::Loose;
      const bool is_wanted = last_ != kNone && binding != Binding::Tight && wants_space(at);
      const bool follows_comment = at > statement_.first && pieces_[at - 1].is(Comment);
      spaces.push_back(is_wanted || (follows_comment && !ends_item(at)));
      nesting_ += pieces_[at].is(Open) ? 1 : pieces_[at].is(Close) ? -1 : 0;
      last_ = at;
      last_binding_ = binding;
    }
    return spaces;
  }

 private:
  enum class Binding : std::uint8_t { Loose, Prefix, Tight };

  [[nodiscard]] bool ends_item(std::uint32_t at) const {
    return pieces_[at].is(Comma) || pieces_[at].is(Semicolon) || pieces_[at].is(Close);
  }
  [[nodiscard]] bool touches(std::uint32_t at) const { return pieces_[at].gap == Gap::None; }
  [[nodiscard]] bool is_first_operand(std::uint32_t at) const {
    return statement_.kind == WrittenStatement::Kind::Instruction && at == file_.code_from(statement_.operands);
  }

  Binding binding_of(std::uint32_t at) {
    const std::string_view text = file_.text(at);
    if (text == "..") return Binding::Tight;
    if (text == "!" || text == "~") return Binding::Prefix;
    if (last_ == kNone || is_first_operand(at)) return text == "-" || text == "+" ? Binding::Prefix : Binding::Loose;
    const Piece& last = pieces_[last_];
    const bool follows_value =
        last.is(Name) || last.is(Number) || last.is(Close) || (last.is(DotWord) && last_ != statement_.first);
    // In `#define STEP -1` and `by -1`, only the spaces tell.
    const bool is_written_as_sign =
        statement_.kind == WrittenStatement::Kind::Preprocessor && last.is(Name) && !touches(at) && touches(at + 1);
    if (text == "-" || text == "+") return !follows_value || is_written_as_sign ? Binding::Prefix : Binding::Loose;

    if (statement_.kind == WrittenStatement::Kind::Declaration && nesting_ == 0) {
      has_initial_value_ |= text == "=";
      const Piece& next = pieces_[file_.code_from(at + 1)];
      const bool is_of_range =
          is_in_range_ ? text == ">" && (next.is(Comma) || next.is(Semicolon)) : text == "<" && !has_initial_value_;
      if (is_of_range) return is_in_range_ = !is_in_range_, Binding::Tight;
    }
    const bool joins_results =
        text == "|" && (file_.is_expandable() ? touches(at) && touches(at + 1) && pieces_[at + 1].is(Name)
                                              : statement_.kind == WrittenStatement::Kind::Instruction &&
                                                    !last.is(Number) && pieces_[file_.code_from(at + 1)].is(Name));
    return joins_results ? Binding::Tight : Binding::Loose;
  }

  bool wants_space(std::uint32_t at) {
    const Piece& last = pieces_[last_];
    const std::string_view text = file_.text(at);
    if (text == "?") ++open_choices_;
    if (text.starts_with('=')) return true;  // It must not become part of another operator.
    if (ends_item(at) || last.is(Open) || last.is(At) || last_binding_ != Binding::Loose) return false;
    if (pieces_[at].is(Colon)) return open_choices_ > 0 && open_choices_-- > 0;
    if (is_first_operand(at) || last.is(Comma)) return true;
    // The words of a mnemonic mean something else once they touch.
    if (pieces_[at].is(DotWord))
      return !touches(at) || (last.is(DotWord) && statement_.kind != WrittenStatement::Kind::Instruction) ||
             last.is(Number);
    if (text != "(" && text != "[") return true;
    if (last.is(DotWord)) return text == "(" && file_.text(last_) != ".attribute" && file_.text(last_) != ".unified";
    if (!last.is(Name) && !last.is(Close) && !last.is(Number)) return true;
    // For the preprocessor, a bracket that touches a name calls or indexes it.
    return file_.is_expandable() && statement_.kind != WrittenStatement::Kind::Header
               ? !touches(at)
               : file_.text(last_) == ")" || file_.text(last_) == "_";
  }

  const WrittenFile& file_;
  const std::vector<Piece>& pieces_;
  const WrittenStatement& statement_;
  std::uint32_t last_ = kNone;  // Of code.
  Binding last_binding_ = Binding::Loose;
  int nesting_ = 0;
  int open_choices_ = 0;
  bool is_in_range_ = false;
  bool has_initial_value_ = false;
};

}  // namespace

std::vector<bool> spaces_in(const WrittenFile& file, const WrittenStatement& statement) {
  return Spacer(file, statement).run();
}

}  // namespace ptxkit::editor
