// Searches a form for modifiers that finish a mnemonic. The decoder has the last word on each that it finds.
#include <algorithm>
#include <set>

#include "ptxkit/isa/guide.h"
#include "ptxkit/support/text.h"

namespace ptxkit::isa {
namespace {

using Modifiers = std::vector<std::string_view>;

class Completer {
 public:
  Completer(const Form& form, const Platform& platform)
      : form_(form), platform_(platform), filled_(form.slots.size()) {}

  std::optional<Signature> run(const Modifiers& written) {
    if (!form_.gate.admits(platform_) || (!form_.removed.empty() && form_.removed.admits(platform_)))
      return std::nullopt;
    // As the decoder does: a type takes the next slot for one, and a modifier the first that is free.
    for (const std::string_view word : written) {
      const bool is_type = type_named(word) != Type::None;
      std::size_t slot = 0;
      while (slot < filled_.size() &&
             !(filled_[slot].empty() && (is_type ? form_.slots[slot].is_type : admits(slot, word))))
        ++slot;
      if (slot == filled_.size() || !admits(slot, word)) return std::nullopt;
      filled_[slot] = word;
    }
    written_ = written;
    is_written_.resize(filled_.size());
    for (std::size_t slot = 0; slot < filled_.size(); ++slot) is_written_[slot] = !filled_[slot].empty();
    search(1);
    return std::move(found_);
  }

 private:
  static constexpr int kMostDecodings = 2000;

  [[nodiscard]] bool admits(std::size_t slot, std::string_view word) const {
    return std::ranges::any_of(form_.slots[slot].choices, [&](const Choice& choice) {
      return choice.word == word && choice.gate.admits(platform_);
    });
  }

  [[nodiscard]] bool has_any(const Modifiers& words) const {
    return std::ranges::find_first_of(filled_, words) != filled_.end();
  }

  // "generic" and "scalar" stand for words that are absent, so only the decoder can judge them.
  [[nodiscard]] static bool names_absence(const Modifiers& words) {
    return std::ranges::any_of(words, [](std::string_view word) { return word == "generic" || word == "scalar"; });
  }

  // `spare` is how many optional modifiers may be added where no condition asks for one.
  bool search(int spare) {
    const Condition* unmet = nullptr;
    for (const Condition& condition : form_.conditions) {
      if (!std::ranges::all_of(condition.when, [&](const Modifiers& list) { return has_any(list); })) continue;
      if (condition.kind == Condition::Kind::Excludes ? has_any(condition.words) : !condition.gate.admits(platform_))
        return false;
      const bool is_unmet =
          condition.kind == Condition::Kind::Needs && !has_any(condition.words) && !names_absence(condition.words);
      if (is_unmet && unmet == nullptr) unmet = &condition;
    }
    if (unmet != nullptr) return try_each(0, filled_.size(), &unmet->words, spare);
    for (std::size_t slot = 0; slot < filled_.size(); ++slot) {
      if (filled_[slot].empty() && !form_.slots[slot].is_optional) return try_each(slot, slot + 1, nullptr, spare);
    }
    return decodes() || (spare > 0 && try_each(0, filled_.size(), nullptr, spare - 1));
  }

  // Each choice of the free slots in a range, or those among `only`.
  bool try_each(std::size_t first, std::size_t end, const Modifiers* only, int spare) {
    for (std::size_t slot = first; slot < end; ++slot) {
      if (!filled_[slot].empty()) continue;
      for (const Choice& choice : form_.slots[slot].choices) {
        if (decodings_ > kMostDecodings) break;
        if ((only != nullptr && std::ranges::count(*only, choice.word) == 0) || !choice.gate.admits(platform_))
          continue;
        filled_[slot] = choice.word;
        if (search(spare)) return true;
      }
      filled_[slot] = {};
    }
    return false;
  }

  bool decodes() {
    ++decodings_;
    Modifiers words = written_;
    for (std::size_t slot = 0; slot < filled_.size(); ++slot) {
      if (!filled_[slot].empty() && !is_written_[slot]) words.push_back(filled_[slot]);
    }
    std::vector<Signature> signatures = signatures_of(form_, words, platform_);
    if (!signatures.empty()) found_ = std::move(signatures.front());
    return found_.has_value();
  }

  const Form& form_;
  const Platform& platform_;
  Modifiers filled_;  // By slot.
  Modifiers written_;
  std::vector<bool> is_written_;
  int decodings_ = 0;
  std::optional<Signature> found_;
};

}  // namespace

std::optional<Signature> complete(const Form& form, const Modifiers& written, const Platform& platform) {
  return Completer(form, platform).run(written);
}

OpcodeAndModifiers split_mnemonic(std::string_view mnemonic) {
  std::string_view name = mnemonic;
  while (forms_named(name).empty() && name.find('.') != std::string_view::npos) name = name.substr(0, name.rfind('.'));
  return {forms_named(name), split(mnemonic.substr(name.size()), ".")};
}

std::vector<std::string_view> usable_opcodes(const Platform& platform) {
  std::vector<std::string_view> names;
  for (const Form& form : all_forms()) {
    if ((names.empty() || names.back() != form.name) && complete(form, {}, platform)) names.push_back(form.name);
  }
  return names;
}

std::vector<std::string_view> next_words(std::string_view start, const Platform& platform) {
  std::vector<std::string_view> words;
  const auto is_new = [&](std::string_view word) { return std::ranges::count(words, word) == 0; };
  const std::string stem = std::string(start) + '.';
  for (const Form& form : all_forms()) {
    if (!form.name.starts_with(stem)) continue;
    const std::string_view word = split(form.name.substr(stem.size()), ".").front();
    if (is_new(word) && complete(form, {}, platform)) words.push_back(word);
  }

  auto [forms, modifiers] = split_mnemonic(start);
  modifiers.emplace_back();
  for (const Form& form : forms) {
    for (const Slot& slot : form.slots) {
      for (const Choice& choice : slot.choices) {
        modifiers.back() = choice.word;
        if (is_new(choice.word) && complete(form, modifiers, platform)) words.push_back(choice.word);
      }
    }
  }
  return words;
}

bool starts_opcode(std::string_view word) {
  static const std::set<std::string_view> first_words = [] {
    std::set<std::string_view> words;
    for (const Form& form : all_forms()) words.insert(form.name.substr(0, form.name.find('.')));
    return words;
  }();
  return first_words.contains(word);
}

}  // namespace ptxkit::isa
