// Finds where statements end. It never fails: where a semicolon is missing, the next line starts a statement if it
// looks like one.
#include "written/written_file.h"

#include <algorithm>
#include <functional>

#include "ptxkit/isa/guide.h"
#include "ptxkit/support/text.h"

namespace ptxkit::editor {
namespace {

std::optional<syntax::StatementKind> directive_without_semicolon(std::string_view word) {
  using enum syntax::StatementKind;
  for (auto number = static_cast<int>(Section); number <= static_cast<int>(AbiPreserveControl); ++number) {
    const auto kind = static_cast<syntax::StatementKind>(number);
    if (syntax::directive_of(kind) == word && (kind < Pragma || kind > CallTargets)) return kind;
  }
  const Type type = type_named(word);
  return type >= Type::B8 && type <= Type::B64 ? std::optional(Data) : std::nullopt;
}

class StatementFinder {
  using enum Piece::Kind;
  using Kind = WrittenStatement::Kind;

 public:
  explicit StatementFinder(WrittenFile& file) : file_(file), pieces_(file.pieces) {}

  void run() {
    while (!pieces_[at_].is(End)) {
      current_ = {.depth = depth_, .first = at_, .head = at_};
      has_inner_directive_ = false;
      current_.kind = statement();
      if (has_inner_directive_) current_.kind = Kind::Verbatim;
      current_.code_end = at_ = std::max(at_, current_.first + 1);
      while (pieces_[at_].is(Comment) && !pieces_[at_].starts_line()) ++at_;
      current_.end = at_;
      file_.statements.push_back(current_);
    }
  }

 private:
  [[nodiscard]] std::uint32_t next() const { return file_.code_from(at_); }
  [[nodiscard]] bool next_is(Piece::Kind kind) const { return pieces_[next()].is(kind); }
  [[nodiscard]] bool next_is(std::string_view text) const { return file_.text(next()) == text; }
  void take() { at_ = next() + 1; }
  bool accept(auto what) { return next_is(what) && (take(), true); }

  [[nodiscard]] bool is_label(std::uint32_t at) const {
    return pieces_[at].is(Name) && pieces_[file_.code_from(at + 1)].is(Colon);
  }
  [[nodiscard]] bool touches_bracket(std::uint32_t at) const {
    return file_.is_expandable() && pieces_[at].gap == Gap::None && (file_.text(at) == "(" || file_.text(at) == "[");
  }
  [[nodiscard]] bool is_use(std::uint32_t at) const {
    return pieces_[at].is(Name) && file_.text(at).find('.') == std::string_view::npos && file_.text(at) != "call" &&
           touches_bracket(at + 1);
  }
  [[nodiscard]] bool is_mnemonic(std::uint32_t at) const {
    return pieces_[at].is(Name) && isa::starts_opcode(file_.text(at).substr(0, file_.text(at).find('.')));
  }

  void dedent() { current_.depth = depth_ -= depth_ > 0 ? 1 : 0; }

  Kind statement() {
    const Piece::Kind first = pieces_[at_].kind;
    if (first == Comment) return Kind::Comment;
    if (first == Verbatim) return Kind::Verbatim;
    if (first == Directive) return preprocessor_line();
    if (is_in_parameters_ && (next_is(")") || next_is("{"))) {
      is_in_parameters_ = false;
      dedent();
      if (accept(")")) return accept(Semicolon), Kind::EndOfParameters;
    }
    if (accept("{")) return ++depth_, Kind::OpenBlock;
    if (accept("}")) return dedent(), Kind::CloseBlock;
    if (is_label(at_)) {
      take();
      take();
      if (!next_is(".callprototype") && !next_is(".branchtargets") && !next_is(".calltargets")) return Kind::Label;
      return run_to_end(true), Kind::Declaration;
    }
    return first == DotWord ? dotted_statement() : instruction();
  }

  // As for the preprocessor, a line goes on while a bracket is open, and after a comma.
  Kind preprocessor_line() {
    const std::string_view name = split(file_.text(at_++), "# \t").front();
    for (int nesting = 0; !next_is(End) && !next_is(Directive); take()) {
      const bool goes_on = nesting > 0 || pieces_[at_ - 1].is(Comma);
      if (!goes_on && std::any_of(&pieces_[at_], &pieces_[next()] + 1, std::mem_fn(&Piece::starts_line))) break;
      nesting += next_is(Open) ? 1 : next_is(Close) ? -1 : 0;
    }
    if (name == "macro" || name == "for" || name == "if") body_depths_.push_back(depth_++);
    if (body_depths_.empty()) return Kind::Preprocessor;
    // Each branch may open a block that is closed after them all.
    if (name == "else" || name == "elif") depth_ = (current_.depth = body_depths_.back()) + 1;
    if (name == "end") {
      dedent();
      current_.depth = body_depths_.back();
      body_depths_.pop_back();
    }
    return Kind::Preprocessor;
  }

  Kind dotted_statement() {
    if (const auto directive = directive_without_semicolon(file_.text(at_).substr(1))) {
      directive_arguments(*directive);
      return directive == syntax::StatementKind::Data ? Kind::Data : Kind::Directive;
    }
    bool is_function = false;
    for (; next_is(DotWord) && !is_function; take()) is_function = next_is(".entry") || next_is(".func");
    if (!is_function) return run_to_end(true), Kind::Declaration;

    while (next_is(".attribute") || next_is("(")) next_is("(") ? take_brackets() : take();
    if (accept(Name) && accept("(") && !accept(")")) {
      is_in_parameters_ = true;
      ++depth_;
    } else {
      accept(Semicolon);
    }
    return Kind::Header;
  }

