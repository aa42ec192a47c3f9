// Opcodes, then the modifiers that can still follow, then the names that fit the operand.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "features/features.h"
#include "ptxkit/isa/guide.h"
#include "ptxkit/parser/parse.h"
#include "ptxkit/support/text.h"

namespace ptxkit::editor {
namespace {

constexpr std::size_t kMostOfARange = 256;

class CompletionFinder {
  using Item = Completions::Item;
  using enum Piece::Kind;

 public:
  CompletionFinder(const View& view, std::uint32_t offset)
      : view_(view), file_(view.file().written), pieces_(file_.pieces), offset_(offset), platform_(view.platform()) {}

  Completions run() {
    // The first piece that is not wholly before the word being typed.
    word_ = std::ranges::lower_bound(pieces_, offset_, {}, [](const Piece& each) { return each.span.end; }) -
            pieces_.begin();
    if (word_ == pieces_.size()) return {};  // Among the NUL bytes that may end a file.
    const Piece& touched = pieces_[word_];
    const bool is_touched = touched.span.begin < offset_;
    const bool is_typed = is_touched && (touched.is(Name) || touched.is(DotWord) || file_.text(word_) == "%");
    if (is_touched && (touched.is(Comment) || touched.is(String) || touched.is(Number) || touched.is(Invalid)))
      return {};
    if (is_touched && !is_typed && offset_ < touched.span.end) return {};
    if (is_touched && !is_typed) ++word_;
    result_.replaced = {is_typed ? touched.span.begin : offset_, offset_};
    typed_ = file_.source.text(result_.replaced);

    const WrittenStatement* statement = open_statement();
    if (statement == nullptr) {
      typed_.starts_with('.') ? add_directives() : add_mnemonics();
    } else if (statement->kind == WrittenStatement::Kind::Instruction) {
      add_for_instruction(*statement);
    } else if (typed_.starts_with('.')) {
      add_attributes();
    } else if (statement->kind != WrittenStatement::Kind::Declaration && file_.is_expandable()) {
      add_names([](const Declared&) { return true; });
    }
    return std::move(result_);
  }

 private:
  // The one that the word goes on with, or null if it starts one.
  [[nodiscard]] const WrittenStatement* open_statement() const {
    std::uint32_t last = word_;
    while (last > 0 && pieces_[last - 1].is(Comment)) --last;
    if (last-- == 0) return nullptr;
    const WrittenStatement* statement = file_.statement_at(pieces_[last].span.begin);
    const bool is_on_new_line =
        file_.source.text({pieces_[last].span.end, offset_}).find('\n') != std::string_view::npos;
    if (is_on_new_line && !pieces_[last].is(Comma) && !pieces_[last].is(Open)) return nullptr;
    using Kind = WrittenStatement::Kind;
    const bool has_ended = pieces_[last].is(Semicolon) || statement->kind == Kind::Label ||
                           statement->kind == Kind::OpenBlock || statement->kind == Kind::CloseBlock;
    return has_ended ? nullptr : statement;
  }

  void add(Item::Kind kind, std::string_view label, std::string_view detail = {}) {
    if (seen_.emplace(label).second) result_.items.push_back({kind, std::string(label), std::string(detail)});
  }

  void replace_last_word() { result_.replaced.begin += typed_.rfind('.') + 1; }

  void add_directives() {
    replace_last_word();
    for (auto kind = static_cast<int>(syntax::StatementKind::Prototype);
         kind <= static_cast<int>(syntax::StatementKind::AbiPreserveControl); ++kind)
      add(Item::Kind::Keyword, syntax::directive_of(static_cast<syntax::StatementKind>(kind)));
    for (const std::string_view word : split("reg shared local global const param visible extern weak entry func", " "))
      add(Item::Kind::Keyword, word);
  }

  void add_attributes() {
    replace_last_word();
    for (const auto& type : kTypeInfo) {
      if (!type.spelling.empty() && type.type_class != TypeClass::Format) add(Item::Kind::Type, type.spelling);
    }
    for (const std::string_view word : split("align v2 v4 ptr shared local global const entry func", " "))
      add(Item::Kind::Keyword, word);
  }

  void add_mnemonics() {
    if (const std::size_t dot = typed_.rfind('.'); dot != std::string_view::npos) {
      replace_last_word();
      for (const std::string_view word : isa::next_words(typed_.substr(0, dot), platform_))
        add(type_named(word) == Type::None ? Item::Kind::Modifier : Item::Kind::Type, word);
      return;
    }
    for (const std::string_view opcode : isa::usable_opcodes(platform_)) {
      const std::string_view first = opcode.substr(0, opcode.find('.'));
      add(Item::Kind::Keyword, first, isa::summary_of(first));
      add(Item::Kind::Keyword, opcode, isa::summary_of(opcode));
    }
    if (file_.is_expandable())
      add_names([](const Declared& each) { return each.kind == Declared::Kind::Macro; }, false);
  }

