// Matches a mnemonic against the table. It runs once for each distinct mnemonic of a module, so it can afford to
// try every form and explain the nearest.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdio>

#include "ptxkit/support/text.h"
#include "table/row.h"

namespace ptxkit::isa {
namespace {

using Words = std::vector<std::string_view>;

// How far a mnemonic is from a form. The nearest form's first complaint is the one reported.
constexpr int kGateCost = 1;
constexpr int kConditionCost = 3;
constexpr int kModifierCost = 4;
constexpr int kTypeCost = 6;

constexpr std::size_t kLongestList = 16;

bool contains(const Words& words, std::string_view word) { return std::ranges::find(words, word) != words.end(); }

Space space_of(std::string_view word) { return space_named(word.substr(0, word.find(':'))); }

// Modifiers of one kind, other than 0, are told apart by their order.
int order_kind(std::string_view word) {
  if (space_of(word) != Space::Generic) return 1;
  if (word == "row" || word == "col") return 2;
  if (word.starts_with("L2::evict")) return 3;
  if (word == "and" || word == "xor" || word == "popc") return 4;
  return word == "b8x16" || word == "b6x16_p32" || word == "b4x16_p64" ? 5 : 0;
}

// ptxas treats these as flags, and does not mind their being set twice.
bool may_repeat(std::string_view word) {
  static const Words flags = split("sat uni sync approx cc satfinite relu shiftamt NaN", " ");
  return contains(flags, word);
}

std::string dotted(const Words& words) {
  std::vector<std::string> names;
  for (const std::string_view word : words) {
    if (names.size() == kLongestList) {
      names.emplace_back("the like");
      break;
    }
    names.push_back(word == "generic"  ? "a generic address"
                    : word == "scalar" ? "no vector size"
                                       : fmt::format(".{}", word));
  }
  return one_of(names);
}

Words words_of(const Slot& slot) {
  Words words(slot.choices.size());
  std::ranges::transform(slot.choices, words.begin(), &Choice::word);
  return words;
}

const Choice* find_choice(const Slot& slot, std::string_view word) {
  const auto found = std::ranges::find(slot.choices, word, &Choice::word);
  return found == slot.choices.end() ? nullptr : &*found;
}

bool has_choice(const Form& form, std::string_view word) {
  return std::ranges::any_of(form.slots, [&](const Slot& slot) { return find_choice(slot, word) != nullptr; });
}

Mod modifier_named(std::string_view word) {
#define PTXKIT_TRY(name, spellings)                                                                              \
  if (std::string_view(spellings).find(word) != std::string_view::npos && contains(split(spellings, "|"), word)) \
    return Mod::name;
  PTXKIT_MODIFIERS(PTXKIT_TRY)
#undef PTXKIT_TRY
  return Mod::Other;
}

// One attempt to read the written modifiers as one form.
class Attempt {
 public:
  Attempt(const Form& form, const Words& written, const Platform& platform)
      : form_(form), platform_(platform), filled_(form.slots.size()) {
    for (const std::string_view word : written) {
      if (type_named(word) != Type::None) {
        place_type(word);
      } else {
        place_modifier(word);
      }
    }
    check_required();
    if (cost_ > 0) return;
    check_conditions();
    check_gates();
  }

  [[nodiscard]] int cost() const { return cost_; }
  [[nodiscard]] const Decoding& failure() const { return failure_; }

  void add_signatures(std::string_view mnemonic, std::vector<Signature>& signatures) {
    const Signature base = make_signature(mnemonic);
    for (const std::vector<OperandRule>& operands : operand_lists(*form_.row, base)) {
      Signature signature = base;
      for (const OperandRule& rule : operands) {
        (rule.has(OperandRule::kAddressPart) ? signature.address_parts : signature.operands).push_back(rule);
      }
      if (form_.row->refine != nullptr) {
        if (const std::string complaint = form_.row->refine(signature); !complaint.empty()) {
          complain(kConditionCost, {}, "{}", complaint);
          continue;
        }
      }
      for (OperandRule& rule : signature.operands) {
        if (rule.register_types == 0) rule.register_types = register_types_for(rule.type, rule.flags);
      }
      for (OperandRule& rule : signature.address_parts) rule.register_types = register_types_for(rule.type, rule.flags);
      assign_roles(signature);
      signatures.push_back(std::move(signature));
    }
  }

 private:
  template <typename... Arguments>
  void complain(int cost, std::string_view culprit, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    if (cost_ == 0) {
      failure_.message = fmt::format(format, std::forward<Arguments>(arguments)...);
      if (!culprit.empty()) failure_.culprit = fmt::format(".{}", culprit);
    }
    cost_ += cost;
  }

