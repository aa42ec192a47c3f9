#include "reports/baseline_files.h"

#include "names.h"
#include "ptxkit/support/text.h"

namespace ptxkit::lint {
namespace {

namespace fs = std::filesystem;

// A PTX file goes by its path from the baseline. Binaries are built in many places and versions, so one goes by its
// name.
std::string stored_name(const FileResult& result, const fs::path& folder) {
  if (result.file == "-") return "<stdin>";
  if (result.kind != FileResult::Kind::Module)
    return printable(fs::absolute(result.file).lexically_normal().lexically_relative(folder).string());
  const std::string name = result.file.filename();
  const std::size_t version = name.find(".so.");
  return printable(version == std::string::npos ? name : name.substr(0, version + 3));
}

}  // namespace

BaselineFiles::BaselineFiles(std::span<const FileResult> results, const fs::path& baseline)
    : results_(results), folder_(fs::absolute(baseline).lexically_normal().parent_path()) {
  std::set<std::string> unchecked;
  for (const FileResult& each : results) {
    const std::string& name = names_.emplace_back(stored_name(each, folder_));
    (each.result.rules_ran ? linted_ : unchecked).insert(name);
    if (each.result.ptxas_broke || each.result.ptxas_was_too_old) lacking_ptxas_.insert(name);
  }
  for (const std::string& name : unchecked) linted_.erase(name);
}

bool BaselineFiles::is_missing(const std::string& file) {
  const auto [known, is_new] = is_missing_.try_emplace(file);
  std::error_code ignored;
  if (is_new) known->second = !fs::exists(folder_ / file, ignored);
  return known->second;
}

bool BaselineFiles::is_accounted_for(const std::string& file) {
  return (linted_.contains(file) && !lacking_ptxas_.contains(file)) || (file.ends_with(".ptx") && is_missing(file));
}

bool BaselineFiles::may_have_lost(const std::string& file) { return linted_.contains(file) || is_missing(file); }

bool BaselineFiles::still_has(const std::string& file, const std::string& function, const std::string& parameters) {
  if (!files_by_signature_) {
    auto& found = files_by_signature_.emplace();
    for (std::size_t at = 0; at < results_.size(); ++at) {
      for (const std::string& symbol : results_[at].functions)
        found[printable(stable_name(symbol)) + printable(stable_parameters(symbol))].insert(names_[at]);
    }
  }
  const auto found = files_by_signature_->find(function + parameters);
  return found != files_by_signature_->end() && (!linted_.contains(file) || found->second.contains(file));
}

}  // namespace ptxkit::lint
