#include <CLI/CLI.hpp>
#include <set>
#include <thread>

#include "exit_status.h"
#include "ptxkit/diagnostics/pages.h"
#include "ptxkit/diagnostics/render.h"
#include "ptxkit/lint/inputs.h"
#include "ptxkit/lint/rules.h"

namespace ptxkit::tools {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kProgram = "ptxlint";

struct Arguments {
  std::vector<std::string> paths;
  std::vector<LevelSetting> levels;
  std::string format = "text";
  std::string ptxas = "auto";
  double ptxas_seconds = std::chrono::duration<double>(lint::Options{}.ptxas_timeout).count();
  std::vector<std::string> gpus;
  std::string config;
  std::string explain;
  bool lists_rules = false;
  unsigned jobs = std::max(1U, std::thread::hardware_concurrency());
};

void declare_options(CLI::App& app, Arguments& arguments) {
  app.add_option("paths", arguments.paths, "Files, folders (searched for *.ptx), or - for standard input")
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
  app.add_option("--format", arguments.format, "How to report")
      ->check(CLI::IsMember({"text", "short", "json"}))
      ->capture_default_str();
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
  app.add_flag("--list-rules", arguments.lists_rules, "List the rules");
  app.add_option("--explain", arguments.explain, "Explain a rule")->type_name("RULE");
  app.add_option("-j,--jobs", arguments.jobs, "Files to lint at once")
      ->type_name("N")
      ->check(CLI::Range(1, 4096).description(""));
  app.set_version_flag("--version", "ptxlint " PTXKIT_VERSION);
}

lint::Options options_from(const Arguments& arguments) {
  lint::Options options{
      .levels = arguments.levels,
      .ptxas_timeout = std::chrono::milliseconds(static_cast<std::int64_t>(1000 * arguments.ptxas_seconds))};
  lint::validate(options.levels);
  for (const std::string& name : arguments.gpus) {
    const std::optional<isa::Target> gpu = isa::Target::parse(name);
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

// Prints results as they come, and keeps the tally.
class Report {
 public:
  explicit Report(const Arguments& arguments) : arguments_(arguments) {}

  void add_problem(const std::string& problem) {
    if (problems_.insert(problem).second) complain(kProgram, problem);
  }

  void add(lint::FileResult file) {
    if (!file.problem.empty()) return add_problem(file.problem);
    ++files_;
    with_ptxas_ += file.result.ptxas_took_part ? 1 : 0;
    for (Diagnostic& diagnostic : file.result.diagnostics) {
      errors_ += diagnostic.severity == Severity::Error ? 1 : 0;
      warnings_ += diagnostic.severity == Severity::Warning ? 1 : 0;
      if (arguments_.format == "text") write(stdout, render_text(diagnostic, wants_color(stdout)) + "\n");
      if (arguments_.format == "short") write(stdout, render_short(diagnostic));
      if (arguments_.format == "json") kept_.push_back(std::move(diagnostic));
    }
  }

  int close(bool has_ptxas) {
    if (arguments_.format == "json") write(stdout, render_json(kept_));
    std::fflush(stdout);
    const std::string ptxas = arguments_.ptxas == "off" ? "without ptxas"
                              : !has_ptxas              ? "without ptxas (not found)"
                              : with_ptxas_ == 0        ? "without ptxas"
                              : with_ptxas_ == files_   ? "with ptxas"
                                                        : fmt::format("{} of them with ptxas", with_ptxas_);
    write(stderr, fmt::format("{}: {}, {} in {}, {}\n", kProgram, counted(errors_, "error"),
                              counted(warnings_, "warning"), counted(files_, "file"), ptxas));
    return !problems_.empty() ? kCouldNotRun : errors_ > 0 ? kFindings : kClean;
  }

 private:
  const Arguments& arguments_;
  std::vector<Diagnostic> kept_;
  std::set<std::string> problems_;
  std::size_t files_ = 0;
  std::size_t with_ptxas_ = 0;
  std::size_t errors_ = 0;
  std::size_t warnings_ = 0;
};

int lint_paths(const Arguments& arguments) {
  const lint::Options options = options_from(arguments);
  std::optional<fs::path> config;
  if (!arguments.config.empty()) config = arguments.config;
  if (arguments.paths.empty()) throw Error("no input; give files, folders, or - for standard input (see --help)");

  const lint::Inputs inputs = lint::find_inputs(std::vector<fs::path>(arguments.paths.begin(), arguments.paths.end()));
  Report report(arguments);
  for (const std::string& problem : inputs.problems) report.add_problem(problem);
  const bool shows_progress = isatty(STDERR_FILENO) != 0 && inputs.files.size() > 1;
  std::size_t done = 0;
  lint::lint_files(inputs.files, options, config, arguments.jobs, [&](lint::FileResult file) {
    if (shows_progress) write(stderr, "\r\x1b[K");
    report.add(std::move(file));
    if (shows_progress && ++done < inputs.files.size())
      write(stderr, fmt::format("{} of {} files", done, inputs.files.size()));
  });
  return report.close(options.ptxas.has_value());
}

int run(int count, char** words) {
  CLI::App app("Checks PTX as ptxas would, and finds the bugs and the slow code that it lets through.",
               std::string(kProgram));
  Arguments arguments;
  declare_options(app, arguments);
  try {
    app.parse(count, words);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  }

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
