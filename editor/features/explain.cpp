// An instruction's page, made from the table.
#include "ptxkit/editor/explain.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "ptxkit/isa/guide.h"
#include "ptxkit/support/error.h"
#include "ptxkit/support/text.h"

namespace ptxkit::editor {
namespace {

constexpr std::size_t kPageColumns = 100;
constexpr std::size_t kMostChoices = 16;

#define PTXKIT_ROLE_NAME(role, name) name,
constexpr auto kRoleNames = std::to_array<std::string_view>({PTXKIT_ROLES(PTXKIT_ROLE_NAME)});
#undef PTXKIT_ROLE_NAME

std::vector<isa::Version> all_versions() {
  constexpr int kMinorNumbers = 10;
  std::vector<isa::Version> versions;
  for (int number = kMinorNumbers; versions.empty() || versions.back() < isa::kNewestVersion; ++number) {
    if (const isa::Version version{number / kMinorNumbers, number % kMinorNumbers}; version.exists())
      versions.push_back(version);
  }
  return versions;
}

std::string describe_targets(const std::vector<isa::Target>& targets) {
  const std::vector<isa::Target> all = isa::Target::all();
  if (targets.size() == all.size()) return "any GPU";
  const auto first = std::ranges::find(all, targets.front());
  const bool is_unbroken = targets.size() > 2 && std::equal(targets.begin(), targets.end(), first);
  if (is_unbroken && targets.back() == all.back()) return first->name() + " or later";
  if (is_unbroken) return fmt::format("{} to {}", first->name(), targets.back().name());
  std::vector<std::string> names;
  names.reserve(targets.size());
  for (const isa::Target target : targets) names.push_back(target.name());
  return one_of(names);
}

struct Availability {
  isa::Platform oldest;
  std::string words;
};

// Asking the decoder takes in every gate of the form, its modifiers and their combinations.
template <typename Test>
std::optional<Availability> availability_of(const Test& exists_on) {
  static const std::vector<isa::Version> versions = all_versions();
  for (auto last = versions.rbegin(); last != versions.rend(); ++last) {
    std::vector<isa::Target> targets = isa::Target::all();
    std::erase_if(targets, [&](isa::Target target) { return !exists_on({*last, target}); });
    if (targets.empty()) continue;
    const isa::Version least = *std::ranges::find_if(versions, [&](isa::Version version) {
      return version == *last || (version >= targets.front().least_version() && exists_on({version, targets.front()}));
    });
    const std::string span = last == versions.rbegin() ? "or later" : "to " + last->name();
    return Availability{{least, targets.front()},
                        fmt::format("PTX {} {}, on {}", least.name(), span, describe_targets(targets))};
  }
  return std::nullopt;
}

std::string pattern_of(const isa::Form& form) {
  std::string text(form.name);
  std::size_t line_start = 0;
  for (const isa::Slot& slot : form.slots) {
    std::vector<std::string_view> words;
    for (const isa::Choice& choice : slot.choices) words.push_back(choice.word);
    if (words.size() > kMostChoices)
      words.erase(words.begin() + kMostChoices - 2, words.end() - 2), words[kMostChoices - 2] = "..";
    const std::string list = fmt::format(".{}", fmt::join(words, "|."));
    const std::string part = slot.is_optional ? "{" + list + "}" : words.size() > 1 ? "(" + list + ")" : list;
    if (text.size() - line_start + part.size() > kPageColumns) line_start = text.append("\n").size(), text += "    ";
    text += part;
  }
  return text;
}

std::string operands_of(const isa::Signature& signature) {
  std::string list;
  for (const isa::OperandRule& rule : signature.operands) {
    const auto role = static_cast<std::size_t>(rule.role);
    const bool is_value = rule.shape == isa::OperandShape::Value;
    const std::string_view use =
        rule.access == isa::Access::ReadWrite                                                    ? ", read and written"
        : rule.access == isa::Access::Write                                                      ? ", written"
        : rule.access == isa::Access::Read && !is_value && rule.shape < isa::OperandShape::Label ? ", read"
                                                                                                 : "";
    list +=
        fmt::format("- {}`{}`{}{}\n", role < kRoleNames.size() ? fmt::format("{}: ", kRoleNames[role]) : "",
                    synopsis(rule, signature), rule.values.empty() ? "" : fmt::format(" of `{}`", rule.values), use);
  }
  return list;
}

std::string describe_instruction(std::string_view mnemonic) {
  const isa::OpcodeAndModifiers parts = isa::split_mnemonic(mnemonic);
  const auto availability = availability_of([&](const isa::Platform& platform) {
    return std::ranges::any_of(
        parts.forms, [&](const isa::Form& form) { return !signatures_of(form, parts.modifiers, platform).empty(); });
  });
  if (!availability) return {};
  const std::vector<isa::Signature> signatures = isa::decode(mnemonic, mnemonic, availability->oldest).signatures;
  std::vector<std::string> lines;
  for (const isa::Signature& signature : signatures) {
    if (std::string line = synopsis(signature); std::ranges::count(lines, line) == 0) lines.push_back(std::move(line));
  }
  if (lines.empty()) return {};
  return fmt::format("\n```ptx\n{}\n```\n\n{}{}It needs {}.\n", fmt::join(lines, "\n"), operands_of(signatures.front()),
                     signatures.front().operands.empty() ? "" : "\n", availability->words);
}

std::string describe_forms(const isa::OpcodeAndModifiers& start) {
  std::vector<std::string> entries;
  for (const isa::Form& form : start.forms) {
    const auto example = [&](const isa::Platform& platform) { return isa::complete(form, start.modifiers, platform); };
    const auto availability =
        availability_of([&](const isa::Platform& platform) { return example(platform).has_value(); });
    if (!availability) continue;
    entries.push_back(fmt::format("{}\n  // {}\n  // {}\n", pattern_of(form), synopsis(*example(availability->oldest)),
                                  availability->words));
  }
  if (entries.empty()) return {};
  return fmt::format("\n{}, each with an example. Braces mark what is optional.\n\n```ptx\n{}```\n",
                     start.modifiers.empty() ? "Its forms" : "The forms that have these modifiers",
                     fmt::join(entries, "\n"));
}

std::string longer_opcodes(std::string_view start) {
  std::string list;
  std::string_view last;
  for (const isa::Form& form : isa::all_forms()) {
    if (form.name != last && form.name.starts_with(std::string(start) + '.'))
      list += fmt::format("- `{}`: {}\n", form.name, isa::summary_of(form.name));
    last = form.name;
  }
  return list;
}

}  // namespace

std::string explain(std::string_view mnemonic) {
  const isa::OpcodeAndModifiers start = isa::split_mnemonic(mnemonic);
  const std::string forms = describe_forms(start);
  std::string longer = longer_opcodes(mnemonic);
  if (forms.empty() && longer.empty()) {
    const isa::Decoding failure = isa::decode(mnemonic, mnemonic, {.target = {90, isa::Target::Reach::Exact}});
    if (!failure.signatures.empty()) return explain(start.forms.front().name);  // ptxas overlooks some modifiers.
    throw Error(failure.message + (failure.help.empty() ? "" : "; " + failure.help));
  }
  if (forms.empty()) return longer;
  const std::string_view opcode = start.forms.front().name;
  return fmt::format("`{}`: {}\n{}{}{}{}", opcode, isa::summary_of(opcode), describe_instruction(mnemonic), forms,
                     longer.empty() ? "" : "\nOther opcodes that start so:\n\n", longer);
}

}  // namespace ptxkit::editor
