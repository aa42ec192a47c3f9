// The resources that a baseline records, and how they have changed.
#include <algorithm>

#include "names.h"
#include "ptxkit/support/text.h"
#include "reports/baseline_files.h"

namespace ptxkit::lint {

// Overloads, and one kernel in several modules, have one name. The worst figures stand for all.
std::vector<Baseline::Kernel> kernels_of(std::span<const FileResult> results, const BaselineFiles& files) {
  std::map<std::tuple<std::string, std::string, std::string>, Usage> worst;
  for (std::size_t at = 0; at < results.size(); ++at) {
    for (Usage usage : results[at].result.usage) {
      usage.kernel = printable(stable_name(usage.kernel));
      Usage& kept = worst.try_emplace({files.name_of(at), usage.kernel, usage.gpu}, usage).first->second;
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

Comparison compare_kernels(const Baseline& baseline, std::span<const FileResult> results, BaselineFiles& files) {
  std::multimap<std::pair<std::string, std::string>, const Baseline::Kernel*> unpaired;
  for (const Baseline::Kernel& kernel : baseline.kernels)
    unpaired.insert({{kernel.usage.kernel, kernel.usage.gpu}, &kernel});

  Comparison comparison;
  std::vector<Comparison::Change>& changes = comparison.changes;
  for (Baseline::Kernel& kernel : kernels_of(results, files))
    changes.push_back({std::move(kernel.file), {}, std::move(kernel.usage)});
  for (const bool may_move : {false, true}) {
    for (Comparison::Change& change : changes) {
      if (change.before) continue;
      const auto [first, last] = unpaired.equal_range({change.after->kernel, change.after->gpu});
      const auto before = std::find_if(first, last, [&](const auto& each) {
        return may_move ? files.may_have_lost(each.second->file) : each.second->file == change.file;
      });
      if (before == last) continue;
      change.before = before->second->usage;
      comparison.mixes_estimates |= change.before->is_estimate != change.after->is_estimate;
      unpaired.erase(before);
    }
  }
  std::erase_if(changes, [](const Comparison::Change& each) {
    const auto differs = [&](const Measure& measure) { return measure.differs(*each.before, *each.after); };
    return each.before && std::ranges::none_of(kMeasures, differs);
  });
  for (const auto& [key, kernel] : unpaired) {
    if (files.is_accounted_for(kernel->file)) changes.push_back({kernel->file, kernel->usage});
  }
  return comparison;
}

}  // namespace ptxkit::lint
