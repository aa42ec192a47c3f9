#pragma once

#include <atomic>
#include <chrono>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "ptxkit/isa/module.h"
#include "ptxkit/lint/config.h"
#include "ptxkit/preprocessor/expand.h"

namespace ptxkit::lint {

/// The rule that says that ptxas could not do its part, which is no fault of the file's.
inline constexpr std::string_view kPtxasFailed = "ptxas-failed";
/// The rule of a mistake in a `// ptxlint:` comment.
inline constexpr std::string_view kInvalidLintComment = "invalid-lint-comment";

/// What a binary records of how its PTX is to be compiled.
struct Build {
  std::vector<std::string> ptxas_options;
  std::vector<LevelSetting> levels;  ///< Other defaults that follow from them.
  std::optional<std::uint32_t> max_registers;
};

struct Options {
  std::vector<LevelSetting> levels;  ///< Applied in order, after `config`. Comments in the file come after them.
  std::vector<isa::Target> gpus;     ///< Empty for the file's own target.
  std::optional<std::filesystem::path> ptxas;
  std::chrono::milliseconds ptxas_timeout = std::chrono::minutes(10);
  bool must_stand_alone = false;  ///< Nothing will be linked, so an unresolved .extern is an error at any level.
  bool records_usage = false;
  std::size_t most_findings = 8;  ///< Of one rule in one function. Further ones mostly have the same cause.
  std::shared_ptr<const Config> config = std::make_shared<Config>();
  Build build;
  Extras extras;      ///< Besides those of `config`.
  unsigned jobs = 1;  ///< Threads that analyse the module's functions. The result does not depend on it.
  const std::atomic<bool>* stop = nullptr;  ///< Once it is set, the rules end early, and the result is of no use.
  std::filesystem::path stdin_name = {};    ///< The file that standard input stands for.
};

/// A file with its tree and module, which point into it and each other. It never moves.
class CheckedFile {
 public:
  explicit CheckedFile(preprocessor::Expanded file, std::span<const isa::Target> gpus = {});
  /// Expands a file that asks for it.
  explicit CheckedFile(SourceFile file, std::span<const isa::Target> gpus = {})
      : CheckedFile(preprocessor::expand(std::move(file)), gpus) {}
  CheckedFile(const CheckedFile&) = delete;
  CheckedFile& operator=(const CheckedFile&) = delete;

  SourceFile source;
  syntax::Tree tree;
  isa::Module module;
  std::vector<Diagnostic> errors;
};

struct Result {
  std::vector<Diagnostic> diagnostics;  ///< In source order.
  bool ptxas_took_part = false;
  bool rules_ran = false;    ///< On every function.
  bool ptxas_broke = false;  ///< For some GPU it crashed, was killed or timed out.
  bool ptxas_was_too_old = false;
  std::vector<Usage> usage;  ///< Of each kernel on each GPU, if it was asked for.
  std::set<std::uint32_t>
      used_tables;  ///< By line: the budgets that applied, and overrides that may have allowed something.
};

/// The file's errors, and the findings in the functions that have none. Throws an Error for a bad level setting.
Result lint(const CheckedFile& file, const Options& options);

/// Throws the Error that `lint` would for these settings.
void validate(std::span<const LevelSetting> levels);

/// A program of the CUDA toolkit: in PTXKIT_CUDA_BIN, on the PATH, or under CUDA_HOME, CUDA_PATH or /usr/local/cuda.
std::optional<std::filesystem::path> find_toolkit_program(std::string_view name);

/// The control-flow graphs of a module's functions, for Graphviz.
std::string control_flow_graphviz(const isa::Module& module);

enum class EventFormat : std::uint8_t { Text, Graphviz };

/// How the threads of a module's kernels wait for each other, as the rules see it.
std::string describe_events(const isa::Module& module, const Options& options, EventFormat format);

}  // namespace ptxkit::lint
