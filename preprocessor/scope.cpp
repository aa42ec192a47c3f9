#include "scope.h"

#include <algorithm>
#include <unordered_set>

namespace ptxkit::preprocessor {
namespace {

std::string_view stem_of(std::string_view name) { return name.substr(0, name.find_last_not_of("0123456789") + 1); }

}  // namespace

const Binding* Scope::find(std::string_view name) const {
  for (const Scope* scope = this; scope != nullptr; scope = scope->parent_) {
    if (const auto found = scope->bindings.find(name); found != scope->bindings.end()) return &found->second;
  }
  return nullptr;
}

std::vector<std::string_view> Scope::called_names() const {
  std::vector<std::string_view> names = is_file() ? std::vector<std::string_view>{} : parent_->called_names();
  for (const auto& [name, binding] : bindings) {
    if (binding.is_called()) names.push_back(name);
  }
  std::ranges::sort(names);
  return names;
}

std::size_t Scope::keep_apart(std::span<const OwnName> own_names) {
  if (own_names.empty()) return 0;
  std::size_t words = own_names.size();
  std::unordered_set<std::string_view> given;
  for (const Scope* scope = this; !scope->is_file(); scope = scope->parent_) {
    for (const auto& [name, binding] : scope->bindings) {
      ++words;
      if (binding.definition != nullptr) continue;
      for (const Word& word : binding.value) {
        if (is_name(word.kind)) given.insert(stem_of(word.text));
        words += 1 + word.text.size() / 32;
      }
    }
  }
  for (const OwnName& own : own_names) {
    if (!given.contains(stem_of(own.name)) || find(own.name) != nullptr) continue;
    std::string to(own.name);
    while (given.contains(to += '$')) {
    }
    renames_.try_emplace(own.name, Rename{std::move(to)}).first->second.is_range |= own.is_range;
  }
  return words;
}

std::string_view Scope::renamed(std::string_view name, Texts& texts) const {
  for (const Scope* scope = this; scope != nullptr; scope = scope->parent_) {
    if (scope->renames_.empty()) continue;
    for (const std::string_view declared : {name, stem_of(name)}) {
      const auto found = scope->renames_.find(declared);
      if (found != scope->renames_.end() && (declared == name || found->second.is_range))
        return texts.emplace_back(found->second.to + std::string(name.substr(declared.size())));
    }
  }
  return name;
}

}  // namespace ptxkit::preprocessor
