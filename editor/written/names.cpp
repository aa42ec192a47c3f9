#include "written/names.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "ptxkit/parser/parse.h"

namespace ptxkit::editor {
namespace {

std::uint32_t number_in(std::string_view digits) {
  std::uint32_t number = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
  return error == std::errc{} && end == digits.end() ? number : kNone;
}

class NameFinder {
  using enum Piece::Kind;
  using Statement = WrittenStatement;

 public:
  NameFinder(const WrittenFile& file, Names& names)
      : file_(file), pieces_(file.pieces), names_(names), declares_(pieces_.size(), kNone) {}

  // Labels and macros may be used before they are declared, so all declarations are found first.
  void run() {
    const Span whole{0, static_cast<std::uint32_t>(file_.source.text().size())};
    names_.scopes.push_back({.span = whole});
    frames_.push_back({0, false});
    std::vector<std::uint32_t> scopes;
    scopes.reserve(file_.statements.size());
    for (const Statement& statement : file_.statements) scopes.push_back(declare_in(statement));
    for (std::size_t at = 0; at < scopes.size(); ++at) find_mentions(file_.statements[at], scopes[at]);
    for (Declared& each : names_.declared) {
      if (each.own_scope != kNone) each.extent = names_.scopes[each.own_scope].span;
    }
  }

 private:
  struct Frame {
    std::uint32_t scope;  // An #if and a section have that of the frame around them.
    bool ends_with_directive;
  };

  [[nodiscard]] std::uint32_t scope() const { return frames_.back().scope; }

  std::uint32_t add_scope(NameScope::Kind kind) {
    // A limit on depth keeps each search through the scopes short.
    if (frames_.size() > syntax::kMaxNesting) return scope();
    names_.scopes.push_back({kind, scope(), {span_.begin, names_.scopes.front().span.end}});
    return names_.scopes.size() - 1;
  }

  void close_frame(std::uint32_t end) {
    if (frames_.size() == 1) return;  // Broken text may close more than it has opened.
    const std::uint32_t closed = scope();
    frames_.pop_back();
    if (closed != scope()) names_.scopes[closed].span.end = end;
  }

  // Returns the scope of the names that it uses.
  std::uint32_t declare_in(const Statement& statement) {
    using Kind = Statement::Kind;
    if (statement.kind == Kind::Comment) return scope();
    const std::uint32_t previous_end = std::exchange(span_, file_.span_of(statement)).end;
    const std::string_view word = file_.text(statement.first);
    const bool is_in_header = is_in_parameters_ || statement.kind == Kind::OpenBlock ||
                              statement.kind == Kind::Directive || statement.kind == Kind::Preprocessor ||
                              word == ".pragma";
    if (awaits_body_ && !is_in_header) {
      awaits_body_ = false;
      if (!frames_.back().ends_with_directive) close_frame(previous_end);
    }
    names_.scopes[scope()].has_code |= statement.kind != Kind::Declaration && statement.kind != Kind::Preprocessor;
    switch (statement.kind) {
      case Kind::Header: header(statement); break;
      case Kind::EndOfParameters: is_in_parameters_ = false; break;
      case Kind::Label: declare(statement.first, {.kind = Declared::Kind::Label}); break;
      case Kind::Declaration: declaration(statement); break;
      case Kind::Preprocessor: return preprocessor_line(statement);
      case Kind::Directive: opens_section_ = word == ".section"; break;
      case Kind::OpenBlock:
        is_in_parameters_ = false;
        if (!std::exchange(awaits_body_, false))
          frames_.push_back(
              {std::exchange(opens_section_, false) ? scope() : add_scope(NameScope::Kind::Block), false});
        break;
      case Kind::CloseBlock:
        if (!frames_.back().ends_with_directive) close_frame(span_.end);
        break;
      default: break;
    }
    return scope();
  }

  void header(const Statement& statement) {
    is_in_parameters_ = file_.text(statement.code_end - 1) == "(";
    std::uint32_t function = kNone;
    int nesting = 0;
    for (std::uint32_t at = statement.first; at < statement.code_end; ++at) {
      nesting += pieces_[at].is(Open) ? 1 : pieces_[at].is(Close) ? -1 : 0;
      if (nesting == 0 && pieces_[at].is(Name)) function = declare(at, {.kind = Declared::Kind::Function});
    }
    frames_.push_back({add_scope(NameScope::Kind::Function), false});
    awaits_body_ = true;
    if (function != kNone) names_.declared[function].own_scope = scope();
    variables(statement, 1);
  }

