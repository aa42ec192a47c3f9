// Copies the modules one after another. Where a name is first declared, it is declared as its definition has it.
#include "ptxkit/isa/link.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "link/symbols.h"
#include "ptxkit/lexer/lexer.h"

namespace ptxkit::isa {
namespace {

// A module's text, with its names and the numbers of its source files changed.
class RenamedText {
 public:
  RenamedText(const Module& module, const Renaming& renaming, std::uint64_t& files_so_far) : tree_(*module.tree) {
    const auto rename = [&](Span name) {
      if (const auto found = renaming.find(tree_.text(name)); found != renaming.end())
        edits_[name.begin] = {name.end, found->second};
    };
    std::map<std::uint64_t, std::uint64_t> numbers;
    const auto renumber = [&](const syntax::Expr& file) {
      const auto [number, is_new] = numbers.try_emplace(file.value(), files_so_far + 1);
      files_so_far += is_new ? 1 : 0;
      if (number->second != file.value()) edits_[file.span.begin] = {file.span.end, std::to_string(number->second)};
    };
    for (const syntax::Expr& expr : tree_.exprs) {
      if (expr.kind == syntax::ExprKind::Name) rename(expr.span);
    }
    for (const syntax::Variable& variable : tree_.variables) rename(variable.name);
    for (const syntax::Function& function : tree_.functions) rename(function.name);
    for (const auto* statements : {&tree_.top_level, &tree_.statements}) {
      for (const syntax::Statement& statement : *statements) {
        using enum syntax::StatementKind;
        constexpr std::size_t kFileOfCaller = 4;
        if (statement.kind == Label || statement.kind == BranchTargets || statement.kind == CallTargets)
          rename(statement.head);
        if (statement.kind == File || statement.kind == Loc) renumber(tree_.arguments(statement).front());
        if (statement.kind == Loc && statement.items.count > kFileOfCaller)
          renumber(tree_.arguments(statement)[kFileOfCaller]);
      }
    }
  }

  void copy(Span span, std::string& to) const {
    for (auto edit = edits_.lower_bound(span.begin); edit != edits_.end() && edit->first < span.end; ++edit) {
      to.append(tree_.text({span.begin, edit->first})) += edit->second.text;
      span.begin = edit->second.end;
    }
    to += tree_.text(span);
  }

 private:
  struct Edit {
    std::uint32_t end;
    std::string text;
  };

  const syntax::Tree& tree_;
  std::map<std::uint32_t, Edit> edits_;  // By where they start.
};

// The offset of the first token of a kind, from some offset on.
std::uint32_t find_token(const syntax::Tree& tree, std::uint32_t from, TokenKind kind) {
  Lexer lexer(*tree.source, StringSyntax::FirstQuote);
  lexer.seek(from);
  Token token;
  do {
    lexer.next(token);
  } while (token.kind != kind && token.kind != TokenKind::End);
  return token.span.begin;
}

class Linker {
 public:
  explicit Linker(std::span<const Module* const> modules) : modules_(modules), symbols_(modules) {
    std::uint64_t files = 0;
    for (std::size_t at = 0; at < modules.size(); ++at)
      texts_.emplace_back(*modules[at], symbols_.renamings[at], files);
  }

  std::string run() && {
    write_header();
    for (std::size_t at = 0; at < modules_.size(); ++at) {
      for (const syntax::Statement& statement : modules_[at]->tree->top_level) write(at, statement);
    }
    return std::move(out_);
  }

 private:
  enum class Part : std::uint8_t { Whole, Declaration };

  void write_header() {
    Platform platform = modules_.front()->platform;
    for (const Module* module : modules_) {
      const Target target = module->platform.target;
      platform.version = std::max(platform.version, module->platform.version);
      if (std::pair(target.sm, target.reach) > std::pair(platform.target.sm, platform.target.reach))
        platform.target = target;
    }
    out_ = fmt::format(".version {}\n.target {}{}\n.address_size 64\n\n", platform.version.name(),
                       platform.target.name(), platform.independent_textures ? ", texmode_independent" : "");
  }

  void write(std::size_t module, const syntax::Statement& statement) {
    using enum syntax::StatementKind;
    const syntax::Tree& tree = *modules_[module]->tree;
    switch (statement.kind) {
      case Version:
      case Target:
      case AddressSize: return;
      case Function:
      case Variables:
        for (const Declared& declared : declarations_in(tree, module, statement)) write(declared);
        return;
      case Section:
        // Only .loc refers to it. The others refer to functions that may have been left out.
        if (tree.text(statement.head) != ".debug_str") return;
        break;
      default: break;
    }
    texts_[module].copy(statement.span, out_);
    out_ += '\n';
  }

  void write(const Declared& declared) {
    const std::string_view name = name_of(*modules_[declared.module]->tree, declared);
    if (!symbols_.is_shared(declared.module, name)) return copy(declared, Part::Whole, std::nullopt);
    const bool is_first = mentioned_.insert(name).second;
    const std::optional<Declared>& definition = symbols_.definitions.at(name);
    if (declared == definition) {
      if (is_first || declared.function == nullptr || declared.function->has_body)
        copy(declared, Part::Whole, ".visible");
    } else if (is_first && definition) {
      copy(*definition, Part::Declaration, definition->function != nullptr ? ".visible" : ".extern");
    } else if (is_first) {
      copy(declared, Part::Whole, std::nullopt);
    }
  }

  void copy(const Declared& declared, Part part, std::optional<std::string_view> linkage) {
    const syntax::Tree& tree = *modules_[declared.module]->tree;
    const RenamedText& text = texts_[declared.module];
    const syntax::Function* function = declared.function;
    Span span = declared.statement->span;
    if (linkage) {
      if ((function != nullptr ? function->linkage : declared.variable->linkage) != syntax::Linkage::Internal)
        span.begin = find_token(tree, span.begin + 1, TokenKind::Dot);
      out_.append(*linkage) += ' ';
    }
    if (function != nullptr) {
      const bool drops_body = part == Part::Declaration && function->has_body;
      text.copy({span.begin, drops_body ? find_token(tree, function->name.end, TokenKind::LBrace) : span.end}, out_);
      out_ += drops_body ? ";\n" : "\n";
      return;
    }
    const syntax::Variable& variable = *declared.variable;
    text.copy({span.begin, tree.variables[declared.statement->items.first].name.begin}, out_);
    const bool drops_value = part == Part::Declaration && variable.initializer != kNone;
    text.copy(
        {variable.name.begin, drops_value ? find_token(tree, variable.name.end, TokenKind::Equals) : variable.span.end},
        out_);
    out_ += ";\n";
  }

  std::span<const Module* const> modules_;
  LinkSymbols symbols_;
  std::vector<RenamedText> texts_;
  std::unordered_set<std::string_view> mentioned_;
  std::string out_;
};

}  // namespace

std::string link(std::span<const Module* const> modules) {
  if (modules.empty()) throw Error("cannot link: there is no module");
  return Linker(modules).run();
}

}  // namespace ptxkit::isa
