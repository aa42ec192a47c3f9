// Instructions: finds the signature of each, and hands its operands to the checks for their shapes.
#include <algorithm>
#include <set>

#include "check/checker.h"
#include "table/does.h"

namespace ptxkit::isa {
namespace {

// A cheap test that tells apart the signatures of most mnemonics without trying them.
bool looks_right(std::span<const Expr> operands, const Signature& signature) {
  return std::ranges::equal(operands, signature.operands, [](const Expr& expr, const OperandRule& rule) {
    if (expr.kind == ExprKind::Braces) return expr.children.count == rule.count;
    if (expr.kind == ExprKind::Brackets) return rule.shape != OperandShape::Value;
    return rule.count == 1 && rule.shape != OperandShape::TensorMemory;
  });
}

std::string quote_form(const Signature& signature) { return fmt::format("'{}'", synopsis(signature)); }

Problem wrong_count(const Statement& statement, std::span<const Signature* const> signatures) {
  std::set<std::size_t> counts;
  for (const Signature* signature : signatures) counts.insert(signature->operands.size());
  std::vector<std::string> names;
  names.reserve(counts.size());
  for (const std::size_t count : counts) {
    names.push_back(count == *counts.rbegin() ? counted(count, "operand") : std::to_string(count));
  }
  std::vector<std::string> forms;
  for (const Signature* signature : signatures) {
    if (std::string form = quote_form(*signature); std::ranges::find(forms, form) == forms.end())
      forms.push_back(std::move(form));
  }
  return Problem(statement.span, "'{}' takes {}, not {}", signatures.front()->mnemonic, one_of(names),
                 statement.items.count)
      .with_help("write " + one_of(forms));
}

const Signature& invalid_signature() {
  static const Signature signature{.effects = does::kAnything};
  return signature;
}

}  // namespace

void Checker::instruction(const Statement& statement) {
  const auto first = static_cast<std::uint32_t>(module_.operands.size());
  Instruction& result =
      module_.instructions.emplace_back() = {.signature = &invalid_signature(),
                                             .operands = {first, 0},
                                             .statement = StatementId(&statement - tree_.statements.data())};
  if (reporter_.stopped()) return;
  try {
    is_guarded_ = statement.has_guard;
    const Signature* signature = known_or_unknown(statement);
    if (statement.has_guard) {
      static const OperandRule guard =
          rule_for(Type::Pred, Access::Read, OperandRule::kRegister | OperandRule::kSpecial);
      position_ = Operand::kGuard;
      scalar(tree_.guard(statement), guard);
    }
    result.signature = signature;
    result.op = signature->op;
    result.effect = signature->effects.kind;
    result.has_guard = statement.has_guard;
    result.operands.count = static_cast<std::uint32_t>(module_.operands.size()) - first;
  } catch (const Problem& problem) {
    module_.operands.resize(first);
    report(problem);
  }
}

const Signature* Checker::known_or_unknown(const Statement& statement) {
  const std::size_t first = module_.operands.size();
  try {
    const Mnemonic& known = mnemonic(statement);
    return known.signatures.empty() ? unknown_instruction(statement, statement.head)
                                    : choose_and_check(statement, known);
  } catch (const Problem& problem) {
    if (!problem.may_be_newer) throw;
    module_.operands.resize(first);
    return unknown_instruction(statement, problem.span);
  }
}

// It has no signatures only in a newer PTX than ours; elsewhere that is an error.
const Checker::Mnemonic& Checker::mnemonic(const Statement& statement) {
  const std::string_view written = text(statement.head);
  const std::size_t last = written.size() - 1;
  const std::size_t hash =
      ((last * 31 + written[0]) * 31 + written[last / 2]) * 961 + written[last - last / 3] * 31 + written[last];
  auto*& recent = recent_mnemonics_[hash % recent_mnemonics_.size()];
  if (recent != nullptr && recent->first == written) return recent->second;

  const auto [entry, is_new] = mnemonics_.try_emplace(written);
  Mnemonic& mnemonic = entry->second;
  if (is_new) {
    mnemonic.failure = decode(written, tree_.mnemonic(statement), platform_);
    for (Signature& signature : mnemonic.failure.signatures) {
      mnemonic.signatures.push_back(&module_.signatures.emplace_back(std::move(signature)));
    }
  }
  if (!mnemonic.signatures.empty() || platform_.is_newer()) return (recent = &*entry)->second;

  const Decoding& failure = mnemonic.failure;
  Span span = statement.head;
  const std::size_t at = (std::string(written) + ".").rfind(failure.culprit + ".");
  if (!failure.culprit.empty() && at != std::string::npos) {
    span.begin += at;
    span.end = span.begin + failure.culprit.size();
  }
  throw Problem(span, "{}", failure.message).with_help(failure.help);
}

const Signature* Checker::choose_and_check(const Statement& statement, const Mnemonic& mnemonic) {
  const std::span<const Expr> written = tree_.arguments(statement);
  signature_ = mnemonic.signatures.front();
  if (signature_->op == Op::Call) {
    call(statement);
    return signature_;
  }
  if (mnemonic.signatures.size() == 1 && signature_->operands.size() == written.size()) {
    operands(statement, *signature_);
    return signature_;
  }

  // Of several failures, the one that got furthest says most.
  std::optional<Problem> furthest;
  const std::size_t first = module_.operands.size();
  for (const bool is_likely : {true, false}) {
    for (const Signature* signature : mnemonic.signatures) {
      if (signature->operands.size() != written.size() || looks_right(written, *signature) != is_likely) continue;
      try {
        signature_ = signature;
        operands(statement, *signature);
        return signature;
      } catch (Problem& problem) {
        if (problem.message.empty() || problem.message.ends_with("is not declared")) throw;
        module_.operands.resize(first);
        if (!furthest || (is_likely && problem.span.begin > furthest->span.begin)) furthest = std::move(problem);
      }
    }
  }
  throw furthest ? *furthest : wrong_count(statement, mnemonic.signatures);
}

void Checker::operands(const Statement& statement, const Signature& signature) {
  const std::size_t first = module_.operands.size();
  position_ = 0;
  for (const Expr& expr : tree_.arguments(statement)) {
    operand(expr, signature.operands[position_]);
    ++position_;
  }
  check_operand_relations(statement, signature, first);
}

void Checker::operand(const Expr& expr, const OperandRule& rule) {
  if (!rule.gate.empty()) require(rule.gate, expr.span, "this operand");
  switch (rule.shape) {
    case OperandShape::Value: return value(expr, rule);
    case OperandShape::Address: return address(expr, rule);
    case OperandShape::TensorMemory: return tensor_memory_address(expr);
    case OperandShape::TensorMap: return tensor_map(expr, rule);
    case OperandShape::Fabric: return fabric_address(expr);
    case OperandShape::Texture:
    case OperandShape::Surface:
    case OperandShape::Handle: return image(expr, rule);
    case OperandShape::Label:
    case OperandShape::BranchTargets: break;
  }
  const bool is_label = rule.shape == OperandShape::Label;
  const std::string_view wanted = is_label ? "a label" : "the name of a .branchtargets list";
  if (expr.kind != ExprKind::Name) throw Problem(expr.span, "expected {}", wanted);
  const Symbol& symbol = *resolve(expr).symbol;
  if (symbol.kind != (is_label ? Symbol::Kind::Label : Symbol::Kind::BranchTargets))
    throw misused(expr, symbol, wanted);
  if (!is_label) count_indirect_targets(expr.span, module_.target_lists[symbol.id].count);
  emit(is_label ? OperandKind::Label : OperandKind::Targets, symbol.id, 0, expr.span);
}

// The few rules that tie one operand to another.
void Checker::check_operand_relations(const Statement& statement, const Signature& signature, std::size_t first) {
  const std::span<const Operand> all = std::span(module_.operands).subspan(first);
  if (signature.op == Op::Vmad) {
    const bool negates_product = all[1].has(Operand::kNegated) != all[2].has(Operand::kNegated);
    if (negates_product && all[3].has(Operand::kNegated)) {
      throw Problem(statement.span, "'vmad' can negate the product or the addend, but not both");
    }
  }

  if (signature.has(Role::SourceByteCount) && all[3].kind == OperandKind::Constant &&
      static_cast<std::uint64_t>(all[3].value) > static_cast<std::uint64_t>(all[2].value)) {
    throw Problem(all[3].span, "the source size cannot exceed the {} bytes that are copied", all[2].value);
  }
}

}  // namespace ptxkit::isa