  void fill(std::size_t slot, const Choice& choice) {
    filled_[slot] = &choice;
    words_.push_back(choice.word);
  }

  void place_type(std::string_view word) {
    while (next_type_ < filled_.size() && !form_.slots[next_type_].is_type) ++next_type_;
    if (next_type_ == filled_.size()) {
      return complain(kTypeCost, word, "'.{}' is one type too many for '{}'", word, form_.name);
    }
    const Slot& slot = form_.slots[next_type_];
    const Choice* choice = find_choice(slot, word);
    if (choice == nullptr) {
      if (cost_ == 0) failure_.help = "here it takes " + dotted(words_of(slot));
      complain(kTypeCost, word, "'{}' does not take the type '.{}' here", form_.name, word);
    }
    fill(next_type_++, choice != nullptr ? *choice : slot.choices.front());
  }

  void place_modifier(std::string_view word) {
    const Choice* rival = nullptr;
    const int kind = order_kind(word);
    for (std::size_t slot = 0; slot < filled_.size(); ++slot) {
      const Choice* choice = find_choice(form_.slots[slot], word);
      if (choice == nullptr) continue;
      if (filled_[slot] != nullptr) {
        rival = filled_[slot];
        continue;
      }
      for (std::size_t later = slot + 1; kind != 0 && later < filled_.size(); ++later) {
        if (filled_[later] == nullptr || order_kind(filled_[later]->word) != kind) continue;
        complain(kModifierCost, word, "'.{}' must come before '.{}'", word, filled_[later]->word);
      }
      return fill(slot, *choice);
    }
    if (rival == nullptr) {
      complain(kModifierCost, word, "'.{}' does not go with the other modifiers and types of this '{}'", word,
               form_.name);
    } else if (rival->word != word) {
      complain(kModifierCost, word, "'.{}' conflicts with '.{}'", word, rival->word);
    } else if (!may_repeat(word)) {
      complain(kModifierCost, word, "'.{}' is given twice", word);
    }
  }

  void check_required() {
    for (std::size_t at = 0; at < filled_.size(); ++at) {
      const Slot& slot = form_.slots[at];
      if (filled_[at] != nullptr || slot.is_optional || (slot.was_optional && platform_.version <= Version{9, 0}))
        continue;
      if (cost_ > 0) {
        cost_ += kModifierCost;
      } else {
        complain(kModifierCost, {}, "'{}' needs {}{}", form_.name, slot.is_type ? "a type: " : "",
                 dotted(words_of(slot)));
      }
    }
  }

  void check_conditions() {
    Words present = words_;
    if (std::ranges::none_of(words_, [](std::string_view word) { return order_kind(word) == 1; })) {
      present.emplace_back("generic");
    }
    if (!contains(words_, "v2") && !contains(words_, "v4") && !contains(words_, "v8")) present.emplace_back("scalar");

    for (const Condition& condition : form_.conditions) {
      Words causes;
      for (const Words& list : condition.when) {
        const auto cause = std::ranges::find_first_of(present, list);
        if (cause != present.end()) causes.push_back(*cause);
      }
      if (causes.size() == condition.when.size()) apply(condition, causes, present);
    }
  }

  void apply(const Condition& condition, const Words& causes, const Words& present) {
    const auto subject = [&] {
      std::vector<std::string> names;
      for (const std::string_view cause : causes) names.push_back(dotted({cause}));
      return fmt::format("'{}' with {}", form_.name, fmt::join(names, " and "));
    };
    const auto other = std::ranges::find_first_of(present, condition.words);
    if (condition.kind == Condition::Kind::Needs && other == present.end()) {
      complain(kConditionCost, causes.front(), "{} needs {}", subject(), dotted(condition.words));
    } else if (condition.kind == Condition::Kind::Excludes && other != present.end()) {
      complain(kConditionCost, *other, "{} cannot have {}", subject(), dotted({*other}));
    } else if (!condition.gate.admits(platform_)) {
      complain(kGateCost, causes.front(), "{} {}", subject(), condition.gate.complaint(platform_));
    }
  }

  void check_gates() {
    if (!form_.gate.admits(platform_)) {
      const bool is_only_form = forms_named(form_.name).size() == 1;
      complain(kGateCost, {}, "{}'{}' {}", is_only_form ? "" : "this form of ", form_.name,
               form_.gate.complaint(platform_));
    }
    for (const Choice* choice : filled_) {
      if (choice == nullptr || choice->gate.admits(platform_)) continue;

      complain(kGateCost, choice->word, "'{}' with .{} {}", form_.name, choice->word,
               choice->gate.complaint(platform_));
    }
  }

