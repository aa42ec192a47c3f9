// The walk over a module's statements, and the handling of names.
#include "check/checker.h"

#include <algorithm>

#include "ptxkit/lexer/lexer.h"
#include "ptxkit/support/pages.h"

namespace ptxkit::isa {
namespace {

std::string_view describe_kind(const Symbol& symbol) {
  switch (symbol.kind) {
    case Symbol::Kind::Register: return "a register";
    case Symbol::Kind::Special: return "a special register";
    case Symbol::Kind::Variable: return "a variable in memory";
    case Symbol::Kind::Function: return "a function";
    case Symbol::Kind::Label: return "a label";
    case Symbol::Kind::BranchTargets: return "a list of branch targets";
    case Symbol::Kind::CallTargets: return "a list of call targets";
    case Symbol::Kind::Prototype: break;
  }
  return "a prototype";
}

std::string_view without_number(std::string_view name) {
  return name.substr(0, name.find_last_not_of("0123456789") + 1);
}

}  // namespace

Module check(const syntax::Tree& tree, Reporter& reporter, std::span<const Target> gpus) {
  Module module{.tree = &tree};
  reserve_pages(module.instructions, tree.statements.size());
  reserve_pages(module.operands, tree.exprs.size());
  Checker(tree, reporter, module).run(gpus);
  return module;
}

void Checker::run(std::span<const Target> gpus) {
  const auto is_broken = [](const Statement& each) { return each.kind == StatementKind::Broken; };
  const bool is_unreadable = std::ranges::all_of(tree_.top_level, is_broken) && reporter_.error_count() > 0;
  if (reporter_.stopped() || is_unreadable) return;

  // A declaration may lie in a broken statement; its uses are then no further mistake.
  if (tree_.has_broken_statements) {
    for (const std::vector<Statement>* list : {&tree_.top_level, &tree_.statements}) {
      for (const Statement& item : *list) {
        if (is_broken(item)) gather_names(item.span, excused_names_);
      }
    }
  }
  module_.unknown_words = tree_.unknown_words;

  scopes_.open();
  for (const SpecialRegister& special : special_registers()) {
    scopes_.declare({.kind = Symbol::Kind::Special,
                     .type = special.type,
                     .vector_size = special.components,
                     .name = special.name,
                     .declaration = static_cast<std::uint32_t>(&special - special_registers().data()),
                     .count = special.numbered == 0 ? kNone : special.numbered});
  }
  scopes_.open();

  const std::size_t header_size = header();
  const bool has_sound_header = header_size > 0 && problem_count_ == 0;
  std::unordered_set<std::string_view> broken_functions;
  for (const Statement& item : std::span(tree_.top_level).subspan(header_size)) {
    if (reporter_.stopped()) return;
    const std::size_t problems_before = problem_count_;
    statement(item);
    if (item.kind == StatementKind::Function && problem_count_ > problems_before)
      broken_functions.insert(text(item.head));
  }
  module_.has_sound_header = has_sound_header;
  check_gpus(gpus);
  check_debug_data();
  check_limits(gpus);
  for (Function& function : module_.functions) function.is_broken = broken_functions.contains(function.name);
}

void Checker::gather_names(Span span, std::unordered_set<std::string_view>& names) const {
  Lexer lexer(*tree_.source, StringSyntax::FirstQuote);
  lexer.seek(span.begin);
  for (Token token{.kind = TokenKind::Invalid}; lexer.offset() < span.end && token.kind != TokenKind::End;) {
    lexer.next(token);
    if (is_name(token.kind)) names.insert(text(token.span));
  }
}

void Checker::statement(const Statement& statement) {
  attempt([&] {
    switch (statement.kind) {
      case StatementKind::Variables:
        for (VariableDeclarationId at(statement.items.first); at < statement.items.end(); ++at) {
          variable(at, Variable::Role::Plain);
        }
        return;
      case StatementKind::Function: return function(FunctionDeclarationId(statement.items.first));
      case StatementKind::Prototype: {
        declare({.kind = Symbol::Kind::Prototype,
                 .name = text(statement.head),
                 .span = statement.head,
                 .id = statement.items.first});
        require("2.1/20", statement.head, ".callprototype");
        function_directives(tree_.functions[statement.items.first]);
        return check_formals(tree_.functions[statement.items.first]);
      }
      case StatementKind::BranchTargets:
      case StatementKind::CallTargets: return target_list(statement);
      case StatementKind::Alias: return alias(statement);
      case StatementKind::File: return file(statement);
      case StatementKind::Loc: return loc(statement);
      case StatementKind::LocIntermediate:
      case StatementKind::SourceSection: return require("9.4", statement.head, text(statement.head));
      case StatementKind::MetadataSection: return require("9.5/107f", statement.head, text(statement.head));
      case StatementKind::Unknown: return gather_names(statement.span, unknown_names_);
      case StatementKind::Broken: throw Problem(statement.span, "");
      case StatementKind::Pragma: return pragma(statement);
      case StatementKind::Section: return section(statement);
      case StatementKind::Target:
        if (function_ != kNone) return target(statement);
        [[fallthrough]];
      default:
        throw Problem(statement.head, "'.{}' belongs at the start of the file, once", directive_of(statement.kind))
            .with_help("a module starts with .version, then .target, then .address_size");
    }
  });
}

void Checker::report(const Problem& problem) {
  ++problem_count_;
  if (problem.message.empty()) return;
  Reporter::Draft draft = reporter_.error(problem.span, problem.message);
  draft.help(problem.help);
  if (!problem.note_span.empty()) draft.note(problem.note_span, problem.note);
}

void Checker::require(Gate gate, Span span, std::string_view feature) const {
  if (!gate.admits(platform_)) throw Problem(span, "{} {}", feature, gate.complaint(platform_));
}

void Checker::declare(const Symbol& symbol) {
  const Symbol* rival = scopes_.declare(symbol);
  if (rival == nullptr) return;
  // Labels are declared ahead of the rest, so the rival may be the later of the two.
  const auto [first, second] = std::minmax(rival->span, symbol.span, [](Span a, Span b) { return a.begin < b.begin; });
  const bool are_labels = symbol.kind == Symbol::Kind::Label && rival->kind == Symbol::Kind::Label;
  throw Problem(second, "duplicate {} {}", are_labels ? "label" : "declaration of", quote(text(second)))
      .with_note(first, "first declared here")
      .with_help(are_labels ? "inline assembly that is used twice needs its own '{ }' scope" : "");
}

Problem Checker::undeclared(Span name) {
  const std::string_view spelling = text(name);
  if (reporter_.stopped()) return {name, ""};
  if (may_be_unknown(spelling)) {
    Problem problem(name, "{} is not declared", quote(spelling));
    problem.may_be_newer = true;
    return problem;
  }
  if (excused_names_.contains(without_number(spelling)) || !excused_names_.insert(spelling).second) return {name, ""};
  Problem problem(name, "{} is not declared", quote(spelling));
  if (const Symbol* range = scopes_.overrun_range(spelling); range != nullptr && range->count > 0) {
    return std::move(problem).with_note(range->span,
                                        fmt::format("this declares {0}0 to {0}{1}", range->name, range->count - 1));
  }
  const auto is_later = [&](const auto& declaration) {
    return declaration.name.begin > name.begin && text(declaration.name) == spelling;
  };
  for (const Statement& item : tree_.top_level) {
    if (item.kind == StatementKind::Function && is_later(tree_.functions[item.items.first])) {
      return std::move(problem).with_note(item.head, "declared only here").with_help("declare it before its first use");
    }
    if (item.kind == StatementKind::Variables && is_later(tree_.variables[item.items.first])) {
      return std::move(problem)
          .with_note(tree_.variables[item.items.first].name, "declared only here")
          .with_help("declare it before its first use");
    }
  }
  // Comparing two names costs the product of their lengths.
  constexpr std::size_t kMostComparedLetters = 1 << 22;
  return std::move(problem).with_help(
      did_you_mean(spelling, scopes_.plain_names(kMostComparedLetters / spelling.size())));
}

Problem Checker::misused(const Expr& name, const Symbol& symbol, std::string_view wanted) const {
  return Problem(name.span, "expected {}, but {} is {}", wanted, quote(text(name.span)), describe_kind(symbol))
      .with_note(symbol.span, "declared here");
}

}  // namespace ptxkit::isa
