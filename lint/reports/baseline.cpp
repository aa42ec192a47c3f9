#include "ptxkit/lint/baseline.h"

#include <algorithm>
#include <map>
#include <set>

#include "names.h"
#include "ptxkit/diagnostics/text.h"
#include "ptxkit/lint/rules.h"

namespace ptxkit::lint {
namespace {

namespace fs = std::filesystem;

fs::path folder_of(const Baseline& baseline) { return fs::absolute(baseline.path).lexically_normal().parent_path(); }

// A PTX file goes by its path from the baseline. Binaries are built in many places and versions, so one goes by its
// name.
std::string stored_name(const FileResult& result, const fs::path& folder) {
  if (result.file == "-") return "<stdin>";
  if (!result.is_in_binary)
    return printable(fs::absolute(result.file).lexically_normal().lexically_relative(folder).string());
  const std::string name = result.file.filename();
  const std::size_t version = name.find(".so.");
  return printable(version == std::string::npos ? name : name.substr(0, version + 3));
}

bool can_be_accepted(const Diagnostic& diagnostic) {
  const Rule* rule = find_rule(diagnostic.rule);
  return rule != nullptr && !rule->is_informational;
}

Baseline::Finding stored_form(const std::string& file, const Diagnostic& diagnostic) {
  detail::Identity identity = diagnostic.identity;
  identity.subject = printable(identity.subject);
  return {file, printable(stable_name(diagnostic.function)), diagnostic.rule, std::move(identity)};
}

auto kind_of(const Baseline::Finding& finding) {
  return std::tuple(finding.function, finding.rule, finding.identity.subject);
}

// Overloads, and one kernel in several modules, have one name. The worst figures stand for all.
std::vector<Baseline::Kernel> kernels_of(std::span<const FileResult> results, const fs::path& folder) {
  std::map<std::tuple<std::string, std::string, std::string>, Usage> worst;
  for (const FileResult& result : results) {
    const std::string file = stored_name(result, folder);
    for (Usage usage : result.result.usage) {
      usage.kernel = printable(stable_name(usage.kernel));
      Usage& kept = worst.try_emplace({file, usage.kernel, usage.gpu}, usage).first->second;
      for (const Measure& measure : kMeasures)
        kept.*measure.amount = std::max(kept.*measure.amount, usage.*measure.amount);
      kept.is_estimate |= usage.is_estimate;
    }
  }
  std::vector<Baseline::Kernel> kernels;
  kernels.reserve(worst.size());
  for (auto& [key, usage] : worst) kernels.push_back({std::get<0>(key), std::move(usage)});
  return kernels;
}

// Which of a baseline's files this run speaks for.
class LintedFiles {
 public:
  LintedFiles(std::span<const FileResult> results, fs::path folder) : folder_(std::move(folder)) {
    std::set<std::string> broken;
    for (const FileResult& result : results) {
      const std::string& name = names_.emplace_back(stored_name(result, folder_));
      (result.result.rules_ran ? linted_ : broken).insert(name);
    }
    for (const std::string& name : broken) linted_.erase(name);
  }

  [[nodiscard]] const std::string& name_of(std::size_t result) const { return names_[result]; }
  [[nodiscard]] bool has(const std::string& file) const { return linted_.contains(file); }
  // Whether what the file held may now be in another.
  [[nodiscard]] bool may_have_lost(const std::string& file) const {
    std::error_code ignored;
    return has(file) || !fs::exists(folder_ / file, ignored);
  }

 private:
  fs::path folder_;
  std::vector<std::string> names_;
  std::set<std::string> linted_;
};

// Pairs findings with a baseline's entries. An entry serves one file, and once in each module of that file.
class Matcher {
 public:
  Matcher(const Baseline& baseline, const LintedFiles& files) : files_(files) {
    for (const Baseline::Finding& entry : baseline.findings) slots_[kind_of(entry)].push_back({&entry});
  }

  bool take(const Baseline::Finding& found, std::size_t module, bool may_move, bool needs_neighbours) {
    const auto alike = slots_.find(kind_of(found));
    if (alike == slots_.end()) return false;
    for (Slot& slot : alike->second) {
      const Baseline::Finding& entry = *slot.entry;
      if (found.identity.amount > entry.identity.amount || slot.modules.contains(module)) continue;
      if (needs_neighbours && found.identity.neighbours != entry.identity.neighbours) continue;
      const bool is_free = slot.modules.empty()
                               ? entry.file == found.file || (may_move && files_.may_have_lost(entry.file))
                               : files_.name_of(*slot.modules.begin()) == found.file;
      if (!is_free) continue;
      slot.modules.insert(module);
      return true;
    }
    return false;
  }

