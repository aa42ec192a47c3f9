#include "work.h"

#include <algorithm>

#include "allocations.h"
#include "reports.h"

namespace ptxkit::dropin {
namespace {

// What a GPU gives. It would not notice the sanitizer's findings, which get the error for a failure of no known kind.
Result result_of(const KernelFault& fault) {
  static constexpr auto kResults = std::to_array<std::pair<std::string_view, Result>>({
      {"out-of-bounds-access", Result::IllegalAddress},
      {"misaligned-access", Result::MisalignedAddress},
      {"step-limit", Result::LaunchTimeout},
      {"unsupported-instruction", Result::NotSupported},
  });
  if (fault.is_assertion) return Result::Assert;
  for (const auto& [rule, result] : kResults) {
    if (rule == fault.diagnostics().front().rule) return result;
  }
  return Result::LaunchFailure;
}

Result outcome_of(const std::function<void()>& run) {
  try {
    run();
    return Result::Success;
  } catch (const KernelFault& fault) {
    complain(fault, notes_on(fault.address));
    return result_of(fault);
  } catch (const Refusal&) {
    return Result::IllegalAddress;  // A copy whose memory was freed before its turn came. It has been reported.
  } catch (const Error& error) {
    complain(error);
  } catch (const std::exception& error) {
    complain(error.what());
  }
  return Result::LaunchFailure;
}

TaskPointer start_plan(const std::shared_ptr<const Plan>& plan, const ContextPointer& context, const Tasks& after) {
  const TaskPointer entry = submit(after);
  Tasks tasks;
  for (const Plan::Step& step : plan->steps) {
    Tasks earlier{entry};
    for (const size_t index : step.after) earlier.push_back(tasks[index]);
    tasks.push_back(start(step.work, context, std::move(earlier)));
  }
  tasks.push_back(entry);
  // The last task keeps the user's objects alive.
  return plan->user_objects.empty() ? submit(tasks) : submit(tasks, [plan] {});
}

}  // namespace

TaskPointer start(const Work& work, const ContextPointer& context, Tasks after) {
  if (work.kind == Work::Kind::Graph) return start_plan(work.plan, context, after);
  if (work.kind == Work::Kind::Wait) after.push_back(work.event->task);
  if (work.kind == Work::Kind::Record) {
    work.event->capture = 0;
    return work.event->task = submit(after);
  }
  if (!work.run) return submit(after);
  const auto body = [context, run = work.run, runs_after_error = work.runs_after_error] {
    if (context->sticky != Result::Success && !runs_after_error) return;
    const Result outcome = outcome_of(run);
    if (outcome == Result::Success) return;
    if (context->sticky == Result::Success) context->sticky = outcome;
    record_fault();
  };
  return submit(after, body, work.kind == Work::Kind::Host);
}

}  // namespace ptxkit::dropin
