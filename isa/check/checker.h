#pragma once

#include <set>
#include <unordered_map>
#include <unordered_set>

#include "check/constants.h"
#include "check/problem.h"
#include "check/scopes.h"
#include "ptxkit/isa/check.h"
#include "ptxkit/isa/table.h"
#include "ptxkit/support/text.h"

namespace ptxkit::isa {

using syntax::Expr;
using syntax::ExprKind;
using syntax::Linkage;
using syntax::Statement;
using syntax::StatementKind;

/// Walks a tree once, in order, as PTX declares every name but a label before its use.
class Checker {
 public:
  Checker(const syntax::Tree& tree, Reporter& reporter, Module& module)
      : tree_(tree),
        reporter_(reporter),
        module_(module),
        platform_(module.platform),
        scopes_(tree.source->text().size()) {}

  void run(std::span<const Target> gpus);

 private:
  struct Mnemonic {
    std::vector<const Signature*> signatures;
    Decoding failure;
  };

  // checker.cpp
  void statement(const Statement& statement);
  void gather_names(Span span, std::unordered_set<std::string_view>& names) const;
  void report(const Problem& problem);
  template <typename Action>
  void attempt(const Action& action) {
    try {
      action();
    } catch (const Problem& problem) {
      report(problem);
    }
  }
  void require(Gate gate, Span span, std::string_view feature) const;
  void declare(const Symbol& symbol);
  Scopes::Found resolve(const Expr& name) {
    const Scopes::Found found = scopes_.find(text(name.span));
    if (found.symbol == nullptr) throw undeclared(name.span);
    return found;
  }
  Problem undeclared(Span name);
  [[nodiscard]] Problem misused(const Expr& name, const Symbol& symbol, std::string_view wanted) const;
  [[nodiscard]] std::string_view text(Span span) const { return tree_.text(span); }

  // header.cpp
  std::size_t header();
  void version(const Statement& directive);
  void target(const Statement& directive);
  void address_size(const Statement& directive);
  void check_gpus(std::span<const Target> gpus);
  void file(const Statement& directive);
  void loc(const Statement& directive);
  void language(const Statement& directive);
  void pragma(const Statement& directive);
  void section(const Statement& directive);
  void section_value(const Expr& value, Type type) const;
  void check_debug_data();

  // variables.cpp
  void variable(VariableDeclarationId declaration, Variable::Role role);
  void check_form(const syntax::Variable& variable, Variable::Role role) const;
  void check_placement(const syntax::Variable& variable, Variable::Role role) const;
  void check_parameter(const syntax::Variable& variable, Variable::Role role) const;
  [[nodiscard]] Variable describe(VariableDeclarationId declaration, Variable::Role role) const;
  static std::uint64_t array_bytes(std::uint64_t element, std::uint64_t count);
  bool merge_redeclaration(const Variable& variable);
  std::uint32_t register_id(const Scopes::Found& found) {
    if (*found.id == kNone) allocate_register(found);
    return *found.id;
  }
  [[nodiscard]] bool is_in_function(const Symbol& symbol) const;
  void allocate_register(const Scopes::Found& found);
  std::uint32_t variable_id(const Scopes::Found& found);

  // initializers.cpp
  void initializer(Variable& variable);
  std::uint64_t initializer_level(const Expr& value, const syntax::Variable& variable, std::size_t level);
  void initial_value(const Expr& value, Type type);
  void initial_address(const Expr& value);
  void opaque_initializer(const Expr& value, Type type) const;

  // functions.cpp
  void function(FunctionDeclarationId declaration);
  FunctionId declare_function(FunctionDeclarationId declaration);
  void check_same_interface(const syntax::Function& first, const syntax::Function& second) const;
  void check_formals(const syntax::Function& function);
  Range declare_formals(Range formals, Variable::Role role);
  LaunchBounds function_directives(const syntax::Function& function);
  void body(const syntax::Function& function);
  void target_list(const Statement& directive);
  void alias(const Statement& directive);
  void mention(const Operand& operand);

  // instructions.cpp
  void instruction(const Statement& statement);
  const Mnemonic& mnemonic(const Statement& statement);
  const Signature* known_or_unknown(const Statement& statement);
  const Signature* choose_and_check(const Statement& statement, const Mnemonic& mnemonic);
  void operands(const Statement& statement, const Signature& signature);
  void operand(const Expr& expr, const OperandRule& rule);
  void check_operand_relations(const Statement& statement, const Signature& signature, std::size_t first);
  Operand& emit(OperandKind kind, std::uint32_t id, std::int64_t value, Span span, Access access = Access::Read) {
    // Assigning, unlike passing a temporary, writes each field once and in place.
    return module_.operands.emplace_back() = {kind, access, position_, 0, id, value, span};
  }

