#include "ptxkit/lint/baseline_policy.h"

#include <fmt/format.h>

#include <algorithm>

#include "ptxkit/binaries/binary.h"
#include "reports/baseline_files.h"

namespace ptxkit::lint {
namespace {

namespace fs = std::filesystem;

// A file for which ptxas is too old, though the baseline at `path` has its exact figures.
std::optional<std::string> file_losing_figures(const fs::path& path, std::span<const FileResult> results) {
  const BaselineFiles files(results, path);
  std::set<std::string> estimated;
  for (std::size_t at = 0; at < results.size(); ++at) {
    if (results[at].result.ptxas_was_too_old) estimated.insert(files.name_of(at));
  }
  if (estimated.empty() || !fs::is_regular_file(path)) return std::nullopt;
  // A binary may have one kernel for a GPU that ptxas knows, and for one that it does not.
  std::set<std::pair<std::string, std::string>> still_exact;
  for (const Baseline::Kernel& kernel : kernels_of(results, files)) {
    if (!kernel.usage.is_estimate) still_exact.emplace(kernel.file, kernel.usage.gpu);
  }
  try {
    for (const Baseline::Kernel& old : read_baseline(path).kernels) {
      if (!old.usage.is_estimate && estimated.contains(old.file) && !still_exact.contains({old.file, old.usage.gpu}))
        return old.file;
    }
  } catch (const Error&) {
    // It is empty, or has a merge conflict, which writing it anew is the way to mend.
  }
  return std::nullopt;
}

std::string reason_to_refuse(const fs::path& path, std::span<const FileResult> results, bool found_all_inputs) {
  const auto was_checked = [](const FileResult& each) {
    return each.result.rules_ran || each.kind == FileResult::Kind::Excluded;
  };
  if (!found_all_inputs || !std::ranges::all_of(results, was_checked)) return "not every input could be checked";
  for (const FileResult& each : results) {
    if (each.result.ptxas_broke) return fmt::format("ptxas failed on {}", each.file.string());
  }
  if (const std::optional<std::string> file = file_losing_figures(path, results))
    return fmt::format("it has exact figures of {}, for which this ptxas is too old", *file);
  return {};
}

}  // namespace

BaselinePolicy::BaselinePolicy(const fs::path& judge, fs::path record, std::span<const fs::path> inputs)
    : record_path_(std::move(record)) {
  // That is what a forgotten name looks like.
  if (record_path_.extension() == ".ptx" || record_path_ == "-" || binaries::is_binary(record_path_))
    throw Error(fmt::format("--write-baseline would overwrite {}; name a .json file", record_path_.string()));
  if (!record_path_.empty()) check_output(record_path_, kBaselineFile, inputs);
  if (!judge.empty()) judge_ = read_baseline(judge);
}

void BaselinePolicy::adjust(Options& options, bool shows_resources) const {
  options.records_usage = !record_path_.empty() || (judge_ && shows_resources);
  // Or else mending one finding would bring the next to light, as a new one.
  if (judge_ || !record_path_.empty()) options.most_findings = SIZE_MAX;
}

std::optional<Comparison> BaselinePolicy::apply(std::span<FileResult> results, bool found_all_inputs) {
  if (!record_path_.empty()) {
    record_ = baseline_of(results, record_path_);
    if (const std::string reason = reason_to_refuse(record_path_, results, found_all_inputs); !reason.empty())
      refusal_ = fmt::format("{} was not written, because {}", record_path_.string(), reason);
  }
  if (judge_) return subtract(*judge_, results);
  return record_ ? std::optional(subtract(*record_, results)) : std::nullopt;
}

const Baseline* BaselinePolicy::save() const {
  if (!record_ || !refusal_.empty()) return nullptr;
  write_baseline(*record_);
  return &*record_;
}

}  // namespace ptxkit::lint
