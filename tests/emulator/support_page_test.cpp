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

constexpr int kDraws = 60;

struct Support {
  bool runs = false;
  bool is_refused = false;
  std::set<std::string> words_that_run;
  std::set<std::string> words_refused;
  std::set<std::string> reasons;
};

std::map<std::string_view, Support> survey() {
  differential::Generator generator(1, isa::kNewestVersion);
  std::map<std::string_view, Support> instructions;
  for (const isa::Form& form : isa::all_forms()) {
    Support& support = instructions[form.name];
    for (int draw = 0; draw < kDraws; ++draw) {
      const differential::Sample sample = generator.valid(form).value();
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
  for (auto& [name, support] : survey()) {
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

Support goes by instruction, never by `.target`. A thread that reaches anything else gets an `unsupported-instruction` fault.

## In all forms

{}

## In some forms

| instruction | not with |
| --- | --- |
{}
## Not at all

{}
)",
                     fmt::join(whole, " "), partly, fmt::join(none, " "));
}

}  // namespace

TEST_CASE("the list of supported instructions is current", "[emulator]") {
  const std::filesystem::path path = kSourceDir / "docs/instructions.md";
  const std::string current = page();
  if (std::getenv("PTXKIT_UPDATE_DOCS") != nullptr) write_file(path, current, kAnyFile);
  CHECK(read_file(path) == current);
}

}  // namespace ptxkit::test
