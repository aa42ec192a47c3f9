#include "runner/static_checks.h"

#include <fmt/ranges.h>

#include "blocks/mnemonics.h"
#include "ptxkit/lint/assembler.h"
#include "ptxkit/support/text.h"

namespace ptxkit::harness {
namespace {

using Functions = std::vector<const isa::Function*>;

Functions scope_of(const isa::Module& module, const isa::Function* kernel) {
  if (kernel != nullptr) return module.reachable_functions(*kernel);
  Functions all;
  for (const isa::Function& function : module.functions) all.push_back(&function);
  return all;
}

Verdict check_counts(const Structure& structure, std::span<const std::string_view> mnemonics) {
  std::vector<std::string> wrong;
  for (const Structure::Count& count : structure.counts) {
    const std::uint64_t found =
        std::ranges::count_if(mnemonics, [&](std::string_view each) { return is_instance_of(count.mnemonic, each); });
    if (found < count.least || found > count.most)
      wrong.push_back(fmt::format("{}: expected {}, found {}", count.mnemonic, count.wanted, found));
  }
  return wrong.empty() ? Verdict{} : failed(fmt::format("{}", fmt::join(wrong, "; ")));
}

Verdict check_sass(const TestFile& file, const Functions& scope, const Structure& structure) {
  for (const std::string_view program : {"ptxas", "nvdisasm"}) {
    if (!lint::find_toolkit_program(program)) return skipped(fmt::format("{} was not found", program));
  }
  const lint::Assembly& assembly = file.assembly_for(structure.gpu.value_or(file.checked.module.platform.target));
  if (assembly.outcome == lint::Assembly::Outcome::Failed) {
    // One that is too old is as good as missing. One that broke must not let the run pass.
    const std::string& cause = assembly.diagnostics.front().message;
    return assembly.is_too_old ? skipped(cause) : failed(cause);
  }
  if (assembly.outcome == lint::Assembly::Outcome::Rejected)
    return failed("ptxas rejects the file", assembly.diagnostics);

  static const RE2 instruction(R"(/\*[0-9a-f]+\*/\s+(?:@\S+\s+)?([\w.]+))");
  std::vector<std::string_view> mnemonics;
  for (const isa::Function* function : scope) {
    const auto found = assembly.functions.find(function->name);
    if (found == assembly.functions.end()) continue;
    for (re2::StringPiece rest = found->second.sass, mnemonic; RE2::FindAndConsume(&rest, instruction, &mnemonic);) {
      mnemonics.emplace_back(mnemonic.data(), mnemonic.size());
    }
  }
  return mnemonics.empty() ? failed("nvdisasm showed no code") : check_counts(structure, mnemonics);
}

Verdict expect_among(std::span<const Diagnostic> diagnostics, const Pattern& pattern, std::string_view noun) {
  if (std::ranges::any_of(diagnostics, [&](const Diagnostic& each) { return pattern.matches(each); })) return {};
  return failed(fmt::format("no {} matches {}; the file has {}", noun, quote(pattern.regex->pattern()),
                            counted(diagnostics.size(), noun)),
                diagnostics);
}

}  // namespace

Verdict check_structure(const TestFile& file, const isa::Function* kernel, const Structure& structure) {
  const isa::Module& module = file.checked.module;
  const Functions scope = scope_of(module, kernel);
  if (structure.is_of_sass) return check_sass(file, scope, structure);
  std::vector<std::string_view> mnemonics;
  for (const isa::Function* function : scope) {
    for (const isa::Instruction& instruction : module.body(*function))
      mnemonics.push_back(instruction.signature->mnemonic);
  }
  return check_counts(structure, mnemonics);
}

Verdict check_warning(const TestFile& file, const Pattern& pattern) {
  return expect_among(file.findings(), pattern, "finding");
}

Verdict check_rejection(const TestFile& file, const Pattern& pattern) {
  try {
    return failed(fmt::format("the file passes verification, but an error that matches {} was expected",
                              quote(pattern.regex->pattern())),
                  file.verify(true).diagnostics());
  } catch (const VerifyError& error) {
    std::vector<Diagnostic> errors = error.diagnostics();
    std::erase_if(errors, [](const Diagnostic& each) { return each.severity != Severity::Error; });
    return expect_among(errors, pattern, "error");
  }
}

}  // namespace ptxkit::harness
