#include "generator.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

#include "ptxkit/support/text.h"

namespace ptxkit::differential {
namespace {

using isa::OperandRule;
using isa::OperandShape;

// Enough for the largest accumulator to name no register twice.
constexpr unsigned kRegistersOfEachType = 160;

constexpr std::string_view kTargets =
    "sm_13 sm_30 sm_52 sm_60 sm_70 sm_75 sm_80 sm_86 sm_89 sm_90 sm_90a sm_100 sm_100a sm_100f sm_103a sm_107 "
    "sm_107a sm_107f sm_110a sm_110f sm_120 sm_120a sm_120f sm_121a";
constexpr std::string_view kVersions =
    "1.3 3.1 5.0 6.0 6.3 6.4 6.5 7.0 7.1 7.3 7.4 7.8 8.0 8.1 8.3 8.4 8.6 8.7 8.8 9.0 9.1 9.2 9.3 9.4 9.5";
constexpr std::string_view kOddOperands =
    "0 1 3 -1 16 32 300 0f3F800000 1.5 %tid.x %laneid _ !%pred_1 [%b64_1] [%b32_1] in_global in_shared [in_global] "
    "[in_shared] [in_const] {%b32_1} {%b32_1,%b32_2} %b32_1|%pred_1 %b32_1+4 start";

bool is_declarable(Type type, const isa::Platform& platform) {
  if (type == Type::B128) return isa::Gate("8.3/70").admits(platform);
  if (type == Type::F16x2) return isa::Gate("4.2/53").admits(platform);
  return type != Type::None && type <= Type::F64;
}

}  // namespace

Type Generator::register_type(Type type) {
  return class_of(type) == TypeClass::Format ? type_named(fmt::format("b{}", 8 * bytes_of(type))) : type;
}

std::string Sample::text() const {
  std::string mnemonic(form->name);
  for (const std::string& modifier : modifiers) mnemonic += "." + modifier;
  return fmt::format("{} {};", mnemonic, fmt::join(operands, ", "));
}

Generator::Generator(unsigned seed, isa::Version newest) : random_(seed) {
  for (const std::string_view version : split(kVersions, " ")) {
    for (const std::string_view target : split(kTargets, " ")) {
      const isa::Platform platform{isa::Version::parse(version).value(), isa::Target::parse(target).value()};
      const bool is_old_gpu_in_new_file = platform.target.sm < 70 && platform.version > isa::Version{6, 4};
      if (platform.version > newest || platform.version < platform.target.least_version() || is_old_gpu_in_new_file)
        continue;
      platforms_.push_back(platform);
    }
  }
  for (const isa::Form& form : isa::all_forms()) {
    for (const isa::Slot& slot : form.slots) vocabulary_.push_back(pick(slot.choices).word);
  }
}

std::string Generator::prologue(const isa::Platform& platform) {
  std::string text = fmt::format(".version {}\n.target {}\n", platform.version.name(), platform.target.name());
  if (platform.version >= isa::Version{2, 3}) text += ".address_size 64\n";
  text += platform.version >= isa::Version{1, 5} ? ".global .texref texture; .global .surfref surface;\n"
                                                 : ".tex .u64 texture;\n";
  text +=
      ".global .align 16 .b8 in_global[64]; .shared .align 16 .b8 in_shared[64]; .const .align 16 .b8 in_const[64];\n";
  if (platform.version >= isa::Version{3, 1}) text += ".extern .func callee();\n";
  text += ".entry kernel {\n";
  for (std::size_t type = 0; type < kTypeInfo.size(); ++type) {
    if (!is_declarable(static_cast<Type>(type), platform)) continue;
    text += fmt::format(".reg .{0} %{0}_<{1}>; ", kTypeInfo[type].spelling, kRegistersOfEachType);
  }
  if (isa::Gate("6.0/30").admits(platform)) text += "targets: .branchtargets start;";
  return text + "\nstart:\n";
}

std::optional<Sample> Generator::valid(const isa::Form& form) {
  std::vector<isa::Platform> platforms = platforms_;
  std::erase_if(platforms, [&](const isa::Platform& platform) {
    // ptxas compiles files older than 3.1 by other rules, so use them only for forms that exist nowhere else.
    const bool is_removed = !form.removed.empty() && form.removed.admits(platform);
    return !form.gate.admits(platform) || is_removed || (form.removed.empty() && platform.version < isa::Version{3, 1});
  });
  constexpr int kAttempts = 3000;
  for (int attempt = 0; attempt < kAttempts && !platforms.empty(); ++attempt) {
    Sample sample{&form, pick(platforms)};
    const std::size_t rarity = 2 + below(4);
    for (const isa::Slot& slot : form.slots) {
      if (!slot.is_optional || below(rarity) == 0) sample.modifiers.emplace_back(pick(slot.choices).word);
    }
    const std::string mnemonic(split(sample.text(), " ").front());
    std::vector<isa::Signature> signatures = isa::decode(mnemonic, mnemonic, sample.platform).signatures;
    std::erase_if(signatures, [&](const isa::Signature& signature) {
      return signature.form != &form || std::ranges::any_of(signature.operands, [&](const OperandRule& rule) {
               return !rule.gate.admits(sample.platform);
             });
    });
    if (signatures.empty()) continue;
    const isa::Signature& signature = sample.signature = pick(signatures);
    for (const OperandRule& rule : signature.operands) sample.operands.push_back(operand(rule, signature));
    if (form.op == isa::Op::Call) sample.operands = {"callee"};
    return sample;
  }
  return std::nullopt;
}

std::string Generator::any_register(Type type) { return fmt::format("%{}_{}", name_of(register_type(type)), below(8)); }

std::string Generator::operand(const OperandRule& rule, const isa::Signature& signature) {
  const auto coordinates = [&] {
    const std::string all = vector(rule.type, rule.count, 0);
    return rule.has(OperandRule::kIndexFirst) ? "{%u32_1" + all.substr(all.find(',')) : all;
  };
  const auto parts = [&] {
    std::string all;
    for (const OperandRule& part : signature.address_parts) all += ", " + value(part);
    return all;
  };
  switch (rule.shape) {
    case OperandShape::Value: return value(rule);
    case OperandShape::Address: return rule.space == Space::Shared && below(2) == 0 ? "[%b32_1+16]" : "[%b64_1]";
    case OperandShape::TensorMemory: return "[%b32_1]";
    case OperandShape::TensorMap: return fmt::format("[%b64_1{}, {}]", parts(), coordinates());
    case OperandShape::Fabric: return fmt::format("[%b32_1, %b64_1{}]", parts());
    case OperandShape::Texture: return fmt::format("[texture, {}]", coordinates());
    case OperandShape::Surface: return fmt::format("[surface, {}]", coordinates());
    case OperandShape::Handle:
      if (signature.mnemonic.find("force_unnormalized_coords") != std::string::npos) return "[%b64_1]";
      return signature.op == isa::Op::Suq ? "[surface]" : "[texture]";
    case OperandShape::Label: return "start";
    case OperandShape::BranchTargets: break;
  }
  return "targets";
}

std::string Generator::value(const OperandRule& rule) {
  if (rule.has(OperandRule::kOnlySink)) return "_";
  if (rule.has(OperandRule::kConstant)) return constant(rule);
  std::string text = rule.has(OperandRule::kBraces)
                         ? vector(rule.type, rule.count, rule.register_types)
                         : any_register(rule.takes(register_type(rule.type)) ? rule.type : Type::B32);
  using enum OperandRule::Selector;
  if (rule.selector != None && below(2) == 0) {
    text += rule.selector == HalfMask || rule.selector == Halves ? ".h10"
            : rule.selector >= ByteMask                          ? ".b3210"
                                                                 : ".b1";
  }
  const bool may_pair = rule.has(OperandRule::kMayPair) && rule.count == 1;
  return rule.has(OperandRule::kMustPair) || (may_pair && below(2) == 0) ? text + "|%pred_9" : text;
}

std::string Generator::vector(Type type, unsigned count, std::uint64_t register_types) {
  type = register_type(type);
  if (register_types != 0 && (register_types >> static_cast<unsigned>(type) & 1) == 0) {
    type = static_cast<Type>(std::countr_zero(register_types));
  }
  std::vector<std::string> names(count);
  for (unsigned at = 0; at < count; ++at) names[at] = fmt::format("%{}_{}", name_of(type), 10 + at);
  return fmt::format("{{{}}}", fmt::join(names, ","));
}

std::string Generator::constant(const OperandRule& rule) {
  for (;;) {
    const auto candidate = static_cast<std::int64_t>(below(260)) - 2;
    if (isa::is_among(rule.values.empty() ? "0..2" : rule.values, candidate)) return std::to_string(candidate);
  }
}

std::string Generator::any_operand() {
  if (below(2) == 0) return std::string(pick(split(kOddOperands, " ")));
  return any_register(static_cast<Type>(1 + below(static_cast<std::size_t>(Type::F64))));
}

// Half of the time, one that another form of the same opcode has.
std::string Generator::any_modifier(const isa::Form& form) {
  const isa::Form sibling = pick(isa::forms_named(form.name));
  return std::string(sibling.slots.empty() || below(2) == 0 ? pick(vocabulary_)
                                                            : pick(pick(sibling.slots).choices).word);
}

void Generator::edit_modifiers(Sample& sample) {
  std::vector<std::string>& words = sample.modifiers;
  const std::size_t kind = words.empty() ? 0 : below(6);
  const auto at = words.begin() + static_cast<std::ptrdiff_t>(below(words.size() + (kind < 2 ? 1 : 0)));
  if (kind < 2) {
    words.insert(at, any_modifier(*sample.form));
  } else if (kind < 4) {
    *at = any_modifier(*sample.form);
  } else if (kind == 4) {
    words.erase(at);
  } else {
    std::swap(*at, words[below(words.size())]);
  }
}

void Generator::edit_operands(Sample& sample) {
  std::vector<std::string>& operands = sample.operands;
  const std::size_t kind = operands.empty() ? 0 : below(10);
  if (kind == 0) return operands.push_back(any_operand());
  if (kind == 1) return operands.pop_back();

  // Replace a whole operand, one register in it, or the type of all its registers.
  std::string& operand = operands[below(operands.size())];
  const std::size_t first = operand.find('%', below(operand.size()));
  if (first == std::string::npos || kind < 5) {
    operand = any_operand();
  } else if (kind < 8) {
    operand.replace(first, operand.find_first_of(",]}+|.", first) - first, any_operand());
  } else {
    const std::string from = operand.substr(first, operand.find('_', first) - first + 1);
    const std::string to =
        fmt::format("%{}_", name_of(static_cast<Type>(1 + below(static_cast<std::size_t>(Type::F64)))));
    for (std::size_t at = operand.find(from); at != std::string::npos; at = operand.find(from, at + to.size())) {
      operand.replace(at, from.size(), to);
    }
  }
}

Sample Generator::near_miss(Sample sample) {
  sample.is_near_miss = true;
  const std::size_t kind = below(10);
  if (kind < 4) {
    edit_modifiers(sample);
  } else if (kind < 8) {
    edit_operands(sample);
  } else {
    for (const isa::Platform old = sample.platform;;) {
      sample.platform = pick(platforms_);
      const bool keeps_one = sample.platform.version == old.version || sample.platform.target == old.target;
      if (keeps_one && sample.platform.version >= std::min(old.version, isa::Version{3, 1})) break;
    }
  }
  return sample;
}

}  // namespace ptxkit::differential
