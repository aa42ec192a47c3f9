// The speed of each stage of linting, beside ptxas parsing the same files. Times are CPU times, the best of some runs.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>

#include "ptxkit/isa/check.h"
#include "ptxkit/lexer/lexer.h"
#include "ptxkit/lint/inputs.h"
#include "ptxkit/parser/parse.h"
#include "ptxkit/support/process.h"
#include "timing.h"

namespace ptxkit::bench {
namespace {

void run_to_success(const std::vector<std::string>& command) {
  const ProcessResult result = run_process(command, std::chrono::minutes(10));
  if (!result.succeeded()) throw Error(fmt::format("{} failed\n{}", fmt::join(command, " "), result.output));
}

struct Seconds {
  double lex = 0;
  double parse = 0;
  double check = 0;
  double rules = 0;
  double ptxlint = 0;
  double ptxas = 0;
};

// Returns the file's size.
std::size_t measure(const std::filesystem::path& path, unsigned runs, Seconds& seconds) {
  const lint::CheckedFile file(SourceFile::read(path));
  Reporter reporter(file.source);
  seconds.lex += best_of(runs, [&] {
    Lexer lexer(file.source, StringSyntax::FirstQuote);
    Token token;
    for (lexer.next(token); token.kind != TokenKind::End;) lexer.next(token);
  });
  seconds.parse += best_of(runs, [&] { syntax::parse(reporter); });
  seconds.check += best_of(runs, [&] { isa::check(file.tree, reporter); });
  seconds.rules += best_of(runs, [&] { lint::lint(file, {}); });

  const std::string ptxlint = std::filesystem::read_symlink("/proc/self/exe").replace_filename("ptxlint");
  seconds.ptxlint += best_of(runs, [&] { run_to_success({ptxlint, "--ptxas", "off", "--format", "short", path}); });
  if (const auto ptxas = lint::find_toolkit_program("ptxas")) {
    const isa::Target target = file.module.platform.target;
    const std::string gpu = "-arch=compute_" + isa::Target{std::max(target.sm, 75), target.reach}.name().substr(3);
    seconds.ptxas += best_of(runs, [&] { run_to_success({*ptxas, gpu, path, "-o", "/dev/null"}); });
  }
  return file.source.text().size();
}

int run(int count, char** words) {
  std::vector<std::filesystem::path> paths;
  unsigned runs = 5;
  CLI::App app("Measures the speed of linting.");
  app.add_option("paths", paths, "Valid PTX files, or folders of them")->required();
  app.add_option("--runs", runs)->check(CLI::PositiveNumber)->capture_default_str();
  CLI11_PARSE(app, count, words);

  Seconds seconds;
  double megabytes = 0;
  for (const std::filesystem::path& path : lint::find_inputs(paths).files)
    megabytes += 1e-6 * static_cast<double>(measure(path, runs, seconds));
  const auto row = [&](std::string_view stage, double time) {
    fmt::print("{:<28}{:>8.1f} MB/s\n", stage, megabytes / time);
  };
  fmt::print("{:.1f} MB\n", megabytes);
  row("lex, every token", seconds.lex);
  row("lex and parse", seconds.parse);
  row("check", seconds.check);
  row("default rules", seconds.rules);
  row("ptxlint, whole process", seconds.ptxlint);
  if (seconds.ptxas == 0) return 0;
  row("ptxas, parse only", seconds.ptxas);
  fmt::print("ptxlint is {:.1f} times as fast\n", seconds.ptxas / seconds.ptxlint);
  return 0;
}

}  // namespace
}  // namespace ptxkit::bench

int main(int count, char** words) {
  try {
    return ptxkit::bench::run(count, words);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 2;
  }
}
