#include <CLI/CLI.hpp>

#include "batch.h"
#include "exec.h"
#include "exit_status.h"
#include "format_files.h"
#include "inspect.h"
#include "launch.h"
#include "ptxkit/editor/explain.h"
#include "ptxkit/editor/server.h"

namespace ptxkit::tools {
namespace {

constexpr std::string_view kProgram = "ptxkit";
constexpr const char* kFileHelp = "A PTX file, or - for standard input";
constexpr const char* kFileOrBinaryHelp = "A PTX file, a CUDA binary, or - for standard input";

// The state of a subcommand, which lives as long as its callback.
template <typename Arguments, typename Body>
Arguments& on_call(CLI::App* command, int& status, const Body& body, Arguments initial = {}) {
  const auto arguments = std::make_shared<Arguments>(std::move(initial));
  command->callback([&status, arguments, body] { status = body(*arguments); });
  return *arguments;
}

void add_module_option(CLI::App* command, std::string& module) {
  command->add_option("--module", module, "Of a binary: a name such as k.cu@sm_80, a pattern, or #NUMBER")
      ->type_name("NAME");
}

InspectRequest& add_inspection(CLI::App* command, int& status, int (*inspect)(const InspectRequest&),
                               const char* file_help, const std::vector<std::string>& formats) {
  auto& request = on_call<InspectRequest>(command, status, inspect, {.format = formats.front()});
  command->add_option("file", request.path, file_help)->required();
  command->add_option("--format", request.format)->check(CLI::IsMember(formats))->capture_default_str();
  return request;
}

void add_expand(CLI::App& app, int& status) {
  CLI::App* command = app.add_subcommand("expand", "Print a file that has '#pragma expand' as plain PTX");
  auto& request = on_call<ExpandRequest>(command, status, expand_command);
  command->add_option("file", request.path, kFileHelp)->required();
  command->add_option("-D", request.settings, "Give a constant or a marked literal another value")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
}

void add_dump(CLI::App& app, int& status) {
  CLI::App* command = app.add_subcommand(
      "dump",
      "Print a file's syntax tree, its PTX from that tree, its control flow, or how its threads wait for each other");
  InspectRequest& request = add_inspection(command, status, dump_command, kFileOrBinaryHelp,
                                           {"tree", "json", "ptx", "cfg", "source", "events", "events-dot"});
  add_module_option(command, request.module);
  command->add_option("--entry", request.entry, "Of a binary: the module that has this kernel")->type_name("NAME");
}

void add_editor_commands(CLI::App& app, int& status) {
  CLI::App* command = app.add_subcommand("fmt", "Lay out PTX files in the one style");
  auto& request = on_call<FormatRequest>(command, status, format_command);
  command
      ->add_option("paths", request.paths, "Files, folders (searched for *.ptx and *.ptx.inc), or - for standard input")
      ->required();
  command->add_flag("--check", request.only_checks, "Change nothing, and fail if a file would change");
  command->add_option("--stdin-filename", request.stdin_name, "The file that standard input stands for")
      ->type_name("FILE");

  command = app.add_subcommand("explain", "Describe an instruction: its forms, operands, version and GPUs");
  const auto explain = [](const std::string& mnemonic) { return write(stdout, editor::explain(mnemonic)), kClean; };
  command
      ->add_option("mnemonic", on_call<std::string>(command, status, explain), "Such as ld, cp.async.bulk or add.f32")
      ->required();

  command = app.add_subcommand("lsp", "Serve an editor, by the Language Server Protocol on standard input and output");
  command->add_flag("--stdio")->group("");  // Some clients add it unasked.
  command->callback([&status] { status = editor::serve(stdin, stdout) ? kClean : kFindings; });
}

template <typename Enum>
CLI::Option* add_choice(CLI::App* command, const std::string& flag, Enum& chosen,
                        const std::map<std::string, Enum>& choices, const std::string& help) {
  const auto choose = [&chosen, choices](const std::string& name) { chosen = choices.at(name); };
  return command->add_option_function<std::string>(flag, choose, help)->check(CLI::IsMember(choices));
}

void add_emulator_options(CLI::App* command, CpuOptions& options) {
  const std::map<std::string, Approximations> approximations{{"closest", Approximations::Closest},
                                                             {"larger", Approximations::Larger},
                                                             {"smaller", Approximations::Smaller},
                                                             {"mixed", Approximations::Mixed}};
  const std::string group = "Emulator";
  command
      ->add_flag("!--no-sanitize", options.sanitize,
                 "Do not look for races, unwritten memory, or missing waits and fences")
      ->group(group);
  command
      ->add_option("--max-steps", options.max_steps,
                   "The instructions that one warp may run; the default also limits work")
      ->check(CLI::Range(std::int64_t{1}, INT64_MAX).description(""))
      ->capture_default_str()
      ->group(group);
  add_choice(command, "--approx", options.approximations, approximations,
             "Make .approx results as inexact as the manual allows")
      ->group(group);
  const std::map<std::string, EmulatedGpu> gpus{{"sm_80", EmulatedGpu::Sm80},
                                                {"sm_86", EmulatedGpu::Sm86},
                                                {"sm_89", EmulatedGpu::Sm89},
                                                {"sm_90", EmulatedGpu::Sm90}};
  add_choice(command, "--gpu", options.gpu, gpus, "The GPU to stand for; by default an sm_90 that loads any target")
      ->group(group);
}

void add_threads_option(CLI::App* command, CpuOptions& options) {
  command->add_option("-j", options.threads, "Host threads; by default one a core")
      ->check(CLI::Range(1, 1024))
      ->group("Emulator");
}

void add_device_options(CLI::App* command, DeviceChoice& choice) {
  command->add_option("--device", choice.name)->check(CLI::IsMember({"cpu", "cuda", "auto"}))->capture_default_str();
  add_emulator_options(command, choice.cpu);
  command->add_flag("--counters", choice.counts, "Count instructions and memory traffic")->group("Emulator");
  add_threads_option(command, choice.cpu);
}

void add_run(CLI::App& app, int& status, const std::vector<std::string>& values) {
  using Arguments = std::pair<RunRequest, DeviceChoice>;
  CLI::App* command = app.add_subcommand("run", "Run a kernel on a GPU or the emulator");
  auto& [request, choice] =
      on_call<Arguments>(command, status, [](const Arguments& given) { return std::apply(run_command, given); });
  command->add_option("file", request.path, kFileOrBinaryHelp)->required();
  command->add_option("--entry", request.entry, "The kernel, mangled or not, if the file has several");
  add_module_option(command, request.module);
  command->add_option("--grid", request.grid, "Blocks")->type_name("X[,Y,Z]")->required();
  command->add_option("--block", request.block, "Threads in a block")->type_name("X[,Y,Z]")->required();
  command->add_option("--cluster", request.cluster, "Blocks in a cluster")->type_name("X[,Y,Z]");
  command->add_flag("--cooperative", request.is_cooperative, "Let the whole grid synchronise");
  command->add_option("--shared", request.shared_bytes, "Dynamic shared memory")->type_name("BYTES");
  command->add_option("--out", request.out, "Save array argument N as DIR/argN.npy")->type_name("DIR");
  command->footer(
      "After --, one value for each parameter: 5u32  1.5f32  '[1f32, 2f32]'  @x.npy  '[64][128]bf16'  'out [64]f32'  "
      "'inout @x.npy'  'tensormap { @x.npy box 64,32 swizzle 128B }'");
  add_device_options(command, choice);
  request.values = values;
}

void add_exec(CLI::App& app, int& status, const std::vector<std::string>& program) {
  CLI::App* command = app.add_subcommand("exec", "Run a CUDA program on the emulator");
  dropin::Settings& settings = on_call<ExecRequest>(command, status, exec_command, {program}).settings;
  command->add_flag("--leaks", settings.reports_leaks, "Fail if the program does not free all its memory");
  add_emulator_options(command, settings.cpu);
  add_threads_option(command, settings.cpu);
  command->add_option("--multiprocessors", settings.multiprocessors, "How many the device says that it has")
      ->check(CLI::Range(1, 1024))
      ->capture_default_str()
      ->group("Emulator");
  command->allow_extras()->footer("After --, the program and its arguments. Link it with -cudart shared.");
  command->parse_complete_callback([command, &program] {
    if (program.empty() || !command->remaining().empty())
      throw Error(
          fmt::format("{}give the program after --, as in: ptxkit exec -- ./my_tests",
                      command->remaining().empty() ? "" : quote(command->remaining().front()) + " is no option; "));
  });
}

void add_operation(CLI::App& app, int& status) {
  using Arguments = std::tuple<std::string, std::string, std::string, DeviceChoice>;
  CLI::App* command = app.add_subcommand("op", "Run one of ptxkit's own kernels on .npy files");
  auto& [name, in, out, choice] =
      on_call<Arguments>(command, status, [](const Arguments& given) { return std::apply(operation_command, given); });
  command->add_option("operation", name)->required();
  command->add_option("--in", in, "Holds NAME.npy for each tensor, and any scalars in params.json")
      ->type_name("DIR")
      ->required();
  command->add_option("--out", out, "Gets NAME.npy for each result")->type_name("DIR")->required();
  add_device_options(command, choice);
}

void add_bench(CLI::App& app, int& status) {
  CLI::App* command = app.add_subcommand("bench", "Time ptxkit's own kernels on a GPU");
  using Arguments = std::pair<harness::BenchRequest, std::string>;
  auto& [request, device] = on_call<Arguments>(
      command, status, [](const Arguments& given) { return std::apply(bench_command, given); }, {{}, "cuda"});
  command->add_option("operations", request.operations, "By default, all");
  command->add_option("--sizes", request.sizes, "In place of a model's, such as 'T=4096 S=2 H=16'");
  command->add_option("--source", request.source, "Take the kernels from this folder, and check their results")
      ->type_name("DIR")
      ->check(CLI::ExistingDirectory);
  command->add_option("--sweep", request.sweeps, "Try each value of a constant in those files")
      ->type_name("NAME=A,B,C")
      ->allow_extra_args(false);
  command->add_flag("--compare", request.compares, "Check against the kernels for Ampere, and time those too");
  command->add_flag("--json", request.is_json, "Print JSON in place of a table");
  command->add_option("--timeout", request.timeout_seconds, "For one case")
      ->type_name("SECONDS")
      ->check(CLI::Range(1, INT32_MAX).description(""))
      ->capture_default_str();
  command->add_option("--device", device, "The emulator checks, but does not time")
      ->check(CLI::IsMember({"cpu", "cuda"}))
      ->capture_default_str();
}

void add_test(CLI::App& app, int& status) {
  using harness::TestDevice;
  const std::map<std::string, TestDevice> devices{
      {"cpu", TestDevice::Cpu}, {"cuda", TestDevice::Cuda}, {"auto", TestDevice::Auto}, {"both", TestDevice::Both}};
  CLI::App* command = app.add_subcommand("test", "Run the tests in the comments of PTX files");
  auto& request = on_call<TestRequest>(command, status, test_command);
  harness::TestOptions& options = request.options;
  command->add_option("paths", request.paths, "Files, folders (searched for *.ptx), or - for standard input")
      ->required();
  add_choice(command, "--device", options.device, devices, "With both, the results are also compared")
      ->default_str("auto");
  command->add_option("--tag", options.tags, "Run only tests with one of these tags")->allow_extra_args(false);
  command->add_option("--exclude-tag", options.excluded_tags, "Leave out tests with this tag")->allow_extra_args(false);
  command->add_option("--junit", request.junit, "Write the results as JUnit XML")->type_name("FILE");
  command->add_option("--timeout", options.gpu_timeout_seconds, "For one case on a GPU")
      ->type_name("SECONDS")
      ->check(CLI::Range(1, INT32_MAX).description(""))
      ->capture_default_str();
  command->add_option("-j", options.jobs, "Host threads; by default one a core")->check(CLI::Range(1, 1024));
  add_emulator_options(command, options.cpu);
}

void add_split(CLI::App& app, int& status) {
  CLI::App* command = app.add_subcommand("split", "Split modules into parts that assemble on their own");
  auto& request = on_call<SplitRequest>(command, status, split_command);
  command->add_option("files", request.paths, "PTX files, CUDA binaries, or - for standard input")->required();
  add_module_option(command, request.module);
  command->add_option("--out", request.out, "Gets NAME_000.ptx, NAME_001.ptx and so on")->type_name("DIR")->required();
  command->add_option("--max-entries", request.max_entries, "Kernels in one part")
      ->check(CLI::Range(1, INT32_MAX).description(""))
      ->capture_default_str();
}

int run(int count, char** words) {
  // CLI11 would take a value in brackets for a list of its own, and split it.
  const bool has_values = count > 1 && (std::string_view(words[1]) == "run" || std::string_view(words[1]) == "exec");
  char** const end = has_values ? std::find(words, words + count, std::string_view("--")) : words + count;
  const std::vector<std::string> values(std::min(end + 1, words + count), words + count);

  CLI::App app("Tools for NVIDIA PTX.", std::string(kProgram));
  app.set_version_flag("--version", "ptxkit " PTXKIT_VERSION);
  app.require_subcommand(1);
  int status = kClean;
  add_inspection(app.add_subcommand("tokenize", "Print a file's tokens"), status, tokenize_command, kFileHelp,
                 {"text", "json"});
  add_expand(app, status);
  add_dump(app, status);
  add_run(app, status, values);
  add_test(app, status);
  add_exec(app, status, values);
  add_operation(app, status);
  add_bench(app, status);
  add_split(app, status);
  add_editor_commands(app, status);
  try {
    app.parse(static_cast<int>(end - words), words);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  }
  return status;
}

}  // namespace
}  // namespace ptxkit::tools

int main(int count, char** words) {
  return ptxkit::tools::finish(ptxkit::tools::kProgram, [&] { return ptxkit::tools::run(count, words); });
}
