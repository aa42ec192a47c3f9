#include "ptxkit/lint/assembler.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstring>

#include "analysis/call_graph.h"
#include "ptxkit/diagnostics/reporter.h"
#include "ptxkit/support/process.h"
#include "ptxkit/support/temporary_folder.h"
#include "ptxkit/support/text.h"

namespace ptxkit::lint {
namespace {

using End = ProcessResult::End;

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

std::string_view after(std::string_view line, std::string_view marker) {
  const std::size_t at = line.find(marker);
  return at == std::string_view::npos ? std::string_view{} : line.substr(at + marker.size());
}

std::uint64_t leading_number(std::string_view text) {
  std::uint64_t value = 0;
  std::from_chars(text.begin(), text.end(), value);
  return value;
}

// The 88 of "88 bytes stack frame", or 0.
std::uint64_t number_before(std::string_view line, std::string_view unit) {
  if (!contains(line, unit)) return 0;
  line = line.substr(0, line.find(unit));
  return leading_number(line.substr(line.find_last_not_of("0123456789") + 1));
}

bool needs_linking(const isa::Module& module) {
  const auto is_missing = [&](const isa::Operand& operand) { return is_unresolved(module, operand); };
  return std::ranges::any_of(module.references, is_missing) ||
         std::ranges::any_of(module.variables, [&](const isa::Variable& variable) {
           return std::ranges::any_of(slice(module.operands, variable.references), is_missing);
         });
}

// What ptxas does not know yet, if that is why it stopped.
std::string what_is_too_new(const ProcessResult& run, const isa::Module& module, isa::Target gpu) {
  if (run.end != End::Exited || run.code == 0) return {};
  if (contains(run.output, "Unsupported .version")) {
    const std::string_view known = after(run.output, "current version is '");
    return fmt::format(".version {}{}", module.platform.version.name(),
                       known.empty() ? "" : fmt::format(" (it knows {})", known.substr(0, known.find('\''))));
  }
  if (contains(run.output, "is not defined for option 'gpu-name'")) return gpu.name();
  for (const std::string_view marker : {"Unsupported .target '", "is not defined for option '", "Unknown option '"}) {
    if (const std::string_view rest = after(run.output, marker); !rest.empty())
      return quote(rest.substr(0, rest.find('\'')));
  }
  return {};
}

// Why ptxas gave no verdict on the file, or nothing if it did.
std::string failure_of(const ProcessResult& run, const Options& options) {
  switch (run.end) {
    case End::NotStarted:
      return fmt::format("ptxas could not be started: {}", std::generic_category().message(run.code));
    case End::TimedOut:
      return fmt::format("ptxas timed out after {:g} s", std::chrono::duration<double>(options.ptxas_timeout).count());
    case End::Signalled: return fmt::format("ptxas crashed: {}", strsignal(run.code));
    case End::Exited: break;
  }
  if (run.code == 0) return {};
  const bool has_verdict = contains(run.output, " error   : ") || contains(run.output, " fatal   : ");
  const bool broke = contains(run.output, "Internal error") || contains(run.output, "Internal compiler error") ||
                     contains(run.output, "Memory allocation failure") || contains(run.output, "could not be opened");
  if (has_verdict && !broke) return {};
  return fmt::format("ptxas crashed with exit status {}: {}", run.code,
                     quote(run.output.substr(0, run.output.find('\n'))));
}

// The statement on the line that ptxas names, else the function that it names, else the header.
Span place_of(const isa::Module& module, std::string_view line) {
  const SourceFile& source = *module.tree->source;
  for (const std::string_view marker : {", line ", " around line ", " at line "}) {
    const std::uint64_t number = leading_number(after(line, marker));
    if (number == 0) continue;
    Span span = source.line_span(static_cast<std::uint32_t>(number));
    span.begin += std::min<std::size_t>(source.text(span).find_first_not_of(" \t"), span.size());
    return span;
  }
  std::string_view previous;
  for (const std::string_view word : split(line, "' ")) {
    const bool is_name = previous == "entry" || previous == "function" || contains(line, fmt::format("'{}'", word));
    if (const isa::Function* function = is_name ? module.find_function(word) : nullptr)
      return module.syntax_of(*function).name;
    previous = word;
  }
  return module.tree->top_level.front().span;
}

const isa::Function* function_around(const isa::Module& module, Span span) {
  const auto owner = std::ranges::find_if(module.functions, [&](const isa::Function& function) {
    return module.syntax_of(function).span.contains(span.begin);
  });
  return owner == module.functions.end() ? nullptr : &*owner;
}

std::vector<Assembly::Warning> read_warnings(const isa::Module& module, std::string_view output) {
  constexpr std::array kLeftToRules{"Local memory used for function", "Registers are spilled to local memory",
                                    "cannot be statically determined"};
  std::vector<Assembly::Warning> warnings;
  for (const std::string_view line : split(output, "\r\n")) {
    // It calls some of the most telling ones information.
    const std::string_view info = after(line, " info    : ");
    const std::string_view message =
        info.starts_with("(C") || info.starts_with("Advisory") || info.starts_with("Potential Performance Loss")
            ? info
            : after(line, " warning : ");
    if (message.empty() || std::ranges::any_of(kLeftToRules, [&](const char* each) { return contains(message, each); }))
      continue;
    const Span span = place_of(module, line);
    warnings.push_back({span, function_around(module, span), std::string(message)});
  }
  return warnings;
}

std::vector<Diagnostic> read_errors(const isa::Module& module, std::string_view output) {
  Reporter reporter(*module.tree->source);
  for (const std::string_view line : split(output, "\r\n")) {
    const std::string_view message = after(line, contains(line, " error   : ") ? " error   : " : " fatal   : ");
    if (message.empty() || (contains(message, "aborted due to errors") && reporter.error_count() > 0)) continue;
    const Span span = place_of(module, line);
    const isa::Function* owner = function_around(module, span);
    reporter.set_function(owner == nullptr ? "" : owner->name);
    reporter.error(span, fmt::format("ptxas: {}", message));
  }
  return reporter.take();
}

void read_resources(std::string_view output, isa::Target gpu, Assembly& assembly) {
  Resources* current = nullptr;
  Resources* kernel = nullptr;
  const auto named = [&](std::string_view name) {
    Resources& resources = assembly.functions[std::string(name.substr(0, name.find('\'')))];
    resources.gpu = gpu.name();
    return &resources;
  };
  // A function is compiled once for each kernel that calls it. The worst copy counts.
  const auto raise = [](std::uint64_t& figure, std::uint64_t value) { figure = std::max(figure, value); };
  for (const std::string_view line : split(output, "\r\n")) {
    if (const std::string_view name = after(line, "Compiling entry function '"); !name.empty()) kernel = named(name);
    if (const std::string_view name = after(line, "Function properties for "); !name.empty()) current = named(name);
    if (const std::string_view name = after(line, "Local memory used for function '"); !name.empty()) {
      raise(named(name)->stack, leading_number(after(line, "size of stack frame: ")));
    }
    if (current != nullptr && contains(line, " bytes stack frame")) {
      raise(current->frame, number_before(line, " bytes stack frame"));
      raise(current->stack, current->frame);
      raise(current->spill_stores, number_before(line, " bytes spill stores"));
      raise(current->spill_loads, number_before(line, " bytes spill loads"));
    }
    if (kernel != nullptr && contains(line, ": Used ")) {
      raise(kernel->registers, number_before(line, " registers"));
      raise(kernel->shared, number_before(line, " bytes smem"));
    }
  }
}

void read_sass(const std::filesystem::path& cubin, const Options& options, Assembly& assembly) {
  const std::optional<std::filesystem::path> nvdisasm = find_toolkit_program("nvdisasm");
  if (!nvdisasm) return;
  const ProcessResult run = run_process({*nvdisasm, "--print-code", cubin}, options.ptxas_timeout);
  if (!run.succeeded()) return;
  Resources* current = nullptr;
  for (const std::string_view line : split(run.output, "\r\n")) {
    if (const std::string_view name = after(line, ".text."); line.starts_with(".text.")) {
      const auto found = assembly.functions.find(name.substr(0, name.find(':')));
      current = found == assembly.functions.end() ? nullptr : &found->second;
    } else if (current != nullptr && (contains(line, "*/") || line.ends_with(':'))) {
      current->sass += fmt::format("{}\n", line);
    }
  }
}

// ptxas does not say how many registers a .func takes.
void read_registers(const std::filesystem::path& cubin, const Options& options, Assembly& assembly) {
  const std::optional<std::filesystem::path> cuobjdump = find_toolkit_program("cuobjdump");
  if (!cuobjdump) return;
  const ProcessResult run = run_process({*cuobjdump, "--dump-resource-usage", cubin}, options.ptxas_timeout);
  auto current = assembly.functions.end();
  for (const std::string_view line : split(run.output, "\r\n")) {
    if (const std::string_view name = after(line, " Function "); !name.empty())
      current = assembly.functions.find(name.substr(0, name.find(':')));
    if (current != assembly.functions.end() && contains(line, " REG:"))
      current->second.registers = leading_number(after(line, " REG:"));
  }
}

// An sm_90 runs sm_90a code, but ptxas compiles that only when it is asked for sm_90a.
isa::Target arch_for(isa::Target code, isa::Target gpu) {
  return code.reach == isa::Target::Reach::Exact && code.runs_on(gpu) ? isa::Target{gpu.sm, code.reach} : gpu;
}

Assembly failed_assembly(const isa::Module& module, std::string why, bool is_too_old = false) {
  const SourceFile& source = *module.tree->source;
  Assembly assembly{.outcome = Assembly::Outcome::Failed, .is_too_old = is_too_old};
  assembly.diagnostics.push_back({.severity = Severity::Note,
                                  .rule = std::string(kPtxasFailed),
                                  .message = std::move(why),
                                  .file = source.name_at(module.tree->top_level.front().span),
                                  .place = source.place(module.tree->top_level.front().span),
                                  .help = "the file passed ptxlint's own checks; its resource figures are estimates"});
  return assembly;
}

}  // namespace

Usage usage_of(const isa::Module& module, const isa::Function& kernel, const Assembly& assembly) {
  const Resources& own = assembly.functions.find(kernel.name)->second;
  Usage usage{std::string(kernel.name), own.gpu, own.registers, own.stack, own.spill_stores, own.shared};
  for (const isa::Function* callee : module.reachable_functions(kernel)) {
    if (callee == &kernel || is_supplied_by_driver(callee->name)) continue;
    const auto found = assembly.functions.find(callee->name);
    const Resources& used = found == assembly.functions.end() ? Resources{} : found->second;
    usage.spills += used.spill_stores;
    if (!assembly.is_unlinked) continue;
    // The frames of two callees add up only if one calls the other.
    usage.is_estimate |= used.registers == 0 || (used.frame > 0 && usage.stack > own.frame);
    usage.registers = std::max(usage.registers, used.registers);
    usage.stack = std::max(usage.stack, own.frame + used.frame);
  }
  return usage;
}

std::vector<isa::Target> gpus_for(const isa::Module& module, const Options& options) {
  return options.gpus.empty() ? std::vector{module.platform.target} : options.gpus;
}

isa::Target compilable(isa::Target gpu) { return {gpu.sm == 101 ? 110 : std::max(gpu.sm, 75), gpu.reach}; }

Assembly assemble(const isa::Module& module, isa::Target gpu, const Options& options, bool disassembles) {
  const SourceFile& source = *module.tree->source;
  gpu = compilable(gpu);
  // A copy has no trailing NUL, a name that cannot pass for an option, and exactly the text that was checked.
  const TemporaryFolder folder;
  const std::filesystem::path cubin = folder.path() / "module.cubin";
  std::vector<std::string> command{*options.ptxas,
                                   "-arch=" + arch_for(module.platform.target, gpu).name(),
                                   "-v",
                                   "-warn-lmem-usage",
                                   folder.write("module.ptx", source.text()),
                                   "-o",
                                   cubin};
  std::ranges::copy(options.build.ptxas_options, std::back_inserter(command));
  if (std::ranges::count(command, "-c") == 0 && needs_linking(module)) command.emplace_back("-c");
  const ProcessResult run = run_process(command, options.ptxas_timeout);

  if (const std::string what = what_is_too_new(run, module, gpu); !what.empty())
    return failed_assembly(module, "this ptxas is too old for " + what, true);
  if (std::string failure = failure_of(run, options); !failure.empty())
    return failed_assembly(module, std::move(failure));
  if (!run.succeeded()) return {.outcome = Assembly::Outcome::Rejected, .diagnostics = read_errors(module, run.output)};

  Assembly assembly{.is_unlinked = std::ranges::count(command, "-c") > 0,
                    .warnings = read_warnings(module, run.output)};
  read_resources(run.output, gpu, assembly);
  // As when a wrapper hides its exit status.
  const auto is_kernel = [](const isa::Function& function) { return function.is_entry && function.is_defined; };
  if (assembly.functions.empty() && std::ranges::any_of(module.functions, is_kernel))
    return failed_assembly(module, "ptxas ended without compiling a kernel");
  if (assembly.is_unlinked && (options.records_usage || !options.config->budgets.empty()))
    read_registers(cubin, options, assembly);
  if (disassembles) read_sass(cubin, options, assembly);
  return assembly;
}

}  // namespace ptxkit::lint
