// How a baseline is stored: JSON with an entry a line, so that a change to it reads well in a review.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "ptxkit/lint/baseline.h"

namespace ptxkit::lint {
namespace {

constexpr std::uint64_t kBaselineVersion = 1;

nlohmann::ordered_json entry_for(const Baseline::Finding& finding) {
  nlohmann::ordered_json entry{{"file", finding.file}, {"function", finding.function}, {"rule", finding.rule}};
  if (!finding.identity.subject.empty()) entry["subject"] = finding.identity.subject;
  if (!finding.identity.neighbours.empty()) entry["neighbours"] = finding.identity.neighbours;
  if (finding.identity.amount > 0) entry["amount"] = finding.identity.amount;
  return entry;
}

nlohmann::ordered_json entry_for(const Baseline::Kernel& kernel) {
  nlohmann::ordered_json entry{{"file", kernel.file}, {"kernel", kernel.usage.kernel}, {"gpu", kernel.usage.gpu}};
  for (const Measure& measure : kMeasures) entry[std::string(measure.key)] = kernel.usage.*measure.amount;
  if (kernel.usage.is_estimate) entry["estimate"] = true;
  return entry;
}

template <typename Item>
std::string list_of(const std::vector<Item>& items) {
  std::string list = "[";
  for (const Item& item : items) list += (list.size() == 1 ? "\n    " : ",\n    ") + entry_for(item).dump();
  return list + (items.empty() ? "]" : "\n  ]");
}

using Entries = nlohmann::ordered_json::array_t;

std::uint64_t amount_at(const nlohmann::ordered_json& entry, std::string_view key) {
  const nlohmann::ordered_json& value = entry.at(std::string(key));
  if (!value.is_number_unsigned()) throw Error(fmt::format("'{}' is not a whole number", key));
  return value.get<std::uint64_t>();
}

void read_entries(const nlohmann::ordered_json& stored, Baseline& baseline) {
  for (const auto& entry : stored.at("findings").get_ref<const Entries&>()) {
    baseline.findings.push_back({entry.at("file"),
                                 entry.at("function"),
                                 entry.at("rule"),
                                 {entry.value("subject", ""), entry.value("neighbours", ""),
                                  entry.contains("amount") ? amount_at(entry, "amount") : 0}});
  }
  for (const auto& entry : stored.at("kernels").get_ref<const Entries&>()) {
    Usage usage{.kernel = entry.at("kernel"), .gpu = entry.at("gpu"), .is_estimate = entry.value("estimate", false)};
    for (const Measure& measure : kMeasures) usage.*measure.amount = amount_at(entry, measure.key);
    baseline.kernels.push_back({entry.at("file"), std::move(usage)});
  }
}

}  // namespace

Baseline read_baseline(const std::filesystem::path& path) {
  constexpr std::size_t kMaxBytes = 256 << 20;
  constexpr int kDeepest = 8;
  const std::string text = read_file(path, kMaxBytes);
  Baseline baseline{path};
  std::uint64_t version = 0;
  try {
    if (text.size() > kMaxBytes) throw Error(fmt::format("it is larger than {} MiB", kMaxBytes >> 20));
    const auto stored = nlohmann::ordered_json::parse(text, [](int depth, auto /*event*/, auto& /*value*/) {
      if (depth > kDeepest) throw Error("it is nested too deeply");
      return true;
    });
    version = amount_at(stored, "version");
    if (version == kBaselineVersion) read_entries(stored, baseline);
  } catch (const std::exception& error) {
    throw Error(fmt::format("{} is not a baseline, as --write-baseline makes them: {}", path.string(), error.what()));
  }
  if (version != kBaselineVersion) {
    throw Error(fmt::format("{} is a baseline of version {}, and this ptxlint reads version {}; upgrade ptxlint",
                            path.string(), version, kBaselineVersion));
  }
  return baseline;
}

void write_baseline(const Baseline& baseline) {
  write_file(baseline.path,
             fmt::format("{{\n  \"version\": {},\n  \"findings\": {},\n  \"kernels\": {}\n}}\n", kBaselineVersion,
                         list_of(baseline.findings), list_of(baseline.kernels)),
             kAnyFile);
}

}  // namespace ptxkit::lint
