// call (results), callee, (arguments), candidates;
#include <algorithm>

#include "check/checker.h"

namespace ptxkit::isa {

void Checker::call(const Statement& statement) {
  std::span<const Expr> rest = tree_.arguments(statement);
  const auto take = [&](ExprKind kind) -> const Expr* {
    if (rest.empty() || rest.front().kind != kind) return nullptr;
    const Expr* taken = rest.data();
    rest = rest.subspan(1);
    return taken;
  };
  const Expr* results = take(ExprKind::Parens);
  const Expr* name = take(ExprKind::Name);
  const Expr* arguments = take(ExprKind::Parens);
  const Expr* candidates = take(ExprKind::Name);
  if (name == nullptr || !rest.empty()) {
    throw Problem(rest.empty() ? statement.span : rest.front().span,
                  "a call is written 'call (results), function, (arguments)'");
  }

  // The callee says what the lists must hold, but comes after the results among the operands.
  const std::size_t first = module_.operands.size();
  const syntax::Function* function = callee(*name, candidates);
  position_ = Operand::kResults;
  actuals(results, function->results, Access::Write, *name, *function);
  position_ = Operand::kArguments;
  actuals(arguments, function->parameters, Access::Read, *name, *function);
  std::ranges::stable_sort(std::span(module_.operands).subspan(first), {}, &Operand::position);
}

// Returns the declaration that the call must agree with.
const syntax::Function* Checker::callee(const Expr& name, const Expr* candidates) {
  position_ = Operand::kCallee;
  const Symbol& symbol = *resolve(name).symbol;
  if (symbol.kind == Symbol::Kind::Function) {
    const Function& function = module_.functions[symbol.id];
    if (function.is_entry) throw Problem(name.span, "{} is a kernel, and cannot be called", quote(function.name));
    if (candidates != nullptr) throw Problem(candidates->span, "a direct call takes no prototype or list of targets");
    mention(emit(OperandKind::Function, symbol.id, 0, name.span));
    return &module_.syntax_of(function);
  }
  if (symbol.kind != Symbol::Kind::Register) throw misused(name, symbol, "a function, or a register with its address");
  require("2.1/20", name.span, "an indirect call");
  named(name, rule_for(Type::U32, Access::Read, OperandRule::kWider));
  if (candidates == nullptr)
    throw Problem(name.span, "an indirect call needs a .callprototype or .calltargets as its last operand");

  position_ = Operand::kCandidates;
  const Scopes::Found found = resolve(*candidates);
  std::span<const Operand> functions;
  if (found.symbol->kind == Symbol::Kind::Prototype) {
    emit(OperandKind::Prototype, *found.id, 0, candidates->span);
    return &tree_.functions[*found.id];
  }
  if (found.symbol->kind == Symbol::Kind::CallTargets) {
    functions = module_.targets_of(emit(OperandKind::Targets, *found.id, 0, candidates->span));
    if (functions.empty()) throw Problem(candidates->span, "");
  } else if (found.symbol->kind == Symbol::Kind::Variable) {
    mention(emit(OperandKind::Variable, variable_id(found), 0, candidates->span));
    functions = slice(module_.operands, module_.variables[*found.id].references);
  }
  if (functions.empty() || functions.front().kind != OperandKind::Function) {
    throw misused(*candidates, *found.symbol, "a .callprototype, a .calltargets list or a table of functions");
  }
  count_indirect_targets(candidates->span, functions.size());
  return &module_.syntax_of(module_.functions[functions.front().id]);
}

void Checker::actuals(const Expr* list, Range formals, Access access, const Expr& callee,
                      const syntax::Function& function) {
  const std::span<const Expr> given = list == nullptr ? std::span<const Expr>{} : tree_.children(*list);
  const std::span<const syntax::Variable> wanted = slice(tree_.variables, formals);
  const bool omits_unsized = list != nullptr && given.size() + 1 == wanted.size() &&
                             describe(VariableDeclarationId(formals.end() - 1), {}).size == 0;
  if (given.size() != wanted.size() && !omits_unsized) {
    throw Problem((list == nullptr ? callee : *list).span, "{} has {}, but the call gives {}",
                  quote(text(function.name)), counted(wanted.size(), writes(access) ? "result" : "parameter"),
                  given.size())
        .with_note(function.name, "declared here");
  }
  for (std::size_t at = 0; at < given.size(); ++at) actual(given[at], wanted[at], access);
}

void Checker::actual(const Expr& expr, const syntax::Variable& formal, Access access) {
  const auto mismatch = [&](std::string_view what) {
    return Problem(expr.span, "{} {}", quote(text(expr.span)), what)
        .with_note(formal.span, "the function declares this");
  };
  OperandRule rule = rule_for(formal.type, access, writes(access) ? OperandRule::kSink : OperandRule::kNoFlags);
  const bool wants_array = formal.dimensions.count > 0;
  const Scopes::Found found = expr.kind == ExprKind::Name ? scopes_.find(text(expr.span)) : Scopes::Found{};
  if (found.symbol == nullptr || found.symbol->kind != Symbol::Kind::Variable) {
    const bool is_undeclared = expr.kind == ExprKind::Name && found.symbol == nullptr;
    if (wants_array && !is_undeclared) throw mismatch("must be a .param array");
    if (expr.kind == ExprKind::Braces) throw mismatch("must be a register");
    rule.count = formal.vector_size;
    if (rule.count > 1) rule.flags |= OperandRule::kBraces;
    return value(expr, rule);
  }

  const std::uint32_t id = variable_id(found);
  const Variable& given = module_.variables[id];
  const Variable wanted = describe(VariableDeclarationId(&formal - tree_.variables.data()), {});
  if (given.space != Space::Param || given.role != Variable::Role::Plain) {
    throw mismatch("cannot be passed directly; copy it to a register or to a .param variable of this function");
  }
  const bool is_array = module_.syntax_of(given).dimensions.count > 0;
  if (is_array != wants_array || (!is_array && !rule.takes(given.type)))
    throw mismatch("has another type than the function declares");
  if (wanted.size != 0 && given.size != wanted.size) {
    throw mismatch(fmt::format("has {}, not {}", counted(given.size, "byte"), wanted.size));
  }
  if (given.alignment != wanted.alignment) {
    throw mismatch(fmt::format("is aligned to {}, not {}", counted(given.alignment, "byte"), wanted.alignment));
  }
  emit(OperandKind::Variable, id, 0, expr.span, access);
}

}  // namespace ptxkit::isa
