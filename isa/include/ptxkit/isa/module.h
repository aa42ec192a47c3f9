// A checked module: names are resolved and instructions decoded. Rules and the emulator read this, not the tree.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "ptxkit/isa/ids.h"
#include "ptxkit/isa/signature.h"
#include "ptxkit/isa/special_registers.h"
#include "ptxkit/parser/tree.h"

namespace ptxkit::isa {

enum class OperandKind : std::uint8_t {
  Register,  ///< `id` counts from 0 in each function; `value` is an added offset.
  Constant,  ///< `value` holds its bits, in the operand's type.
  Special,   ///< `id` is a Special; `value` its component or number.
  Variable,  ///< Its address plus `value`; in a call's lists, its contents.
  Function,
  Label,      ///< `id` is the instruction that follows it, counted from 0 in the function.
  Targets,    ///< `id` indexes target_lists.
  Prototype,  ///< `id` indexes the tree's functions.
  Sink,
};

/// One scalar. A vector, a pair or a call's list is several operands with the same `position`.
struct Operand {
  enum Flag : std::uint8_t {
    kAddress = 1 << 0,      ///< The base of an address.
    kNegated = 1 << 1,      ///< `!p` or `-a`
    kSecond = 1 << 2,       ///< The `p` of `d|p`.
    kWholeVector = 1 << 3,  ///< Part of a vector register that was named as a whole.
    kIndex = 1 << 4,        ///< The `i` of `array[i]`; `value` is the size of an element.
    kGeneric = 1 << 5,      ///< `generic(x)` in an initialiser.
    kSelected = 1 << 6,     ///< `a.b3210` in a video instruction; `value` is a Selection.
  };
  static constexpr std::uint8_t kGuard = 255;
  /// The positions of a call.
  static constexpr std::uint8_t kResults = 0, kCallee = 1, kArguments = 2, kCandidates = 3;

  OperandKind kind = OperandKind::Sink;
  Access access = Access::Read;
  std::uint8_t position = 0;
  std::uint8_t flags = 0;
  std::uint32_t id = 0;
  std::int64_t value = 0;
  Span span;

  [[nodiscard]] bool has(Flag flag) const { return (flags & flag) != 0; }
  [[nodiscard]] bool reads_register() const { return kind == OperandKind::Register && reads(access); }
  [[nodiscard]] bool writes_register() const { return kind == OperandKind::Register && writes(access); }
};

/// The bytes or halves that a video instruction selects of a register.
struct Selection {
  std::uint16_t bits = 0;   ///< Of each part.
  std::uint16_t count = 0;  ///< Of parts.
  std::uint32_t parts = 0;  ///< Their numbers, four bits each, the last written lowest.
};

struct Instruction {
  const Signature* signature = nullptr;
  Range operands;  ///< The guard, if there is one, comes last.
  StatementId statement;
  Op op = Op::Other;
  Effect effect = Effect::Anything;  ///< The signature's, like `op`; here for speed.
  bool has_guard = false;

  [[nodiscard]] const Effects& effects() const { return signature->effects; }
  [[nodiscard]] bool only_computes() const { return effect == Effect::Compute; }
  /// What one of its operands must be. A guard, and the operands of a call, have no rule.
  [[nodiscard]] const OperandRule& rule_of(const Operand& operand) const {
    assert(operand.position < signature->operands.size());
    return signature->operands[operand.position];
  }
  [[nodiscard]] Role role_of(const Operand& operand) const {
    if (operand.position < signature->operands.size()) return rule_of(operand).role;
    return operand.position == Operand::kGuard ? Role::Guard : Role::Other;
  }
};

/// A scalar register. A vector register is several of these in a row.
struct Register {
  Type type = Type::None;
  VariableDeclarationId declaration;
};

struct Variable {
  enum class Role : std::uint8_t { Plain, KernelParameter, Parameter, Result };

  VariableDeclarationId declaration;
  FunctionId owner;  ///< The function that declares it.
  Space space = Space::Global;
  Type type = Type::None;
  Role role = Role::Plain;
  bool is_defined = true;
  std::uint32_t alignment = 1;
  std::uint64_t size = 0;  ///< In bytes; 0 if it is not known.
  Range references;        ///< Operands: the variables and functions whose addresses its initialiser holds.
};

using Extent = std::array<std::uint32_t, 3>;

/// What a kernel's directives say about its launches.
struct LaunchBounds {
  std::optional<Extent> max_block;
  std::optional<Extent> required_block;
  std::optional<Extent> required_cluster;
  std::optional<std::uint32_t> max_cluster_blocks;
  std::optional<std::uint32_t> max_registers;
  std::optional<std::uint32_t> min_blocks_per_sm;
  bool needs_cluster = false;
  bool blocks_are_clusters = false;

