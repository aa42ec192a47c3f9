// A summary for a job's page or a comment on a pull request.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "ptxkit/diagnostics/render.h"
#include "ptxkit/support/text.h"
#include "reports/formats.h"

namespace ptxkit::lint {
namespace {

// A comment on GitHub may have 65,536 characters.
constexpr std::size_t kMostRows = 100;

// Character references are never markup, not even a table's bar.
std::string as_plain_text(std::string_view raw) {
  const std::string text = printable(raw);
  const auto is_word_at = [&](std::size_t at) {
    return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
  };
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char byte = text[at];
    const bool is_special = std::string_view("\\`*[]<>|&~$@#").find(byte) != std::string_view::npos ||
                            (byte == '_' && !(is_word_at(at - 1) && is_word_at(at + 1))) ||
                            // These would start a link.
                            (byte == ':' && text.compare(at, 3, "://") == 0) ||
                            (byte == '.' && std::string_view(text).substr(0, at).ends_with("www"));
    plain += is_special ? fmt::format("&#{};", static_cast<int>(byte)) : std::string(1, byte);
  }
  return plain;
}

// In <code>, a name is not taken for a mention or an emoji either.
std::string as_code(std::string_view text) { return fmt::format("<code>{}</code>", as_plain_text(text)); }

// Messages put users' words in single quotes.
std::string as_message(std::string_view text) {
  std::string out;
  for (std::size_t open = text.find('\''); open != std::string_view::npos; open = text.find('\'')) {
    const std::size_t close = text.find('\'', open + 1);
    if (close == std::string_view::npos) break;
    out += as_plain_text(text.substr(0, open)) + as_code(text.substr(open + 1, close - open - 1));
    text.remove_prefix(close + 1);
  }
  return out + as_plain_text(text);
}

std::string table(std::string_view heading, std::span<const std::string> rows) {
  std::string out = fmt::format("\n{}\n", heading);
  for (auto columns = std::ranges::count(heading, '|'); columns > 1; --columns) out += "| --- ";
  out += fmt::format("|\n{}\n", fmt::join(rows.first(std::min(rows.size(), kMostRows)), "\n"));
  return rows.size() > kMostRows ? out + fmt::format("\nAnd {} more.\n", rows.size() - kMostRows) : out;
}

std::string findings_table(std::vector<const Entry*> entries) {
  std::ranges::stable_sort(entries, std::greater{}, [](const Entry* entry) { return entry->diagnostic.severity; });
  std::vector<std::string> rows;
  for (const Entry* entry : entries) {
    const Diagnostic& diagnostic = entry->diagnostic;
    rows.push_back(
        fmt::format("| {} | {} | {} | {} | {} |", name_of(diagnostic.severity), diagnostic.rule,
                    as_code(diagnostic.source ? name_of(*diagnostic.source) : name_of(ptx_position(diagnostic))),
                    as_message(headline(diagnostic)), entry->count));
  }
  return table("| level | rule | where | finding | times |", rows);
}

std::string figure(const Usage& usage, const Measure& measure) {
  return fmt::format("{}{}", measure.is_guessed_in(usage) ? "≈" : "", usage.*measure.amount);
}

std::string change_in(const Comparison::Change& change, const Measure& measure) {
  if (!change.before || !change.after) return figure(change.after ? *change.after : *change.before, measure);
  if (!measure.differs(*change.before, *change.after)) return figure(*change.after, measure);
  const auto growth = static_cast<std::int64_t>(*change.after.*measure.amount - *change.before.*measure.amount);
  return fmt::format("{} → **{}** ({:+})", figure(*change.before, measure), figure(*change.after, measure), growth);
}

std::string resources_table(std::span<const Comparison::Change> changes) {
  if (changes.empty()) return "\nNo change in a kernel's resources was found.\n";
  std::string heading = "| kernel | file | GPU |";
  for (const Measure& measure : kMeasures) heading += fmt::format(" {} |", measure.key);
  std::vector<std::string> rows;
  bool has_estimates = false;
  for (const bool shows_changed : {true, false}) {
    for (const Comparison::Change& change : changes) {
      if ((change.before && change.after) != shows_changed) continue;
      const Usage& usage = change.after ? *change.after : *change.before;
      has_estimates |= usage.is_estimate;
      std::string& row = rows.emplace_back(fmt::format("| {}{} | {} | {} |", as_code(usage.kernel),
                                                       !change.before  ? " (new)"
                                                       : !change.after ? " (removed)"
                                                                       : "",
                                                       as_code(change.file), as_plain_text(usage.gpu)));
      for (const Measure& measure : kMeasures) row += fmt::format(" {} |", change_in(change, measure));
    }
  }
  return fmt::format("\n### Resources\n{}\nSizes are in bytes.{}\n", table(heading, rows),
                     has_estimates ? " ≈ marks a low estimate, made without ptxas or before linking." : "");
}

}  // namespace

std::string render_markdown(const Report& report) {
  std::string out = fmt::format("## ptxlint: {}\n", report.tally());
  for (const std::string& problem : report.problems) out += fmt::format("\n**Not linted:** {}\n", as_code(problem));
  if (const auto& comparison = report.comparison) {
    out += fmt::format("\nOnly new findings are shown. The baseline hides {}, and has {} that no longer occur.\n",
                       comparison->known, comparison->gone);
  }
  if (report.comparison && report.comparison->mixes_estimates) {
    out += "\nWhere only one of the baseline and this run has exact figures, only shared memory is compared.\n";
  }
  std::vector<const Entry*> entries;
  entries.reserve(report.entries.size());
  for (const Entry& entry : report.entries) entries.push_back(&entry);
  if (!entries.empty()) out += findings_table(std::move(entries));
  return report.comparison ? out + resources_table(report.comparison->changes) : out;
}

}  // namespace ptxkit::lint
