// Compilers move data in whatever type is handy, so most accesses say nothing of what they move. These do: a scalar
// access in a float type, float arithmetic on what was loaded or is stored, and arithmetic on integers that were
// loaded from a smaller step apart than the array's elements are.
#include "element_types.h"

#include <fmt/format.h>

#include <map>

namespace ptxkit::harness {
namespace {

using isa::Op;
using isa::Operand;
using isa::OperandKind;
using isa::Role;

/// What is known of a register's contents.
struct Origin {
  enum class Kind : std::uint8_t { Unset, Number, Pointer, Element, Unknown };

  Kind kind = Kind::Unset;
  std::uint32_t argument = 0;  ///< The array of a Pointer or an Element.
  std::int64_t step = 0;       ///< What an index in it, or in an Element's address, was multiplied by, if known.
  Type type = Type::None;      ///< The float type in which a Number was computed, or that of an Element's load.

  bool operator==(const Origin&) const = default;
};

using Held = Origin::Kind;

Origin either(const Origin& a, const Origin& b) {
  if (a.kind == Held::Unset || b.kind == Held::Unset) return a.kind == Held::Unset ? b : a;
  if (a.kind != b.kind || a.argument != b.argument) return {Held::Unknown};
  return {a.kind, a.argument, a.step == b.step ? a.step : 0, a.type == b.type ? a.type : Type::None};
}

Origin sum_of(const Origin& a, const Origin& b) {
  if (a.kind == Held::Unset || b.kind == Held::Unset) return {};
  if (a.kind == Held::Unknown || b.kind == Held::Unknown || (a.kind == Held::Pointer && b.kind == Held::Pointer))
    return {Held::Unknown};
  if (a.kind != Held::Pointer && b.kind != Held::Pointer) return {Held::Number};
  const auto& [pointer, offset] = a.kind == Held::Pointer ? std::tie(a, b) : std::tie(b, a);
  return {Held::Pointer, pointer.argument, offset.step != 0 ? offset.step : pointer.step};
}

bool is_plain_float(Type type) {
  return type == Type::F16 || type == Type::BF16 || type == Type::F32 || type == Type::F64;
}

bool computes_in_its_type(Op op) {
  constexpr std::array kOps{Op::Add,   Op::Sub, Op::Mul,     Op::MulLo, Op::MulWide, Op::Mad,  Op::MadLo, Op::MadWide,
                            Op::Fma,   Op::Div, Op::DivFull, Op::Rem,   Op::Min,     Op::Max,  Op::Rcp,   Op::Sqrt,
                            Op::Rsqrt, Op::Sin, Op::Cos,     Op::Lg2,   Op::Ex2,     Op::Tanh, Op::Setp,  Op::Cvt};
  return std::ranges::count(kOps, op) > 0;
}

class ElementUses {
 public:
  struct Verdict {
    bool has_agreement = false;  ///< A struct's other fields may then differ.
    const isa::Instruction* first_at_odds = nullptr;
    Type taken_for = Type::None;
  };

  ElementUses(const isa::Module& module, const isa::Function& kernel, std::span<const Value> arguments)
      : module_(module), kernel_(kernel), arguments_(arguments), anywhere_(kernel.registers.count) {
    const std::span<const Operand> parameters = slice(module.operands, kernel.parameters);
    for (std::uint32_t at = 0; at < parameters.size(); ++at) {
      const bool is_pointer = module.variables[parameters[at].id].size == sizeof(std::uint64_t);
      if (is_pointer && arguments[at].kind != Value::Kind::Scalar && !arguments[at].map)
        arrays_[parameters[at].id] = at;
    }
    is_target_.resize(kernel.instructions.count + 1);
    for (const isa::Instruction& instruction : module.body(kernel)) {
      for (const Operand& operand : module.operands_of(instruction)) {
        for (const Operand& each :
             operand.kind == OperandKind::Targets ? module.targets_of(operand) : std::span(&operand, 1)) {
          if (each.kind == OperandKind::Label) is_target_[each.id] = true;
        }
      }
    }
  }

  /// By argument. Compilers' code settles in three passes; of a kernel that takes far more, nothing is claimed.
  std::vector<Verdict> judge() {
    constexpr int kMostPasses = 16;
    for (int pass = 0; pass < kMostPasses; ++pass) {
      const std::vector<Origin> before = anywhere_;
      follow_body();
      if (anywhere_ == before) return verdicts_;
    }
    return {};
  }

