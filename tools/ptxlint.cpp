#include <CLI/CLI.hpp>
#include <sstream>

#include "exit_status.h"
#include "ptxkit/lint/baseline_policy.h"
#include "ptxkit/lint/report.h"
#include "ptxkit/lint/rules.h"
#include "ptxkit/support/pages.h"
#include "ptxkit/support/workers.h"

namespace ptxkit::tools {
namespace {

namespace fs = std::filesystem;
using Kind = lint::FileResult::Kind;

constexpr std::string_view kProgram = "ptxlint";

struct Arguments {
  std::vector<std::string> paths;
  std::vector<LevelSetting> levels;
  std::string format = "text";
  std::string ptxas = "auto";
  double ptxas_seconds = std::chrono::duration<double>(lint::Options{}.ptxas_timeout).count();
  std::vector<std::string> gpus;
  std::string config;
  std::string stdin_name;
  std::string baseline;
  std::string new_baseline;
  std::string explain;
  lint::Extras extras;
  bool lists_rules = false;
  unsigned jobs = core_count();
};

void declare_options(CLI::App& app, Arguments& arguments) {
  app.add_option("paths", arguments.paths,
                 "PTX files, CUDA binaries, folders (searched for *.ptx), or - for standard input")
      ->type_name("PATH");
  const auto level_option = [&](const char* names, Level level, const char* description) {
    // Levels apply in the order given, so each is taken as it is read.
    const auto add = [&arguments, level](const std::string& rule) { arguments.levels.push_back({rule, level}); };
    app.add_option_function<std::string>(names, add, description)->trigger_on_parse()->type_name("RULE");
  };
  level_option("-A,--allow", Level::Allow, "Do not report a rule; RULE may be 'warnings' or 'all'");
  level_option("-W,--warn", Level::Warn, "Report a rule as a warning");
  level_option("-D,--deny", Level::Deny, "Report a rule as an error");
  level_option("-F,--forbid", Level::Forbid, "Deny a rule, and let no comment allow it");
  std::vector<std::string> formats;
  for (const lint::Format& format : lint::all_formats()) formats.emplace_back(format.name);
  app.add_option("--format", arguments.format, "How to report")->check(CLI::IsMember(formats))->capture_default_str();
  app.add_option("--ptxas", arguments.ptxas, "auto uses ptxas when it is found")
      ->type_name("auto|off|PATH")
      ->capture_default_str();
  app.add_option("--ptxas-timeout", arguments.ptxas_seconds, "How long one run of ptxas may take")
      ->type_name("SECONDS")
      ->check(CLI::Range(0.001, 1e6).description(""))
      ->capture_default_str();
  app.add_option("--arch", arguments.gpus, "A GPU to check for, such as sm_90; repeatable. Default: the file's .target")
      ->allow_extra_args(false)
      ->type_name("GPU");
  app.add_option("--config", arguments.config, "Use this instead of the nearest ptxlint.toml")->type_name("FILE");
  app.add_option("--stdin-filename", arguments.stdin_name, "Lint standard input as if it were this file")
      ->type_name("FILE");
  app.add_option("--baseline", arguments.baseline, "Report only the findings that this file does not have")
      ->type_name("FILE");
  app.add_option("--write-baseline", arguments.new_baseline, "Accept all findings, and record them in this file")
      ->type_name("FILE");
  app.add_flag("--toolkit-headers", arguments.extras.toolkit_headers,
               "Also report code that lies wholly in the toolkit's headers");
  app.add_flag("--double-templates", arguments.extras.double_templates,
               "Also report double precision in templates that are given double");
  app.add_flag("--list-rules", arguments.lists_rules, "List the rules");
  app.add_option("--explain", arguments.explain, "Explain a rule")->type_name("RULE");
  app.add_option("-j,--jobs", arguments.jobs, "Threads, for files, modules and the functions of a module")
      ->type_name("N")
      ->check(CLI::Range(1, 4096).description(""));
  app.set_version_flag("--version", "ptxlint " PTXKIT_VERSION);
}

lint::Options options_from(const Arguments& arguments) {
  lint::Options options{
      .levels = arguments.levels,
      .ptxas_timeout = std::chrono::milliseconds(static_cast<std::int64_t>(1000 * arguments.ptxas_seconds)),
      .extras = arguments.extras,
      .stdin_name = arguments.stdin_name};
  lint::validate(options.levels);
  for (const std::string& name : arguments.gpus) {
    const std::optional<isa::Target> gpu = isa::Target::parse_newer(name);
    if (!gpu) throw Error(fmt::format("unknown GPU {} for --arch; write it like sm_80 or sm_90a", quote(name)));
    options.gpus.push_back(*gpu);
  }
  if (arguments.ptxas == "off") return options;
  options.ptxas = lint::find_toolkit_program(arguments.ptxas == "auto" ? "ptxas"
                                             : arguments.ptxas.find('/') == std::string::npos
                                                 ? arguments.ptxas
                                                 : fs::absolute(arguments.ptxas).string());
  if (!options.ptxas && arguments.ptxas != "auto")
    throw Error(fmt::format("--ptxas: {} is not a program", arguments.ptxas));
  return options;
}

void add_problem(lint::Report& report, const std::string& problem) {
  if (problem.empty() || std::ranges::count(report.problems, problem) > 0) return;
  report.problems.push_back(problem);
  complain(kProgram, problem);
}

std::vector<lint::FileResult> lint_inputs(const Arguments& arguments, const lint::Inputs& inputs,
                                          const lint::Options& options, lint::Report& report) {
  for (const std::string& problem : inputs.problems) add_problem(report, problem);
  for (const std::string& each : inputs.remarks) remark(kProgram, each);
  if (!inputs.binaries.empty()) {
    remark(kProgram,
           fmt::format("skipped {}, such as {}: a binary is linted only when it is named",
                       counted(inputs.binaries.size(), "library or object file"), inputs.binaries.front().string()));
  }
  const bool shows_progress = isatty(STDERR_FILENO) != 0;
  const auto config = arguments.config.empty() ? std::nullopt : std::optional<fs::path>(arguments.config);
  std::vector<lint::FileResult> results;
  lint::lint_files(inputs.files, options, config, arguments.jobs, [&](lint::FileResult result) {
    if (shows_progress && !results.empty()) write(stderr, "\r\x1b[K");
    add_problem(report, result.problem);
    for (const std::string& each : result.remarks) remark(kProgram, each);
    results.push_back(std::move(result));
    if (shows_progress && results.size() < results.back().total)
      write(stderr, fmt::format("{} of {} modules", results.size(), results.back().total));
  });
  return results;
}

// Such as "in 3 modules of 1 file, with ptxas".
std::string describe_inputs(const Arguments& arguments, std::span<const lint::FileResult> results, bool has_ptxas) {
  std::size_t files = 0;
  std::size_t modules = 0;
  std::size_t with_ptxas = 0;
  const fs::path* last = nullptr;
  for (const lint::FileResult& result : results) {
    if (!result.problem.empty() || result.kind == Kind::Excluded || result.kind == Kind::Config) continue;
    files += last == nullptr || *last != result.file ? 1 : 0;
    last = &result.file;
    ++modules;
    with_ptxas += result.result.ptxas_took_part ? 1 : 0;
  }
  const auto excluded = std::ranges::count(results, Kind::Excluded, &lint::FileResult::kind);
  return fmt::format("in {}{}{}, {}", modules == files ? "" : counted(modules, "module") + " of ",
                     counted(files, "file"), excluded == 0 ? "" : fmt::format(" ({} excluded)", excluded),
                     arguments.ptxas != "off" && !has_ptxas ? "without ptxas (not found)"
                     : with_ptxas == 0                      ? "without ptxas"
                     : with_ptxas == modules                ? "with ptxas"
                                                            : fmt::format("{} of them with ptxas", with_ptxas));
}

void save_baseline(const lint::BaselinePolicy& baselines) {
  if (!baselines.refusal().empty()) complain(kProgram, baselines.refusal());
  if (const lint::Baseline* saved = baselines.save()) {
    write(stderr, fmt::format("{}: wrote {} and the resources of {} to {}\n", kProgram,
                              counted(saved->findings.size(), "finding"), counted(saved->kernels.size(), "kernel"),
                              printable(saved->path.string())));
  }
}

int lint_paths(const Arguments& arguments) {
  const lint::Format& format = *std::ranges::find(lint::all_formats(), arguments.format, &lint::Format::name);
  lint::Options options = options_from(arguments);
  const lint::Inputs inputs = lint::find_inputs(std::vector<fs::path>(arguments.paths.begin(), arguments.paths.end()));
  lint::BaselinePolicy baselines(arguments.baseline, arguments.new_baseline, inputs.files);
  if (arguments.paths.empty()) throw Error("no input; give files, folders, or - for standard input (see --help)");
  baselines.adjust(options, format.shows_resources);

  lint::Report report{.version = PTXKIT_VERSION, .has_color = wants_color(stdout)};
  std::vector<lint::FileResult> results = lint_inputs(arguments, inputs, options, report);
  report.comparison = baselines.apply(results, report.problems.empty());
  for (lint::FileResult& result : results)
    std::ranges::move(result.result.diagnostics, std::back_inserter(report.diagnostics));
  report.entries = lint::entries_for(report.diagnostics);
  write(stdout, format.render(report));
  flush_output();

  save_baseline(baselines);
  std::string summary =
      fmt::format("{} {}", report.tally(), describe_inputs(arguments, results, options.ptxas.has_value()));
  if (const std::size_t repeats = report.diagnostics.size() - report.entries.size(); repeats > 0)
    summary += "; " + counted(repeats, "repeat");
  if (!arguments.baseline.empty())
    summary += fmt::format("; {} known, {} gone since the baseline", report.comparison->known, report.comparison->gone);
  write(stderr, fmt::format("{}: {}\n", kProgram, summary));
  if (!report.is_complete()) return kCouldNotRun;
  if (report.count_of(Severity::Error) > 0) return kFindings;
  return baselines.refusal().empty() ? kClean : kCouldNotRun;
}

int run(int count, char** words) {
  CLI::App app("Checks PTX as ptxas would, and finds the bugs and the slow code that it lets through.",
               std::string(kProgram));
  Arguments arguments;
  declare_options(app, arguments);
  try {
    app.parse(count, words);
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    const int status = app.exit(request, text);
    write(stdout, text.str());
    return status;
  }

  if (!arguments.stdin_name.empty() && arguments.paths.empty()) arguments.paths = {"-"};
  if (arguments.lists_rules) {
    for (const lint::Rule* rule : lint::all_rules()) {
      write(stdout, fmt::format("{:<25}{:<7}{}\n", rule->name, lint::name_of(rule->default_level), rule->summary));
    }
  } else if (app.count("--explain") > 0) {
    write(stdout, lint::explain(arguments.explain));
  } else {
    return lint_paths(arguments);
  }
  return kClean;
}

}  // namespace
}  // namespace ptxkit::tools

int main(int count, char** words) {
  ptxkit::keep_heap_on_huge_pages();
  return ptxkit::tools::finish(ptxkit::tools::kProgram, [&] { return ptxkit::tools::run(count, words); });
}