  /// The registers that a thread may use. A kernel with `setmaxnreg` starts with so many.
  [[nodiscard]] std::uint32_t register_budget() const;
};

struct Function {
  std::string_view name;
  FunctionDeclarationId declaration;  ///< The definition, if there is one.
  FunctionId alias_of;
  bool is_entry = false;
  bool is_defined = false;
  bool never_returns = false;
  bool is_address_taken = false;
  bool is_broken = false;  ///< It has an error, and so may lack instructions.
  LaunchBounds bounds;
  Range results;     ///< Operands
  Range parameters;  ///< Operands
  Range instructions;
  Range registers;
  Range references;  ///< In `references`: the first mention of each function, and of each variable but parameters.
};

struct Module {
  const syntax::Tree* tree = nullptr;
  Platform platform;
  bool has_sound_header = false;  ///< Then the functions that are not broken can be analysed, whatever else is wrong.
  std::vector<Function> functions;
  std::vector<Variable> variables;
  std::vector<Register> registers;
  std::vector<Instruction> instructions;
  std::vector<Operand> operands;
  std::vector<Operand> references;
  std::vector<Range> target_lists;  ///< Operands: the labels of a `.branchtargets`, or functions of a `.calltargets`.
  std::map<std::uint64_t, std::string_view> source_files;  ///< Of `.file`.
  std::deque<Signature> signatures;
  /// In a newer PTX than ptxkit knows: the mnemonics, directives and names that went unchecked.
  std::vector<Span> unknown_words;

  [[nodiscard]] std::span<const Instruction> body(const Function& function) const {
    return slice(instructions, function.instructions);
  }
  [[nodiscard]] std::span<const Operand> operands_of(const Instruction& instruction) const {
    return slice(operands, instruction.operands);
  }
  /// The scalars of one operand.
  [[nodiscard]] std::span<const Operand> operands_at(const Instruction& instruction, std::uint8_t position) const;
  /// Those of the operand with this role; none if the instruction has no such operand.
  [[nodiscard]] std::span<const Operand> operands_of(const Instruction& instruction, Role role) const {
    const Signature& signature = *instruction.signature;
    return signature.has(role) ? operands_at(instruction, signature.position_of(role)) : std::span<const Operand>{};
  }
  /// The first of them, which must be there.
  [[nodiscard]] const Operand& operand_of(const Instruction& instruction, Role role) const {
    return operands_at(instruction, instruction.signature->position_of(role)).front();
  }
  [[nodiscard]] std::span<const Operand> targets_of(const Operand& list) const {
    return slice(operands, target_lists[list.id]);
  }
  [[nodiscard]] Type register_type(const Function& function, std::uint32_t id) const {
    return registers[function.registers.first + id].type;
  }
  [[nodiscard]] const syntax::Statement& syntax_of(const Instruction& instruction) const {
    return tree->statements[instruction.statement];
  }
  [[nodiscard]] const syntax::Variable& syntax_of(const Variable& variable) const {
    return tree->variables[variable.declaration];
  }
  [[nodiscard]] const syntax::Function& syntax_of(const Function& function) const {
    return tree->functions[function.declaration];
  }
  [[nodiscard]] std::string_view name_of(const Variable& variable) const {
    return tree->text(syntax_of(variable).name);
  }
  [[nodiscard]] const Function* find_function(std::string_view name) const;

  /// A function, and those but kernels that it names, directly or through others.
  [[nodiscard]] std::vector<const Function*> reachable_functions(const Function& function) const;
};

inline RegisterId register_of(const Operand& operand) {
  assert(operand.kind == OperandKind::Register);
  return RegisterId(operand.id);
}

inline VariableId variable_of(const Operand& operand) {
  assert(operand.kind == OperandKind::Variable);
  return VariableId(operand.id);
}

inline FunctionId function_of(const Operand& operand) {
  assert(operand.kind == OperandKind::Function);
  return FunctionId(operand.id);
}

inline FunctionId id_of(const Module& module, const Function& function) {
  return FunctionId(&function - module.functions.data());
}

}  // namespace ptxkit::isa