 private:
  struct Write {
    Origin origin;
    std::size_t end = 0;  // One past its instruction.
  };

  void follow_body() {
    verdicts_.assign(arguments_.size(), {});
    latest_.assign(anywhere_.size(), {});
    const std::span<const isa::Instruction> body = module_.body(kernel_);
    last_target_ = 0;
    for (std::size_t at = 0; at < body.size(); ++at) {
      if (is_target_[at]) last_target_ = at;
      const Origin result = follow(body[at]);
      for (const Operand& operand : module_.operands_of(body[at])) {
        if (!operand.writes_register()) continue;
        // Compilers clear a register before a guarded load, and that must not hide what is loaded.
        const bool may_keep = body[at].has_guard && result.kind != Held::Element;
        latest_[operand.id] = {may_keep ? either(origin_of(operand), result) : result, at + 1};
        anywhere_[operand.id] = either(anywhere_[operand.id], result);
      }
    }
  }

  // A write holds up to the next label. Past that, any write may be the latest.
  [[nodiscard]] Origin origin_of(const Operand& operand) const {
    if (operand.kind != OperandKind::Register) return {Held::Number};
    return latest_[operand.id].end > last_target_ ? latest_[operand.id].origin : anywhere_[operand.id];
  }

  Origin follow(const isa::Instruction& instruction) {
    const Op op = instruction.op;
    const isa::Effects& effects = instruction.effects();
    if (effects.is_plain_access()) return access(instruction);
    if (effects.participants == isa::Participants::Warp && instruction.signature->has(Role::Address)) {
      const Origin matrix = origin_of(module_.operand_of(instruction, Role::Address));
      if (matrix.kind == Held::Pointer && is_plain_float(instruction.signature->type()))
        note_float(matrix.argument, instruction.signature->type(), instruction);
    }
    if (effects.kind == isa::Effect::MatrixMultiply && is_plain_float(instruction.signature->type()))
      return {.kind = Held::Number, .type = instruction.signature->type()};
    if (computes_in_its_type(op)) {
      const auto& types = instruction.signature->types;
      note_operands(instruction, types[op == Op::Cvt ? 1 : 0]);
      if (is_plain_float(types[0])) return {.kind = Held::Number, .type = types[0]};
    }
    const auto source = [&](Role role) {
      const std::span<const Operand> scalars = module_.operands_of(instruction, role);
      return scalars.size() == 1 ? origin_of(scalars[0]) : Origin{Held::Unknown};
    };
    const auto scaled = [&] {
      const Operand& by = module_.operand_of(instruction, Role::B);
      const std::int64_t factor = by.kind == OperandKind::Constant ? by.value : 0;
      return Origin{.kind = Held::Number, .step = op != Op::Shl ? factor : factor > 0 && factor < 8 ? 1 << factor : 0};
    };
    switch (op) {
      case Op::Mov:
        return module_.operands_of(instruction, Role::Destination).size() == 1 ? source(Role::A)
                                                                               : Origin{Held::Unknown};
      case Op::Cvta:
      case Op::CvtaTo: return source(Role::A);
      case Op::Selp: return either(source(Role::A), source(Role::B));
      case Op::Add: return sum_of(source(Role::A), source(Role::B));
      case Op::MulLo:
      case Op::MulWide:
      case Op::Shl: return scaled();
      case Op::MadLo:
      case Op::MadWide: return sum_of(scaled(), source(Role::C));
      default: return {Held::Number};
    }
  }

  Origin access(const isa::Instruction& instruction) {
    const isa::Signature& signature = *instruction.signature;
    const std::span<const Operand> operands = module_.operands_of(instruction);
    const auto address =
        std::ranges::find_if(operands, [](const Operand& each) { return each.has(Operand::kAddress); });
    if (address == operands.end()) return {Held::Number};
    const Type type = signature.type();
    if (address->kind == OperandKind::Variable && arrays_.contains(address->id))
      return bytes_of(type) == sizeof(std::uint64_t) ? Origin{Held::Pointer, arrays_.at(address->id)}
                                                     : Origin{Held::Number};
    const Origin pointer = origin_of(*address);
    if (pointer.kind != Held::Pointer) return {pointer.kind == Held::Unset ? Held::Unset : Held::Number};

    const std::int64_t step = signature.vector_size == 1 ? pointer.step : 0;
    const Origin element{Held::Element, pointer.argument, step, type};
    // Programs copy several narrow elements as one float, and atomics and sign extension are no mere copies.
    const bool computes = instruction.effect == isa::Effect::Atomic || class_of(type) == TypeClass::Signed;
    const bool is_whole =
        signature.vector_size == 1 && bytes_of(type) <= bytes_of(arguments_[pointer.argument].array.type);
    if (is_plain_float(type) && (computes || is_whole)) note_float(pointer.argument, type, instruction);
    if (is_integer(type) && computes) note_integer(element, type, instruction);
    for (const Operand& stored : operands) {
      if (instruction.effect != isa::Effect::Store || instruction.role_of(stored) != Role::Value) continue;
      const Origin value = origin_of(stored);
      if (value.kind == Held::Number && value.type != Type::None && bytes_of(value.type) == bytes_of(type))
        note_float(pointer.argument, value.type, instruction);
    }
    return element;
  }