  void add_for_instruction(const WrittenStatement& statement) {
    const std::string_view before = file_.text(word_ - 1);
    if (word_ <= statement.head && (before == "@" || before == "!"))
      return add_names([](const Declared& each) { return each.type == Type::Pred; });
    if (word_ <= statement.head) return add_mnemonics();

    std::size_t position = 0;
    int nesting = 0;
    for (std::uint32_t at = statement.operands; at < word_; ++at) {
      nesting += pieces_[at].is(Open) ? 1 : pieces_[at].is(Close) ? -1 : 0;
      position += nesting == 0 && pieces_[at].is(Comma) ? 1 : 0;
    }
    const std::string_view mnemonic = file_.text(statement.head);
    const std::vector<isa::Signature> signatures = isa::decode(mnemonic, mnemonic, platform_).signatures;
    if (signatures.empty() || signatures.front().op == isa::Op::Call)
      return add_names([](const Declared& each) { return each.kind != Declared::Kind::Label; });
    if (before == "|") return add_names([](const Declared& each) { return each.type == Type::Pred; });
    for (const isa::Signature& signature : signatures) {
      if (position >= signature.operands.size()) continue;
      const isa::OperandRule& rule = signature.operands[position];
      // mov also takes the parts of a value in braces.
      if (rule.shape == isa::OperandShape::Value && signatures.size() > 1 && (rule.count > 1) != (nesting > 0))
        continue;
      add_names([&](const Declared& each) { return fits(each, rule); });
      if (rule.has(isa::OperandRule::kSpecial)) add_specials(rule);
    }
  }

  static bool fits(const Declared& name, const isa::OperandRule& rule) {
    using isa::OperandShape;
    if (rule.shape == OperandShape::Label || rule.shape == OperandShape::BranchTargets)
      return name.kind == Declared::Kind::Label;
    const bool is_value = rule.shape == OperandShape::Value;
    switch (name.kind) {
      case Declared::Kind::Register:
        if (is_value)
          return !rule.has(isa::OperandRule::kConstant) && rule.takes(name.type) && (!name.is_vector || rule.count > 1);
        if (rule.shape != OperandShape::Address) return name.type != Type::Pred;
        return is_integer_or_bits(name.type) &&
               bits_of(name.type) >= (rule.space == Space::Generic || rule.space == Space::Global ? 64 : 32);
      case Declared::Kind::Variable:
      case Declared::Kind::Parameter:
        return (!is_value || rule.has(isa::OperandRule::kVariable)) &&
               (rule.space == Space::Generic || rule.space == name.space);
      case Declared::Kind::Function: return rule.has(isa::OperandRule::kFunction);
      default: return false;
    }
  }

  void add_specials(const isa::OperandRule& rule) {
    for (const isa::SpecialRegister& special : isa::special_registers()) {
      if (!rule.takes(special.type) || !special.gate.admits(platform_) || special.numbered != 0) continue;
      const std::string detail = fmt::format(".{}", name_of(special.type));
      if (special.components == 1) add(Item::Kind::Name, special.name, detail);
      for (const char component : std::string_view(special.components > 1 ? "xyz" : ""))
        add(Item::Kind::Name, fmt::format("{}.{}", special.name, component), detail);
    }
  }

  // The innermost first, so that it hides others of its name. The preprocessor's values fit anywhere.
  template <typename Test>
  void add_names(const Test& is_wanted, bool takes_constants = true) {
    const Names& own = view_.file().names;
    const std::uint32_t scope = own.scope_at(offset_);
    std::set<std::string_view> hidden;
    const auto offer = [&](const Declared& each) {
      const bool is_constant = each.kind == Declared::Kind::Constant || each.kind == Declared::Kind::MacroParameter;
      if (!each.is_range && !hidden.insert(each.name).second) return;
      if (is_constant ? takes_constants : is_wanted(each)) add_name(each);
    };
    for (auto each = own.declared.rbegin(); each != own.declared.rend(); ++each) {
      const bool is_known = each->span.end < offset_ || each->kind == Declared::Kind::Label;
      if (is_known && own.encloses(each->scope, scope)) offer(*each);
    }
    if (!file_.is_expandable()) return;
    for (const auto& other : view_.files()) {
      for (const Declared& each : other->names.declared) {
        const bool is_of_kernel = other->names.scopes[each.scope].kind == NameScope::Kind::Function;
        if (other->names.is_exported(each) || is_of_kernel) offer(each);
      }
    }
  }

  void add_name(const Declared& name) {
    const std::string detail =
        name.type == Type::None ? "" : fmt::format(".{} .{}", name_of(name.space), name_of(name.type));
    const auto add_one = [&](std::string label) {
      if (seen_.insert(label).second) result_.items.push_back({Item::Kind::Name, std::move(label), detail, name.kind});
    };
    if (!name.is_range || name.count == kNone) return add_one(std::string(name.name));
    const bool is_long = name.count > kMostOfARange;
    const std::string_view digits = is_long && typed_.starts_with(name.name) ? typed_.substr(name.name.size()) : "";
    result_.is_partial |= is_long;
    for (std::uint32_t number = 0, count = 0;
         number < std::min(name.count, syntax::kMaxRangeNames) && count < kMostOfARange; ++number) {
      if (const std::string own = std::to_string(number); own.starts_with(digits))
        add_one(std::string(name.name) + own), ++count;
    }
  }

  const View& view_;
  const WrittenFile& file_;
  const std::vector<Piece>& pieces_;
  std::uint32_t offset_;
  isa::Platform platform_;
  std::uint32_t word_ = 0;
  std::string_view typed_;
  std::set<std::string, std::less<>> seen_;
  Completions result_;
};

}  // namespace

Completions completions_at(const View& view, std::uint32_t offset) { return CompletionFinder(view, offset).run(); }

}  // namespace ptxkit::editor
