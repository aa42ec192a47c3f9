#include <algorithm>

#include <fmt/ranges.h>

#include "context.h"
#include "rules/registry.h"

namespace ptxkit::lint {
namespace {

struct Cause {
  std::string_view reason;
  std::string_view advice;
  std::vector<const Rule*> rules;  // Those that rely on the analysis.
};

Cause cause_of(Cutoff cutoff) {
  const std::vector<const Rule*> of_order{&kMissingAsyncWait, &kMissingFence, &kSharedMemoryRace, &kGlobalMemoryRace};
  std::vector<const Rule*> of_roles = of_order;
  of_roles.insert(of_roles.end(),
                  {&kDivergentBarrier, &kMbarrierMisuse, &kClusterExit, &kRegisterBudget, &kTensorMemoryMisuse});
  std::vector<const Rule*> of_walk{&kUninitializedRegister, &kDivergentBarrier, &kMisalignedAccess, &kOutOfBoundsAccess,
                                   &kAddressSpaceMismatch,  &kMissingReturn,    &kReadOnlyViolation};
  of_walk.insert(of_walk.end(), of_order.begin(), of_order.end());
  constexpr std::string_view kEmulate = "run it on the emulator, whose sanitizer has no such limit";
  constexpr std::string_view kAssemble = "lint with ptxas, which gives exact figures";
  switch (cutoff) {
    case Cutoff::WalkLength: return {"its loops are nested too deeply to follow them to its end", kEmulate, of_walk};
    case Cutoff::LoopTrips: return {"a counted loop has too many trips to follow each", kEmulate, of_walk};
    case Cutoff::ThreadTables:
      return {"it has too many values that differ from thread to thread",
              "declare the block's size with .reqntid or .maxntid, or run it on the emulator", of_walk};
    case Cutoff::NestedConditions: return {"some code runs under too many conditions at once", kEmulate, of_walk};
    case Cutoff::Conjunction: return {"a predicate combines too many tests", kEmulate, of_walk};
    case Cutoff::PartialArrivals:
      return {"too many barriers or warp-wide operations are under conditions", kEmulate, {&kDivergentBarrier}};
    case Cutoff::SharedAccesses:
      return {"too many accesses to shared memory are in flight to compare them all", kEmulate, of_order};
    case Cutoff::Calls: return {"its calls are too many or too deep to follow them all", kEmulate, of_order};
    case Cutoff::UnknownSynchronization:
      return {"how its threads wait for each other depends on values that are not followed", kEmulate, of_roles};
    case Cutoff::UnknownShape:
      return {"its warps have roles, but the shape of its block is not known",
              "declare it with .reqntid, or in a [[launch]] of ptxlint.toml", of_roles};
    case Cutoff::Agents:
      return {"its threads wait for each other too often to follow them to their ends", kEmulate, of_roles};
    case Cutoff::PendingWgmmas:
      return {"too many wgmmas are in flight to follow their registers",
              "wait for the older groups",
              {&kMissingAsyncWait, &kMissingFence}};
    case Cutoff::ConditionalWrites:
      return {"registers are written under too many different conditions",
              "give them a value before the branches",
              {&kUninitializedRegister, &kMissingReturn}};
    case Cutoff::GuardInputs:
      return {"a guard is computed from too many values to trace them",
              "give a register a value before its guarded write",
              {&kUninitializedRegister, &kMissingReturn}};
    case Cutoff::Liveness:
      return {"too many registers are live through too many blocks to count them all",
              kAssemble,
              {&kLocalMemoryUse, &kRegisterSpills, &kOverBudget, &kUnusedValue, &kVerbose}};
    case Cutoff::LoopNest:
      return {"its loops are too intricate to tell which indices become constants",
              kAssemble,
              {&kLocalMemoryUse, &kOverBudget, &kVerbose}};
  }
  return {};
}

void report_cutoff(FunctionContext& context, Cutoff cutoff, InstructionId where) {
  Cause cause = cause_of(cutoff);
  // A rule that is on may have had no use for the analysis.
  if (context.function.results.count == 0) std::erase(cause.rules, &kMissingReturn);
  if (context.file.options.config->budgets.empty()) std::erase(cause.rules, &kOverBudget);
  const Span span = where == kNone ? context.name_span() : context.span_of(context.body[where]);
  std::vector<std::string_view> wanted;
  for (const Rule* rule : cause.rules) {
    if (context.file.is_on(*rule, context.name_span()) || context.file.is_on(*rule, span)) wanted.push_back(rule->name);
  }
  if (wanted.empty()) return;
  Finding finding{.span = context.name_span(),
                  .message = fmt::format("{} was not checked in full: {}", context.name(), cause.reason),
                  .help = fmt::format("{} may miss something; {}", fmt::join(wanted, ", "), cause.advice),
                  .identity = {{.subject = std::string(cause.reason)}}};
  if (where != kNone) finding.notes.push_back({span, "the limit is first reached here"});
  context.report(std::move(finding));
}

void check_incomplete_analysis(FunctionContext& context) {
  for (const auto& [cutoff, where] : context.cutoffs.first_places()) report_cutoff(context, cutoff, where);
  if (context.rules_with_more_findings.empty()) return;
  context.report(
      {.span = context.name_span(),
       .message = fmt::format("{} has more findings of {} than the {} that are shown", context.name(),
                              fmt::join(context.rules_with_more_findings, " and "), context.file.options.most_findings),
       .help = "the others mostly have the same cause; fix these, and lint again",
       .identity = {{.subject = "more findings"}}});
}

}  // namespace

const Rule kIncompleteAnalysis{
    .name = "incomplete-analysis",
    .is_informational = true,
    .summary = "a function, or the part of one, that the rules gave up on, and why",
    .explanation =
        R"(Gives a note when a function reaches one of the limits that keep the time of linting proportional to the size of the
input. The note names the cause, the rules that may have missed something, and the place where the limit was first
reached. There is one for each function and cause, and none if those rules are allowed there. It also says when a rule
has more findings in a function than are shown.

`-D warnings` and `-D all` leave it a note, and baselines do not record it. `-D incomplete-analysis` makes it an error.

It is not given for what the rules cannot know at any size, such as an address that comes from loaded data.
)",
    .check_function = check_incomplete_analysis,
};

}  // namespace ptxkit::lint
