#include "batch.h"

#include <algorithm>

#include "progress.h"
#include "ptxkit/harness/choose.h"
#include "ptxkit/harness/split.h"
#include "ptxkit/lint/inputs.h"
#include "ptxkit/support/log_commands.h"

namespace ptxkit::tools {
namespace {

using Outcome = harness::Verdict::Outcome;

// Says what went wrong with one input, and goes on with the others.
struct Status {
  void raise(int status) { worst = std::max(worst, status); }
  void could_not_run(std::string_view problem) {
    complain("ptxkit", problem);
    raise(kCouldNotRun);
  }
  template <typename Work>
  void attempt(std::string_view input, const Work& work) {
    try {
      work();
    } catch (const LimitExceeded& limit) {
      complain("ptxkit", fmt::format("{}: {}", input, limit.what()));
      raise(kFindings);
    } catch (const std::runtime_error& error) {
      could_not_run(error.what());
    }
  }
  std::vector<std::filesystem::path> files_in(std::span<const std::filesystem::path> paths) {
    lint::Inputs inputs = lint::find_inputs(paths);
    for (const std::string& problem : inputs.problems) could_not_run(problem);
    for (const std::string& each : inputs.remarks) remark("ptxkit", each);
    return std::move(inputs.files);
  }

  int worst = kClean;
};

std::string render(const harness::TestResult& result) {
  const harness::Verdict& verdict = result.verdict;
  const std::string name = printable(fmt::format("{}:{}: {}", result.file, result.line, result.name));
  if (verdict.outcome == Outcome::Skipped) return fmt::format("skipped {}: {}\n", name, printable(verdict.reason));
  return fmt::format("FAILED {}\n  {}\n{}\n", name, printable(verdict.reason), verdict.detail);
}

}  // namespace

int test_command(const TestRequest& request) {
  Status status;
  const std::vector<std::filesystem::path> files = status.files_in(request.paths);
  if (!request.junit.empty()) harness::check_junit_output(request.junit, files);
  std::vector<harness::TestResult> results;
  {
    Progress progress("tests");
    std::size_t total = 0;
    const auto on_start = [&](std::size_t tests, std::size_t left_out, std::string_view device) {
      progress.set(0, total = tests);
      const std::string filtered = left_out == 0 ? "" : fmt::format(" ({} left out by tags)", left_out);
      if (tests > 0) write(stderr, fmt::format("running {} on {}{}\n", counted(tests, "test"), device, filtered));
      if (tests == 0)
        status.could_not_run("no tests were found" +
                             (left_out > 0 ? filtered : "; a test is a comment block with a line '// =='"));
    };
    const auto on_result = [&](const harness::TestResult& result) {
      results.push_back(result);
      progress.set(results.size(), total);
      write(stderr, result.verdict.warnings);
      if (result.verdict.outcome != Outcome::Passed) progress.print(render(result));
    };
    harness::run_tests(files, request.options,
                       {[&](std::string_view problem) { status.could_not_run(problem); }, on_start, on_result});
  }
  const auto count = [&](Outcome outcome) { return harness::count_of(results, outcome); };
  write(stdout, fmt::format("{} passed, {} failed, {} skipped\n", count(Outcome::Passed), count(Outcome::Failed),
                            count(Outcome::Skipped)));
  if (!request.junit.empty()) harness::write_junit(request.junit, results);
  if (count(Outcome::Failed) > 0) status.raise(kFindings);
  if (!results.empty() && count(Outcome::Skipped) == results.size())
    status.could_not_run("nothing was tested, as every test was skipped");
  return status.worst;
}

int split_command(const SplitRequest& request) {
  Status status;
  const std::vector<std::filesystem::path> files = status.files_in(request.paths);
  harness::Splitter splitter(files, request.out, request.max_entries);
  const auto report = [&](const harness::Splitter::Result& result) {
    show_diagnostics(result.diagnostics);
    for (const std::filesystem::path& path : result.paths) write(stdout, printable_path_line(path.string()) + "\n");
    if (result.paths.empty()) status.raise(kFindings);
  };
  for (const std::filesystem::path& file : files) {
    status.attempt(file.string(), [&] {
      if (!binaries::is_binary(file)) return report(splitter.split(file));
      const binaries::Binary binary(file);
      for (const binaries::Module* module : harness::modules_named(binary, request.module))
        status.attempt(binary.label_of(*module), [&] { report(splitter.split(binary, *module)); });
      for (const std::string& each : binary.remarks()) remark("ptxkit", each);
    });
  }
  return status.worst;
}

}  // namespace ptxkit::tools
