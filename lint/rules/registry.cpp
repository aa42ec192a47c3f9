#include "rules/registry.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "ptxkit/lint/lint.h"
#include "ptxkit/support/text.h"

namespace ptxkit::lint {
namespace {

constexpr auto kFixedRules = std::to_array<FixedRule>({
    {kInvalidPtx, "An error: ptxas, and so the driver, would reject the file."},
    {kLimitExceeded, "An error: the file is past one of ptxkit's own limits, and was not checked in full."},
    {kInvalidLintComment, "An error: a `ptxlint:` comment is malformed, names no rule, or lowers a forbidden one."},
    {kPtxasFailed,
     "ptxas crashed, timed out or is too old, which is no fault of the file's. This is a note, unless a budget or a\n"
     "denied rule needed ptxas. Then it names what went unchecked, and is a warning if ptxas is too old, and otherwise "
     "an\n"
     "error, with exit status 2."},
});

std::string plain_name(std::string_view name) {
  std::string plain(name.starts_with("ptx::") ? name.substr(5) : name);
  std::replace(plain.begin(), plain.end(), '_', '-');
  return plain;
}

}  // namespace

std::span<const Rule* const> all_rules() {
  static constexpr std::array kRules{
      &kUninitializedRegister, &kDivergentBarrier, &kMisalignedAccess, &kOutOfBoundsAccess, &kAddressSpaceMismatch,
      &kMissingAsyncWait, &kMissingFence, &kSharedMemoryRace, &kGlobalMemoryRace, &kReadOnlyViolation, &kMbarrierMisuse,
      &kClusterExit, &kRegisterBudget, &kTensorMemoryMisuse, &kMissingReturn, &kMmaVectorDestination,
      &kDoublePrecisionUse, &kLocalMemoryUse, &kRegisterSpills, &kDynamicStackSize, &kUnresolvedExtern, &kOverBudget,
      &kPtxasWarning, &kNewerPtx, &kUnreachableCode, &kUnusedValue, &kVerbose, &kDumpAssembly,
      // Last, because they ask what the others did.
      &kIncompleteAnalysis, &kUnusedSuppression};
  return kRules;
}

std::span<const FixedRule> fixed_rules() { return kFixedRules; }

const Rule* find_rule(std::string_view name) {
  const auto found = std::ranges::find(all_rules(), name, &Rule::name);
  return found == all_rules().end() ? nullptr : *found;
}

const Rule& rule_named(std::string_view name) {
  const std::string plain = plain_name(name);
  if (const Rule* rule = find_rule(plain)) return *rule;
  std::vector<std::string_view> known{"all", "warnings"};
  for (const Rule* rule : all_rules()) known.push_back(rule->name);
  for (const auto& [fixed, meaning] : kFixedRules) {
    if (fixed == plain)
      throw Error(fmt::format("'{}' is always reported; it cannot be allowed or given a level", plain));
  }
  std::string_view nearest = nearest_spelling(plain, known);
  for (const std::string_view candidate : known) {
    if (nearest.empty() && plain.size() > 2 && candidate.find(plain) != std::string_view::npos) nearest = candidate;
  }
  throw Error(
      fmt::format("unknown rule {}; {}", quote(name),
                  nearest.empty() ? "'ptxlint --list-rules' names them" : fmt::format("did you mean '{}'?", nearest)));
}

std::string explain(std::string_view name) {
  for (const auto& [fixed, meaning] : kFixedRules) {
    if (fixed == plain_name(name)) return fmt::format("## {}\n\n{} It has no level to set.\n", fixed, meaning);
  }
  const Rule& rule = rule_named(name);
  return fmt::format("## {}\n\nDefault: {}.\n\n{}", rule.name, name_of(rule.default_level), rule.explanation);
}

}  // namespace ptxkit::lint
