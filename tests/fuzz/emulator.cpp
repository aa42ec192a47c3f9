#include <algorithm>
#include <cstring>
#include <optional>

#include "fuzz/places.h"
#include "ptxkit/diagnostics/limit.h"
#include "ptxkit/emulator/machine.h"
#include "ptxkit/isa/check.h"
#include "ptxkit/parser/parse.h"

namespace ptxkit::fuzz {
namespace {

using Memory = std::vector<std::uint32_t>;

constexpr std::uint64_t kMostSteps = 300;
// Larger variables would only show how fast the host clears memory.
constexpr std::uint64_t kLargestVariable = 1 << 16;
constexpr std::size_t kWordsOfAnArray = 1024;
constexpr std::size_t kMostKernels = 12;

struct Input {
  explicit Input(std::string_view text) : source("input", std::string(text)) {}

  bool is_runnable() {
    const auto is_large = [](const isa::Variable& each) { return each.size + each.alignment > kLargestVariable; };
    return reporter.take().empty() && std::ranges::none_of(module.variables, is_large);
  }

  SourceFile source;
  Reporter reporter{source};
  syntax::Tree tree = syntax::parse(reporter);
  isa::Module module = isa::check(tree, reporter);
};

// A parameter of 8 bytes points at an array of small numbers, and any other is a small number.
// Returns what the kernel leaves in the array, or nothing if it faults.
std::optional<Memory> run_kernel(emulator::Machine& machine, const isa::Module& module, const isa::Function& kernel,
                                 std::size_t choice) {
  Memory memory(kWordsOfAnArray);
  for (std::size_t at = 0; at < memory.size(); ++at) memory[at] = at * 7 % 32;
  const std::uint64_t array = machine.allocate(std::span(memory).size_bytes());
  machine.write(array, std::as_bytes(std::span(memory)));

  std::vector<std::vector<std::uint64_t>> values;
  for (const isa::Operand& name : slice(module.operands, kernel.parameters)) {
    const std::uint64_t size = module.variables[name.id].size;
    values.emplace_back(size / 8 + 1, size == 8 ? array : std::array{0U, 1U, 4U, 16U}[choice / 3 % 4]);
  }
  std::vector<const void*> arguments(values.size());
  std::ranges::transform(values, arguments.begin(), [](const auto& value) { return value.data(); });
  const auto shapes = std::to_array<emulator::LaunchShape>(
      {{{1, 1, 1}, {32, 1, 1}, 256}, {{1, 1, 1}, {64, 1, 1}, 0}, {{2, 1, 1}, {5, 7, 1}, 1024}});
  try {
    machine.launch(*machine.load(module), kernel, shapes[choice % 3], arguments);
  } catch (const KernelFault& fault) {
    require(fault.diagnostics().size() == 1, "a fault has one report");
    require_sound(*module.tree->source, fault.diagnostics());
    return std::nullopt;
  } catch (const LimitExceeded&) {
    return std::nullopt;
  }
  machine.read(array, std::as_writable_bytes(std::span(memory)));
  return memory;
}

}  // namespace

bool is_runnable(std::string_view input) { return Input(input).is_runnable(); }

void try_emulator(std::string_view input) {
  Input checked(input);
  if (!checked.is_runnable()) return;
  const isa::Module& module = checked.module;

  CpuOptions options{.max_steps = kMostSteps, .threads = 1, .print = [](std::string_view) {}};
  emulator::Machine sanitized(options);
  options.sanitize = false;
  options.on_counters = [](const Counters&) {};
  emulator::Machine counted(options);
  std::size_t kernels = 0;
  for (const isa::Function& kernel : module.functions) {
    if (!kernel.is_entry || !kernel.is_defined || ++kernels > kMostKernels) continue;
    const std::optional<Memory> left = run_kernel(sanitized, module, kernel, input.size() + kernels);
    const std::optional<Memory> right = run_kernel(counted, module, kernel, input.size() + kernels);
    require(!left || left == right, "what passes the sanitizer gives the same results without it");
  }
}

}  // namespace ptxkit::fuzz
