// Which findings a baseline records, and which of a later run's it has.
#include <algorithm>

#include "names.h"
#include "ptxkit/diagnostics/render.h"
#include "ptxkit/lint/rules.h"
#include "ptxkit/support/text.h"
#include "reports/baseline_files.h"

namespace ptxkit::lint {
namespace {

// Function, rule and subject: findings of one kind can stand for each other.
using Kind = std::array<std::string, 3>;

// A finding, with its copies in other modules for the same GPU.
struct Occurrence {
  detail::Identity identity;
  std::vector<const Diagnostic*> copies;
  bool is_known = false;
};

// By file and kind, and then by GPU: a binary has all its code once for each.
using Occurrences = std::map<std::pair<std::string, Kind>, std::map<std::string_view, std::vector<Occurrence>>>;

// A header's code is in each module that uses it, while static functions of one name in two modules are unrelated.
std::string what_copies_share(const Diagnostic& diagnostic, std::size_t module) {
  if (diagnostic.source) return name_of(*diagnostic.source);
  return is_template_instance(diagnostic.function) ? "" : std::to_string(module);
}

Occurrences occurrences_in(std::span<const FileResult> results, const BaselineFiles& files) {
  Occurrences all;
  std::map<std::tuple<const std::vector<Occurrence>*, std::string, std::size_t>, std::size_t> original_of;
  for (std::size_t module = 0; module < results.size(); ++module) {
    std::map<std::pair<const std::vector<Occurrence>*, std::string>, std::size_t> seen_here;
    for (const Diagnostic& diagnostic : results[module].result.diagnostics) {
      const Rule* rule = find_rule(diagnostic.rule);
      if (rule == nullptr || rule->is_informational) continue;
      const Kind kind{printable(stable_name(diagnostic.function)), diagnostic.rule,
                      printable(diagnostic.identity.subject)};
      std::vector<Occurrence>& alike = all[{files.name_of(module), kind}][gpu_of_module(diagnostic.module)];
      const std::string shared = what_copies_share(diagnostic, module);
      const std::size_t at =
          original_of.try_emplace({&alike, shared, seen_here[{&alike, shared}]++}, alike.size()).first->second;
      if (at == alike.size()) alike.push_back({diagnostic.identity});
      alike[at].identity.amount = std::max(alike[at].identity.amount, diagnostic.identity.amount);
      alike[at].copies.push_back(&diagnostic);
    }
  }
  return all;
}

// An entry of the baseline. It serves one file, and once for each GPU.
struct Slot {
  const Baseline::Finding* entry;
  const std::string* file = nullptr;
  std::set<std::string_view> gpus;
};

struct Pass {
  bool may_move;
  bool needs_neighbours;
};

// The surest pairs are made first, so that among findings that look alike it is the new one that is left.
constexpr std::array<Pass, 4> kPasses{{{false, true}, {false, false}, {true, true}, {true, false}}};

void pair_up(std::span<Occurrence> found, std::span<Slot> slots, const std::string& file, std::string_view gpu,
             Pass pass, BaselineFiles& files) {
  if (std::ranges::all_of(found, &Occurrence::is_known)) return;
  const auto key_of = [&](const detail::Identity& identity) {
    return std::pair(pass.needs_neighbours ? std::string_view(identity.neighbours) : std::string_view(),
                     identity.amount);
  };
  std::multimap<decltype(key_of({})), Slot*> free;
  for (Slot& slot : slots) {
    const std::string& owner = slot.file != nullptr ? *slot.file : slot.entry->file;
    const bool serves = owner == file || (slot.file == nullptr && pass.may_move && files.may_have_lost(owner));
    if (serves && !slot.gpus.contains(gpu)) free.emplace(key_of(slot.entry->identity), &slot);
  }
  for (Occurrence& occurrence : found) {
    // The smallest amount that suffices leaves the larger ones to those that need them.
    const auto fitting = free.lower_bound(key_of(occurrence.identity));
    if (occurrence.is_known || fitting == free.end() || fitting->first.first != key_of(occurrence.identity).first)
      continue;
    occurrence.is_known = true;
    fitting->second->file = &file;
    fitting->second->gpus.insert(gpu);
    free.erase(fitting);
  }
}

}  // namespace

Baseline baseline_of(std::span<const FileResult> results, const std::filesystem::path& path) {
  const BaselineFiles files(results, path);
  Baseline baseline{.path = path, .kernels = kernels_of(results, files)};
  for (auto& [key, by_gpu] : occurrences_in(results, files)) {
    const auto& [function, rule, subject] = key.second;
    // Enough entries, and large enough, for each GPU's.
    const std::size_t first = baseline.findings.size();
    for (auto& [gpu, found] : by_gpu) {
      std::ranges::sort(found, std::greater{}, [](const Occurrence& each) {
        return std::tie(each.identity.amount, each.identity.neighbours);
      });
      for (std::size_t at = 0; at < found.size(); ++at) {
        if (first + at == baseline.findings.size())
          baseline.findings.push_back({key.first, function, rule, {subject, found[at].identity.neighbours}});
        std::uint64_t& amount = baseline.findings[first + at].identity.amount;
        amount = std::max(amount, found[at].identity.amount);
      }
    }
  }
  return baseline;
}

Comparison subtract(const Baseline& baseline, std::span<FileResult> results) {
  BaselineFiles files(results, baseline.path);
  Comparison comparison = compare_kernels(baseline, results, files);
  std::map<Kind, std::vector<Slot>> slots;
  for (const Baseline::Finding& entry : baseline.findings)
    slots[{entry.function, entry.rule, entry.identity.subject}].push_back({&entry});

  Occurrences occurrences = occurrences_in(results, files);
  for (const Pass pass : kPasses) {
    for (auto& [key, by_gpu] : occurrences) {
      for (auto& [gpu, found] : by_gpu) pair_up(found, slots[key.second], key.first, gpu, pass, files);
    }
  }
  for (const auto& [kind, alike] : slots) {
    comparison.gone += std::ranges::count_if(
        alike, [&](const Slot& slot) { return slot.file == nullptr && files.is_accounted_for(slot.entry->file); });
  }

  std::set<const Diagnostic*> known;
  for (const auto& [key, by_gpu] : occurrences) {
    for (const auto& [gpu, found] : by_gpu) {
      for (const Occurrence& each : found) {
        if (each.is_known) known.insert(each.copies.begin(), each.copies.end());
      }
    }
  }
  for (FileResult& result : results)
    std::erase_if(result.result.diagnostics, [&](const Diagnostic& each) { return known.contains(&each); });
  comparison.known = known.size();
  return comparison;
}

}  // namespace ptxkit::lint
