#include "ptxkit/preprocessor/variants.h"

#include <fmt/format.h>

#include <algorithm>

#include "marks.h"
#include "ptxkit/support/text.h"

namespace ptxkit::preprocessor {
namespace {

// Adds the constants that the list names to `defaults`.
Settings read_list(const SourceFile& source, Span comment, const Settings& constants, Settings& defaults) {
  Settings settings;
  for (const std::string_view setting : split(source.text(comment).substr(kVariantListStart.size()), " \t\r")) {
    const std::vector<std::string_view> sides = split(setting, "=");
    if (sides.size() != 2 || sides[1].find_first_not_of("0123456789") != std::string_view::npos)
      refuse_variants(source, comment, fmt::format("expected NAME=NUMBER, found {}", quote(setting)));
    if (const auto constant = constants.find(sides[0]); constant != constants.end()) defaults.insert(*constant);
    if (!defaults.contains(sides[0])) {
      refuse_variants(source, comment,
                      fmt::format("no literal is marked {}{}", quote(sides[0]),
                                  constants.empty() ? "" : ", and no constant has that name"));
    }
    settings[std::string(sides[0])] = sides[1];
  }
  return settings;
}

// A constant that the variant leaves alone may follow from one that it sets.
std::string name_for(const Settings& defaults, const Settings& settings, const Settings& constants) {
  std::string name;
  for (const auto& [key, value] : defaults) {
    const std::string& actual = settings.contains(key)    ? settings.at(key)
                                : constants.contains(key) ? constants.at(key)
                                                          : value;
    name += fmt::format("{}{}={}", name.empty() ? "" : " ", key, actual);
  }
  return name;
}

}  // namespace

std::vector<Variant> variants_of(const SourceFile& source) {
  const auto copy = [&] { return SourceFile(source.name(), std::string(source.text())); };
  std::vector<Variant> variants;
  variants.push_back({"", expand(copy())});
  if (!variants.front().file.errors.empty()) return variants;

  const Settings constants = variants.front().file.constants;
  Settings defaults;
  for (const SourceFile* file : variants.front().file.files()) Marks(*file, defaults);
  const Marks marks(source, defaults);
  std::vector<Settings> lists;
  for (const Span comment : marks.variant_lists) lists.push_back(read_list(source, comment, constants, defaults));

  variants.front().name = name_for(defaults, {}, constants);
  for (std::size_t at = 0; at < lists.size(); ++at) {
    Expanded file = expand(copy(), {lists[at]});
    std::string name = name_for(defaults, lists[at], file.constants);
    if (std::ranges::count(variants, name, &Variant::name) > 0)
      refuse_variants(source, marks.variant_lists[at], fmt::format("there is a variant {} already", quote(name)));
    variants.push_back({std::move(name), std::move(file)});
  }
  return variants;
}

}  // namespace ptxkit::preprocessor