  void directive_arguments(syntax::StatementKind kind) {
    using syntax::StatementKind;
    const bool names_sections =
        kind == StatementKind::Data || kind == StatementKind::Section || kind == StatementKind::Loc;
    bool wants_value = kind != StatementKind::ExplicitCluster && kind != StatementKind::BlocksAreClusters &&
                       kind != StatementKind::NoReturn;
    for (take(); !accept(Semicolon);) {
      const bool joins = next_is(Comma) || next_is(Operator) || next_is(Colon) || next_is("function_name");
      const bool is_value = next_is(Name) || (names_sections && next_is(DotWord));
      if ((touches_bracket(next()) && !pieces_[at_ - 1].is(String)) || (wants_value && next_is("("))) {
        take_brackets();
      } else if (joins || next_is(Number) || next_is(String) || (wants_value && is_value)) {
        take();
      } else {
        return;
      }
      wants_value = joins;
    }
  }

  Kind instruction() {
    if (accept(At)) {
      accept("!");
      if (accept(Name)) take_touching_brackets();
    }
    current_.head = next();
    const bool may_be_use = is_use(current_.head);
    if (accept(Name)) {
      if (may_be_use) take_touching_brackets();
      while (!may_be_use && next_is(DotWord) && !starts_another(next(), "", false)) take();
    }
    current_.operands = at_;
    // What follows on the line is the operands of a mnemonic that a macro gives, unless it starts a statement.
    const std::uint32_t after = next();
    if (may_be_use &&
        (accept(Comma) || accept(Semicolon) || pieces_[after].starts_line() || next_is(Close) || next_is(At) ||
         next_is(DotWord) || next_is(End) || is_mnemonic(after) || (is_use(after) && file_.text(after + 1) == "(")))
      return Kind::Use;
    run_to_end(false);
    return Kind::Instruction;
  }

  void take_touching_brackets() {
    while (touches_bracket(at_)) take_brackets();
  }

  void take_brackets() {
    for (int nesting = 0; !next_is(End) && !next_is(Semicolon);) {
      nesting += next_is(Open) ? 1 : next_is(Close) ? -1 : 0;
      has_inner_directive_ |= next_is(Directive) || next_is(Verbatim);
      take();
      if (nesting == 0) return;
    }
  }

  [[nodiscard]] bool starts_another(std::uint32_t at, std::string_view open, bool is_declaration) const {
    if (!pieces_[at].starts_line() || at == current_.first || open.find('(') != std::string_view::npos) return false;
    if (pieces_[at].is(At) || (is_mnemonic(at) && file_.text(at).find('.') != std::string_view::npos)) return true;
    const Piece& last = pieces_[at_ - 1];
    const bool is_complete =
        open.empty() && (last.is(Name) || last.is(Number) || last.is(Close) || file_.text(at_ - 1) == ">");
    if (pieces_[at].is(DotWord)) return is_complete && (!is_declaration || last.is(Name));
    return is_complete && (is_mnemonic(at) || is_label(at) || (is_use(at) && !is_declaration));
  }

  void run_to_end(bool is_declaration) {
    for (std::string open; !next_is(End);) {
      const bool is_directive = next_is(Directive) || next_is(Verbatim);
      const bool closes_outer = next_is(Close) && (open.empty() || (next_is("}") && open.back() != '{'));
      if ((is_directive && open.empty()) || closes_outer || starts_another(next(), open, is_declaration)) return;
      has_inner_directive_ |= is_directive;
      if (next_is(Open)) open += file_.text(next());
      if (next_is(Close)) open.pop_back();
      take();
      if (pieces_[at_ - 1].is(Semicolon)) return;
      if (open.empty() && pieces_[at_ - 1].is(Comma) && is_before_parameter(is_declaration)) return;
    }
  }

  // A macro may hold parameters, with no list around them, and a constant may stand for their attributes.
  [[nodiscard]] bool is_before_parameter(bool is_declaration) const {
    if (is_in_parameters_) return true;
    if (is_declaration) return next_is(DotWord) || (is_use(next()) && file_.text(next() + 1) == "(");
    return file_.is_expandable() && next_is(file_.text(current_.head)) && pieces_[next() + 1].is(Name);
  }

  WrittenFile& file_;
  const std::vector<Piece>& pieces_;
  std::uint32_t at_ = 0;
  std::uint32_t depth_ = 0;
  std::vector<std::uint32_t> body_depths_;  // Of each open #macro, #for and #if.
  bool is_in_parameters_ = false;
  bool has_inner_directive_ = false;
  WrittenStatement current_;
};

}  // namespace

Dialect written_dialect_of(const SourceFile& source) {
  return source.name().ends_with(".inc") ? Dialect::Expandable : dialect_of(source);
}

WrittenFile::WrittenFile(const SourceFile& file, std::span<const Span> verbatim)
    : source(file), dialect(written_dialect_of(file)), pieces(pieces_of(file, dialect, verbatim)) {
  StatementFinder(*this).run();
}

std::uint32_t WrittenFile::code_from(std::uint32_t piece) const {
  while (pieces[piece].is(Piece::Kind::Comment)) ++piece;
  return piece;
}

std::string_view WrittenFile::directive_of(const WrittenStatement& statement) const {
  return statement.kind == WrittenStatement::Kind::Preprocessor ? split(text(statement.first), "# \t").front() : "";
}

const WrittenStatement* WrittenFile::statement_at(std::uint32_t offset) const {
  const auto after = std::ranges::upper_bound(
      statements, offset, {}, [&](const WrittenStatement& each) { return pieces[each.first].span.begin; });
  return after == statements.begin() ? nullptr : &after[-1];
}

}  // namespace ptxkit::editor
