// Instructions of a PTX newer than ours. Nothing is assumed of them, but their names are resolved, so that the rules
// know which registers and variables they may use or change, and where they may jump.
#include "check/checker.h"

namespace ptxkit::isa {

const Signature* Checker::unknown_instruction(const Statement& statement, Span unknown) {
  module_.unknown_words.push_back(unknown);
  const auto [entry, is_new] = unknown_signatures_.try_emplace(text(statement.head));
  if (is_new) entry->second = &module_.signatures.emplace_back(unknown_signature(tree_.mnemonic(statement)));
  signature_ = entry->second;
  position_ = 0;
  for (const Expr& operand : tree_.arguments(statement)) unknown_operand(operand, Access::ReadWrite);
  return signature_;
}

void Checker::unknown_operand(const Expr& expr, Access access) {
  if (!expr.is_leaf()) {
    for (const Expr& part : tree_.children(expr)) {
      unknown_operand(part, expr.kind == ExprKind::Brackets ? Access::Read : access);
    }
    return;
  }
  if (expr.kind != ExprKind::Name) return;
  const Scopes::Found found = scopes_.find(text(expr.span));
  if (found.symbol == nullptr) return;
  switch (found.symbol->kind) {
    case Symbol::Kind::Register:
      for (std::uint32_t component = 0; component < found.symbol->vector_size; ++component) {
        emit(OperandKind::Register, register_id(found) + component, 0, expr.span, access);
      }
      return;
    case Symbol::Kind::Variable: return mention(emit(OperandKind::Variable, variable_id(found), 0, expr.span));
    case Symbol::Kind::Function:
      module_.functions[found.symbol->id].is_address_taken = true;
      return mention(emit(OperandKind::Function, found.symbol->id, 0, expr.span));
    case Symbol::Kind::Label: emit(OperandKind::Label, found.symbol->id, 0, expr.span); return;
    default: return;
  }
}

// An undeclared name is no mistake if an unknown directive may have declared it, or if it may be a special register.
bool Checker::may_be_unknown(std::string_view name) const {
  if (!platform_.is_newer()) return false;
  if (unknown_names_.contains(name)) return true;
  const bool may_read_special = signature_ != nullptr && position_ < signature_->operands.size() &&
                                signature_->operands[position_].has(OperandRule::kSpecial);
  // Registers that are numbered, or that nearly have a declared name, are more likely slips.
  constexpr std::size_t kShortestSpecial = 5;
  return may_read_special && name.starts_with('%') && name.find_first_of("0123456789") >= kShortestSpecial &&
         name.size() >= kShortestSpecial && scopes_.overrun_range(name) == nullptr;
}

}  // namespace ptxkit::isa