  void declaration(const Statement& statement) {
    if (pieces_[statement.first].is(Name))
      declare(statement.first, {.kind = Declared::Kind::Label});
    else
      variables(statement, 0);
  }

  // Those that lie within `level` brackets.
  void variables(const Statement& statement, int level) {
    Declared shared;
    int nesting = 0;
    bool is_initial_value = false;
    for (std::uint32_t at = statement.first; at < statement.code_end; ++at) {
      const std::string_view text = file_.text(at);
      nesting += pieces_[at].is(Open) || (text == "<" && !is_initial_value)    ? 1
                 : pieces_[at].is(Close) || (text == ">" && !is_initial_value) ? -1
                                                                               : 0;
      if (nesting != level) continue;
      if (text == "=" || text == ",") is_initial_value = text == "=";
      if (pieces_[at].is(DotWord)) read_attribute(text.substr(1), shared);
      const bool is_alignment = at > statement.first && file_.text(at - 1) == ".align";
      if (!pieces_[at].is(Name) || is_initial_value || is_alignment || shared.space == Space::Generic) continue;
      Declared variable = shared;
      const bool is_formal = is_in_parameters_ || level > 0;
      variable.kind = shared.space == Space::Reg ? Declared::Kind::Register
                      : is_formal                ? Declared::Kind::Parameter
                                                 : Declared::Kind::Variable;
      if (const std::uint32_t after = file_.code_from(at + 1); after < statement.code_end && file_.text(after) == "<")
        read_range(after, statement.code_end, variable);
      declare(at, variable);
    }
  }

  static void read_attribute(std::string_view word, Declared& variable) {
    variable.is_vector |= word == "v2" || word == "v4";
    if (variable.space == Space::Generic) variable.space = space_named(word);
    if (type_named(word) != Type::None) variable.type = type_named(word);
  }

  void read_range(std::uint32_t open, std::uint32_t end, Declared& variable) const {
    std::uint32_t close = open;
    while (close + 1 < end && file_.text(close) != ">" && !pieces_[close].is(Comma)) ++close;
    variable.is_range = true;
    variable.range_end = pieces_[close].span.end;
    if (close == open + 2) variable.count = number_in(file_.text(open + 1));
  }

  std::uint32_t preprocessor_line(const Statement& statement) {
    const std::string_view directive = file_.directive_of(statement);
    const std::uint32_t name = statement.first + 1;
    const bool has_name = name < statement.code_end && pieces_[name].is(Name);
    const bool has_parameters =
        has_name && file_.text(name + 1) == "(" && (directive == "macro" || pieces_[name + 1].gap == Gap::None);
    const std::uint32_t outer = scope();
    if (directive == "if") frames_.push_back({outer, true});
    if (directive == "end") end_body();
    if (directive == "for") {
      names_.scopes[outer].has_code = true;
      frames_.push_back({add_scope(NameScope::Kind::Loop), true});
      if (has_name) declare(name, {.kind = Declared::Kind::MacroParameter});
    }
    if (!has_name || (directive != "define" && directive != "macro")) return outer;

    const std::uint32_t defined =
        declare(name, {.kind = has_parameters ? Declared::Kind::Macro : Declared::Kind::Constant});
    if (!has_parameters && directive == "define") return outer;
    frames_.push_back({add_scope(NameScope::Kind::Macro), true});
    const std::uint32_t own = names_.declared[defined].own_scope = scope();
    for (std::uint32_t at = name + 1; at < statement.code_end && !pieces_[at].is(Close); ++at) {
      if (pieces_[at].is(Name)) declare(at, {.kind = Declared::Kind::MacroParameter});
    }
    if (directive == "define") close_frame(span_.end);
    return own;
  }

  // A block that an #if leaves open goes on after it.
  void end_body() {
    const auto body =
        std::find_if(frames_.rbegin(), frames_.rend(), [](const Frame& each) { return each.ends_with_directive; });
    if (body == frames_.rend()) return;
    if (body->scope == body[1].scope) return void(frames_.erase(body.base() - 1));
    for (auto count = body - frames_.rbegin(); count >= 0; --count) close_frame(span_.end);
    awaits_body_ = false;
  }

