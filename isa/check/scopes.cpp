#include "check/scopes.h"

#include <algorithm>
#include <utility>

namespace ptxkit::isa {
namespace {

struct NumberedName {
  std::string_view stem;
  std::uint32_t number = kNone;
};

inline NumberedName split_number(std::string_view name) {
  std::size_t length = name.size();
  std::uint64_t number = 0;
  for (std::uint64_t place = 1; length > 1 && name[length - 1] >= '0' && name[length - 1] <= '9';
       place = std::min<std::uint64_t>(10 * place, kNone))
    number += place * (name[--length] - '0');
  number = std::min<std::uint64_t>(number, kNone);
  return {name.substr(0, length), length == name.size() ? kNone : static_cast<std::uint32_t>(number)};
}

}  // namespace

void Scopes::close() {
  for (; bindings_.size() > marks_.back(); bindings_.pop_back()) {
    const Binding& binding = bindings_.back();
    *binding.chain = binding.shadowed;
    if (binding.stem != nullptr) binding.stem->lowest_numbered = binding.previous_lowest;
  }
  marks_.pop_back();
}

const Symbol* Scopes::declare(const Symbol& symbol) {
  const auto index = static_cast<std::uint32_t>(bindings_.size());
  const auto lowest_number = [&](const Entry& stem) {
    return is_innermost(stem.lowest_numbered) ? split_number(bindings_[stem.lowest_numbered].symbol.name).number
                                              : kNone;
  };
  Entry& entry = entries_[symbol.name];
  Binding binding{.symbol = symbol, .chain = symbol.count == kNone ? &entry.plain : &entry.range};
  if (is_innermost(*binding.chain)) return &bindings_[*binding.chain].symbol;

  if (symbol.count != kNone) {
    const Symbol* covered = lowest_number(entry) < symbol.count ? &bindings_[entry.lowest_numbered].symbol : nullptr;
    if (covered != nullptr && covered->kind != Symbol::Kind::Label) return covered;
  } else if (const NumberedName name = split_number(symbol.name); name.number != kNone) {
    Entry& stem = entries_[name.stem];
    if (const std::uint32_t range = covering(stem, name.number); is_innermost(range)) return &bindings_[range].symbol;
    if (name.number < lowest_number(stem)) {
      binding.stem = &stem;
      binding.previous_lowest = std::exchange(stem.lowest_numbered, index);
    }
  }
  binding.shadowed = std::exchange(*binding.chain, index);
  bindings_.push_back(std::move(binding));
  return nullptr;
}

std::uint32_t Scopes::covering(const Entry& stem, std::uint32_t number) const {
  std::uint32_t range = stem.range;
  while (range != kNone && number >= bindings_[range].symbol.count) range = bindings_[range].shadowed;
  return range;
}

std::uint32_t* Scopes::id_of(Binding& range, std::uint32_t number) {
  if (number < range.low_ids.size()) return &range.low_ids[number];
  // Compilers use nearly every number they declare. The map keeps sparse use of large ranges from costing memory.
  const std::size_t size = std::size_t{2} * number + 16;
  const std::size_t growth = size - range.low_ids.size();
  if (growth > spare_dense_ids_ || !range.high_ids.empty())
    return &range.high_ids.try_emplace(number, kNone).first->second;
  spare_dense_ids_ -= growth;
  range.low_ids.resize(size, kNone);
  return &range.low_ids[number];
}

const Scopes::Entry* Scopes::find_stem(std::string_view stem) {
  std::uint64_t packed = 0;
  if (stem.size() <= sizeof packed) {
    for (const char letter : stem) packed = packed << 8 | static_cast<unsigned char>(letter);
  }
  auto& recent = recent_stems_[packed % recent_stems_.size()];
  if (packed != 0 && recent.first == packed) return recent.second;
  const auto entry = entries_.find(stem);
  if (entry == entries_.end()) return nullptr;
  recent = {packed, &entry->second};
  return recent.second;
}

Scopes::Found Scopes::find(std::string_view name) {
  const NumberedName parts = split_number(name);
  std::uint32_t range = kNone;
  bool may_be_plain = true;
  if (parts.number != kNone) {
    const Entry* stem = find_stem(parts.stem);
    if (stem == nullptr) return {};
    range = covering(*stem, parts.number);
    may_be_plain = stem->lowest_numbered != kNone;
  }
  if (may_be_plain) {
    const auto entry = entries_.find(name);
    const std::uint32_t plain = entry == entries_.end() ? kNone : entry->second.plain;
    if (plain != kNone && (range == kNone || plain > range)) {
      Symbol& symbol = bindings_[plain].symbol;
      return {&symbol, 0, &symbol.id};
    }
  }
  if (range == kNone) return {};
  return {&bindings_[range].symbol, parts.number, id_of(bindings_[range], parts.number)};
}

std::vector<std::string_view> Scopes::plain_names(std::size_t most_bytes) const {
  std::vector<std::string_view> names;
  std::size_t bytes = 0;
  for (auto binding = bindings_.rbegin(); binding != bindings_.rend() && bytes < most_bytes; ++binding) {
    if (binding->symbol.count == kNone) bytes += names.emplace_back(binding->symbol.name).size();
  }
  return names;
}

const Symbol* Scopes::overrun_range(std::string_view name) const {
  const auto stem = entries_.find(split_number(name).stem);
  return stem == entries_.end() || stem->second.range == kNone ? nullptr : &bindings_[stem->second.range].symbol;
}

}  // namespace ptxkit::isa
