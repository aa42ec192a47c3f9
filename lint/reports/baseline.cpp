// Which findings a baseline records, and which of a later run's it has.
#include <algorithm>

#include "names.h"
#include "ptxkit/diagnostics/render.h"
#include "ptxkit/lint/rules.h"
#include "ptxkit/support/text.h"
#include "reports/baseline_files.h"

namespace ptxkit::lint {
namespace {

// Function, parameters, rule and subject: findings of one kind can stand for each other.
using FindingKind = std::array<std::string, 4>;

enum class Overloads : bool { Apart, AsOne };

// A finding, with its copies in other modules for the same GPU.
struct Occurrence {
  detail::Identity identity;
  std::vector<const Diagnostic*> copies;
  bool is_known = false;
};

// By file and kind, and then by GPU: a binary has all its code once for each.
using Occurrences = std::map<std::pair<std::string, FindingKind>, std::map<std::string_view, std::vector<Occurrence>>>;

// A header's code is in each module that uses it, while static functions of one name in two modules are unrelated.
std::string what_copies_share(const Diagnostic& diagnostic, std::size_t module) {
  if (diagnostic.source) return name_of(*diagnostic.source);
  return is_template_instance(diagnostic.function) ? "" : std::to_string(module);
}

Occurrences occurrences_in(std::span<const FileResult> results, const BaselineFiles& files, Overloads overloads,
                           const std::set<const Diagnostic*>& left_out = {}) {
  Occurrences all;
  std::map<std::tuple<const std::vector<Occurrence>*, std::string, std::size_t>, std::size_t> original_of;
  for (std::size_t module = 0; module < results.size(); ++module) {
    std::map<std::pair<const std::vector<Occurrence>*, std::string>, std::size_t> seen_here;
    for (const Diagnostic& diagnostic : results[module].result.diagnostics) {
      const Rule* rule = find_rule(diagnostic.rule);
      if (rule == nullptr || rule->is_informational || left_out.contains(&diagnostic)) continue;
      const FindingKind kind{printable(stable_name(diagnostic.function)),
                             overloads == Overloads::Apart ? printable(stable_parameters(diagnostic.function)) : "",
                             diagnostic.rule, printable(diagnostic.identity.subject)};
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

using BaselineEntries = std::vector<const Baseline::Finding*>;

// Pairs occurrences with entries of the baseline. An entry serves one file, and once for each GPU.
class FindingMatcher {
 public:
  FindingMatcher(const BaselineEntries& entries, Occurrences occurrences, Overloads overloads, BaselineFiles& files)
      : occurrences_(std::move(occurrences)), files_(files) {
    for (const Baseline::Finding* entry : entries) {
      const std::string parameters = overloads == Overloads::Apart ? entry->parameters : "";
      slots_[{entry->function, parameters, entry->rule, entry->identity.subject}].push_back({entry});
    }
    for (auto& [key, by_gpu] : occurrences_) {
      for (auto& [gpu, found] : by_gpu) wanted_[key.second][gpu].push_back({&key.first, found});
    }
  }

  // Adds the findings that have an entry to `known`, and returns the entries that are left.
  BaselineEntries match(std::set<const Diagnostic*>& known) {
    BaselineEntries left;
    for (auto& [kind, slots] : slots_) {
      // The surest pairs are made first, so that among findings that look alike it is the new one that is left.
      for (const Pass pass : {Pass{false, true}, Pass{false, false}, Pass{true, true}, Pass{true, false}}) {
        for (const auto& [gpu, wanted] : wanted_[kind]) pair_up(wanted, slots, gpu, pass, known);
      }
      for (const Slot& slot : slots) {
        if (slot.file == nullptr) left.push_back(slot.entry);
      }
    }
    return left;
  }

 private:
  struct Slot {
    const Baseline::Finding* entry;
    const std::string* file = nullptr;  // That it has come to serve.
    std::set<std::string_view> gpus;
  };
  struct InFile {
    const std::string* file;
    std::span<Occurrence> found;
  };
  struct Pass {
    bool may_move;
    bool needs_neighbours;
  };

  void pair_up(std::span<const InFile> wanted, std::span<Slot> slots, std::string_view gpu, Pass pass,
               std::set<const Diagnostic*>& known) {
    using Key = std::pair<std::pair<std::string_view, std::string_view>, std::uint64_t>;
    constexpr std::string_view kAnywhere;
    const auto key_of = [&](std::string_view file, const detail::Identity& identity) {
      return Key{{file, pass.needs_neighbours ? identity.neighbours : std::string_view()}, identity.amount};
    };
    std::multimap<Key, Slot*> free;
    for (Slot& slot : slots) {
      if (slot.gpus.contains(gpu)) continue;
      const std::string& owner = slot.file != nullptr ? *slot.file : slot.entry->file;
      const bool moves = slot.file == nullptr && pass.may_move && files_.may_have_lost(owner);
      free.emplace(key_of(moves ? kAnywhere : owner, slot.entry->identity), &slot);
    }
    for (const auto& [file, found] : wanted) {
      for (Occurrence& occurrence : found) {
        for (const std::string_view place : {std::string_view(*file), kAnywhere}) {
          // The smallest amount that suffices leaves the larger ones to those that need them.
          const Key key = key_of(place, occurrence.identity);
          const auto fitting = occurrence.is_known ? free.end() : free.lower_bound(key);
          if (fitting == free.end() || fitting->first.first != key.first) continue;
          occurrence.is_known = true;
          known.insert(occurrence.copies.begin(), occurrence.copies.end());
          fitting->second->file = file;
          fitting->second->gpus.insert(gpu);
          free.erase(fitting);
        }
      }
    }
  }

  Occurrences occurrences_;
  BaselineFiles& files_;
  std::map<FindingKind, std::vector<Slot>> slots_;
  std::map<FindingKind, std::map<std::string_view, std::vector<InFile>>> wanted_;  // By GPU.
};

}  // namespace

Baseline baseline_of(std::span<const FileResult> results, const std::filesystem::path& path) {
  const BaselineFiles files(results, path);
  Baseline baseline{.path = path, .kernels = kernels_of(results, files)};
  for (auto& [key, by_gpu] : occurrences_in(results, files, Overloads::Apart)) {
    const auto& [function, parameters, rule, subject] = key.second;
    // Enough entries, and large enough, for each GPU's.
    const std::size_t first = baseline.findings.size();
    for (auto& [gpu, found] : by_gpu) {
      std::ranges::sort(found, std::greater{}, [](const Occurrence& each) {
        return std::tie(each.identity.amount, each.identity.neighbours);
      });
      for (std::size_t at = 0; at < found.size(); ++at) {
        const detail::Identity identity{subject, found[at].identity.neighbours};
        if (first + at == baseline.findings.size())
          baseline.findings.push_back({key.first, function, rule, identity, parameters});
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
  std::set<const Diagnostic*> known;
  const auto match = [&](const BaselineEntries& entries, Overloads overloads) {
    if (entries.empty()) return entries;
    return FindingMatcher(entries, occurrences_in(results, files, overloads, known), overloads, files).match(known);
  };
  BaselineEntries of_one_overload;
  BaselineEntries of_any_overload;
  for (const Baseline::Finding& entry : baseline.findings)
    (entry.parameters.empty() ? of_any_overload : of_one_overload).push_back(&entry);
  BaselineEntries left;
  // If an overload is no longer there, its parameters may just have changed.
  for (const Baseline::Finding* entry : match(of_one_overload, Overloads::Apart))
    (files.still_has(entry->file, entry->function, entry->parameters) ? left : of_any_overload).push_back(entry);
  std::ranges::copy(match(of_any_overload, Overloads::AsOne), std::back_inserter(left));
  comparison.gone =
      std::ranges::count_if(left, [&](const Baseline::Finding* entry) { return files.is_accounted_for(entry->file); });

  for (FileResult& result : results)
    std::erase_if(result.result.diagnostics, [&](const Diagnostic& each) { return known.contains(&each); });
  comparison.known = known.size();
  return comparison;
}

}  // namespace ptxkit::lint