  std::uint32_t declare(std::uint32_t piece, Declared fresh) {
    fresh.name = file_.text(piece);
    fresh.span = pieces_[piece].span;
    fresh.extent = span_;
    fresh.scope = scope();
    // A macro may be given the name to declare.
    if (file_.is_expandable() && fresh.kind < Declared::Kind::Constant) {
      const std::uint32_t known = resolved(fresh.name, fresh.span, scope()).declared;
      if (known != kNone && names_.declared[known].kind >= Declared::Kind::Constant) return kNone;
    }
    NameScope& holder = names_.scopes[scope()];
    const auto [entry, is_new] =
        (fresh.is_range ? holder.ranges : holder.plain).try_emplace(fresh.name, names_.declared.size());
    if (is_new) names_.declared.push_back(fresh);
    if (fresh.kind == Declared::Kind::Function) names_.declared[entry->second].span = fresh.span;
    return declares_[piece] = entry->second;
  }

  [[nodiscard]] Mention resolved(std::string_view name, Span span, std::uint32_t innermost) const {
    const auto [stem, number] = split_numbered(name);
    const auto find = [&](const std::unordered_map<std::string_view, std::uint32_t>& map, std::string_view key) {
      const auto found = map.find(key);
      if (found == map.end()) return kNone;
      const Declared& each = names_.declared[found->second];
      const bool is_too_early =
          each.kind <= Declared::Kind::Parameter && each.scope != 0 && span.begin < each.span.begin;
      return is_too_early ? kNone : found->second;
    };
    for (std::uint32_t at = innermost; at != kNone; at = names_.scopes[at].parent) {
      const NameScope& each = names_.scopes[at];
      if (const std::uint32_t found = find(each.plain, name); found != kNone) return {span, found};
      if (number == kNone && !file_.is_expandable()) continue;
      const std::uint32_t found = find(each.ranges, stem);
      if (found != kNone && (number == kNone || number < names_.declared[found].count)) return {span, found, number};
    }
    return {span};
  }

  void find_mentions(const Statement& statement, std::uint32_t innermost) {
    for (std::uint32_t at = statement.first; at < statement.code_end; ++at) {
      if (!pieces_[at].is(Name)) continue;
      const std::string_view whole = file_.text(at), name = whole.substr(0, whole.find('.'));
      const bool is_mnemonic = statement.kind == Statement::Kind::Instruction && at == statement.head;
      if (is_mnemonic && (!file_.is_expandable() || name != whole)) continue;
      const Span span{pieces_[at].span.begin, static_cast<std::uint32_t>(pieces_[at].span.begin + name.size())};
      Mention& mention = names_.mentions.emplace_back(
          declares_[at] == kNone ? resolved(name, span, innermost)
                                 : Mention{.span = span, .declared = declares_[at], .is_declaration = true});
      mention.reaches_far = file_.is_expandable() || statement.kind == Statement::Kind::Data;
    }
  }

  const WrittenFile& file_;
  const std::vector<Piece>& pieces_;
  Names& names_;
  std::vector<std::uint32_t> declares_;  // By piece.
  std::vector<Frame> frames_;
  Span span_;  // Of the current statement.
  bool awaits_body_ = false;
  bool is_in_parameters_ = false;
  bool opens_section_ = false;
};

}  // namespace

std::pair<std::string_view, std::uint32_t> split_numbered(std::string_view name) {
  const std::size_t length = name.find_last_not_of("0123456789") + 1;
  const std::uint32_t number = number_in(name.substr(length));
  return {number == kNone ? name : name.substr(0, length), number};
}

Names::Names(const WrittenFile& file) { NameFinder(file, *this).run(); }

const Mention* Names::mention_at(std::uint32_t offset) const {
  const auto found = std::ranges::lower_bound(mentions, offset, {}, [](const Mention& each) { return each.span.end; });
  return found != mentions.end() && found->span.begin <= offset ? &*found : nullptr;
}

std::uint32_t Names::scope_at(std::uint32_t offset) const {
  const auto after =
      std::ranges::upper_bound(scopes, offset, {}, [](const NameScope& each) { return each.span.begin; });
  auto scope = static_cast<std::uint32_t>(after - scopes.begin() - 1);
  while (offset > scopes[scope].span.end && scope != 0) scope = scopes[scope].parent;
  return scope;
}

bool Names::encloses(std::uint32_t outer, std::uint32_t inner) const {
  while (inner != kNone && inner != outer) inner = scopes[inner].parent;
  return inner == outer;
}

bool Names::is_exported(const Declared& name) const {
  const NameScope& holder = scopes[name.scope];
  if (holder.kind != NameScope::Kind::Macro) return name.scope == 0;
  // A macro's variables in memory are never its own.
  return name.kind == Declared::Kind::Variable || (name.kind == Declared::Kind::Register && !holder.has_code);
}

}  // namespace ptxkit::editor