  void note_operands(const isa::Instruction& instruction, Type type) {
    for (const Operand& operand : module_.operands_of(instruction)) {
      const Origin origin = operand.reads_register() ? origin_of(operand) : Origin{};
      if (origin.kind != Held::Element || bytes_of(origin.type) != bytes_of(type)) continue;
      if (is_plain_float(type)) note_float(origin.argument, type, instruction);
      if (is_integer(type)) note_integer(origin, type, instruction);
    }
  }

  void note_float(std::uint32_t argument, Type type, const isa::Instruction& instruction) {
    const Type given = arguments_[argument].array.type;
    // Unsigned integers may be its bits, which is how NumPy holds a type that it lacks.
    const bool holds_bits = class_of(given) == TypeClass::Unsigned && bytes_of(given) == bytes_of(type);
    note(argument, given == type || saved_type_of(given) == type || holds_bits, type, instruction);
  }

  // Loading half of an element is how compilers truncate it, so only the step between elements can disagree.
  // Unsigned integers may well be read word by word, and floats of the same size for their bits.
  void note_integer(const Origin& element, Type type, const isa::Instruction& instruction) {
    const Type given = arguments_[element.argument].array.type;
    if (bytes_of(type) == bytes_of(given)) note(element.argument, true, type, instruction);
    if (bytes_of(type) < bytes_of(given) && element.step == bytes_of(type) && bytes_of(type) > 1 &&
        class_of(given) != TypeClass::Unsigned)
      note(element.argument, false, type, instruction);
  }

  void note(std::uint32_t argument, bool agrees, Type type, const isa::Instruction& instruction) {
    Verdict& verdict = verdicts_[argument];
    verdict.has_agreement |= agrees;
    if (!agrees && verdict.first_at_odds == nullptr) verdict = {verdict.has_agreement, &instruction, type};
  }

  const isa::Module& module_;
  const isa::Function& kernel_;
  std::span<const Value> arguments_;
  std::map<std::uint32_t, std::uint32_t> arrays_;  // From a parameter's variable to its argument.
  std::vector<bool> is_target_;
  std::vector<Origin> anywhere_;  // By register.
  std::vector<Write> latest_;
  std::size_t last_target_ = 0;
  std::vector<Verdict> verdicts_;
};

}  // namespace

std::vector<Diagnostic> check_element_types(const lint::CheckedFile& file, const isa::Function& kernel,
                                            std::span<const Value> arguments) {
  std::vector<Diagnostic> warnings;
  const std::vector<ElementUses::Verdict> verdicts = ElementUses(file.module, kernel, arguments).judge();
  for (std::size_t at = 0; at < verdicts.size(); ++at) {
    const auto& [has_agreement, instruction, type] = verdicts[at];
    const Array& array = arguments[at].array;
    if (instruction == nullptr || has_agreement) continue;
    const bool is_raw =
        class_of(array.type) == TypeClass::Bits || (is_integer(array.type) && bytes_of(array.type) == 1);
    if (is_raw) continue;
    warnings.push_back(
        {.severity = Severity::Warning,
         .rule = "element-type-mismatch",
         .message = fmt::format("argument {} is {}, but the kernel takes its elements for {}", at, array.describe(),
                                name_of(type)),
         .file = file.source.name_at(file.module.syntax_of(*instruction).span),
         .place = file.source.place(file.module.syntax_of(*instruction).span),
         .function = std::string(kernel.name),
         .help = fmt::format("convert the array to {}; if its bits are meant, give it as bytes", name_of(type))});
  }
  return warnings;
}

}  // namespace ptxkit::harness
