#include "split/uses.h"

#include <algorithm>
#include <set>

namespace ptxkit::isa {

using syntax::StatementKind;

Uses::Uses(const Module& module) : module_(module), tree_(*module.tree), needs_(tree_.top_level.size()) {
  for (std::uint32_t at = 0; at < tree_.top_level.size(); ++at) add_statement(at);
  for (const Function& function : module.functions) {
    add_references(module.syntax_of(function).name, slice(module.references, function.references));
  }
  for (const Variable& variable : module.variables) {
    add_references(module.syntax_of(variable).name, slice(module.operands, variable.references));
  }
}

std::uint32_t Uses::statement_at(Span span) const {
  const auto begin_of = [](const syntax::Statement& each) { return each.span.begin; };
  return std::ranges::upper_bound(tree_.top_level, span.begin, {}, begin_of) - tree_.top_level.begin() - 1;
}

void Uses::add_statement(std::uint32_t at) {
  const syntax::Statement& statement = tree_.top_level[at];
  switch (statement.kind) {
    case StatementKind::Function:
      return declarations_[tree_.text(tree_.functions[statement.items.first].name)].push_back(at);
    case StatementKind::Variables:
      for (const syntax::Variable& variable : slice(tree_.variables, statement.items)) {
        declarations_[tree_.text(variable.name)].push_back(at);
        // Old modules may declare these outside functions, and uses of them are not recorded.
        if (variable.space == Space::Reg || variable.space == Space::Param) always_.push_back(at);
      }
      return;
    case StatementKind::Alias:
      declarations_[tree_.text(tree_.arguments(statement)[0].span)].push_back(at);
      return needs_[at].push_back(tree_.text(tree_.arguments(statement)[1].span));
    case StatementKind::File:
    case StatementKind::Section: return;
    default: return always_.push_back(at);
  }
}

void Uses::add_references(Span user, std::span<const Operand> references) {
  for (const Operand& reference : references) {
    const bool is_function = reference.kind == OperandKind::Function;
    if (!is_function && (reference.kind != OperandKind::Variable || module_.variables[reference.id].owner != kNone))
      continue;
    needs_[statement_at(user)].push_back(is_function ? module_.functions[reference.id].name
                                                     : module_.name_of(module_.variables[reference.id]));
  }
}

std::vector<std::uint32_t> Uses::closure(std::span<const std::string_view> names) const {
  std::set<std::uint32_t> kept(always_.begin(), always_.end());
  for (std::vector<std::string_view> pending(names.begin(), names.end()); !pending.empty();) {
    const auto found = declarations_.find(pending.back());
    pending.pop_back();
    if (found == declarations_.end()) continue;
    for (const std::uint32_t at : found->second) {
      if (kept.insert(at).second) pending.insert(pending.end(), needs_[at].begin(), needs_[at].end());
    }
  }
  return {kept.begin(), kept.end()};
}

}  // namespace ptxkit::isa
