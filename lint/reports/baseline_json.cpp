// How a baseline is stored: JSON with an entry a line, so that a change to it reads well in a review.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "ptxkit/lint/baseline.h"

namespace ptxkit::lint {
namespace {

constexpr std::uint64_t kBaselineVersion = 1;

nlohmann::ordered_json entry_for(const Baseline::Finding& finding) {
  nlohmann::ordered_json entry{{"file", finding.file}, {"function", finding.function}};
  if (!finding.parameters.empty()) entry["parameters"] = finding.parameters;
  entry["rule"] = finding.rule;
  if (!finding.identity.subject.empty()) entry["subject"] = finding.identity.subject;
  if (!finding.identity.neighbours.empty()) entry["neighbours"] = finding.identity.neighbours;
  if (finding.identity.amount > 0) entry["amount"] = finding.identity.amount;
  return entry;
}

nlohmann::ordered_json entry_for(const Baseline::Kernel& kernel) {
  nlohmann::ordered_json entry{{"file", kernel.file}, {"kernel", kernel.usage.kernel}};
  if (!kernel.parameters.empty()) entry["parameters"] = kernel.parameters;
  entry["gpu"] = kernel.usage.gpu;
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

std::uint64_t amount_at(const nlohmann::ordered_json& entry, std::string_view key) {
  const nlohmann::ordered_json& value = entry.at(std::string(key));
  if (!value.is_number_unsigned()) throw Error(fmt::format("'{}' is not a whole number", key));
  return value.get<std::uint64_t>();
}

std::string text_at(const nlohmann::ordered_json& entry, const char* key, bool is_optional = false) {
  if (is_optional && !entry.contains(key)) return {};
  if (!entry.at(key).is_string()) throw Error(fmt::format("'{}' is not a string", key));
  return entry.at(key);
}

// Without the library's "[json.exception.parse_error.101] ".
std::string_view cause_of(const std::exception& error) {
  const std::string_view what = error.what();
  return what.starts_with("[json.") ? what.substr(what.find(' ') + 1) : what;
}

template <typename Read>
void for_each_entry(const nlohmann::ordered_json& stored, const char* list, const Read& read) {
  const nlohmann::ordered_json& entries = stored.at(list);
  if (!entries.is_array()) throw Error(fmt::format("'{}' is not a list", list));
  for (std::size_t at = 0; at < entries.size(); ++at) {
    try {
      read(entries[at]);
    } catch (const std::exception& error) {
      throw Error(fmt::format("in entry {} of '{}', {}", at + 1, list, cause_of(error)));
    }
  }
}

void read_entries(const nlohmann::ordered_json& stored, Baseline& baseline) {
  for_each_entry(stored, "findings", [&](const nlohmann::ordered_json& entry) {
    Baseline::Finding& finding = baseline.findings.emplace_back();
    finding.file = text_at(entry, "file");
    finding.function = text_at(entry, "function");
    finding.parameters = text_at(entry, "parameters", true);
    finding.rule = text_at(entry, "rule");
    finding.identity.subject = text_at(entry, "subject", true);
    finding.identity.neighbours = text_at(entry, "neighbours", true);
    if (entry.contains("amount")) finding.identity.amount = amount_at(entry, "amount");
  });
  for_each_entry(stored, "kernels", [&](const nlohmann::ordered_json& entry) {
    Baseline::Kernel& kernel = baseline.kernels.emplace_back();
    kernel.file = text_at(entry, "file");
    kernel.usage.kernel = text_at(entry, "kernel");
    kernel.parameters = text_at(entry, "parameters", true);
    kernel.usage.gpu = text_at(entry, "gpu");
    kernel.usage.is_estimate = entry.value("estimate", false);
    for (const Measure& measure : kMeasures) kernel.usage.*measure.amount = amount_at(entry, measure.key);
  });
}

// Not by parsing it: one with a merge conflict is mended by writing it again.
bool starts_like_baseline(std::string_view start) {
  const auto has = [&](std::string_view part) { return start.find(part) != std::string_view::npos; };
  const bool is_blank = start.find_first_not_of("{} \t\r\n") == std::string_view::npos;
  return is_blank || (has("\"findings\"") && (has("\"kernels\"") || has("\"rule\""))) ||
         (has("\"kernels\"") && has("\"spills\""));
}

}  // namespace

const FileKind kBaselineFile{"a baseline", starts_like_baseline};

Baseline read_baseline(const std::filesystem::path& path) {
  constexpr std::size_t kMaxBytes = 256 << 20;
  constexpr int kDeepest = 8;
  const std::string text = read_file(path, kMaxBytes);
  Baseline baseline{path};
  std::uint64_t version = 0;
  try {
    if (text.size() > kMaxBytes) throw Error(fmt::format("it is larger than {} MiB", kMaxBytes >> 20));
    // A pass of its own that keeps nothing, because with a callback the library takes quadratic time to build a list.
    std::ignore = nlohmann::ordered_json::parse(text, [](int depth, auto /*event*/, auto& /*value*/) {
      if (depth > kDeepest) throw Error("it is nested too deeply");
      return false;
    });
    const auto stored = nlohmann::ordered_json::parse(text);
    version = amount_at(stored, "version");
    if (version == kBaselineVersion) read_entries(stored, baseline);
  } catch (const std::exception& error) {
    throw Error(
        fmt::format("{} is not a baseline, as --write-baseline makes them: {}", path.string(), cause_of(error)));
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
             kBaselineFile);
}

}  // namespace ptxkit::lint