  [[nodiscard]] Signature make_signature(std::string_view mnemonic) const {
    Signature signature{.op = form_.op,
                        .effects = form_.row->effects,
                        .mnemonic = std::string(mnemonic),
                        .words = words_,
                        .form = &form_};
    signature.words.insert(signature.words.end(), form_.implied.begin(), form_.implied.end());
    std::size_t types = 0;
    std::size_t spaces = 0;
    std::size_t layouts = 0;
    for (const std::string_view word : signature.words) {
      if (read_effect(word, signature.effects)) continue;
      const std::string text(word);
      unsigned count = 0;
      MatrixShape& shape = signature.shape;
      if (const Type type = type_named(word); type != Type::None) {
        signature.types.at(types++) = type;
      } else if (const Space space = space_of(word); space != Space::Generic) {
        if (space == Space::Shared)
          signature.windows.at(spaces) = word.ends_with("::cluster") ? Window::Cluster : Window::Cta;
        signature.spaces.at(spaces++) = space;
      } else if (std::sscanf(text.c_str(), "v%u", &count) == 1) {
        signature.vector_size = count;
      } else if (std::sscanf(text.c_str(), "x%u", &count) == 1) {
        signature.repeats = count;
      } else if (std::sscanf(text.c_str(), "m%un%uk%u", &shape.m, &shape.n, &shape.k) == 0) {
        const Mod modifier = modifier_named(word);
        signature.modifiers.set(static_cast<std::size_t>(modifier));
        if (modifier == Mod::Row || modifier == Mod::Col) signature.layouts.at(layouts++) = modifier;
      }
    }
    signature.effects.window = signature.windows.front();
    return signature;
  }

