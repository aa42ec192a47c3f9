#include "judges.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <algorithm>

#include "ptxkit/isa/check.h"
#include "ptxkit/parser/parse.h"
#include "ptxkit/support/process.h"
#include "ptxkit/support/temporary_folder.h"
#include "ptxkit/support/text.h"

namespace ptxkit::differential {
namespace {

constexpr std::chrono::seconds kTimeout{20};

std::string module_text(const isa::Platform& platform, std::span<const std::string> lines) {
  return fmt::format("{}{}\n}}\n", Generator::prologue(platform), fmt::join(lines, "\n"));
}

std::size_t first_line(const isa::Platform& platform) {
  return std::ranges::count(Generator::prologue(platform), '\n') + 1;
}

}  // namespace

Verdicts ask_ptxkit(const isa::Platform& platform, std::span<const std::string> lines) {
  // One at a time, since ptxkit reports an undeclared name only once.
  Verdicts verdicts;
  for (const std::string& line : lines) {
    const SourceFile source("sample", module_text(platform, {&line, 1}));
    Reporter reporter(source);
    const syntax::Tree tree = syntax::parse(reporter);
    isa::check(tree, reporter);
    const std::vector<Diagnostic> errors = reporter.take();
    verdicts.push_back(errors.empty() ? "" : errors.front().message);
  }
  return verdicts;
}

isa::Version Ptxas::newest_version() const {
  isa::Platform platform{isa::kNewestVersion, {75}};
  const std::string line = "ret;";
  while (!platform.version.exists() || !ask(platform, {&line, 1}, Depth::Parse).front().empty()) {
    if (--platform.version.minor_number < 0) platform.version = {platform.version.major_number - 1, 9};
    if (platform.version.major_number < 7) throw Error("ptxas accepts no recent .version");
  }
  return platform.version;
}

Verdicts Ptxas::ask(const isa::Platform& platform, std::span<const std::string> lines, Depth depth) const {
  if (lines.empty()) return {};
  const TemporaryFolder folder;
  const std::string gpu = isa::Target{std::max(platform.target.sm, 75), platform.target.reach}.name().substr(3);
  std::vector<std::string> command{program_,
                                   folder.write("m.ptx", module_text(platform, lines)),
                                   "-o",
                                   folder.path() / "m.out",
                                   (depth == Depth::Parse ? "-arch=compute_" : "-arch=sm_") + gpu,
                                   "-O0"};
  if (depth == Depth::Assemble && platform.version >= isa::Version{3, 1}) command.emplace_back("-c");
  const ProcessResult run = run_process(command, kTimeout);
  Verdicts verdicts(lines.size());
  if (run.succeeded()) return verdicts;

  static const RE2 error(R"(m\.ptx, line (\d+); (?:error|fatal) *: (.*))");
  const std::size_t first = first_line(platform);
  re2::StringPiece output(run.output);
  std::string message;
  for (std::size_t line = 0; RE2::FindAndConsume(&output, error, &line, &message);) {
    if (line - first < lines.size() && verdicts[line - first].empty()) verdicts[line - first] = message;
  }
  if (lines.size() == 1) {
    if (verdicts.front().empty()) verdicts.front() = run.output.empty() ? "crash" : split(run.output, "\n").front();
    return verdicts;
  }

  // One error can hide others, so ask again about the rest: all at once if ptxas named some line, else in halves.
  std::vector<std::string> rest;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    if (verdicts[at].empty()) rest.push_back(lines[at]);
  }
  const std::size_t half = rest.size() == lines.size() ? rest.size() / 2 : 0;
  Verdicts again = ask(platform, std::span(rest).first(half), depth);
  std::ranges::move(ask(platform, std::span(rest).subspan(half), depth), std::back_inserter(again));
  auto next = again.begin();
  for (std::string& verdict : verdicts) {
    if (verdict.empty()) verdict = std::move(*next++);
  }
  return verdicts;
}

}  // namespace ptxkit::differential
