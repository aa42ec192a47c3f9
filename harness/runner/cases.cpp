#include "runner/cases.h"

#include <fmt/ranges.h>

#include <unistd.h>

#include "ptxkit/support/text.h"
#include "runner/compare.h"
#include "runner/isolation.h"

namespace ptxkit::harness {
namespace {

constexpr std::size_t kMostPrintedBytes = 4096;

// The faults that a GPU always reports, by the emulator's names.
const std::string kTrap = "trap";
const std::string kMisaligned = "misaligned-access";

std::string name_of_fault(const DriverError& error) {
  switch (error.code()) {
    case 700: return "out-of-bounds-access";
    case 716: return kMisaligned;
    case 710:
    case 715:
    case 719: return kTrap;
    default: return {};
  }
}

Call prepare(const CaseRun& run) {
  Call call{&run.kernel, run.test.config, values_of(run.test.input, run.file.folder())};
  fill_arguments(call, run.options.device != TestDevice::Cuda);
  return call;
}

std::vector<std::size_t> output_positions(const Call& call) {
  std::vector<std::size_t> positions;
  for (std::size_t at = 0; at < call.arguments.size(); ++at) {
    if (call.arguments[at].is_output) positions.push_back(at);
  }
  return positions;
}

// `expected_at(n, position)` gives the array for the nth output.
template <typename ExpectedAt>
std::string differences(const Call& call, Tolerance tolerance, const ExpectedAt& expected_at) {
  std::vector<std::string> all;
  std::size_t number = 0;
  for (const std::size_t at : output_positions(call)) {
    const std::string difference = difference_between(expected_at(number, at), call.arguments[at].array, tolerance);
    if (!difference.empty()) all.push_back(fmt::format("output {} (argument {}) {}", number, at, difference));
    ++number;
  }
  return fmt::format("{}", fmt::join(all, "; "));
}

Verdict judge_finished(const CaseRun& run, const Call& call) {
  const Case& test = run.test;
  if (test.fault)
    return failed(fmt::format("the kernel ran to its end, but a fault that matches {} was expected",
                              quote(test.fault->regex->pattern())));
  if (!test.output) return {};
  std::vector<Value> expected = values_of(*test.output, run.file.folder());
  if (const std::size_t marked = output_positions(call).size(); marked != expected.size()) {
    return failed(fmt::format("'output' has {}, but the input marks {} as out or inout",
                              counted(expected.size(), "value"), counted(marked, "array")));
  }
  const std::string wrong = differences(call, test.tolerance, [&](std::size_t number, std::size_t at) -> const Array& {
    Value& value = expected[number];
    // Drawing the numbers of a mistaken shape could take minutes.
    if (const Array& actual = call.arguments[at].array;
        value.kind == Value::Kind::Random &&
        Array::bytes_for(value.array.type, value.array.shape) > sizeof(std::uint64_t) * actual.bytes.size())
      throw Error(
          fmt::format("output {} is {}, but {} is expected", number, actual.describe(), value.array.describe()));
    // A random output so has the numbers that its argument started with.
    value.fill(at);
    const Type type = call.arguments[at].array.type;
    const bool is_raw = class_of(value.array.type) == TypeClass::Bits && bytes_of(value.array.type) == bytes_of(type);
    if (value.kind == Value::Kind::File && (is_raw || value.array.type == saved_type_of(type))) value.array.type = type;
    return value.array;
  });
  return wrong.empty() ? Verdict{} : failed(wrong);
}

// Tests written for release 0.1 name these for what is now one fault.
bool expects_mbarrier_misuse(const Pattern& pattern, const Diagnostic& fault) {
  return fault.rule == "mbarrier-misuse" &&
         (pattern.is_in("divergent-barrier") || pattern.is_in("uninitialized-memory") ||
          pattern.is_in("shared-memory-race"));
}

Verdict judge_fault(const Case& test, const Diagnostic& fault) {
  // That message quotes the instruction, and so may well match the fault that the instruction should have had.
  const bool is_unsupported = fault.rule == "unsupported-instruction";
  if (test.fault && (is_unsupported ? test.fault->is_in(fault.rule) : test.fault->matches(fault))) return {};
  if (test.fault && expects_mbarrier_misuse(*test.fault, fault)) return {};
  if (is_unsupported) return skipped(fmt::format("{}: {}", line_of(fault), fault.message));
  return failed(test.fault ? fmt::format("the fault does not match {}", quote(test.fault->regex->pattern()))
                           : "the kernel faulted",
                {&fault, 1});
}

Verdict emulate(const CaseRun& run, const VerifiedModule& module, Call& call) {
  std::string printed;
  CpuOptions options = run.options.cpu;
  options.print = [&](std::string_view text) { printed += text.substr(0, kMostPrintedBytes - printed.size()); };
  Verdict verdict;
  try {
    run_call(Device::cpu(options), module, call);
    verdict = judge_finished(run, call);
  } catch (const KernelFault& fault) {
    verdict = judge_fault(run.test, fault.diagnostics().front());
  }
  for (const std::string_view line : split(printed, "\n"))
    verdict.detail += fmt::format("printed: {}\n", printable(line));
  return verdict;
}

Verdict judge_on_gpu(const CaseRun& run, Call& call, const Device& gpu, bool& is_spoiled) {
  const VerifiedModule& module = run.file.verified();
  std::optional<Call> emulated;
  if (run.options.device == TestDevice::Both) {
    emulated.emplace(call).on_warning = nullptr;
    Verdict verdict = emulate(run, module, *emulated);
    if (verdict.outcome != Outcome::Passed) verdict.reason.insert(0, "on the emulator: ");
    if (verdict.outcome == Outcome::Failed || (verdict.outcome == Outcome::Skipped && !run.test.output)) return verdict;
    if (verdict.outcome == Outcome::Skipped) emulated.reset();
  }
  try {
    const Deadline deadline(run.options.gpu_timeout_seconds);
    run_call(gpu, module, call);
  } catch (const DriverError& error) {
    is_spoiled = true;
    const bool is_expected = run.test.fault && error.is_kernel_fault() && run.test.fault->is_in(name_of_fault(error));
    return is_expected ? Verdict{} : failed(fmt::format("on the GPU: {}", error.what()));
  }
  Verdict verdict = judge_finished(run, call);
  if (verdict.outcome == Outcome::Failed) verdict.reason.insert(0, "on the GPU: ");
  // Two results may each be within the tolerance of an expected one, and not of each other.
  if (verdict.outcome == Outcome::Failed || run.test.output || !emulated) return verdict;
  const std::string wrong = differences(call, run.test.tolerance, [&](std::size_t, std::size_t at) -> const Array& {
    return emulated->arguments[at].array;
  });
  return wrong.empty() ? Verdict{}
                       : failed("the GPU disagrees with the emulator, whose result is the expected one: " + wrong);
}

template <typename Judge>
Verdict with_warnings(const CaseRun& run, const Judge& judge) {
  std::string warnings;
  Call call = prepare(run);
  call.on_warning = [&](const Diagnostic& warning) { warnings += render_text(warning); };
  Verdict verdict = judge(call);
  verdict.warnings = std::move(warnings);
  return verdict;
}

}  // namespace

bool can_run_on_gpu(const Case& test) {
  return !test.fault || test.fault->is_in(kTrap) || test.fault->is_in(kMisaligned);
}

Verdict run_on_emulator(const CaseRun& run) {
  return with_warnings(run, [&](Call& call) { return emulate(run, run.file.verified(), call); });
}

Verdict run_on_gpu(const CaseRun& run, const Device& gpu, bool& is_spoiled) {
  return with_warnings(run, [&](Call& call) { return judge_on_gpu(run, call, gpu, is_spoiled); });
}

}  // namespace ptxkit::harness