  const Form& form_;
  const Platform& platform_;
  std::vector<const Choice*> filled_;
  Words words_;
  std::size_t next_type_ = 0;
  int cost_ = 0;
  Decoding failure_;
};

// The forms of the longest opcode that starts the text. The words of an opcode must touch.
std::span<const Form> forms_starting(std::string_view written) {
  std::string_view name = written.substr(0, written.find_first_of(" \t\r\n\f/"));
  for (;; name = name.substr(0, name.rfind('.'))) {
    const std::span<const Form> forms = forms_named(name);
    if (!forms.empty() || name.find('.') == std::string_view::npos) return forms;
  }
}

// ptxas reads a few modifiers on any instruction, and ignores them where they mean nothing.
bool is_ignored(std::string_view word, std::span<const Form> forms) {
  static const Words harmless = split(
      "global_address rank box_dim global_dim global_stride element_stride elemtype "
      "interleave_layout swizzle_mode swizzle_atomicity fill_mode b8x16 b6x16_p32 b4x16_p64 acc::f16 "
      "finite infinite number notanumber normal subnormal",
      " ");
  static const Words without_layouts = split("ldmatrix stmatrix movmatrix wgmma.mma_async", " ");
  const std::string_view name = forms.front().name;
  const bool is_idle_layout = (word == "row" || word == "col") && contains(without_layouts, name);
  return (contains(harmless, word) || is_idle_layout) &&
         std::ranges::none_of(forms, [&](const Form& form) { return has_choice(form, word); });
}

// The opcodes that go on from this one, such as mul.lo from mul.
std::vector<std::string> longer_opcodes(std::string_view stem) {
  std::vector<std::string> names;
  for (const Form& form : all_forms()) {
    const bool is_longer = form.name.starts_with(stem) && form.name.substr(stem.size()).starts_with('.');
    if (is_longer && (names.empty() || names.back() != form.name)) names.emplace_back(form.name);
  }
  return names;
}

Decoding unknown_opcode(std::string_view joined) {
  const std::string_view first = joined.substr(0, joined.find('.'));
  if (const std::vector<std::string> longer = longer_opcodes(first); !longer.empty()) {
    return {.message = fmt::format("unknown instruction {}", quote(joined)),
            .help = fmt::format("it must start with {}", one_of(longer))};
  }
  Words known;
  for (const Form& form : all_forms()) known.push_back(form.name.substr(0, form.name.find('.')));
  return {.message = fmt::format("unknown instruction {}", quote(first)),
          .help = did_you_mean(first, known),
          .culprit = std::string(first)};
}

// Explains a modifier that no form of the opcode has, if there is one.
std::optional<Decoding> foreign_modifier(std::span<const Form> forms, const Words& written) {
  Words known;
  Words types;
  for (const Form& form : forms) {
    for (const Slot& slot : form.slots) {
      for (const Choice& choice : slot.choices) {
        if (contains(known, choice.word)) continue;
        known.push_back(choice.word);
        if (slot.is_type) types.push_back(choice.word);
      }
    }
  }
  const auto word = std::ranges::find_if(written, [&](std::string_view each) { return !contains(known, each); });
  if (word == written.end()) return std::nullopt;

  const std::string_view name = forms.front().name;
  const bool is_type = type_named(*word) != Type::None;
  Decoding failure{.culprit = fmt::format(".{}", *word)};
  failure.message = fmt::format("'{}' has no {} {}", name, is_type ? "type" : "modifier", quote(failure.culprit));
  std::vector<std::string> longer = longer_opcodes(name);
  std::erase_if(longer, [&](const std::string& other) {
    const Words tail = split(std::string_view(other).substr(name.size()), ".");
    if (!is_type) return !contains(tail, *word);
    return std::ranges::none_of(forms_named(other), [&](const Form& form) { return has_choice(form, *word); });
  });
  if (!longer.empty()) {
    failure.help = fmt::format("start with {}", one_of(longer));
  } else if (is_type && !types.empty()) {
    failure.help = fmt::format("it takes {}", dotted(types));
  } else if (const std::string_view nearest = nearest_spelling(*word, known); !nearest.empty()) {
    failure.help = fmt::format("did you mean '.{}'?", nearest);
  }
  return failure;
}

bool is_removed(const Form& form, const Platform& platform) {
  return !form.removed.empty() && form.removed.admits(platform);
}

Decoding decode_words(std::span<const Form> forms, const Words& words, std::string_view joined,
                      const Platform& platform) {
  Decoding result;
  // Wording a complaint takes longer than all else, so the forms that cannot fit are tried only if none does.
  for (const Form& form : forms) {
    if (!std::ranges::all_of(words, [&](std::string_view word) { return has_choice(form, word); }) ||
        is_removed(form, platform))
      continue;
    if (Attempt attempt(form, words, platform); attempt.cost() == 0) attempt.add_signatures(joined, result.signatures);
  }
  if (!result.signatures.empty()) return result;

  Decoding nearest;
  int least_cost = INT32_MAX;
  for (const Form& form : forms) {
    if (is_removed(form, platform)) continue;
    Attempt attempt(form, words, platform);
    if (attempt.cost() == 0) attempt.add_signatures(joined, result.signatures);
    if (attempt.cost() > 0 && attempt.cost() < least_cost) {
      least_cost = attempt.cost();
      nearest = attempt.failure();
    }
  }
  return foreign_modifier(forms, words).value_or(nearest);
}

}  // namespace

Signature unknown_signature(std::string mnemonic) {
  static const Form form{.name = "unknown", .op = Op::Unknown};
  return {.op = Op::Unknown,
          .effects = does::kAnything,
          .operands = {{.access = Access::ReadWrite}},
          .mnemonic = std::move(mnemonic),
          .form = &form};
}

std::vector<Signature> signatures_of(const Form& form, const Words& modifiers, const Platform& platform) {
  std::vector<Signature> signatures;
  Attempt attempt(form, modifiers, platform);
  if (attempt.cost() == 0 && !is_removed(form, platform))
    attempt.add_signatures(fmt::format("{}{}{}", form.name, modifiers.empty() ? "" : ".", fmt::join(modifiers, ".")),
                           signatures);
  return signatures;
}

Decoding decode(std::string_view written, std::string_view joined, const Platform& platform) {
  const std::span<const Form> forms = forms_starting(written);
  if (forms.empty()) return unknown_opcode(joined);
  Words words = split(joined.substr(forms.front().name.size()), ".");
  std::erase_if(words, [&](std::string_view word) { return is_ignored(word, forms); });

  Decoding result = decode_words(forms, words, joined, platform);
  if (!result.signatures.empty()) return result;
  // ptxas also overlooks a .pred where it is no type, and a restriction on a fence that has no use for it.
  const bool takes_pred = std::ranges::any_of(forms, [](const Form& form) { return has_choice(form, "pred"); });
  const auto is_stray = [&](std::string_view word) {
    return (word == "pred" && !takes_pred) ||
           (word == "sync_restrict::shared::cta" && forms.front().name == "fence.proxy");
  };
  if (std::erase_if(words, is_stray) == 1) {
    if (Decoding second = decode_words(forms, words, joined, platform); !second.signatures.empty()) return second;
  }
  return result;
}

}  // namespace ptxkit::isa
