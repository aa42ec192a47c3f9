// docs/instructions.md is made here, by asking the emulator about instructions drawn from each row of the table.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <set>

#include "isa/differential/generator.h"
#include "ptxkit/emulator/machine.h"
#include "support/helpers.h"

namespace ptxkit::test {
namespace {

constexpr int kDraws = 200;

struct Support {
  bool runs = false;
  bool is_refused = false;
  std::set<std::string> words_that_run;
  std::set<std::string> words_refused;
  std::set<std::string> reasons;
};

std::map<std::string_view, Support> survey(std::optional<isa::Target> target) {
  differential::Generator generator(1, isa::kNewestVersion);
  if (target) generator.restrict_to({isa::kNewestVersion, *target});
  std::map<std::string_view, Support> instructions;
  for (const isa::Form& form : isa::all_forms()) {
    for (int draw = 0; draw < kDraws; ++draw) {
      const std::optional<differential::Sample> drawn = generator.valid(form);
      if (!drawn) break;
      const differential::Sample& sample = *drawn;
      Support& support = instructions[form.name];
      const std::string reason = emulator::unsupported_reason(sample.signature);
      (reason.empty() ? support.runs : support.is_refused) = true;
      (reason.empty() ? support.words_that_run : support.words_refused)
          .insert(sample.modifiers.begin(), sample.modifiers.end());
      if (!reason.empty()) support.reasons.insert(reason);
    }
  }
  return instructions;
}

std::string page() {
  std::vector<std::string> whole;
  std::string partly;
  std::vector<std::string> none;
  const std::map<std::string_view, Support> on_hopper = survey(isa::Target::parse("sm_90a"));
  std::vector<std::string> newer;
  for (const auto& [name, support] : survey(std::nullopt)) {
    const auto found = on_hopper.find(name);
    if (support.is_refused && (found == on_hopper.end() || !found->second.is_refused))
      newer.push_back(fmt::format("`{}`", name));
  }
  for (const auto& [name, support] : on_hopper) {
    if (!support.runs || !support.is_refused) {
      (support.runs ? whole : none).push_back(fmt::format("`{}`", name));
      continue;
    }
    std::vector<std::string> words;
    std::ranges::set_difference(support.words_refused, support.words_that_run, std::back_inserter(words));
    partly += fmt::format("| `{}` | {} |\n", name,
                          words.empty() ? fmt::format("{}", fmt::join(support.reasons, "; "))
                                        : fmt::format("`.{}`", fmt::join(words, "` `.")));
  }
  return fmt::format(R"(# Instructions on the emulator

<!-- Generated: PTXKIT_UPDATE_DOCS=1 build/bin/ptxkit_emulator_tests "[emulator]" -->

The first three lists cover sm_90a and all before it. Support goes by instruction, never by `.target`. A thread that reaches
anything else gets an `unsupported-instruction` fault.

## In all forms

{}

## In some forms

| instruction | not with |
| --- | --- |
{}
## Not at all

{}

## Later GPUs

These lack some or all of the forms that came after sm_90a.

{}
)",
                     fmt::join(whole, " "), partly, fmt::join(none, " "), fmt::join(newer, " "));
}

}  // namespace

TEST_CASE("the list of supported instructions is current", "[emulator]") {
  const std::filesystem::path path = kSourceDir / "docs/instructions.md";
  const std::string current = page();
  if (std::getenv("PTXKIT_UPDATE_DOCS") != nullptr) write_file(path, current, kAnyFile);
  CHECK(read_file(path) == current);
}

}  // namespace ptxkit::test