  // unknown.cpp
  const Signature* unknown_instruction(const Statement& statement, Span unknown);
  void unknown_operand(const Expr& expr, Access access);
  [[nodiscard]] bool may_be_unknown(std::string_view name) const;

  // values.cpp
  void value(const Expr& expr, const OperandRule& rule);
  void pair(const Expr& expr, const OperandRule& rule);

  Type scalar(const Expr& expr, const OperandRule& rule);
  Type named(const Expr& name, const OperandRule& rule, std::uint32_t component = kNone);
  Type member(const Expr& expr, const OperandRule& rule);
  Type special(const Expr& name, const Scopes::Found& found, const OperandRule& rule, std::uint32_t component);
  Type address_value(const Expr& name, const Scopes::Found& found, const OperandRule& rule);
  Type constant(const Expr& expr, const OperandRule& rule);
  [[nodiscard]] Problem wrong_type(Span span, const Symbol& symbol, const OperandRule& rule) const;
  [[nodiscard]] static OperandRule rule_for(Type type, Access access = Access::Read, std::uint32_t flags = 0);

  // vectors.cpp
  void check_length(const Expr& expr, const OperandRule& rule) const;
  void vector(const Expr& expr, const OperandRule& rule);
  Type padding(const Expr& expr, const OperandRule& rule);
  void whole_vector(const Expr& expr, const OperandRule& rule);

  // addresses.cpp
  void address(const Expr& expr, const OperandRule& rule);
  void address_base(const Expr& inside, const OperandRule& rule);
  void variable_address(const Expr& name, const Scopes::Found& found, const OperandRule& rule);
  void array_element(const Expr& expr, const OperandRule& rule);
  void tensor_memory_address(const Expr& expr);
  void tensor_map(const Expr& expr, const OperandRule& rule);
  void fabric_address(const Expr& expr);
  void address_parts(std::span<const Expr> parts);
  void image(const Expr& expr, const OperandRule& rule);
  Type handle(const Expr& expr, std::initializer_list<Type> types);
  void coordinates(const Expr& expr, const OperandRule& rule);
  [[nodiscard]] std::span<const Expr> bracketed(const Expr& expr, std::size_t least, std::size_t most,
                                                std::string_view form) const;

  // calls.cpp
  void call(const Statement& statement);
  const syntax::Function* callee(const Expr& name, const Expr* candidates);
  void actuals(const Expr* list, Range formals, Access access, const Expr& callee, const syntax::Function& function);
  void actual(const Expr& expr, const syntax::Variable& formal, Access access);

  // limits.cpp
  void count_indirect_targets(Span span, std::size_t count);
  void check_limits(std::span<const Target> gpus);
  void check_parameter_bytes(const Function& kernel) const;
  void check_abi(const Function& function) const;
  void check_cta_groups(const Function& function) const;

  const syntax::Tree& tree_;
  Reporter& reporter_;
  Module& module_;
  Platform& platform_;
  Scopes scopes_;
  std::unordered_map<std::string_view, Mnemonic> mnemonics_;
  std::array<const decltype(mnemonics_)::value_type*, 512> recent_mnemonics_{};  // By a hash that is quick to take.
  std::unordered_set<std::string_view> excused_names_;  // Undeclared, for a reason that has been reported.
  std::unordered_set<std::string_view> unknown_names_;  // Those that stand in unknown directives.
  std::unordered_map<std::string_view, const Signature*> unknown_signatures_;
  std::vector<std::uint32_t> variable_mentioned_in_;
  std::vector<std::uint32_t> function_mentioned_in_;
  std::vector<bool> special_is_admitted_ = std::vector<bool>(special_registers().size());
  Span target_span_;
  std::string_view texture_mode_;
  std::unordered_set<std::string_view> section_labels_;
  std::vector<const Expr*> positions_;  // Of the .loc directives so far, until one is needed.
  std::set<std::array<std::uint64_t, 3>> known_positions_;
  bool has_sections_ = false;
  bool has_module_registers_ = false;
  std::vector<std::string> borrowed_registers_;  // Those of the module that the current function has numbered.
  std::set<std::pair<std::uint32_t, std::uint32_t>> same_interfaces_;  // Of functions that share a list of targets.
  std::uint64_t indirect_targets_ = 0;
  std::size_t problem_count_ = 0;  // Also those whose cause has been reported.

  FunctionId function_;
  std::uint32_t first_register_ = 0;
  const Signature* signature_ = nullptr;
  bool is_guarded_ = false;
  std::uint8_t position_ = 0;
};

}  // namespace ptxkit::isa
