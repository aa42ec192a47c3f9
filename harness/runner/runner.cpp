#include <chrono>

#include "ptxkit/support/workers.h"
#include "runner/cases.h"
#include "runner/isolation.h"
#include "runner/plan.h"
#include "runner/static_checks.h"

namespace ptxkit::harness {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

TestResult result_of(const Test& test, Verdict verdict, double seconds) {
  return {test.file->checked.source.name(), test.line, test.name, std::move(verdict), seconds};
}

// Returns the devices' names, with Auto decided.
std::string settle_device(TestDevice& device) {
  Verdict gpu = failed({});
  const auto open = [](std::size_t, bool&) {
    return guarded([] { return Verdict{Outcome::Passed, Device::cuda().info().name}; });
  };
  if (device != TestDevice::Cpu) run_isolated(1, open, [&](std::size_t, Verdict verdict) { gpu = std::move(verdict); });
  const bool has_gpu = gpu.outcome == Outcome::Passed;
  if (device == TestDevice::Auto) device = has_gpu ? TestDevice::Cuda : TestDevice::Cpu;
  if (device == TestDevice::Cpu) return "the emulator";
  if (!has_gpu) throw DeviceUnavailable("there is no GPU to test on: " + gpu.reason);
  return device == TestDevice::Both ? gpu.reason + " and the emulator" : gpu.reason;
}

Verdict run_on_host(const Test& test, const TestOptions& options) {
  if (test.verdict) return *test.verdict;
  const TestFile& file = *test.file;
  const auto* what = &test.check->what;
  if (const auto* structure = std::get_if<Structure>(what)) return check_structure(file, test.kernel, *structure);
  if (const auto* warning = std::get_if<ExpectedWarning>(what)) return check_warning(file, warning->pattern);
  if (const auto* rejection = std::get_if<ExpectedRejection>(what)) return check_rejection(file, rejection->pattern);
  if (options.device == TestDevice::Cuda)
    return skipped("only the emulator's sanitizer sees this fault; use --device cpu or both");
  return run_on_emulator({file, *test.as_case(), *test.kernel, options});
}

void run_all_on_host(std::span<const Test> tests, TestOptions options, const TestListener& listener) {
  // With fewer tests than threads, each emulator gets the spare ones.
  options.cpu.threads = std::max<std::size_t>(1, options.jobs / std::max<std::size_t>(tests.size(), 1));
  const auto run = [&](std::size_t at) {
    const Clock::time_point start = Clock::now();
    Verdict verdict = guarded([&] { return run_on_host(tests[at], options); });
    return result_of(tests[at], std::move(verdict), seconds_since(start));
  };
  for_each_in_order(tests.size(), options.jobs, run, listener.on_result);
}

void run_all_on_gpu(std::span<const Test> tests, TestOptions options, const TestListener& listener) {
  options.cpu.threads = options.jobs;
  std::optional<Device> gpu;  // Only ever set in a child process.
  const auto run = [&](std::size_t at, bool& is_spoiled) {
    return guarded([&] {
      if (!gpu) gpu = Device::cuda();
      return run_on_gpu({*tests[at].file, *tests[at].as_case(), *tests[at].kernel, options}, *gpu, is_spoiled);
    });
  };
  Clock::time_point start = Clock::now();
  run_isolated(tests.size(), run, [&](std::size_t at, Verdict verdict) {
    listener.on_result(result_of(tests[at], std::move(verdict), seconds_since(std::exchange(start, Clock::now()))));
  });
}

}  // namespace

void run_tests(std::span<const std::filesystem::path> files, TestOptions options, const TestListener& listener) {
  if (options.jobs == 0) options.jobs = core_count();
  const std::string device = settle_device(options.device);

  std::vector<Test> tests;
  for (const std::filesystem::path& path : files) {
    try {
      std::ranges::move(plan_tests(path), std::back_inserter(tests));
    } catch (const Error& error) {
      listener.on_unreadable_file(error.what());
    }
  }
  const std::size_t left_out = std::erase_if(tests, [&](const Test& test) {
    return test.check != nullptr &&
           (test.has_any_tag(options.excluded_tags) || !(options.tags.empty() || test.has_any_tag(options.tags)));
  });
  listener.on_start(tests.size(), left_out, device);

  const auto first_on_gpu = std::stable_partition(tests.begin(), tests.end(), [&](const Test& test) {
    return options.device == TestDevice::Cpu || test.as_case() == nullptr || !can_run_on_gpu(*test.as_case());
  });
  // The threads of the first have ended before the second forks.
  run_all_on_host({tests.begin(), first_on_gpu}, options, listener);
  run_all_on_gpu({first_on_gpu, tests.end()}, options, listener);
}

}  // namespace ptxkit::harness
