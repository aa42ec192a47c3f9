#include "blocks/mnemonics.h"

#include <fmt/format.h>

#include <algorithm>

#include "ptxkit/isa/table.h"
#include "ptxkit/support/text.h"

namespace ptxkit::harness {
namespace {

std::string_view opcode_of(std::string_view mnemonic) { return mnemonic.substr(0, mnemonic.find('.')); }

std::vector<std::string_view> modifiers_of(std::string_view mnemonic) {
  return split(mnemonic.substr(opcode_of(mnemonic).size()), ".");
}

bool is_among(std::string_view wanted, std::span<const std::string_view> modifiers) {
  return std::ranges::any_of(modifiers, [&](std::string_view each) {
    return each.starts_with(wanted) && (each == wanted || each.substr(wanted.size()).starts_with("::"));
  });
}

std::string with_suggestion(const std::string& problem, std::string_view word,
                            std::span<const std::string_view> known) {
  const std::string suggestion = did_you_mean(word, known);
  return suggestion.empty() ? problem : fmt::format("{}; {}", problem, suggestion);
}

}  // namespace

bool is_instance_of(std::string_view wanted, std::string_view actual) {
  if (opcode_of(wanted) != opcode_of(actual)) return false;
  const std::vector<std::string_view> modifiers = modifiers_of(actual);
  return std::ranges::all_of(modifiers_of(wanted), [&](std::string_view each) { return is_among(each, modifiers); });
}

std::string problem_with_mnemonic(std::string_view wanted) {
  const std::string_view opcode = opcode_of(wanted);
  std::vector<std::string_view> opcodes;
  std::vector<std::string_view> modifiers;
  const auto allow = [&](const std::vector<std::string_view>& words) {
    modifiers.insert(modifiers.end(), words.begin(), words.end());
  };
  for (const isa::Form& form : isa::all_forms()) {
    if (opcodes.emplace_back(opcode_of(form.name)) != opcode) continue;
    allow(modifiers_of(form.name));
    for (const isa::Slot& slot : form.slots) {
      for (const isa::Choice& choice : slot.choices) allow(split(choice.word, "."));
    }
  }
  if (std::ranges::count(opcodes, opcode) == 0) {
    return with_suggestion(fmt::format("PTX has no instruction {}", quote(opcode)), opcode, opcodes);
  }
  for (const std::string_view modifier : modifiers_of(wanted)) {
    if (is_among(modifier, modifiers)) continue;
    return with_suggestion(fmt::format("{} has no modifier {}", quote(opcode), quote(modifier)), modifier, modifiers);
  }
  return {};
}

}  // namespace ptxkit::harness