  [[nodiscard]] std::size_t count_gone() const {
    std::size_t gone = 0;
    for (const auto& [kind, slots] : slots_)
      gone += std::ranges::count_if(
          slots, [&](const Slot& slot) { return slot.modules.empty() && files_.has(slot.entry->file); });
    return gone;
  }

 private:
  struct Slot {
    const Baseline::Finding* entry;
    std::set<std::size_t> modules;
  };

  const LintedFiles& files_;
  std::map<decltype(kind_of({})), std::vector<Slot>> slots_;
};

bool takes_the_same(const Usage& a, const Usage& b) {
  return std::ranges::none_of(kMeasures, [&](const Measure& measure) { return measure.differs(a, b); });
}

std::vector<Comparison::Change> pair_kernels(const Baseline& baseline, std::vector<Baseline::Kernel> now,
                                             const LintedFiles& files) {
  std::multimap<std::pair<std::string, std::string>, const Baseline::Kernel*> unpaired;
  for (const Baseline::Kernel& kernel : baseline.kernels)
    unpaired.insert({{kernel.usage.kernel, kernel.usage.gpu}, &kernel});

  std::vector<Comparison::Change> changes;
  changes.reserve(now.size());
  for (Baseline::Kernel& kernel : now) changes.push_back({std::move(kernel.file), {}, std::move(kernel.usage)});
  for (const bool may_move : {false, true}) {
    for (Comparison::Change& change : changes) {
      const auto [first, last] = unpaired.equal_range({change.after->kernel, change.after->gpu});
      const auto before = std::find_if(first, last, [&](const auto& each) {
        return may_move ? files.may_have_lost(each.second->file) : each.second->file == change.file;
      });
      if (change.before || before == last) continue;
      change.before = before->second->usage;
      unpaired.erase(before);
    }
  }
  for (const auto& [key, kernel] : unpaired) {
    if (files.has(kernel->file)) changes.push_back({kernel->file, kernel->usage});
  }
  return changes;
}

}  // namespace

Baseline baseline_of(std::span<const FileResult> results, const fs::path& path) {
  Baseline baseline{path};
  const fs::path folder = folder_of(baseline);
  // The modules of a binary repeat each other, one for each GPU. Of each kind, the module with the most counts.
  using Kinds = std::map<std::pair<std::string, decltype(kind_of({}))>, std::vector<Baseline::Finding>>;
  Kinds most;
  for (const FileResult& result : results) {
    const std::string file = stored_name(result, folder);
    Kinds own;
    for (const Diagnostic& diagnostic : result.result.diagnostics) {
      if (!can_be_accepted(diagnostic)) continue;
      const Baseline::Finding finding = stored_form(file, diagnostic);
      own[{file, kind_of(finding)}].push_back(finding);
    }
    for (auto& [kind, findings] : own) {
      const auto order = [](const Baseline::Finding& each) {
        return std::tie(each.identity.amount, each.identity.neighbours);
      };
      std::ranges::sort(findings, std::greater{}, order);
      std::vector<Baseline::Finding>& kept = most[kind];
      for (std::size_t at = 0; at < findings.size(); ++at) {
        if (at == kept.size()) kept.push_back(findings[at]);
        kept[at].identity.amount = std::max(kept[at].identity.amount, findings[at].identity.amount);
      }
    }
  }
  for (auto& [kind, findings] : most) std::ranges::move(findings, std::back_inserter(baseline.findings));
  baseline.kernels = kernels_of(results, folder);
  return baseline;
}

Comparison subtract(const Baseline& baseline, std::span<FileResult> results) {
  const LintedFiles files(results, folder_of(baseline));
  Matcher matcher(baseline, files);
  Comparison comparison{.changes = pair_kernels(baseline, kernels_of(results, folder_of(baseline)), files)};
  std::erase_if(comparison.changes, [&](const Comparison::Change& each) {
    if (!each.before || !each.after) return false;
    comparison.mixes_estimates |= each.before->is_estimate != each.after->is_estimate;
    return takes_the_same(*each.before, *each.after);
  });
  // The surest pairs are made first, so that among findings that look alike it is the new one that is left.
  for (const auto& [may_move, needs_neighbours] :
       {std::pair{false, true}, {false, false}, {true, true}, {true, false}}) {
    for (std::size_t at = 0; at < results.size(); ++at) {
      const auto is_known = [&, moves = may_move, needs = needs_neighbours](const Diagnostic& each) {
        return can_be_accepted(each) && matcher.take(stored_form(files.name_of(at), each), at, moves, needs);
      };
      comparison.known += std::erase_if(results[at].result.diagnostics, is_known);
    }
  }
  comparison.gone = matcher.count_gone();
  return comparison;
}

}  // namespace ptxkit::lint
