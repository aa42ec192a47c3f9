// Runs the tests that stand in the comments of .ptx files.
#pragma once

#include <algorithm>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "ptxkit/emulator/options.h"

namespace ptxkit::harness {

enum class TestDevice : std::uint8_t { Cpu, Cuda, Auto, Both };

struct TestOptions {
  TestDevice device = TestDevice::Auto;
  std::vector<std::string> tags;           ///< If there are any, a test must have one of them,
  std::vector<std::string> excluded_tags;  ///< and never one of these.
  CpuOptions cpu;
  unsigned jobs = 0;  ///< 0 for one a core.
  unsigned gpu_timeout_seconds = 60;
};

struct Verdict {
  enum class Outcome : std::uint8_t { Passed, Failed, Skipped };

  Outcome outcome = Outcome::Passed;
  std::string reason;    ///< One line.
  std::string detail;    ///< Whole lines: diagnostics, and what the kernel printed.
  std::string warnings;  ///< Whole lines, which are shown even if the test passes.
};

struct TestResult {
  std::string file;
  std::uint32_t line = 0;
  std::string name;
  Verdict verdict;
  double seconds = 0;
};

inline std::size_t count_of(std::span<const TestResult> results, Verdict::Outcome outcome) {
  return std::ranges::count(results, outcome, [](const TestResult& each) { return each.verdict.outcome; });
}

/// Each is called from one thread at a time, and must not throw.
struct TestListener {
  std::function<void(std::string_view problem)> on_unreadable_file;
  std::function<void(std::size_t tests, std::size_t left_out_by_tags, std::string_view device)> on_start;
  std::function<void(const TestResult& result)> on_result;
};

/// Throws a DeviceUnavailable if a GPU is asked for and there is none. GPU cases run in a forked process, so the
/// caller must not have opened CUDA.
void run_tests(std::span<const std::filesystem::path> files, TestOptions options, const TestListener& listener);

/// Throws an Error if write_junit would refuse the path.
void check_junit_output(const std::filesystem::path& path, std::span<const std::filesystem::path> inputs);

/// One suite for each file.
void write_junit(const std::filesystem::path& path, std::span<const TestResult> results);

}  // namespace ptxkit::harness
