// The resources that a baseline records, and how they have changed.
#include <algorithm>

#include "names.h"
#include "ptxkit/support/text.h"
#include "reports/baseline_files.h"

namespace ptxkit::lint {
namespace {

using KernelPairs = std::vector<std::pair<const Baseline::Kernel*, const Baseline::Kernel*>>;

// Pairs each kernel that has no partner yet with one of `unpaired`, and removes that.
void pair_kernels(KernelPairs& pairs, std::set<const Baseline::Kernel*>& unpaired, bool may_move, bool needs_parameters,
                  BaselineFiles& files) {
  using Key = std::array<std::string_view, 4>;
  const auto key_of = [&](const Baseline::Kernel& kernel) {
    return Key{kernel.usage.kernel, kernel.usage.gpu, may_move ? std::string_view() : kernel.file,
               needs_parameters ? kernel.parameters : std::string_view()};
  };
  std::multimap<Key, const Baseline::Kernel*> candidates;
  for (const Baseline::Kernel* kernel : unpaired) {
    if (!may_move || files.may_have_lost(kernel->file)) candidates.emplace(key_of(*kernel), kernel);
  }
  for (auto& [before, after] : pairs) {
    const auto found = before != nullptr ? candidates.end() : candidates.lower_bound(key_of(*after));
    if (found == candidates.end() || found->first != key_of(*after)) continue;
    before = found->second;
    unpaired.erase(before);
    candidates.erase(found);
  }
}

// The names whose entries stand for all their overloads.
std::set<std::string> merged_names(const Baseline& baseline) {
  std::set<std::string> names;
  for (const Baseline::Kernel& kernel : baseline.kernels) names.insert(kernel.usage.kernel);
  for (const Baseline::Kernel& kernel : baseline.kernels) {
    if (!kernel.parameters.empty()) names.erase(kernel.usage.kernel);
  }
  return names;
}

}  // namespace

// Several modules of a binary may have one kernel. The worst figures stand for all.
std::vector<Baseline::Kernel> kernels_of(std::span<const FileResult> results, const BaselineFiles& files,
                                         const std::set<std::string>& merged) {
  std::map<std::array<std::string, 4>, Usage> worst;
  for (std::size_t at = 0; at < results.size(); ++at) {
    for (Usage usage : results[at].result.usage) {
      const std::string parameters = printable(stable_parameters(usage.kernel));
      usage.kernel = printable(stable_name(usage.kernel));
      const std::array<std::string, 4> key{files.name_of(at), usage.kernel,
                                           merged.contains(usage.kernel) ? "" : parameters, usage.gpu};
      Usage& kept = worst.try_emplace(key, usage).first->second;
      for (const Measure& measure : kMeasures)
        kept.*measure.amount = std::max(kept.*measure.amount, usage.*measure.amount);
      kept.is_estimate |= usage.is_estimate;
    }
  }
  std::vector<Baseline::Kernel> kernels;
  kernels.reserve(worst.size());
  for (auto& [key, usage] : worst) kernels.push_back({key[0], std::move(usage), key[2]});
  return kernels;
}

Comparison compare_kernels(const Baseline& baseline, std::span<const FileResult> results, BaselineFiles& files) {
  const std::vector<Baseline::Kernel> kernels = kernels_of(results, files, merged_names(baseline));
  std::set<const Baseline::Kernel*> unpaired;
  for (const Baseline::Kernel& kernel : baseline.kernels) unpaired.insert(&kernel);
  KernelPairs pairs;
  for (const Baseline::Kernel& kernel : kernels) pairs.emplace_back(nullptr, &kernel);
  for (const bool needs_parameters : {true, false}) {
    for (const bool may_move : {false, true}) pair_kernels(pairs, unpaired, may_move, needs_parameters, files);
  }
  for (const Baseline::Kernel* kernel : unpaired) {
    if (files.is_accounted_for(kernel->file)) pairs.emplace_back(kernel, nullptr);
  }

  std::map<std::string_view, std::set<std::string_view>> overloads;
  for (const auto& [before, after] : pairs) {
    const Baseline::Kernel& kernel = after != nullptr ? *after : *before;
    overloads[kernel.usage.kernel].insert(kernel.parameters);
  }
  const auto shown = [&](const Baseline::Kernel* kernel) -> std::optional<Usage> {
    if (kernel == nullptr) return std::nullopt;
    Usage usage = kernel->usage;
    if (overloads[kernel->usage.kernel].size() > 1) usage.kernel += kernel->parameters;
    return usage;
  };
  Comparison comparison;
  std::vector<Comparison::Change>& changes = comparison.changes;
  for (const auto& [before, after] : pairs) {
    changes.push_back({(after != nullptr ? after : before)->file, shown(before), shown(after)});
    comparison.mixes_estimates |=
        before != nullptr && after != nullptr && before->usage.is_estimate != after->usage.is_estimate;
  }
  std::erase_if(changes, [](const Comparison::Change& each) {
    const auto differs = [&](const Measure& measure) { return measure.differs(*each.before, *each.after); };
    return each.before && each.after && std::ranges::none_of(kMeasures, differs);
  });
  return comparison;
}

}  // namespace ptxkit::lint
