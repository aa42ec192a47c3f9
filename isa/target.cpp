#include "ptxkit/isa/target.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "ptxkit/support/text.h"

namespace ptxkit::isa {
namespace {

using Reach = Target::Reach;

struct Architecture {
  int sm;
  Version since;
};

constexpr auto kArchitectures = std::to_array<Architecture>({
    {10, {1, 0}},  {11, {1, 0}},  {12, {1, 2}},  {13, {1, 2}},  {20, {2, 0}},  {21, {2, 0}},  {30, {3, 0}},
    {32, {4, 0}},  {35, {3, 1}},  {37, {4, 1}},  {50, {4, 0}},  {52, {4, 1}},  {53, {4, 2}},  {60, {5, 0}},
    {61, {5, 0}},  {62, {5, 0}},  {70, {6, 0}},  {72, {6, 1}},  {75, {6, 3}},  {80, {7, 0}},  {86, {7, 1}},
    {87, {7, 4}},  {88, {9, 0}},  {89, {7, 8}},  {90, {7, 8}},  {100, {8, 6}}, {101, {8, 6}}, {103, {8, 8}},
    {107, {9, 4}}, {110, {9, 0}}, {120, {8, 7}}, {121, {8, 8}},
});

std::optional<int> number(std::string_view digits) {
  int value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
  return error == std::errc{} && end == digits.end() ? std::optional(value) : std::nullopt;
}

std::string_view number_and_suffix(std::string_view name) {
  return name.starts_with("sm_") || name.starts_with("compute_") ? name.substr(name.find('_') + 1) : "";
}

Target unchecked_target(std::string_view text) {
  const Reach reach = text.ends_with('a') ? Reach::Exact : text.ends_with('f') ? Reach::Family : Reach::Onward;
  if (reach != Reach::Onward) text.remove_suffix(1);
  return {number(text).value_or(0), reach};
}

// sm_101 was renamed to sm_110.
int current_number(int sm) { return sm == 101 ? 110 : sm; }

bool is_in_family_from(int first, int sm) {
  return current_number(first) / 10 == current_number(sm) / 10 && current_number(first) <= current_number(sm);
}

bool provides(Target target, Target needed) {
  switch (needed.reach) {
    case Reach::Onward: return target.sm >= needed.sm;
    case Reach::Family: return target.reach != Reach::Onward && is_in_family_from(needed.sm, target.sm);
    case Reach::Exact: break;
  }
  return target.reach == Reach::Exact && current_number(target.sm) == current_number(needed.sm);
}

struct Alternative {
  Version version;
  std::vector<Target> targets;

  explicit Alternative(std::string_view text) {
    const std::size_t slash = std::min(text.find('/'), text.size());
    version = Version::parse(text.substr(0, slash)).value_or(Version{});
    for (const std::string_view name : split(text.substr(slash), "/,")) targets.push_back(unchecked_target(name));
  }

  [[nodiscard]] bool admits(Target target) const {
    return targets.empty() || !target.is_known() ||
           std::ranges::any_of(targets, [&](Target needed) { return provides(target, needed); });
  }
};

std::string describe(const std::vector<Target>& targets) {
  if (targets.size() == 1 && targets.front().reach == Reach::Onward) return targets.front().name() + " or later";
  std::vector<std::string> names;
  for (const Target target : targets) {
    if (target.reach == Reach::Family) names.push_back(Target{target.sm, Reach::Exact}.name());
    names.push_back(target.name());
  }
  return one_of(names);
}

}  // namespace

std::vector<Target> Target::all() {
  std::vector<Target> targets;
  for (const Architecture& architecture : kArchitectures) {
    for (const Reach reach : {Reach::Onward, Reach::Family, Reach::Exact}) {
      if (const Target target{architecture.sm, reach}; target.is_known()) targets.push_back(target);
    }
  }
  return targets;
}

std::optional<Target> Target::parse(std::string_view text) {
  const Target target = unchecked_target(number_and_suffix(text));
  return target.is_known() ? std::optional(target) : std::nullopt;
}

std::optional<Target> Target::parse_newer(std::string_view text, Version version) {
  const Target target = unchecked_target(number_and_suffix(text));
  const int least_unknown = version > kNewestVersion ? 100 : kArchitectures.back().sm + 1;
  return target.is_known() || target.sm >= least_unknown ? std::optional(target) : std::nullopt;
}

bool Target::is_known() const {
  const int first_with_suffix = reach == Reach::Exact ? 90 : reach == Reach::Family ? 100 : 0;
  return sm >= first_with_suffix && std::ranges::binary_search(kArchitectures, sm, {}, &Architecture::sm);
}

std::string Target::name() const {
  return fmt::format("sm_{}{}", sm, reach == Reach::Exact ? "a" : reach == Reach::Family ? "f" : "");
}

Version Target::least_version() const {
  const auto* found = std::ranges::find(kArchitectures, sm, &Architecture::sm);
  const Version for_suffix = reach == Reach::Family ? Version{8, 8} : reach == Reach::Exact ? Version{8, 0} : Version{};
  return std::max(found == kArchitectures.end() ? Version{} : found->since, for_suffix);
}

bool Target::runs_on(Target gpu) const { return provides({gpu.sm, Reach::Exact}, *this); }

bool Gate::admits(const Platform& platform) const {
  return empty() || std::ranges::any_of(split(text_, ";"), [&](std::string_view text) {
           const Alternative alternative(text);
           return platform.version >= alternative.version && alternative.admits(platform.target);
         });
}

std::string Gate::complaint(const Platform& platform) const {
  // The last alternative reaches the oldest target.
  const std::vector<std::string_view> texts = split(text_, ";");
  const auto for_this_target =
      std::ranges::find_if(texts, [&](std::string_view text) { return Alternative(text).admits(platform.target); });
  const Alternative nearest(for_this_target == texts.end() ? texts.back() : *for_this_target);

  std::vector<std::string> needs;
  std::vector<std::string> has;
  if (platform.version < nearest.version) {
    needs.push_back(fmt::format(".version {} or later", nearest.version.name()));
    has.push_back(platform.version.name());
  }
  if (!nearest.admits(platform.target)) {
    needs.push_back(".target " + describe(nearest.targets));
    has.push_back(platform.target.name());
  }
  return fmt::format("needs {}, but this file has {}", fmt::join(needs, " and "), fmt::join(has, " and "));
}

}  // namespace ptxkit::isa
