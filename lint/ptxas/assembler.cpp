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

// Why ptxas gave no verdict on the file, or nothing if it did.
std::string failure_of(const ProcessResult& run, const isa::Module& module, isa::Target gpu, const Options& options) {
  switch (run.end) {
    case End::NotStarted:
      return fmt::format("ptxas could not be started: {}", std::generic_category().message(run.code));
    case End::TimedOut:
      return fmt::format("ptxas timed out after {:g} s", std::chrono::duration<double>(options.ptxas_timeout).count());
    case End::Signalled: return fmt::format("ptxas crashed: {}", strsignal(run.code));
    case End::Exited: break;
  }
  if (run.code == 0) return {};
  if (contains(run.output, "Unsupported .version")) {
    return fmt::format("this ptxas is too old for .version {}", module.platform.version.name());
  }
  if (contains(run.output, "is not defined for option") || contains(run.output, "Unsupported .target")) {
    return fmt::format("this ptxas does not know {}", gpu.name());
  }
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
  if (const std::uint64_t number = leading_number(after(line, ", line ")); number != 0) {
    Span span = source.line_span(static_cast<std::uint32_t>(number));
    span.begin += std::min<std::size_t>(source.text(span).find_first_not_of(" \t"), span.size());
    return span;
  }
  for (const std::string_view word : split(line, "' ")) {
    const isa::Function* function = module.find_function(word);
    if (function != nullptr && contains(line, fmt::format("'{}'", word))) return module.syntax_of(*function).name;
  }
  return module.tree->top_level.front().span;
}

std::vector<Diagnostic> read_errors(const isa::Module& module, std::string_view output) {
  Reporter reporter(*module.tree->source);
  for (const std::string_view line : split(output, "\r\n")) {
    const std::string_view message = after(line, contains(line, " error   : ") ? " error   : " : " fatal   : ");
    if (message.empty() || (contains(message, "aborted due to errors") && reporter.error_count() > 0)) continue;
    const Span span = place_of(module, line);
    const auto owner = std::ranges::find_if(module.functions, [&](const isa::Function& function) {
      return module.syntax_of(function).span.contains(span.begin);
    });
    reporter.set_function(owner == module.functions.end() ? "" : owner->name);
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
  std::vector<std::string> command{
      *options.ptxas, "-arch=" + gpu.name(), "-v", "-warn-lmem-usage", folder.write("module.ptx", source.text()), "-o",
      cubin};
  std::ranges::copy(options.build.ptxas_options, std::back_inserter(command));
  if (std::ranges::count(command, "-c") == 0 && needs_linking(module)) command.emplace_back("-c");
  const ProcessResult run = run_process(command, options.ptxas_timeout);

  Assembly assembly;
  if (std::string failure = failure_of(run, module, gpu, options); !failure.empty()) {
    assembly.outcome = Assembly::Outcome::Failed;
    assembly.diagnostics.push_back(
        {.severity = Severity::Note,
         .rule = std::string(kPtxasFailed),
         .message = std::move(failure),
         .file = source.name(),
         .place = source.place(module.tree->top_level.front().span),
         .help = "the file passed ptxlint's own checks; its resource figures are estimates"});
  } else if (!run.succeeded()) {
    assembly.outcome = Assembly::Outcome::Rejected;
    assembly.diagnostics = read_errors(module, run.output);
  } else {
    read_resources(run.output, gpu, assembly);
    assembly.is_unlinked = std::ranges::count(command, "-c") > 0;
    if (assembly.is_unlinked && (options.records_usage || !options.config->budgets.empty()))
      read_registers(cubin, options, assembly);
    if (disassembles) read_sass(cubin, options, assembly);
  }
  return assembly;
}

}  // namespace ptxkit::lint
